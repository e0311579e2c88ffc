"""The ways in which labels may be shuffled: how many there are, all of them, or a random sample."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from desktopml.engine.arrays import Ints, Labels
from desktopml.engine.spec import Scheme
from desktopml.engine.study.design import Design
from desktopml.engine.study.plan import Plan, permutation_plan
from desktopml.engine.study.splits import Stream, generator

# Counts beyond this are reported as this: they are far past anything that could be enumerated.
COUNTLESS = 10**15
# Labelings that share one random generator. It is fixed by the table, so the size of a block cannot change a draw.
MOST_PER_GENERATOR = 64


@dataclass(frozen=True, eq=False)
class Shuffles:
    """Labels move among the units (rows or whole groups) of each block."""

    labels: Labels
    blocks: Ints
    unit_of_row: Ints

    @cached_property
    def _members(self) -> list[Ints]:
        """The units of each block in which a shuffle can change something."""
        order = np.argsort(self.blocks, kind="stable")
        every = np.split(order, np.flatnonzero(np.diff(self.blocks[order])) + 1)
        return [units for units in every if np.ptp(self.labels[units]) > 0]

    @cached_property
    def count(self) -> int:
        """Distinct labelings, the observed one included."""
        total = 1
        for units in self._members:
            total *= arrangements(np.unique(self.labels[units], return_counts=True)[1].tolist())
            if total >= COUNTLESS:
                return COUNTLESS
        return total

    @cached_property
    def mirror_count(self) -> int:
        """Labelings that only rename the observed classes, and so tie with it; itself included."""
        if self.labels.dtype.kind == "f":
            return 1
        counts = np.zeros((self.labels.max() + 1, self.blocks.max() + 1), dtype=np.int64)
        np.add.at(counts, (self.labels, self.blocks), 1)
        return math.prod(map(math.factorial, Counter(row.tobytes() for row in counts).values()))

    def sample(self, seed: int, start: int, stop: int) -> Labels:
        """Random labelings of the rows, numbered from `start` to `stop`."""
        size = max(1, min(MOST_PER_GENERATOR, 100_000 // len(self.labels)))
        first, last = start // size, (stop - 1) // size
        draws = [
            generator(seed, Stream.LABELINGS, part).random((size, len(self.labels))) for part in range(first, last + 1)
        ]
        keys = np.concatenate(draws)[start - first * size : stop - first * size]
        shuffled = np.empty(keys.shape, dtype=self.labels.dtype)
        shuffled[:, np.argsort(self.blocks, kind="stable")] = self.labels[np.argsort(keys + self.blocks, axis=1)]
        return shuffled[:, self.unit_of_row]

    def others(self, seed: int, start: int, stop: int) -> Labels:
        """All labelings but the observed one, in a random order, so that a run cut short is still a fair sample."""
        ranks = generator(seed, Stream.LABELINGS).permutation(self.count - 1)[start:stop]
        ranks += ranks >= self._observed_rank
        labelings = np.tile(self.labels, (len(ranks), 1))
        for units in self._members:
            symbols, counts = np.unique(self.labels[units], return_counts=True)
            ranks, own = np.divmod(ranks, arrangements(counts.tolist()))
            labelings[:, units] = symbols[_arrangements_at(own, counts)]
        return labelings[:, self.unit_of_row]

    @cached_property
    def _observed_rank(self) -> int:
        rank = 0
        for units in reversed(self._members):
            _, codes, counts = np.unique(self.labels[units], return_inverse=True, return_counts=True)
            remaining = arrangements(counts.tolist())
            rank *= remaining
            for left, code in zip(range(len(codes), 0, -1), codes, strict=True):
                rank += remaining * int(counts[:code].sum()) // left
                remaining = remaining * int(counts[code]) // left
                counts[code] -= 1
        return rank


def allowed_shuffles(design: Design, plan: Plan) -> Shuffles:
    """Folds drawn by class stay valid only if labels move within them: within those of the first repeat."""
    units, rows = design.units, np.arange(design.row_count)
    if units.labels is None:
        return Shuffles(design.labels, units.of_row, rows)
    blocks = np.zeros(units.count, dtype=np.int64)
    if plan.scheme in (Scheme.KFOLD, Scheme.HOLDOUT):
        first = permutation_plan(design, plan)
        blocks[units.of_row[first.rows]] = first.folds + 1
    return Shuffles(units.labels, blocks, units.of_row)


def arrangements(counts: list[int]) -> int:
    """The distinct orders of a list with so many copies of each value, up to `COUNTLESS`."""
    if math.lgamma(sum(counts) + 1) - sum(math.lgamma(count + 1) for count in counts) > math.log(COUNTLESS):
        return COUNTLESS
    return math.prod(math.comb(sum(counts[: index + 1]), count) for index, count in enumerate(counts))


def _arrangements_at(ranks: Ints, counts: Ints) -> Ints:
    """The arrangements with these places in dictionary order."""
    size, every = int(counts.sum()), np.arange(len(ranks))
    left = np.tile(counts, (len(ranks), 1))
    remaining = np.full(len(ranks), arrangements(counts.tolist()))
    codes = np.empty((len(ranks), size), dtype=np.int64)
    for place in range(size):
        starting_with = remaining[:, None] * left // (size - place)
        ends = starting_with.cumsum(axis=1)
        codes[:, place] = code = (ends <= ranks[:, None]).sum(axis=1)
        remaining = starting_with[every, code]
        ranks = ranks - (ends[every, code] - remaining)
        left[every, code] -= 1
    return codes
