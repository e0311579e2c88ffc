"""The classes and the event of a project's target."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.modelling.design.event import default_event
from desktopml.engine.spec import Columns, Task
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.data.summary import present_levels
from desktopml.project.model import Project


@dataclass(frozen=True)
class Target:
    """Known before any study, so that costs can be entered first. A number has no classes."""

    classes: tuple[str, ...] = ()
    positive: int | None = None

    @property
    def event(self) -> str | None:
        return None if self.positive is None else self.classes[self.positive]


def target_of(project: Project) -> Target:
    """Return the classes and the event of the project's target."""
    columns, dataset = project.spec.columns, project.dataset
    if columns.target is None or dataset.kind(columns.target) is not Kind.CATEGORICAL:
        return Target()
    counts = present_levels(dataset, columns.target)
    classes = tuple(counts)
    if len(classes) != 2:
        return Target(classes)
    if columns.positive in classes:
        return Target(classes, classes.index(columns.positive))
    return Target(classes, default_event(classes, np.array([*counts.values()])))


def task_of(dataset: Dataset, columns: Columns) -> Task:
    return Task.CLASSIFICATION if columns.target in dataset.levels else Task.REGRESSION
