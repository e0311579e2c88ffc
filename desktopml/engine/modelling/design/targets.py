"""The kinds of target. Code that treats them differently matches on `Target`, so that mypy lists it for a new kind."""

from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from desktopml.engine.arrays import Ints, Labels
from desktopml.engine.modelling.design.event import default_event
from desktopml.engine.spec import Task
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.text import UserError, first_few, msg

MOST_CLASSES = 100


@dataclass(frozen=True)
class Classes:
    """A target whose labels are indexes into `classes`."""

    task: ClassVar[Task] = Task.CLASSIFICATION

    name: str
    classes: tuple[str, ...]
    # The event's index, when there are two classes.
    positive: int | None = None

    @property
    def event(self) -> str | None:
        return None if self.positive is None else self.classes[self.positive]


@dataclass(frozen=True)
class Number:
    """A target whose labels are its own values."""

    task: ClassVar[Task] = Task.REGRESSION
    classes: ClassVar[tuple[str, ...]] = ()
    positive: ClassVar[None] = None
    event: ClassVar[None] = None

    name: str


Target: TypeAlias = Classes | Number


def read_target(dataset: Dataset, name: str, event: str | None, rows: Ints) -> tuple[Target, Labels]:
    """Return the target that these rows of a column make, and their labels."""
    column = dataset.column(name)[rows]
    if dataset.kind(name) is Kind.NUMERIC:
        if event is not None:
            raise UserError(msg("“{name}” is a number, so it has no event class.", name=name))
        return Number(name), column
    codes, labels = np.unique(column, return_inverse=True)
    if len(codes) > MOST_CLASSES:
        raise UserError(
            msg(
                "“{name}” has {count} classes, and the limit is {most}. Lump the rare ones, or choose another column.",
                name=name,
                count=len(codes),
                most=MOST_CLASSES,
            )
        )
    classes = tuple(dataset.levels[name][int(code)] for code in codes)
    if event is not None and event not in classes:
        raise UserError(
            msg(
                "“{target}” has no class “{name}”. Its classes are: {classes}.",
                target=name,
                name=event,
                classes=first_few(classes, 10),
            )
        )
    return with_event(name, classes, np.bincount(labels), event), labels


def with_event(name: str, classes: tuple[str, ...], counts: Ints, event: str | None) -> Classes:
    """Return the target, with the named event if it is one of two classes, and else the default one."""
    if len(classes) != 2:
        return Classes(name, classes)
    return Classes(name, classes, classes.index(event) if event in classes else default_event(classes, counts))
