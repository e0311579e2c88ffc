"""The rows that a tree learns from, and how much each way of dividing them would gain."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.cart.criteria import TINY, centre_and_cost, class_cost, running_absolute_cost
from desktopml.engine.modelling.cart.model import Node
from desktopml.engine.progress import Pulse

# Up to this many, a running count for each class is the quickest way to Gini's gains.
FEW_CLASSES = 3


@dataclass(frozen=True, eq=False)
class TreeRows:
    """The rows that a tree learns from, with their labels and the weights of the classes."""

    # Rows × columns: numbers and level codes, with NaN for missing.
    values: Floats
    labels: Labels
    # One for each class; empty for regression.
    class_weights: Floats
    level_counts: Mapping[int, int] = field(default_factory=dict)
    groups: Ints | None = None
    order: Floats | None = None

    @property
    def class_count(self) -> int:
        return len(self.class_weights)

    @property
    def weights(self) -> Floats:
        return self.class_weights[self.labels] if self.class_count else np.ones(len(self.labels))

    def take(self, rows: Ints) -> "TreeRows":
        groups = None if self.groups is None else self.groups[rows]
        order = None if self.order is None else self.order[rows]
        return replace(self, values=self.values[rows], labels=self.labels[rows], groups=groups, order=order)

    def only(self, columns: tuple[int, ...]) -> "TreeRows":
        counts = {place: self.level_counts[each] for place, each in enumerate(columns) if each in self.level_counts}
        return replace(self, values=self.values[:, list(columns)], level_counts=counts)

    def node(self, rows: Ints, criterion: str, whole_weight: float = 1.0) -> Node:
        labels = self.labels[rows]
        if not self.class_count:
            centre, cost = centre_and_cost(criterion, labels)
            return Node(len(rows), np.zeros(0, dtype=np.int64), np.array([centre]), cost / whole_weight)
        counts = np.bincount(labels, minlength=self.class_count)
        weighted = counts * self.class_weights
        cost = float(class_cost(criterion, weighted)) if np.count_nonzero(weighted) > 1 else 0.0
        shares = weighted / weighted.sum() if weighted.any() else counts / len(rows)
        return Node(len(rows), counts, shares, cost / whole_weight)

    def cut_gains(self, order: Ints, criterion: str, pulse: Pulse) -> Floats:
        """For each line of row numbers, the drop in summed impurity from cutting it after each row but the last."""
        labels, length = self.labels[order], order.shape[1]
        if criterion == "gini" and self.class_count > FEW_CLASSES:
            return _gini_gains(labels, self.class_weights)
        if self.class_count:
            present = np.flatnonzero(np.bincount(labels[0]))[:, None, None]
            running = ((labels == present) * self.class_weights[present]).cumsum(axis=2)
            return count_gains(criterion, running[..., :-1], running[..., -1:])
        # Centring keeps the sums exact enough when the target is far from zero.
        numbers = labels - labels[0].mean()
        if criterion == "squared":
            return squared_gains(numbers.cumsum(axis=1)[:, :-1], np.arange(1.0, length), length)
        forward, backward = running_absolute_cost(numbers, pulse)
        gains: Floats = forward[:, -1:] - forward[:, :-1] - backward[:, 1:]
        return gains


def _gini_gains(labels: Ints, class_weights: Floats) -> Floats:
    """The same as `count_gains`, in a time that does not grow with the number of classes.

    Gini needs only the sum of the squared counts, to which the nth row of a class adds 2n − 1.
    """
    counts = np.bincount(labels[0], minlength=len(class_weights))
    classes = np.repeat(np.arange(len(counts)), counts)
    weights, later = class_weights[classes], counts.cumsum()[classes] - 1 - np.arange(len(classes))
    # Each row's place when its line is sorted by class. On small integers, a stable sort takes one pass.
    by_class = labels.astype(np.min_scalar_type(len(counts))).argsort(axis=1, kind="stable")
    places = np.empty_like(by_class)
    np.put_along_axis(places, by_class, np.arange(len(classes)), axis=1)

    def purity(nth: Ints, ordered: Ints) -> Floats:
        squares: Floats = (weights**2 * (2 * nth - 1)).take(ordered).cumsum(axis=1)
        squares /= np.maximum((weights.take(ordered) if np.ptp(class_weights) else weights).cumsum(axis=-1), TINY)
        return squares

    left, right = purity(counts[classes] - later, places), purity(later + 1, places[:, ::-1])
    return left[:, :-1] + right[:, -2::-1] - left[:, -1:]


def count_gains(criterion: str, left: Floats, whole: Floats) -> Floats:
    return class_cost(criterion, whole) - class_cost(criterion, left) - class_cost(criterion, whole - left)


def squared_gains(left_sums: Floats, left_rows: Floats, rows: int) -> Floats:
    """The sums are of deviations from the node's mean."""
    return left_sums**2 * (rows / (left_rows * (rows - left_rows)))
