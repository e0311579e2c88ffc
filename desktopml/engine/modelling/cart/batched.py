"""Grows trees for many labelings at once, and only the branches that held-out rows go down.

A cell becomes one small integer, its rank in the column followed by its row's class. Sorting a node is then a fixed
series of minima and maxima over whole arrays, for every column of many nodes together.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from desktopml.engine.arrays import Bools, Floats, Ints, Labels
from desktopml.engine.modelling.cart.criteria import TIE_SHARE, class_cost
from desktopml.engine.modelling.cart.growing import Growth
from desktopml.engine.modelling.cart.model import midpoint
from desktopml.engine.modelling.cart.sample import count_gains
from desktopml.engine.modelling.solvers.contract import TrainingSet

Small: TypeAlias = NDArray[Any]
# Past this, the series of comparisons grows too long.
MOST_ROWS = 200
# Columns × nodes in one array: enough to hide the cost of a call, few enough to stay in the processor's cache.
CELLS_AT_ONCE = 120_000
MOST_NODES_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class _Nodes:
    """Nodes of one depth, from all the labelings."""

    labeling: Ints
    # Nodes × training rows, and nodes × held-out rows.
    members: Bools
    visitors: Bools

    def take(self, which: Ints | Bools) -> "_Nodes":
        return _Nodes(self.labeling[which], self.members[which], self.visitors[which])


def class_ranks(training: TrainingSet) -> Small:
    """Return each cell's rank in its column, shifted to leave room for a class."""
    class_bits = (training.class_count - 1).bit_length()
    return _dense_ranks(training.values, np.min_scalar_type(training.row_count << class_bits)) << class_bits


class BatchedTrees:
    def __init__(self, training: TrainingSet, ranks: Small, targets: Labels, growth: Growth) -> None:
        self._training, self._ranks, self._targets, self._growth = training, ranks, targets, growth
        self._class_bits = (training.class_count - 1).bit_length()

    def predict(self, values: Floats) -> Floats:
        class_count, growth = self._training.class_count, self._growth
        (count, rows), held_out = self._targets.shape, values.shape[1]
        outputs = np.empty((count, held_out, class_count))
        nodes = _Nodes(np.arange(count), np.ones((count, rows), dtype=bool), np.ones((count, held_out), dtype=bool))
        for depth in range(growth.max_depth + 1):
            classes = self._targets[nodes.labeling]
            counts = np.stack([(nodes.members & (classes == code)).sum(axis=1) for code in range(class_count)])
            sizes = counts.sum(axis=0)
            node, visitor = np.nonzero(nodes.visitors)
            outputs[nodes.labeling[node], visitor] = (counts / sizes).T[node]
            open_ = (counts.max(axis=0) < sizes) & (sizes >= max(growth.min_split, 2 * growth.min_leaf))
            if depth == growth.max_depth or not open_.any():
                break
            nodes = nodes.take(open_)
            nodes = self._children(nodes, values, classes[open_], counts[:, open_])
        return outputs

    def _children(self, nodes: _Nodes, values: Floats, classes: Ints, counts: Ints) -> _Nodes:
        """Those that a held-out row reaches."""
        sets = nodes.labeling % len(values)
        columns, cuts = self._best_cuts(nodes.members, sets, classes, counts)
        found = cuts >= 0
        nodes, sets, columns, cuts = nodes.take(found), sets[found], columns[found], cuts[found]
        cells, lines = self._training.values[sets, :, columns], np.arange(len(sets))
        ordered = np.sort(np.where(nodes.members, cells, np.inf), axis=1)
        thresholds = midpoint(ordered[lines, cuts], ordered[lines, cuts + 1])[:, None]
        left, visits_left = cells <= thresholds, values[sets, :, columns] <= thresholds
        children = _Nodes(
            np.tile(nodes.labeling, 2),
            np.vstack([nodes.members & left, nodes.members & ~left]),
            np.vstack([nodes.visitors & visits_left, nodes.visitors & ~visits_left]),
        )
        return children.take(np.flatnonzero(children.visitors.any(axis=1)))

    def _best_cuts(self, members: Bools, sets: Ints, classes: Ints, counts: Ints) -> tuple[Ints, Ints]:
        """Each node's column, and the place in its sorted rows after which it is cut; -1 where it stays a leaf."""
        growth, sizes, rows = self._growth, counts.sum(axis=0), members.shape[1]
        columns, cuts = np.empty((2, len(sizes)), dtype=np.int64)
        tolerances = TIE_SHARE * class_cost(growth.criterion, counts)
        for batch in self._batches(sizes):
            offers = [
                self._offers(
                    self._sorted_keys(members[batch], sets[batch], classes[batch], part), counts[:, batch], part
                )
                for part in self._column_parts()
            ]
            offered, places, left = (np.concatenate(each, axis=-2) for each in zip(*offers, strict=True))
            gains = count_gains(growth.criterion, left, counts[:, None, batch].astype(np.float64))
            gains[(offered < 0) | (places >= sizes[batch] - growth.min_leaf)] = -np.inf
            best, tolerance = gains.max(axis=0), tolerances[batch]
            first = np.where(gains >= best - tolerance, offered * rows + places, np.iinfo(np.int64).max)
            columns[batch], cut = np.divmod(first.min(axis=0), rows)
            worthwhile = (best > tolerance) & (best + tolerance >= growth.min_gain * rows)
            cuts[batch] = np.where(worthwhile, cut, -1)
        return columns, cuts

    def _batches(self, sizes: Ints) -> Iterator[Ints]:
        """Nodes of about the same size go together, since all are padded to the largest."""
        step = max(1, min(MOST_NODES_AT_ONCE, CELLS_AT_ONCE // self._ranks.shape[2]))
        order = np.argsort(sizes, kind="stable")
        return (order[start : start + step] for start in range(0, len(order), step))

    def _column_parts(self) -> Iterator[slice]:
        for start in range(0, self._ranks.shape[2], CELLS_AT_ONCE):
            self._training.pulse()
            yield slice(start, start + CELLS_AT_ONCE)

    def _sorted_keys(self, members: Bools, sets: Ints, classes: Ints, part: slice) -> list[Small]:
        """For each place in sorted order, nodes × columns."""
        sizes, ranks = members.sum(axis=1), self._ranks
        rows = np.argsort(~members, axis=1, kind="stable")[:, : sizes.max()].T
        marks = classes[np.arange(len(sets)), rows].astype(ranks.dtype)
        marks[np.arange(len(rows))[:, None] >= sizes] = np.iinfo(ranks.dtype).max
        keys = ranks[sets, rows, part]
        keys |= marks[:, :, None]
        lines, spare = list(keys), np.empty_like(keys[0])
        for low, high in _sorting_network(len(lines)):
            np.minimum(lines[low], lines[high], out=spare)
            np.maximum(lines[low], lines[high], out=lines[high])
            lines[low], spare = spare, lines[low]
        return lines

    def _offers(self, keys: list[Small], counts: Ints, part: slice) -> tuple[Ints, Ints, Floats]:
        """For each place, the first column that could be best there (-1 if none), the place, and the left counts."""
        class_mask, min_leaf = (1 << self._class_bits) - 1, self._growth.min_leaf
        nodes = np.arange(counts.shape[1])
        scorer = (_TwoClasses if len(counts) == 2 else _ManyClasses)(keys[0], counts)
        columns, places, left, possible = [], [], [], []
        for place in range(len(keys) - min_leaf):
            scorer.add(keys[place] & class_mask)
            if place >= min_leaf - 1:
                below, above = keys[place], keys[place + 1]
                for merit in scorer.merits(place + 1):
                    best = merit.argmax(axis=1)
                    differs = (below[nodes, best] | class_mask) < above[nodes, best]
                    # No cut falls between equal cells. They are rare in most tables, so they are masked only at need.
                    if not differs.all():
                        merit *= (below | class_mask) < above
                        best = merit.argmax(axis=1)
                        differs = merit[nodes, best] > 0
                    columns.append(best)
                    places.append(place)
                    possible.append(differs)
                    left.append(scorer.counts[:, nodes, best])
        others, cut = np.stack(left, axis=1).astype(np.float64), np.tile(np.array(places)[:, None], len(nodes))
        offered = np.where(possible, np.array(columns) + part.start, -1)
        return offered, cut, np.concatenate([cut + 1 - others.sum(axis=0, keepdims=True), others])


class _TwoClasses:
    """For a given number of rows on the left, the gain is convex in the count of one class: an extreme is best."""

    def __init__(self, keys: Small, totals: Ints) -> None:
        # Of every class but the first.
        self.counts = np.zeros((1, *keys.shape), dtype=keys.dtype)

    def add(self, classes: Small) -> None:
        self.counts[0] += classes

    def merits(self, rows: int) -> tuple[Small, ...]:
        return self.counts[0] + 1, rows + 1 - self.counts[0]


class _ManyClasses:
    """Gini's gain rises with the node's rows × Σ left counts² − 2 × rows on the left × Σ left count × class total.

    Both sums grow by a small integer with each row. Terms that are the same in every column are left out.
    """

    def __init__(self, keys: Small, totals: Ints) -> None:
        sizes, shortfalls = totals.sum(axis=0), totals.max(axis=0) - totals
        highest = sizes * (1 + (totals * (totals - 1) // 2 + totals * shortfalls).sum(axis=0))
        merit_type = np.min_scalar_type(max(256, int(highest.max())))
        self._all_counts = np.zeros((len(totals), *keys.shape), dtype=keys.dtype)
        self.counts = self._all_counts[1:]
        self._shortfalls = shortfalls.astype(keys.dtype)[:, :, None]
        self._sizes = sizes.astype(merit_type)[:, None]
        # Pairs of one class on the left, from 1 so that every merit is above 0.
        self._pairs = np.ones(keys.shape, dtype=merit_type)
        self._rarity = np.zeros(keys.shape, dtype=merit_type)

    def add(self, classes: Small) -> None:
        is_own = (classes == 0).view(np.uint8)
        own_count, own_shortfall = is_own * self._all_counts[0], is_own * self._shortfalls[0]
        self._all_counts[0] += is_own
        for code, count in enumerate(self.counts, 1):
            is_own = (classes == code).view(np.uint8)
            own_count += is_own * count
            own_shortfall += is_own * self._shortfalls[code]
            count += is_own
        self._pairs += own_count
        self._rarity += own_shortfall

    def merits(self, rows: int) -> tuple[Small, ...]:
        merit = self._sizes * self._pairs
        merit += rows * self._rarity
        return (merit,)


def _dense_ranks(train: Floats, key_type: np.dtype[Any]) -> Small:
    """Sets × rows × columns. Equal cells share a rank."""
    lines = np.ascontiguousarray(train.mT)
    order = lines.argsort(axis=2)
    ordered, steps = np.take_along_axis(lines, order, axis=2), np.zeros(lines.shape, dtype=key_type)
    steps[..., 1:] = ordered[..., 1:] > ordered[..., :-1]
    ranks = np.empty_like(steps)
    np.put_along_axis(ranks, order, steps.cumsum(axis=2, dtype=key_type), axis=2)
    return np.ascontiguousarray(ranks.mT)


@cache
def _sorting_network(count: int) -> tuple[tuple[int, int], ...]:
    """Batcher's merge exchange: the pairs of places to put in order, one after another."""
    pairs: list[tuple[int, int]] = []
    top = 1 << ((count - 1).bit_length() - 1)
    p = top
    while p:
        q, r, d = top, 0, p
        while True:
            pairs += [(i, i + d) for i in range(count - d) if i & p == r]
            if q == p:
                break
            d, q, r = q - p, q // 2, p
        p //= 2
    return tuple(pairs)
