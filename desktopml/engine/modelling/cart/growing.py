"""Grows a tree best first: of all the leaves, the one whose split gains most is split next."""

import heapq
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from desktopml.engine.modelling.cart.criteria import TIE_SHARE
from desktopml.engine.modelling.cart.model import ROOT, SIDES, Node, Split, Tree
from desktopml.engine.modelling.cart.sample import TreeRows
from desktopml.engine.modelling.cart.search import Part, Search
from desktopml.engine.progress import Pulse, no_pulse

# Nested JSON much deeper than this cannot be read back by most programs.
MOST_DEPTH = 200


@dataclass(frozen=True)
class Growth:
    """The criterion and the limits by which a tree is grown."""

    criterion: str
    max_depth: int = MOST_DEPTH
    min_split: int = 2
    min_leaf: int = 1
    # In the units of `Node.cost`.
    min_gain: float = 0.0
    max_leaves: int | None = None
    # Splits that are made whatever the limits and never pruned, by path. Their ancestors must be here too.
    fixed: Mapping[str, Split] = field(default_factory=dict)


def grow(sample: TreeRows, growth: Growth, pulse: Pulse = no_pulse) -> Tree:
    return _Grower(sample, growth, pulse).grow()


class _Grower:
    def __init__(self, sample: TreeRows, growth: Growth, pulse: Pulse) -> None:
        self._sample, self._growth, self._pulse = sample, growth, pulse
        self._search = Search(sample, growth.criterion, growth.min_leaf, pulse)
        self._weight = float(sample.weights.sum()) or 1.0
        self._nodes: dict[str, Node] = {}
        self._fixed: set[str] = set()
        self._waiting: list[tuple[float, str, Split, Part]] = []

    def grow(self) -> Tree:
        self._add(ROOT, self._search.root())
        most_nodes = 2 * (self._growth.max_leaves or math.inf) - 1
        while self._waiting and (len(self._nodes) < most_nodes or math.isinf(self._waiting[0][0])):
            self._pulse()
            _, path, split, part = heapq.heappop(self._waiting)
            left = split.goes_left(self._sample.values[part.rows, split.column])
            if path not in self._fixed:
                split = replace(split, unseen_left=bool(2 * left.sum() > len(left)))
            self._nodes[path] = replace(self._nodes[path], split=split)
            for side, child in zip(SIDES, self._search.divide(part, left), strict=True):
                self._add(path + side, child)
        return Tree(self._nodes, frozenset(self._fixed))

    def _add(self, path: str, part: Part) -> None:
        growth = self._growth
        node = self._nodes[path] = self._sample.node(part.rows, growth.criterion, self._weight)
        if split := self._fixed_split(path, part):
            self._fixed.add(path)
            heapq.heappush(self._waiting, (-math.inf, path, split, part))
        elif node.cost > 0 and len(path) < growth.max_depth and node.rows >= max(growth.min_split, 2 * growth.min_leaf):
            tolerance = TIE_SHARE * node.cost * self._weight
            found = self._search.best(part, tolerance)
            if found and found[0] + tolerance >= growth.min_gain * self._weight:
                # Rounded, so that equal gains go from left to right whatever the order of the rows.
                heapq.heappush(self._waiting, (-float(f"{found[0]:.9g}"), path, found[1], part))

    def _fixed_split(self, path: str, part: Part) -> Split | None:
        """None also when the split leaves a side empty, or the splits above it are not the ones it was chosen under."""
        split = self._growth.fixed.get(path)
        if split is None or (path and path[:-1] not in self._fixed):
            return None
        left = split.goes_left(self._sample.values[part.rows, split.column])
        return split if left.any() and not left.all() else None
