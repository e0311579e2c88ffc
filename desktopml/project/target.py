"""The classes and the event of a project's target."""

import numpy as np

from desktopml.engine.modelling.design.targets import Number, Target, with_event
from desktopml.engine.spec import Columns, Task
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.data.summary import present_levels
from desktopml.project.model import Project

# It stands in until a column is chosen.
NO_TARGET = Number("")


def target_of(project: Project) -> Target:
    """Return the project's target. It is known before any study, so that costs can be entered first."""
    columns, dataset = project.spec.columns, project.dataset
    if columns.target is None:
        return NO_TARGET
    if dataset.kind(columns.target) is not Kind.CATEGORICAL:
        return Number(columns.target)
    counts = present_levels(dataset, columns.target)
    return with_event(columns.target, tuple(counts), np.array([*counts.values()]), columns.positive)


def task_of(dataset: Dataset, columns: Columns) -> Task:
    return Task.CLASSIFICATION if columns.target in dataset.levels else Task.REGRESSION
