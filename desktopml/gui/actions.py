"""The button that acts on each kind of finding."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QWidget

from desktopml.engine.data.roles import ColumnRole, with_role
from desktopml.engine.findings import Finding
from desktopml.engine.spec import Scheme
from desktopml.gui.session import Session
from desktopml.text import Message, msg


@dataclass(frozen=True)
class Action:
    label: Message
    # The widget is the parent of any dialog.
    act: Callable[[Session, Finding, QWidget], object]


def _show(label: Message, panel: str, topic: str | None = None) -> Action:
    return Action(label, lambda session, finding, parent: session.show_panel(panel, topic))


def _give_role(label: Message, role: ColumnRole) -> Action:
    def act(session: Session, finding: Finding, parent: QWidget) -> None:
        if session.project and finding.subjects:
            spec = session.project.spec
            session.edit_spec(label, replace(spec, columns=with_role(spec.columns, finding.subjects, role)))

    return Action(label, act)


def _validate_by(label: Message, scheme: Scheme) -> Action:
    def act(session: Session, finding: Finding, parent: QWidget) -> None:
        if session.project:
            spec = session.project.spec
            session.edit_spec(label, replace(spec, validation=replace(spec.validation, scheme=scheme)))
            session.run_study()

    return Action(label, act)


def _review_reading(session: Session, finding: Finding, parent: QWidget) -> None:
    # The readers bring in pandas, which the window does not wait for at start-up.
    from desktopml.gui.importing.opening import review_reading

    review_reading(session, parent.window())


_MEND_IN_DATA = _show(msg("Mend it in Data"), "data", "health")
_REVIEW_READING = Action(msg("Review how it was read…"), _review_reading)

ACTIONS: dict[str, Action] = {
    "duplicated-rows": _MEND_IN_DATA,
    "give-away": _give_role(msg("Leave out of the predictors"), ColumnRole.IGNORED),
    "likely-subject": _MEND_IN_DATA,
    "mixed-target": _MEND_IN_DATA,
    "one-row-class": _MEND_IN_DATA,
    "pooled-auroc": _validate_by(msg("Run with leave-pair-out"), Scheme.PAIR),
    "genes-in-rows": _REVIEW_READING,
    "labels-merged": _REVIEW_READING,
}


def action_for(finding: Finding) -> Action | None:
    return _REVIEW_READING if finding.code.startswith("reading-") else ACTIONS.get(finding.code)
