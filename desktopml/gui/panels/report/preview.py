"""The report's pages, as the PDF will have them. Those in view are drawn on the worker."""

from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from desktopml.engine.progress import Tick
from desktopml.gui.session.session import Session
from desktopml.render.document.pages import PAGE_WIDTH, Pages
from desktopml.render.theme import theme
from desktopml.text import msg, tr
from desktopml.views.chart import Role

GAP = 18
SCROLL_STEP = 40


class PagesView(QAbstractScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pages: Pages | None = None
        # Pictures of earlier pages stay in view until the new ones come, so that typing does not flicker.
        self._images: dict[int, QImage] = {}
        self._asked: object = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName(tr(msg("Preview of the report")))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(SCROLL_STEP)

    def show_pages(self, pages: Pages) -> None:
        self.pages = pages
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def scrollContentsBy(self, across: int, down: int) -> None:
        self._draw_nearby()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(event.rect(), theme().tint(Role.MUTED, 0.12))
            for page in self._nearby():
                place = self._place(page)
                painter.fillRect(place.adjusted(-1, -1, 1, 2), theme().colour(Role.FAINT))
                painter.fillRect(place, Qt.GlobalColor.white)
                if page in self._images:
                    painter.drawImage(place, self._images[page])

    def _place(self, page: int) -> QRect:
        width = max(GAP, min(self.viewport().width() - 2 * GAP, theme().pixels(PAGE_WIDTH)))
        height = round(self.pages.size.height() * width / PAGE_WIDTH) if self.pages else 0
        top = GAP + page * (height + GAP) - self.verticalScrollBar().value()
        return QRect((self.viewport().width() - width) // 2, top, width, height)

    def _nearby(self) -> range:
        """The pages in view, and one to either side."""
        pitch, top = self._place(0).height() + GAP, self.verticalScrollBar().value()
        last = (top + self.viewport().height()) // pitch + 2
        return range(max(0, top // pitch - 1), min(last, len(self.pages.sheets) if self.pages else 0))

    def _fit(self) -> None:
        bar, count = self.verticalScrollBar(), len(self.pages.sheets) if self.pages else 0
        bar.setPageStep(self.viewport().height() - SCROLL_STEP)
        bar.setMaximum(max(0, GAP + count * (self._place(0).height() + GAP) - self.viewport().height()))
        self._draw_nearby()

    def _draw_nearby(self) -> None:
        self.viewport().update()
        wanted = (self._nearby(), round(self._place(0).width() * self.devicePixelRatio()))
        if self.pages and self._asked != (self.pages, wanted):
            self._asked = (self.pages, wanted)
            self._session.preview(self, "images", partial(_drawn, self.pages, *wanted), self._show_images)

    def _show_images(self, images: dict[int, QImage]) -> None:
        self._images = images
        self.viewport().update()


def _drawn(pages: Pages, numbers: range, width: int, tick: Tick) -> dict[int, QImage]:
    images = {}
    for done, page in enumerate(numbers):
        tick(done, len(numbers))
        images[page] = pages.image(page, width)
    return images
