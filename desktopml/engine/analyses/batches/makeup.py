"""What each batch holds: its rows of each class, or the mean and spread of a numeric target."""

import math
from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Ints, Labels
from desktopml.engine.tables.data.dataset import Dataset, shortest
from desktopml.text import Text, msg


@dataclass(frozen=True)
class Makeup:
    """The target in one batch."""

    name: Text
    rows: int
    # Empty for a number.
    class_counts: tuple[int, ...] = ()
    # NaN for classes.
    mean: float = math.nan
    deviation: float = math.nan


def makeups(
    dataset: Dataset, column: str, rows: Ints, batches: Ints, labels: Labels, class_count: int
) -> tuple[Makeup, ...]:
    """Return that of each batch. `rows` are the places in the table of the other arrays' items."""
    found = []
    for own in members_of(batches):
        name, values = batch_name(dataset, column, rows[own[0]]), labels[own]
        if class_count:
            found.append(Makeup(name, len(own), tuple(np.bincount(values, minlength=class_count).tolist())))
        else:
            deviation = float(values.std(ddof=1)) if len(own) > 1 else math.nan
            found.append(Makeup(name, len(own), (), float(values.mean()), deviation))
    return tuple(found)


def members_of(batches: Ints) -> list[Ints]:
    """Return the places of each batch's items, in their own order."""
    order = np.argsort(batches, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(batches[order])) + 1)


def batch_name(dataset: Dataset, column: str, row: int) -> Text:
    """Return the batch of a row as the file writes it, so that 1.10 is not 1.1."""
    cell = dataset.cell(row, dataset.position(column))
    if not isinstance(cell, float):
        return msg("(missing)") if cell is None else cell
    written = dataset.code_names(column)
    return written[int(dataset.as_codes(column)[row])] if written else shortest(cell)
