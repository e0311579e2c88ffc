"""The best way to divide the levels of a categorical column in two. Missing counts as one more level."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints
from desktopml.engine.modelling.cart.model import Split
from desktopml.engine.modelling.cart.sample import TreeRows, count_gains, squared_gains
from desktopml.engine.progress import Pulse

# Up to this many levels every division is tried. Past it, levels are put in order and the order is cut.
MOST_LEVELS_TRIED_IN_FULL = 10


@dataclass(frozen=True, eq=False)
class Divisions:
    """Candidate divisions of the levels that occur in a node."""

    column: int
    # Codes, with the column's level count standing for missing.
    present: Ints
    missing_code: int
    gains: Floats
    left_rows: Floats
    # Divisions × levels, true for left; or None, when division i sends the first i + 1 levels left.
    sides: Bools | None = None

    def split(self, index: int) -> Split:
        left = np.arange(len(self.present)) <= index if self.sides is None else self.sides[index]
        # The first level always goes left, so that a division has one spelling.
        left = left == left[self.present.argmin()]
        known = self.present != self.missing_code
        return Split(
            self.column,
            left_levels=tuple(sorted(self.present[left & known].tolist())),
            right_levels=tuple(sorted(self.present[~left & known].tolist())),
            missing_left=None if known.all() else bool(left[~known][0]),
        )


def divisions(sample: TreeRows, rows: Ints, column: int, criterion: str, pulse: Pulse) -> Divisions | None:
    cells, missing_code = sample.values[rows, column], sample.level_counts[column]
    codes = np.where(np.isnan(cells), missing_code, cells).astype(np.int64)
    sizes = np.bincount(codes)
    present = np.flatnonzero(sizes)
    if len(present) < 2:
        return None
    if criterion == "absolute":
        present = present[np.argsort(_medians(sample.labels[rows], codes, sizes[present]), kind="stable")]
        places = np.zeros(len(sizes), dtype=np.int64)
        places[present] = np.arange(len(present))
        gains = sample.cut_gains(rows[np.argsort(places[codes], kind="stable")][None], criterion, pulse)[0]
        ends = np.cumsum(sizes[present])[:-1]
        return Divisions(column, present, missing_code, gains[ends - 1], ends.astype(np.float64))
    sums, sides = _level_sums(sample, rows, codes, len(sizes)), None
    left_rows: Floats
    if len(present) <= MOST_LEVELS_TRIED_IN_FULL:
        sides = _every_division(len(present))
        left, left_rows = sums[:, present] @ sides.T, sizes[present].astype(np.float64) @ sides.T
    else:
        present = present[np.argsort(_leanings(sums[:, present], sizes[present]), kind="stable")]
        left, left_rows = sums[:, present].cumsum(axis=1)[:, :-1], sizes[present].cumsum(dtype=np.float64)[:-1]
    if sample.class_count:
        gains = count_gains(criterion, left, sums.sum(axis=1, keepdims=True))
    else:
        gains = squared_gains(left[0], left_rows, len(rows))
    return Divisions(column, present, missing_code, gains, left_rows, sides)


@cache
def _every_division(count: int) -> Bools:
    sides: Bools = (np.arange(1, 2**count - 1, 2)[:, None] >> np.arange(count)) & 1 == 1
    return sides


def _level_sums(sample: TreeRows, rows: Ints, codes: Ints, count: int) -> Floats:
    """Classes × levels of weighted counts, or 1 × levels of deviations from the mean."""
    labels = sample.labels[rows]
    if not sample.class_count:
        return np.bincount(codes, labels - labels.mean(), count).astype(np.float64)[None]
    counts = np.bincount(labels * count + codes, minlength=sample.class_count * count).reshape(-1, count)
    return counts * sample.class_weights[:, None]


def _medians(numbers: Floats, codes: Ints, sizes: Ints) -> Floats:
    ordered, starts = numbers[np.lexsort((numbers, codes))], np.cumsum(sizes) - sizes
    return (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2


def _leanings(sums: Floats, sizes: Ints) -> Floats:
    """An order that holds the best division for a number or two classes, and a good one for more classes."""
    if len(sums) == 1:
        means: Floats = sums[0] / sizes
        return means
    shares = sums / np.maximum(sums.sum(axis=0), 1e-300)
    deviations = shares - (sums.sum(axis=1) / sums.sum())[:, None]
    direction = np.linalg.eigh((deviations * sums.sum(axis=0)) @ deviations.T)[1][:, -1]
    along: Floats = np.round(direction * np.sign(direction[np.abs(direction).argmax()]) @ shares, 12)
    return along
