"""Finds a node's best split. Among equal gains the first column wins, then the lowest threshold."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints
from desktopml.engine.modelling.cart.levels import Divisions, divisions
from desktopml.engine.modelling.cart.model import Split, midpoint
from desktopml.engine.modelling.cart.sample import FEW_CLASSES, TreeRows
from desktopml.engine.progress import Pulse, no_pulse

# Working arrays of about this many numbers stay in the processor's cache.
NUMBERS_AT_ONCE = 60_000


@dataclass(frozen=True, eq=False)
class Part:
    """A node's rows."""

    rows: Ints
    # Numeric columns × rows: the rows in the order of each column, missing last. Sorted once, at the root.
    order: Ints


@dataclass(frozen=True, eq=False)
class Scan:
    """Some numeric columns, each cut after every one of its sorted cells but the last."""

    cells: Floats
    # -inf where no cut is allowed.
    gains: Floats
    missing_left: Bools


class Search:
    def __init__(self, sample: TreeRows, criterion: str, min_leaf: int, pulse: Pulse = no_pulse) -> None:
        self.sample, self._criterion, self._min_leaf, self._pulse = sample, criterion, min_leaf, pulse
        self.numeric = np.delete(np.arange(sample.values.shape[1]), list(sample.level_counts))
        self._cells = sample.values.T[self.numeric]
        self._numbers_per_cell = max(
            1, min(FEW_CLASSES, sample.class_count) if criterion == "gini" else sample.class_count
        )
        self._sent_left = np.zeros(len(sample.labels), dtype=bool)

    def root(self) -> Part:
        order: Ints = np.empty(self._cells.shape, dtype=np.int64)
        for lines in self._chunks(len(self.sample.labels)):
            order[lines] = self._cells[lines].argsort(axis=1)
        return Part(np.arange(len(self.sample.labels)), order)

    def divide(self, part: Part, left: Bools) -> tuple[Part, Part]:
        self._sent_left[part.rows] = left
        rows = part.rows[left], part.rows[~left]
        first, second = (Part(each, np.empty((len(part.order), len(each)), dtype=np.int64)) for each in rows)
        for lines in self._chunks(len(left)):
            order = part.order[lines].ravel()
            sent = self._sent_left[order]
            first.order[lines] = order.compress(sent).reshape(-1, len(first.rows))
            second.order[lines] = order.compress(~sent).reshape(-1, len(second.rows))
        return first, second

    def column_gains(self, part: Part, tolerance: float) -> tuple[Floats, Callable[[int], Split]]:
        """Each column's best gain (-inf if it cannot be split), and what gives that column's split."""
        gains = np.full(self.sample.values.shape[1], -np.inf)
        cuts, missing_left = np.zeros(len(self.numeric), dtype=np.int64), np.zeros(len(self.numeric), dtype=bool)
        for lines in self._chunks(len(part.rows) * self._numbers_per_cell):
            scan = self.scan(part, lines, tolerance)
            gains[self.numeric[lines]] = best = scan.gains.max(axis=1)
            cuts[lines] = (scan.gains >= best[:, None] - tolerance).argmax(axis=1)
            missing_left[lines] = scan.missing_left[np.arange(len(best)), cuts[lines]]
        divided: dict[int, tuple[Divisions, int]] = {}
        for column in self.sample.level_counts:
            self._pulse()
            if found := divisions(self.sample, part.rows, column, self._criterion, self._pulse):
                fewest = np.minimum(found.left_rows, len(part.rows) - found.left_rows)
                allowed = np.where(fewest >= self._min_leaf, found.gains, -np.inf)
                gains[column] = allowed.max()
                divided[column] = found, int((allowed >= gains[column] - tolerance).argmax())

        def split_of(column: int) -> Split:
            if column in divided:
                return divided[column][0].split(divided[column][1])
            line = int(self.numeric.searchsorted(column))
            return self._numeric_split(part, line, cuts[line], bool(missing_left[line]))

        return gains, split_of

    def best(self, part: Part, tolerance: float) -> tuple[float, Split] | None:
        """None when no split gains anything."""
        gains, split_of = self.column_gains(part, tolerance)
        column = int((gains >= gains.max() - tolerance).argmax())
        return (float(gains[column]), split_of(column)) if gains[column] > tolerance else None

    def scan(self, part: Part, lines: slice, tolerance: float) -> Scan:
        order = part.order[lines]
        cells = self._cells[lines].take(order + np.arange(len(order))[:, None] * self._cells.shape[1])
        gains, missing_left = self._gains(order), np.zeros((len(order), order.shape[1] - 1), dtype=bool)
        allowed = cells[:, :-1] < cells[:, 1:]
        if len(gaps := np.flatnonzero(np.isnan(cells[:, -1]))):
            missing = np.isnan(cells[gaps])
            other_way = self._gains_with_missing_first(order[gaps], missing.sum(axis=1, keepdims=True))
            missing_left[gaps] = other_way > gains[gaps] + tolerance
            gains[gaps] = np.where(missing_left[gaps], other_way, gains[gaps])
            allowed[gaps] |= missing[:, 1:] & ~missing[:, :-1]
        return Scan(cells, np.where(allowed, gains, -np.inf), missing_left)

    def _gains(self, order: Ints) -> Floats:
        gains = self.sample.cut_gains(order, self._criterion, self._pulse)
        gains[:, : self._min_leaf - 1] = gains[:, max(0, order.shape[1] - self._min_leaf) :] = -np.inf
        return gains

    def _gains_with_missing_first(self, order: Ints, missing: Ints) -> Floats:
        length, lines = order.shape[1], np.arange(len(order))[:, None]
        gains = self._gains(order[lines, np.arange(length) - missing])
        cuts = np.arange(length - 1) + missing
        return np.where(cuts < length - 1, gains[lines, np.minimum(cuts, length - 2)], -np.inf)

    def _numeric_split(self, part: Part, line: int, cut: int, missing_left: bool) -> Split:
        low, high, last = self._cells[line, part.order[line, [cut, cut + 1, -1]]]
        column = int(self.numeric[line])
        if math.isnan(high):
            return Split(column, math.inf, missing_left=False)
        way = missing_left if math.isnan(last) else None
        return Split(column, float(midpoint(low, high)), float(high / 2 - low / 2), missing_left=way)

    def _chunks(self, numbers_per_line: int) -> Iterator[slice]:
        step = max(1, NUMBERS_AT_ONCE // numbers_per_line)
        for start in range(0, len(self.numeric), step):
            self._pulse()
            yield slice(start, start + step)
