"""The classes of the target, and the edits that keep the rule and the training weights in step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from desktopml.engine.data.dataset import Kind
from desktopml.engine.data.summary import present_levels
from desktopml.engine.decisions.costs import in_step_with_costs
from desktopml.engine.decisions.rule import has_costs
from desktopml.engine.spec import Decision, Imbalance, Preparation
from desktopml.engine.study.design import default_positive
from desktopml.gui.session import Session
from desktopml.project.model import Project
from desktopml.text import Message, UserError, msg
from desktopml.views.confusion.options import ConfusionOptions


@dataclass(frozen=True)
class Target:
    """Known before any study, so that costs can be entered first. A number has no classes."""

    classes: tuple[str, ...] = ()
    positive: int | None = None


def target_of(project: Project) -> Target:
    columns, dataset = project.spec.columns, project.dataset
    if columns.target is None or dataset.kind(columns.target) is not Kind.CATEGORICAL:
        return Target()
    counts = present_levels(dataset, columns.target)
    classes = tuple(counts)
    if len(classes) != 2:
        return Target(classes)
    if columns.positive in classes:
        return Target(classes, classes.index(columns.positive))
    return Target(classes, default_positive(classes, np.array([*counts.values()])))


def set_option(session: Session, name: str, value: Any) -> None:
    options = replace(session.options(ConfusionOptions), **{name: value})
    session.edit_options(msg("Change the Confusion panel"), options, merge=("confusion", name))


def edit_decision(session: Session, label: Message, change: Callable[[Project], Decision]) -> None:
    """A change that cannot be made is refused in the banner, and the controls go back."""
    if (project := session.project) is None:
        return
    try:
        decision, preparation = change(project), project.spec.preparation
        if preparation.imbalance is Imbalance.COSTS and not has_costs(decision, target_of(project).classes):
            preparation = replace(preparation, imbalance=Imbalance.NONE, class_weights=())
        _apply(session, label, replace(project, decision=decision), preparation)
    except UserError as error:
        _refuse(session, error)


def edit_preparation(session: Session, label: Message, preparation: Preparation) -> None:
    if (project := session.project) is None or preparation == project.spec.preparation:
        return
    # The risks will be on another scale, where the old threshold means something else.
    decision = replace(project.decision, threshold=None)
    try:
        _apply(session, label, replace(project, decision=decision), preparation)
    except UserError as error:
        _refuse(session, error)


def _apply(session: Session, label: Message, project: Project, preparation: Preparation) -> None:
    had_result = session.result is not None or session.studying
    preparation = in_step_with_costs(preparation, project.decision, target_of(project).classes)
    session.edit(label, replace(project, spec=replace(project.spec, preparation=preparation)))
    if had_result and session.result is None:
        session.run_study()


def _refuse(session: Session, error: UserError) -> None:
    session.tell(error.message)
    session.changed.emit()
