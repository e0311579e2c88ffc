"""The ways in which labels may be shuffled: how many there are, all of them, or a random sample."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels, crossed
from desktopml.engine.seeds import Stream, generator

# Counts beyond this are reported as this: they are far past anything that could be enumerated.
COUNTLESS = 10**15
# Labelings that share one random generator. It is fixed by the table, so the size of a block cannot change a draw.
MOST_PER_GENERATOR = 64
MOST_RENAMED_CLASSES = 5


class Labelings(ABC):
    """Labelings that are all equally likely if the predictors say nothing about the target."""

    @property
    @abstractmethod
    def count(self) -> int:
        """Distinct labelings, the observed one included."""

    @property
    @abstractmethod
    def mirror_count(self) -> int:
        """Labelings that only rename the observed classes, and so tie with it; itself included."""

    @property
    @abstractmethod
    def observed_rank(self) -> int: ...

    @abstractmethod
    def at(self, ranks: Ints) -> Labels:
        """The labelings of the rows with these numbers, from 0 to `count`."""

    @abstractmethod
    def sample(self, seed: int, start: int, stop: int) -> Labels:
        """Random labelings of the rows, numbered from `start` to `stop`."""

    def others(self, seed: int, start: int, stop: int) -> Labels:
        """All labelings but the observed one, in a random order, so that a run cut short is still a fair sample."""
        ranks = generator(seed, Stream.LABELINGS).permutation(self.count - 1)[start:stop]
        return self.at(ranks + (ranks >= self.observed_rank))


@dataclass(frozen=True, eq=False)
class Shuffles(Labelings):
    """Labels move among the units (rows or whole groups) of each block."""

    labels: Labels
    blocks: Ints
    unit_of_row: Ints
    stream: Stream = Stream.LABELINGS

    @cached_property
    def _members(self) -> list[Ints]:
        """The units of each block in which a shuffle can change something."""
        order = np.argsort(self.blocks, kind="stable")
        starts = np.flatnonzero(np.diff(self.blocks[order], prepend=-1))
        varied = np.maximum.reduceat(self.labels[order], starts) > np.minimum.reduceat(self.labels[order], starts)
        stops = np.append(starts[1:], len(order))
        return [order[start:stop] for start, stop in zip(starts[varied], stops[varied], strict=True)]

    @cached_property
    def count(self) -> int:
        total = 1
        for units in self._members:
            total *= arrangements(np.unique(self.labels[units], return_counts=True)[1].tolist())
            if total >= COUNTLESS:
                return COUNTLESS
        return total

    @cached_property
    def mirror_count(self) -> int:
        if self.labels.dtype.kind == "f":
            return 1
        counts = np.zeros((self.labels.max() + 1, self.blocks.max() + 1), dtype=np.int64)
        np.add.at(counts, (self.labels, self.blocks), 1)
        return math.prod(map(math.factorial, Counter(row.tobytes() for row in counts).values()))

    @cached_property
    def observed_rank(self) -> int:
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

    def at(self, ranks: Ints) -> Labels:
        labelings = np.tile(self.labels, (len(ranks), 1))
        for units in self._members:
            symbols, counts = np.unique(self.labels[units], return_counts=True)
            ranks, own = np.divmod(ranks, arrangements(counts.tolist()))
            labelings[:, units] = symbols[_arrangements_at(own, counts)]
        return labelings[:, self.unit_of_row]

    def sample(self, seed: int, start: int, stop: int) -> Labels:
        keys = _random_keys(seed, self.stream, start, stop, len(self.labels))
        shuffled = np.empty(keys.shape, dtype=self.labels.dtype)
        shuffled[:, np.argsort(self.blocks, kind="stable")] = self.labels[np.argsort(keys + self.blocks, axis=1)]
        return shuffled[:, self.unit_of_row]


class Exchanges(Labelings):
    """For groups with mixed labels: shuffled within each, and swapped whole among a block's groups of one size.

    Without the swaps, an effect that lies between groups would be in every shuffle, and so could never be shown.
    No label leaves its row's batch, so the groups of a block must have as many rows as each other in each batch.
    """

    def __init__(self, labels: Labels, group_of_row: Ints, blocks: Ints, batches: Ints | None = None) -> None:
        self._labels, self._group_of_row = labels, group_of_row
        self._cells = group_of_row if batches is None else crossed(group_of_row, batches)
        self._rows, sizes = np.lexsort((labels, self._cells, group_of_row)), np.bincount(group_of_row)
        self._starts = np.cumsum(sizes) - sizes
        self._place_in_group = np.argsort(self._rows) - self._starts[group_of_row]
        self._alike = np.unique(blocks * (sizes.max() + 1) + sizes, return_inverse=True)[1]
        codes: dict[tuple[int, bytes], int] = {}
        mixes = np.array([codes.setdefault(mix, len(codes)) for mix in self._mixes(labels)])
        self._within = Shuffles(labels, self._cells, np.arange(len(labels)))
        self._between = Shuffles(mixes, self._alike, np.arange(len(sizes)), Stream.EXCHANGES)

    @property
    def count(self) -> int:
        return min(self._within.count * self._between.count, COUNTLESS)

    @cached_property
    def mirror_count(self) -> int:
        if self._labels.dtype.kind == "f" or self._labels.max() >= MOST_RENAMED_CLASSES:
            return self._within.mirror_count
        observed = Counter(self._mixes(self._labels))
        namings = np.array(list(permutations(range(self._labels.max() + 1))), dtype=self._labels.dtype)
        return sum(Counter(self._mixes(names[self._labels])) == observed for names in namings)

    @property
    def observed_rank(self) -> int:
        return self._between.observed_rank * self._within.count + self._within.observed_rank

    def at(self, ranks: Ints) -> Labels:
        between, within = np.divmod(ranks, self._within.count)
        return self._moved(self._within.at(within), self._between.at(between))

    def sample(self, seed: int, start: int, stop: int) -> Labels:
        return self._moved(self._within.sample(seed, start, stop), self._between.sample(seed, start, stop))

    def _mixes(self, labels: Labels) -> list[tuple[int, bytes]]:
        """For each group: the set of groups that it may swap with, and its labels in no order."""
        parts = np.split(labels[np.lexsort((labels, self._cells, self._group_of_row))], self._starts[1:])
        return [(alike, part.tobytes()) for alike, part in zip(self._alike.tolist(), parts, strict=True)]

    def _moved(self, labelings: Labels, mixes: Ints) -> Labels:
        """Each group takes the labels of a group that has the mix dealt to it."""
        donors = np.empty_like(mixes)
        in_order = np.argsort(self._between.labels, kind="stable")[None]
        np.put_along_axis(donors, np.argsort(mixes, axis=1, kind="stable"), in_order, axis=1)
        sources = self._rows[self._starts[donors][:, self._group_of_row] + self._place_in_group]
        return np.take_along_axis(labelings, sources, axis=1)


def _random_keys(seed: int, stream: Stream, start: int, stop: int, width: int) -> Floats:
    size = max(1, min(MOST_PER_GENERATOR, 100_000 // width))
    first, last = start // size, (stop - 1) // size
    draws = [generator(seed, stream, part).random((size, width)) for part in range(first, last + 1)]
    return np.concatenate(draws)[start - first * size : stop - first * size]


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
