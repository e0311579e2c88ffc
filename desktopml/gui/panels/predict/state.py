"""What the panel is working on. It outlives the widgets, and is never saved: new rows may be patients."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

from desktopml.engine.data.dataset import Dataset
from desktopml.engine.data.reading.options import Reading, ReadOptions
from desktopml.engine.predict.case import Answer, Entry
from desktopml.engine.predict.forecast import Forecast
from desktopml.engine.predict.matching import Matching
from desktopml.engine.predict.predictor import Predictor
from desktopml.engine.progress import Tick
from desktopml.gui.page import Page
from desktopml.gui.session import Session
from desktopml.project.predicting import Trial, Witness
from desktopml.text import Message, msg

Outcome = TypeVar("Outcome")
# The model, its witness, and its `replayed_gap`.
Fitted: TypeAlias = tuple[Predictor, Witness, float | None]
ROWS, DRIFT, TEST, CASE = range(4)


class Step(Generic[Outcome]):
    """Long work that is done once for the same inputs, and is not started again behind a Cancel."""

    def __init__(self, label: Message) -> None:
        self.label = label
        self._inputs: object = None
        self._outcome: Outcome | None = None
        self._error: Message | None = None

    def is_running(self, session: Session) -> bool:
        return any(job.key == self.label for job in session.tasks.jobs())

    def outcome(
        self, session: Session, inputs: object, work: Callable[[Tick], Outcome], page: Page, retry: Callable[[], object]
    ) -> Outcome | None:
        """Without one, the page says why."""
        if inputs != self._inputs:
            self._inputs, self._outcome, self._error = inputs, None, None
            session.run_task(self.label, work, self._finish, on_error=self._fail)
        if self._error:
            page.show_error(self._error)
        elif self._outcome is None and self.is_running(session):
            page.show_message(self.label, icon="timer-sand")
        elif self._outcome is None:
            again = partial(self._forget, retry)
            page.show_message(msg("This step was cancelled"), self.label, msg("Try again"), again, "cancel")
        return self._outcome

    def _finish(self, outcome: Outcome) -> None:
        self._outcome = outcome

    def _fail(self, error: Message) -> None:
        self._error = error

    def _forget(self, then: Callable[[], object]) -> None:
        self._inputs = None
        then()


@dataclass(frozen=True, eq=False)
class NewFile:
    path: Path
    reading: Reading
    # What the project asked of the reader at the time.
    asked: ReadOptions


@dataclass(eq=False)
class State:
    file: NewFile | None = None
    matching: Matching = field(default_factory=Matching)
    only_flagged: bool = False
    charted_column: str | None = None
    # Only what the user typed; the other fields show typical values.
    answers: dict[str, Answer] = field(default_factory=dict)
    fitting: Step[Fitted] = field(default_factory=lambda: Step(msg("Fitting the model on all rows")))
    describing: Step[tuple[Entry, ...]] = field(default_factory=lambda: Step(msg("Preparing the form")))
    rereading: Step[Reading] = field(default_factory=lambda: Step(msg("Reading the new rows")))
    predicting: Step[tuple[Forecast, Trial | None]] = field(default_factory=lambda: Step(msg("Predicting")))


def state_of(session: Session) -> State:
    """A new table starts afresh, even if the panel was not there to see it opened."""
    source = session.project.source if session.project else None
    kept: tuple[Dataset | None, State] | None = session.view_state.get("predict")
    if kept is None or kept[0] is not source:
        kept = session.view_state["predict"] = (source, State())
    return kept[1]
