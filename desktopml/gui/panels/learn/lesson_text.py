"""The words of a lesson: its text and what to try, or its questions."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QLabel, QVBoxLayout, QWidget

from desktopml.gui.forms import Segments
from desktopml.gui.notices import Card, selectable
from desktopml.gui.panels.learn.state import LessonState
from desktopml.gui.widgets import Scroller, button, column, label, link, row
from desktopml.text import Argument, Text, msg, tr
from desktopml.views.chart import Role
from desktopml.views.learn.lesson import Lesson, QuizQuestion, filled

TRUE, FALSE = msg("True"), msg("False")


class LessonText(Scroller):
    # With a glossary key.
    term_clicked = Signal(str)

    def __init__(self, lesson: Lesson, state: LessonState, heading: Text) -> None:
        super().__init__("sidebar")
        self._state, wording = state, lesson.wording
        self._texts: list[tuple[QLabel, str]] = []
        tries = [self._bullet(text) for text in wording.tries]
        advice = [label(msg("Try this"), "strong"), *tries] if tries else []
        self._idea = column(*map(self._text, wording.paragraphs), *advice, *self._terms(lesson), spacing=7)
        cards = (QuestionCard(question, place, state, self._text) for place, question in enumerate(wording.questions))
        self._questions = column(*cards, spacing=14)
        self.parts = Segments(((False, msg("The idea")), (True, msg("True or false?"))))
        self.parts.edited.connect(self.show_questions)
        self.stack.setContentsMargins(18, 12, 16, 12)
        self.stack.setSpacing(9)
        titles = column(label(heading, "small"), selectable(label(wording.title, "title")), spacing=1)
        for widget in (titles, self.parts, self._idea, self._questions):
            self.stack.addWidget(widget)
        self.stack.addStretch(1)
        self.parts.setVisible(bool(wording.questions))
        self.show_questions(state.asking)

    def show_questions(self, asking: bool) -> None:
        self._state.asking = asking and not self.parts.isHidden()
        self.parts.set_value(self._state.asking)
        self._idea.setVisible(not self._state.asking)
        self._questions.setVisible(self._state.asking)

    def show_numbers(self, numbers: Mapping[str, Argument]) -> None:
        for shown, text in self._texts:
            shown.setText(filled(text, numbers))

    def _text(self, text: str) -> QLabel:
        self._texts.append((selectable(label(filled(text, None))), text))
        return self._texts[-1][0]

    def _terms(self, lesson: Lesson) -> list[QWidget]:
        links = [row(link(term.name, partial(self.term_clicked.emit, term.key)), None) for term in lesson.terms]
        return [label(msg("In the glossary"), "strong"), column(*links, spacing=0)] if links else []

    def _bullet(self, text: str) -> QWidget:
        dot = label("•", "muted", wrap=False)
        dot.setAlignment(Qt.AlignmentFlag.AlignTop)
        dot.setFixedWidth(dot.fontMetrics().height() // 2)
        return row(dot, self._text(text), spacing=4)


class QuestionCard(QWidget):
    def __init__(self, question: QuizQuestion, place: int, state: LessonState, text: Callable[[str], QLabel]) -> None:
        super().__init__()
        self._question, self._place, self._state = question, place, state
        self.buttons = {
            answer: button(name, partial(self._answer, answer)) for answer, name in ((True, TRUE), (False, FALSE))
        }
        group = QButtonGroup(self)
        for choice in self.buttons.values():
            choice.setCheckable(True)
            group.addButton(choice)
        self._verdict, self._card = label(style="strong"), Card(padding=6)
        self._card.row.addWidget(column(self._verdict, text(question.why), spacing=2), 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(6)
        for widget in (text(question.statement), row(*self.buttons.values(), None), self._card):
            layout.addWidget(widget)
        self._card.hide()
        if place in state.answers:
            self._answer(state.answers[place])

    def _answer(self, answer: bool) -> None:
        self._state.answers[self._place] = answer
        self.buttons[answer].setChecked(True)
        verdicts = {
            (True, True): msg("Right: it is true."),
            (False, False): msg("Right: it is false."),
            (False, True): msg("Not so: it is true."),
            (True, False): msg("Not so: it is false."),
        }
        self._verdict.setText(tr(verdicts[answer, self._question.answer]))
        self._card.set_tone(Role.GOOD if answer == self._question.answer else Role.WARNING)
        self._card.show()
