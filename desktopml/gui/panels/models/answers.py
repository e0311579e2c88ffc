"""Answers that need new fits: they run with progress and Cancel, and the latest few are remembered."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from desktopml.gui.jobs import Progress
from desktopml.gui.page import Page
from desktopml.gui.session import Session
from desktopml.text import Message, msg

Answer = TypeVar("Answer")
MOST_KEPT = 12


class Answers(QObject):
    """Until an answer is there, its page says what is going on."""

    changed = Signal()

    def __init__(self, session: Session, page: Page, label: Message) -> None:
        super().__init__(page)
        self._session, self._page, self._label = session, page, label
        # In the view state, so that a change of language or theme needs no new fit.
        self._kept: dict[Hashable, Any] = session.view_state.setdefault(f"answers to {label.template}", {})
        self._asked: Hashable = None
        self._running = False
        self._error: Message | None = None
        session.tasks.progressed.connect(self._notice_end)

    def get(self, question: Hashable, work: Callable[[Progress], Answer]) -> Answer | None:
        if question in self._kept:
            answer: Answer = self._kept[question]
            return answer
        if question != self._asked:
            self._asked, self._running, self._error = question, True, None
            self._session.run_task(self._label, work, partial(self.keep, question), self, self._fail, key=self)
        if self._error:
            self._page.show_error(self._error)
        elif self._running:
            self._page.show_message(
                self._label, msg("This needs new fits. The answer will appear here."), icon="timer-sand"
            )
        else:
            self._page.show_message(
                msg("Stopped before the end"), None, msg("Start again"), self._ask_again, "stop-circle-outline"
            )
        return None

    def keep(self, question: Hashable, answer: object) -> None:
        self._kept[question], self._asked = answer, None
        while len(self._kept) > MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        self.changed.emit()

    def _fail(self, error: Message) -> None:
        self._error = error

    def _ask_again(self) -> None:
        self._asked = None
        self.changed.emit()

    def _notice_end(self) -> None:
        if self._running and not any(job.key is self for job in self._session.tasks.jobs()):
            self._running = False
            self.changed.emit()
