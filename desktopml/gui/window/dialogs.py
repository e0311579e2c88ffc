"""Settings, the manual and About."""

import os
import re
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QTextBlockFormat, QTextCursor, QTextTable
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from desktopml.engine.spec import Computing
from desktopml.gui.forms import NumberField, field
from desktopml.gui.session.session import Session
from desktopml.gui.settings import save_computing
from desktopml.gui.widgets import column, label, on_screen, row
from desktopml.gui.window.welcome import application_icon
from desktopml.paths import MANUAL
from desktopml.render.theme import theme
from desktopml.text import Message, msg, tr
from desktopml.views.chart import Role

Buttons = QDialogButtonBox.StandardButton
FIRST_PAGE = "window.md"
PICTURE_CHARACTER = "\ufffc"


class _Dialog(QDialog):
    def __init__(self, parent: QWidget, title: Message, buttons: Buttons, *parts: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr(title))
        box = QDialogButtonBox(buttons)
        box.accepted.connect(self.accept)
        box.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 18, 18, 14)
        layout.setSpacing(12)
        for part in (*parts, box):
            layout.addWidget(part)


class SettingsDialog(_Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        jobs = NumberField(1, os.cpu_count() or 1, whole=True, optional=True)
        jobs.setPlaceholderText(tr(msg("All")))
        jobs.set_value(session.computing.jobs)
        scheduler = QLineEdit(session.computing.scheduler or "", placeholderText=tr(msg("None")))
        jobs_help = msg("How many processor cores a study may use. The answer is the same with any number.")
        parts = [_explained(msg("Processor cores"), jobs_help, jobs)]
        if find_spec("distributed") or session.computing.scheduler:
            cluster_help = msg("A Dask scheduler, as tcp://host:8786. Studies then send your table to that cluster.")
            parts.append(_explained(msg("Cluster address"), cluster_help, scheduler))
        super().__init__(parent, msg("Settings"), Buttons.Ok | Buttons.Cancel, *parts)
        self.resize(theme().pixels(440), self.heightForWidth(theme().pixels(440)))
        self._session, self.jobs, self.scheduler = session, jobs, scheduler

    def accept(self) -> None:
        self.jobs.editingFinished.emit()
        self._session.computing = Computing(self.jobs.value(), self.scheduler.text().strip() or None)
        save_computing(self._session.computing)
        super().accept()


class AboutDialog(_Dialog):
    def __init__(self, parent: QWidget) -> None:
        # It reads every package's metadata, which start-up does not need.
        from desktopml.gui.licences import LicenceBrowser

        logo = QLabel()
        logo.setPixmap(application_icon().pixmap(52))
        name = label(f"DesktopML {version('desktopml')}", "title", wrap=False)
        purpose = label(msg("Tells you whether your model is real, and whether it is useful."), "muted", wrap=False)
        masthead = row(logo, column(name, purpose, spacing=2), None, spacing=14)
        super().__init__(parent, msg("About DesktopML"), Buttons.Close, masthead, LicenceBrowser(parent))
        self.resize(on_screen(self, QSize(900, 580)))


class ManualDialog(_Dialog):
    """The bundled pages. A link that leaves them is not followed."""

    def __init__(self, parent: QWidget) -> None:
        contents, browser = QListWidget(), QTextBrowser(openLinks=False)
        super().__init__(parent, msg("Manual"), Buttons.Close, row(contents, browser, spacing=12))
        self.contents, self.browser = contents, browser
        self._pages = sorted(MANUAL.rglob("*.md"), key=lambda path: (path.name != FIRST_PAGE, _title(path).casefold()))
        contents.setFixedWidth(theme().pixels(240))
        contents.setWordWrap(True)
        contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        contents.setAccessibleName(tr(msg("Contents")))
        contents.addItems([_title(path) for path in self._pages])
        contents.currentRowChanged.connect(self._show_page)
        browser.anchorClicked.connect(self._follow)
        self.resize(on_screen(self, QSize(1060, 660)))
        contents.setCurrentRow(0)

    def _show_page(self, place: int) -> None:
        self.browser.setSource(QUrl.fromLocalFile(self._pages[place]))
        self.browser.document().setDocumentMargin(16)
        self._space_out()

    def _follow(self, link: QUrl) -> None:
        target = Path(self.browser.source().resolved(link).toLocalFile())
        if target in self._pages:
            self.contents.setCurrentRow(self._pages.index(target))
            self._scroll_to(link.fragment())

    def _scroll_to(self, anchor: str) -> None:
        document = self.browser.document()
        blocks = map(document.findBlockByNumber, range(document.blockCount()))
        for heading in (block for block in blocks if block.blockFormat().headingLevel()):
            if anchor == re.sub(r"[^\w -]", "", heading.text()).lower().replace(" ", "-"):
                top = document.documentLayout().blockBoundingRect(heading).top()
                self.browser.verticalScrollBar().setValue(round(top))

    def _space_out(self) -> None:
        """Qt's Markdown comes with cramped headings, heavy tables and pictures wider than the page."""
        document = self.browser.document()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                look = frame.format()
                look.setCellPadding(5)
                look.setBorderCollapse(True)
                look.setBorder(1)
                look.setTopMargin(6)
                look.setBottomMargin(12)
                look.setBorderBrush(theme().colour(Role.FAINT))
                frame.setFormat(look)
        block = document.begin()
        while block.isValid():
            if not (QTextCursor(block).currentTable() or block.blockFormat().nonBreakableLines()):
                spacing = QTextBlockFormat()
                spacing.setTopMargin(22 if block.blockFormat().headingLevel() > 1 else 9)
                spacing.setBottomMargin(9)
                QTextCursor(block).mergeBlockFormat(spacing)
            block = block.next()
        picture = QTextCursor(document)
        while not (picture := document.find(PICTURE_CHARACTER, picture)).isNull():
            image = picture.charFormat().toImageFormat()
            image.setWidth(720)
            picture.setCharFormat(image)


def _explained(name: Message, help: Message, control: QWidget) -> QWidget:
    return column(field(name, help, control), label(help, "small"), spacing=4)


def _title(path: Path) -> str:
    heading = re.search(r"^# (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return heading[1].replace("`", "") if heading else path.stem
