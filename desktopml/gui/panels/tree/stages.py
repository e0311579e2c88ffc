"""A result that the panel keeps, and works out again on the worker when what it depends on changes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from desktopml.gui.jobs import Progress
from desktopml.gui.panel import Panel
from desktopml.text import Message, msg

CANCELLED = msg("You cancelled this step.")


class Stage(QObject):
    """With a label, the work shows in the progress bar and can be cancelled. The panel refreshes when it ends."""

    def __init__(self, panel: Panel, label: Message | None = None) -> None:
        super().__init__(panel)
        self._panel, self._session, self._label = panel, panel.session, label
        self._inputs: object = None
        self._running = False
        self.value: Any = None
        self.error: Message | None = None
        if label:
            panel.session.tasks.progressed.connect(self._notice_cancel)

    def need(self, inputs: object, work: Callable[[Progress], object]) -> Any:
        """The result for these inputs, or None while there is none."""
        if inputs != self._inputs:
            self.forget()
            self._inputs = inputs
            done, failed = partial(self._end, error=None), partial(self._end, None)
            if self._label:
                self._session.run_task(self._label, work, done, self, failed)
            else:
                self._session.preview(self, "stage", work, done, failed)
            self._running = True
        return self.value

    def forget(self) -> None:
        self._inputs = self.value = self.error = None
        self._running = False
        if self._label:
            self._session.tasks.cancel(self._label)
        else:
            self._session.cancel_preview(self, "stage")

    def retry(self) -> None:
        self.forget()
        self._panel.update_soon()

    def _end(self, value: object, error: Message | None) -> None:
        self.value, self.error, self._running = value, error, False
        self._panel.update_soon()

    def _notice_cancel(self) -> None:
        if self._running and all(job.owner is not self for job in self._session.tasks.jobs()):
            self._end(None, CANCELLED)
