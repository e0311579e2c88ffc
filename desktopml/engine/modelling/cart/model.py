"""A grown tree. A node is named by its path: "" is the root, and "LR" the right child of its left child."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints

ROOT = ""
SIDES = "LR"
SHOWN_DIGITS = 4


@dataclass(frozen=True)
class Split:
    """The question that a node of a tree asks.

    Values up to the threshold go left or, for a categorical column, the levels in `left_levels`.
    """

    column: int
    # Infinite when the split only parts known values from missing ones.
    threshold: float = math.nan
    # How far the nearest training values lie from the threshold.
    margin: float = 0.0
    left_levels: tuple[int, ...] = ()
    right_levels: tuple[int, ...] = ()
    # None when no training row of the node was missing; such rows then go the way of an unseen level.
    missing_left: bool | None = None
    # The way of a level that the node never saw: to the child with more rows.
    unseen_left: bool = False

    @property
    def categorical(self) -> bool:
        return math.isnan(self.threshold)

    @cached_property
    def shown_threshold(self) -> float:
        """The threshold itself if it is short; otherwise rounded, but still parting the training rows as it does."""
        if abs((short := float(f"{self.threshold:.7g}")) - self.threshold) <= 1e-12 * abs(short) < self.margin:
            return short
        rounded = (float(f"{self.threshold:.{digits}g}") for digits in range(SHOWN_DIGITS, 13))
        return next((value for value in rounded if abs(value - self.threshold) < self.margin / 2), self.threshold)

    def goes_left(self, cells: Floats) -> Bools:
        if not self.categorical:
            left = cells <= self.threshold
        elif self.unseen_left:
            left = ~np.isin(cells, self.right_levels)
        else:
            left = np.isin(cells, self.left_levels)
        left[np.isnan(cells)] = self.unseen_left if self.missing_left is None else self.missing_left
        return left


@dataclass(frozen=True, eq=False)
class Node:
    """One node of a tree, with what its training rows say."""

    rows: int
    # Rows of each class, unweighted; empty for regression.
    counts: Ints
    # The weighted class shares, or the one predicted number.
    output: Floats
    # Q: the node's impurity times its share of the whole tree's weight.
    cost: float
    split: Split | None = None


@dataclass(frozen=True, eq=False)
class Tree:
    """A decision tree, as its nodes by path."""

    # In the order of growth, so a parent always comes before its children.
    nodes: Mapping[str, Node]
    # The nodes whose split was given and not searched for.
    fixed: frozenset[str] = frozenset()

    @cached_property
    def splits(self) -> dict[str, Split]:
        """In the order in which they were made."""
        parents = (path[:-1] for path in self.nodes if path.endswith("L"))
        return {path: split for path in parents if (split := self.nodes[path].split)}

    @cached_property
    def leaves(self) -> tuple[str, ...]:
        """From left to right."""
        return tuple(sorted(path for path, node in self.nodes.items() if node.split is None))

    @property
    def depth(self) -> int:
        return max(map(len, self.nodes))

    def gain(self, path: str) -> float:
        return max(0.0, self.nodes[path].cost - sum(self.nodes[path + side].cost for side in SIDES))

    def keeping(self, keeps_split: Callable[[str], bool]) -> "Tree":
        """The tree without the other splits and whatever hangs from them."""
        kept: dict[str, Node] = {}
        for path, node in self.nodes.items():
            if path == ROOT or (path[:-1] in kept and kept[path[:-1]].split):
                kept[path] = node if node.split is None or keeps_split(path) else replace(node, split=None)
        return Tree(kept, self.fixed)

    def after(self, steps: int) -> "Tree":
        """The tree as it stood after that many splits."""
        return self.keeping(set(list(self.splits)[:steps]).__contains__)

    def nearest(self, path: str) -> str:
        """The node itself or, if the tree does not reach that far, its last ancestor."""
        while path not in self.nodes:
            path = path[:-1]
        return path

    def route(self, values: Floats) -> Iterator[tuple[str, Ints]]:
        """Each node that some row reaches, with those rows."""
        return self.route_by(len(values), lambda rows, column: values[rows, column])

    def route_by(self, row_count: int, cells: Callable[[Ints, int], Floats]) -> Iterator[tuple[str, Ints]]:
        """The same, for rows that are not in one array."""
        waiting = [(ROOT, np.arange(row_count))]
        while waiting:
            path, rows = waiting.pop()
            if len(rows):
                yield path, rows
                if split := self.nodes[path].split:
                    left = split.goes_left(cells(rows, split.column))
                    waiting += [(path + "R", rows[~left]), (path + "L", rows[left])]

    def leaf_numbers(self, values: Floats) -> Ints:
        """Each row's place in `leaves`."""
        places = {path: place for place, path in enumerate(self.leaves)}
        numbers = np.empty(len(values), dtype=np.int64)
        for path, rows in self.route(values):
            if path in places:
                numbers[rows] = places[path]
        return numbers

    def predict(self, values: Floats) -> Floats:
        """Rows × classes, or rows × 1 for regression."""
        return np.array([self.nodes[path].output for path in self.leaves])[self.leaf_numbers(values)]


def midpoint(low: Floats, high: Floats) -> Floats:
    """Between neighbouring floats the middle rounds to one of them, and it must not be the higher."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)
