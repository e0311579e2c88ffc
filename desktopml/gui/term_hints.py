"""Explains a term where it stands: pointing at it brings up a small question mark, which opens its definition."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeAlias

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QSinglePointEvent
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from desktopml.gui.session.session import Session
from desktopml.gui.widgets import column, label, link, set_tip
from desktopml.render.icons import icon
from desktopml.render.theme import theme
from desktopml.text import Text, msg, tr
from desktopml.views.chart import Role
from desktopml.views.glossary import GlossaryEntry, terms_named

# For a place in a widget: the labels there, and the middle of the left edge of their question mark.
Locate: TypeAlias = Callable[[QPoint], tuple[Iterable[Text | None], QPoint]]
MARK_PIXELS = 20
POPUP_PIXELS = 420
MOST_TERMS = 3
_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly
_ARRIVING = (QEvent.Type.Enter, QEvent.Type.MouseMove)
_PARTING = (QEvent.Type.Leave, QEvent.Type.Hide, QEvent.Type.Wheel)


def offer_terms(widget: QWidget, locate: Locate) -> None:
    """Nothing is looked up until the pointer arrives. With mouse tracking, the terms may differ from place to place."""
    widget.installEventFilter(_Watcher(widget, locate))


def after_text(caption: QLabel) -> QPoint:
    """The end of a label's first line, in its parent."""
    metrics = caption.fontMetrics()
    width = min(metrics.horizontalAdvance(caption.text()) + 2, caption.width())
    return caption.pos() + QPoint(width, metrics.height() // 2)


def show_terms(parent: QWidget, terms: Sequence[GlossaryEntry]) -> None:
    """Their definitions, in a pop-up under the widget."""
    TermPopup(parent, terms).show()


def term_in_hand(window: QWidget) -> GlossaryEntry | None:
    """The term that is pointed at, or else that of the control with the keyboard focus."""
    if (mark := _mark_of(window)).isVisible():
        return mark.terms[0]
    widget = QApplication.focusWidget()
    while widget:
        for watcher in widget.findChildren(_Watcher, options=_DIRECT):
            return next(iter(terms_named(*watcher.locate(QPoint())[0])), None)
        widget = widget.parentWidget()
    return None


class TermPopup(QFrame):
    def __init__(self, parent: QWidget, terms: Sequence[GlossaryEntry]) -> None:
        super().__init__(parent.window(), Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = parent.window().findChild(Session, options=_DIRECT)
        stack = QVBoxLayout(self)
        stack.setContentsMargins(16, 14, 16, 12)
        stack.setSpacing(12)
        for term in terms[:MOST_TERMS]:
            stack.addWidget(self._definition(term))
        width = theme().pixels(POPUP_PIXELS)
        self.setFixedSize(width, stack.totalHeightForWidth(width))
        room = parent.screen().availableGeometry()
        corner = parent.mapToGlobal(parent.rect().bottomLeft())
        left, top = min(corner.x(), room.right() - width), min(corner.y() + 2, room.bottom() - self.height())
        self.move(max(room.left(), left), max(room.top(), top))

    def _definition(self, term: GlossaryEntry) -> QWidget:
        wording = term.wording
        texts = [label(text) for text in (*wording.text.split("\n"), wording.remedy) if text]
        heading = QWidget()
        line = QHBoxLayout(heading)
        line.setContentsMargins(0, 0, 0, 0)
        line.addWidget(label(wording.name, "strong"), 1)
        # Behind a dialog, the glossary could not be used.
        if self._session:
            line.addWidget(link(msg("Glossary"), partial(self._open, self._session, term), "book-open-variant"))
        return column(heading, *texts, spacing=5)

    def _open(self, session: Session, term: GlossaryEntry) -> None:
        self.close()
        session.show_panel("learn", f"glossary:{term.key}")


class TermMark(QToolButton):
    """A window has one, which goes to the term under the pointer."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.terms: Sequence[GlossaryEntry] = ()
        self.owner: QObject | None = None
        self.setObjectName("termMark")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._explain)
        self.hide()

    def offer(self, owner: QObject, terms: Sequence[GlossaryEntry], place: QPoint) -> None:
        side = theme().pixels(MARK_PIXELS)
        self.owner, self.terms = owner, terms
        self.setGeometry(QRect(place.x(), place.y() - side // 2, side, side))
        self.setIcon(icon("help-circle-outline", Role.ACCENT))
        self.setIconSize(QSize(side - 5, side - 5))
        self.setAccessibleName(tr(msg("What is this?")))
        set_tip(self, msg("What is this?"))
        self.raise_()
        self.show()

    def leaveEvent(self, event: QEvent) -> None:
        self.hide()

    def _explain(self) -> None:
        show_terms(self, self.terms)
        self.hide()


class _Watcher(QObject):
    def __init__(self, widget: QWidget, locate: Locate) -> None:
        super().__init__(widget)
        self.locate = locate

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in _ARRIVING and isinstance(watched, QWidget) and isinstance(event, QSinglePointEvent):
            self._arrive(watched, event.position().toPoint())
        elif kind == QEvent.Type.Resize and isinstance(watched, QWidget) and watched.underMouse():
            self._arrive(watched, watched.mapFromGlobal(watched.cursor().pos()))
        elif kind in _PARTING and isinstance(watched, QWidget):
            self._part(watched, kind)
        return False

    def _arrive(self, widget: QWidget, pointer: QPoint) -> None:
        labels, place = self.locate(pointer)
        mark = _mark_of(widget.window())
        if terms := terms_named(*labels):
            mark.offer(self, terms, widget.mapTo(widget.window(), place))
        elif mark.owner is self:
            mark.hide()

    def _part(self, widget: QWidget, kind: QEvent.Type) -> None:
        mark = widget.window().findChild(TermMark, options=_DIRECT)
        if mark and mark.owner is self:
            onto_mark = kind == QEvent.Type.Leave and mark.rect().contains(mark.mapFromGlobal(mark.cursor().pos()))
            mark.setVisible(onto_mark and mark.isVisible())


def withdraw_mark(window: QWidget) -> None:
    """For when its term has moved from under it."""
    if mark := window.findChild(TermMark, options=_DIRECT):
        mark.hide()


def _mark_of(window: QWidget) -> TermMark:
    return window.findChild(TermMark, options=_DIRECT) or TermMark(window)
