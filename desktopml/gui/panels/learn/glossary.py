"""The glossary in the window: a search field and a list of terms beside one entry."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QVBoxLayout, QWidget

from desktopml.gui.forms import Choice
from desktopml.gui.notices import Card, EmptyState, selectable
from desktopml.gui.panels import PANELS
from desktopml.gui.session.session import Session
from desktopml.gui.widgets import Scroller, clear_layout, column, label, link, row
from desktopml.render.icons import icon
from desktopml.render.theme import theme
from desktopml.text import LANGUAGES, Text, msg, tr
from desktopml.views.chart import Role
from desktopml.views.glossary import SUBJECTS, GlossaryEntry, find_term, search

LIST_PIXELS = 320
# Longer lines are hard to read.
TEXT_PIXELS = 640
LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class GlossaryView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._listed: list[GlossaryEntry] = []
        self.term: GlossaryEntry | None = None
        self.search = QLineEdit(placeholderText=tr(msg("Search the glossary")), clearButtonEnabled=True)
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.addAction(icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.subject = Choice(((None, msg("All subjects")), *SUBJECTS.items()))
        self.subject.setAccessibleName(tr(msg("All subjects")))
        self.list = QListWidget()
        self.list.setAccessibleName(tr(msg("Glossary")))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setUniformItemSizes(True)
        self._entry = Scroller("page")
        self._entry.stack.setContentsMargins(28, 18, 28, 18)
        self._lay_out()
        self.search.textChanged.connect(self._narrow)
        self.subject.edited.connect(self._narrow)
        self.list.currentRowChanged.connect(self._show_row)
        self._list_all(session.view_state.get("glossary term"))

    def show_topic(self, topic: str | None) -> None:
        """Open the entry for a term's key or a finding's code; without one, get ready for a search."""
        if topic and find_term(topic):
            self._list_all(topic)
        elif topic:
            self.search.setText(topic.replace("-", " "))
        else:
            self._show_row(self.list.currentRow())
        self.search.selectAll()
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in LIST_KEYS:
            self.list.keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Escape:
            self.search.clear()
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        finder = QWidget()
        finder.setObjectName("sidebar")
        finder.setFixedWidth(theme().pixels(LIST_PIXELS))
        stack = QVBoxLayout(finder)
        stack.setContentsMargins(12, 12, 12, 12)
        for part in (self.search, self.subject, self.list):
            stack.addWidget(part)
        across = QHBoxLayout(self)
        across.setContentsMargins(0, 0, 0, 0)
        across.setSpacing(0)
        across.addWidget(finder)
        across.addWidget(self._entry, 1)

    def _list_all(self, key: str | None) -> None:
        self.subject.set_value(None)
        self.search.blockSignals(True)
        self.search.clear()
        self.search.blockSignals(False)
        self._fill_list(find_term(key or ""))

    def _narrow(self) -> None:
        self._fill_list(None if self.search.text().strip() else self.term)

    def _fill_list(self, wanted: GlossaryEntry | None) -> None:
        self._listed = [term for term in search(self.search.text()) if self.subject.value() in (None, term.subject)]
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([term.name for term in self._listed])
        self.list.setCurrentRow(self._listed.index(wanted) if wanted in self._listed else 0)
        self.list.blockSignals(False)
        self.list.scrollTo(self.list.currentIndex(), QListWidget.ScrollHint.PositionAtCenter)
        self._show_row(self.list.currentRow())

    def _show_row(self, place: int) -> None:
        self.term = self._listed[place] if place >= 0 else None
        clear_layout(self._entry.stack)
        if self.term is None:
            detail = msg("Try fewer words, or all subjects. You can search in English or in Portuguese.")
            self._entry.stack.addWidget(EmptyState(msg("No term matches"), detail, icon="magnify"))
            return
        self._session.view_state["glossary term"] = self.term.key
        entry = column(*self._way_back(), *_explanation(self.term), *self._links(self.term), None, spacing=12)
        entry.setMaximumWidth(theme().pixels(TEXT_PIXELS))
        self._entry.stack.addWidget(entry)

    def _way_back(self) -> list[QWidget]:
        origin = next((entry for entry in PANELS if entry.key == self._session.view_state.get("glossary origin")), None)
        if origin is None:
            return []
        back = partial(self._session.show_panel, origin.key)
        return [row(link(msg("Back to {panel}", panel=origin.title), back, "arrow-left"), None)]

    def _links(self, term: GlossaryEntry) -> list[QWidget]:
        related = filter(None, map(find_term, term.related))
        links = [row(link(other.name, partial(self._list_all, other.key)), None) for other in related]
        return [column(label(msg("See also"), "strong"), *links, spacing=2)]


def _explanation(term: GlossaryEntry) -> list[QWidget]:
    wording = term.wording
    parts = [column(label(SUBJECTS[term.subject], "small"), selectable(label(wording.name, "title")), spacing=2)]
    parts += [selectable(label(paragraph)) for paragraph in wording.text.split("\n")]
    if wording.remedy:
        card = Card()
        card.set_tone(Role.ACCENT)
        card.row.addWidget(column(label(msg("What to do"), "strong"), selectable(label(wording.remedy)), spacing=2), 1)
        parts.append(card)
    names: list[Text] = (
        [msg("Other names and related words: {names}", names=wording.synonyms)] if wording.synonyms else []
    )
    others: list[Text] = [
        f"{LANGUAGES[language]}: {other.name}" for language, other in term.wordings.items() if other is not wording
    ]
    return [*parts, column(*(selectable(label(line, "muted")) for line in [*names, *others]), spacing=2)]
