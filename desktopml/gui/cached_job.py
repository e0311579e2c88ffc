"""Long work that a panel asks for at every refresh: done once for each question, and not restarted behind a Cancel."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from desktopml.gui.page import Page
from desktopml.gui.panel import Panel
from desktopml.gui.session.jobs import Job, Progress
from desktopml.gui.session.session import Session
from desktopml.text import Message, msg

Answer = TypeVar("Answer")


class CachedJob(QObject, Generic[Answer]):
    """It belongs to the session, so its work outlasts a change of language or theme. Another table empties it."""

    changed = Signal()

    def __init__(self, session: Session, label: Message, most_kept: int, quick: bool) -> None:
        super().__init__(session)
        self._label, self._most_kept = label, most_kept
        self._runner = session.previews if quick else session.tasks
        self._kept: list[tuple[object, Answer]] = []
        self._question: object = None
        self._error: Message | None = None
        self.running = False
        self._runner.progressed.connect(self._notice_end)
        session.opened.connect(self.forget)

    @classmethod
    def of(cls, panel: Panel, label: Message, most_kept: int = 1, quick: bool = False) -> CachedJob[Any]:
        """The panel refreshes when the work ends. `quick` work has no progress bar and no Cancel."""
        name = f"{type(panel).__name__}: {label.template}"
        answers: CachedJob[Any] = panel.session.findChild(cls, name) or cls(panel.session, label, most_kept, quick)
        answers.setObjectName(name)
        answers.changed.connect(panel.update_soon)
        return answers

    @property
    def answer(self) -> Answer | None:
        """To the latest question."""
        return self._answer_to(self._question)

    def get(self, question: object, work: Callable[[Progress], Answer], page: Page | None = None) -> Answer | None:
        """Questions are compared with `==`. While there is no answer, the page says why."""
        if question != self._question:
            self._ask(question, work)
        answer = self.answer
        if answer is None and page:
            self.show_wait(page)
        return answer

    def show_wait(self, page: Page) -> None:
        if self._error:
            page.show_error(self._error)
        elif self.running:
            page.show_message(self._label, icon="timer-sand")
        else:
            page.show_message(self._label, msg("You cancelled this step."), msg("Start again"), self._retry, "restart")

    def show_wait_if_blank(self, page: Page) -> None:
        """The last picture stays in view while work runs, so that a moving slider does not make it flicker."""
        if not (self.running and page.blocks):
            self.show_wait(page)

    def keep(self, question: object, answer: Answer) -> None:
        self._kept = [*self._kept, (question, answer)][-self._most_kept :]
        self.changed.emit()

    def forget(self) -> None:
        self._kept = []
        self._drop_question()

    def _answer_to(self, question: object) -> Answer | None:
        return next((answer for asked, answer in self._kept if asked == question), None)

    def _ask(self, question: object, work: Callable[[Progress], Answer]) -> None:
        self._drop_question()
        self._question = question
        if self.answer is None:
            # Room is made first, as an answer may be as large as the table.
            del self._kept[: max(0, len(self._kept) + 1 - self._most_kept)]
            self._runner.submit(Job(self, work, partial(self.keep, question), self._fail, label=self._label))
            self.running = True

    def _drop_question(self) -> None:
        self._question, self._error, self.running = None, None, False
        self._runner.cancel(self)

    def _fail(self, error: Message) -> None:
        self._error = error

    def _retry(self) -> None:
        self._drop_question()
        self.changed.emit()

    def _notice_end(self) -> None:
        if self.running and all(job.key is not self for job in self._runner.jobs()):
            self.running = False
            self.changed.emit()
