"""How much of the tree's drop in impurity each column made, and which columns could have made it instead."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import spread_rows
from desktopml.engine.modelling.cart.model import Tree
from desktopml.engine.modelling.cart.sample import TreeRows

STRONG_CORRELATION = 0.7
MOST_COMPARED_ROWS = 5000
FEWEST_COMPARED_ROWS = 4


@dataclass(frozen=True)
class SplitImportance:
    column: int
    share: float
    splits: int


def importances(tree: Tree) -> tuple[SplitImportance, ...]:
    """The columns that the tree uses, most important first."""
    columns = np.array([split.column for split in tree.splits.values()], dtype=np.int64)
    gains, counts = np.bincount(columns, [tree.gain(path) for path in tree.splits]), np.bincount(columns)
    total = float(gains.sum()) or 1.0
    found = (
        SplitImportance(int(each), float(gains[each]) / total, int(counts[each])) for each in np.flatnonzero(counts)
    )
    return tuple(sorted(found, key=lambda each: -each.share))


def stand_ins(sample: TreeRows, columns: list[int]) -> dict[int, tuple[int, float]]:
    """For each of these numeric columns that has one, its most strongly correlated numeric column, with r."""
    values = sample.values[spread_rows(len(sample.values), MOST_COMPARED_ROWS)]
    known = ~np.isnan(values)
    known[:, list(sample.level_counts)] = False
    filled = np.where(known, values, 0.0)
    centred = (filled - filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    # Each pair goes by the rows in which both are known.
    present, own = known.astype(np.float64), centred[:, columns].T
    rows = present[:, columns].T
    count = np.maximum(rows @ present, 1)
    own_sums, other_sums = own @ present, rows @ centred
    spreads = (own**2 @ present - own_sums**2 / count) * (rows @ centred**2 - other_sums**2 / count)
    usable = (spreads > 0) & (count >= FEWEST_COMPARED_ROWS)
    correlations = usable * (own @ centred - own_sums * other_sums / count) / np.sqrt(np.where(usable, spreads, 1.0))
    correlations[np.arange(len(columns)), columns] = 0.0
    closest = ((column, int(np.abs(line).argmax()), line) for column, line in zip(columns, correlations, strict=True))
    return {
        column: (other, float(line[other])) for column, other, line in closest if abs(line[other]) >= STRONG_CORRELATION
    }
