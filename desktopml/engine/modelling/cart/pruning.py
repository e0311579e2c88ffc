"""Cost-complexity pruning: the subtree with the least ΣQ(leaf) + λ·leaves, and λ by cross-validation."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.cart.criteria import TIE_SHARE
from desktopml.engine.modelling.cart.growing import Growth, grow
from desktopml.engine.modelling.cart.model import SIDES, Tree
from desktopml.engine.modelling.cart.sample import TreeRows
from desktopml.engine.modelling.resampling.splits import inner_folds
from desktopml.engine.modelling.scores.predictions import likeliest
from desktopml.engine.progress import Pulse, Tick, no_pulse, no_tick
from desktopml.text import msg

LOWEST, WITHIN_ONE_ERROR, READABLE = "cv", "1se", "readable"
RULES = {
    READABLE: msg("Readable"),
    LOWEST: msg("Lowest validation error"),
    WITHIN_ONE_ERROR: msg("Within one standard error"),
}
# About as many as fit side by side on a page.
READABLE_LEAVES = 8
# From outputs (one line for all rows, or a line for each) and true labels to each row's loss.
Loss = Callable[[Floats, Labels], Floats]


def _brier(outputs: Floats, labels: Labels) -> Floats:
    """Halved, so that with two classes it is the usual score of the event's risk."""
    own = outputs[np.arange(len(outputs)), labels]
    losses: Floats = ((outputs**2).sum(axis=1) + 1) / 2 - own
    return losses


LOSSES: dict[str, Loss] = {
    "brier": _brier,
    "error": lambda outputs, labels: (likeliest(outputs) != labels).astype(np.float64),
    "squared": lambda outputs, labels: (outputs[:, 0] - labels) ** 2,
    "absolute": lambda outputs, labels: np.abs(outputs[:, 0] - labels),
}


def loss_for(criterion: str) -> str:
    """The error rate cannot see a split that finds rows at high risk of a rare class, and the Brier score can."""
    return criterion if criterion in LOSSES else "brier"


@dataclass(frozen=True, eq=False)
class PruningPath:
    """A full tree and the nested subtrees that it is pruned to as λ rises."""

    tree: Tree

    @cached_property
    def collapse(self) -> dict[str, float]:
        """The λ from which each split is gone."""
        own = _own_strengths(self.tree)
        levels: dict[str, float] = {}
        for path in self.tree.splits:
            levels[path] = min(own[path], levels[path[:-1]] if path else math.inf)
        return levels

    @cached_property
    def penalties(self) -> Floats:
        """The λ at which each subtree takes over, from 0."""
        levels = np.array([0.0, *self.collapse.values()])
        return np.unique(levels[np.isfinite(levels)])

    @cached_property
    def typical_penalties(self) -> Floats:
        """A λ well inside each subtree's range: the geometric mean of its ends."""
        starts = self.penalties
        return np.append(np.sqrt(starts[:-1]) * np.sqrt(starts[1:]), 2 * starts[-1])

    @cached_property
    def leaf_counts(self) -> Ints:
        levels = np.sort(list(self.collapse.values()))
        return 1 + len(levels) - np.searchsorted(levels, self.penalties, side="right")

    def penalty_for(self, leaves: float) -> float:
        """A λ that gives the subtree nearest to this size."""
        step = np.abs(self.leaf_counts - leaves).argmin()
        return float(self.typical_penalties[step])

    @property
    def penalty_range(self) -> tuple[float, float]:
        """From a λ that prunes nothing to one that prunes all it can, to two digits."""
        low, high = (self.penalties[1] / 2, 2 * self.penalties[-1]) if len(self.penalties) > 1 else (0.01, 1.0)
        return float(f"{low:.2g}"), float(f"{high:.2g}")

    def pruned(self, penalty: float) -> Tree:
        return self.tree.keeping(lambda path: self.collapse[path] > penalty)

    def losses(self, sample: TreeRows, loss: str, penalties: Floats) -> Floats:
        """The summed loss of these rows under each of the ascending penalties, in one pass down the tree."""
        changes, weights = np.zeros(len(penalties) + 1), sample.weights
        for path, rows in self.tree.route(sample.values):
            # A node is a leaf from its own collapse until its parent's.
            start = penalties.searchsorted(self.collapse.get(path, 0.0))
            end = penalties.searchsorted(self.collapse[path[:-1]]) if path else len(penalties)
            if start < end:
                total = LOSSES[loss](self.tree.nodes[path].output[None], sample.labels[rows]) @ weights[rows]
                changes[start] += total
                changes[end] -= total
        totals: Floats = np.maximum(changes.cumsum()[:-1], 0.0)
        return totals


def _own_strengths(tree: Tree) -> dict[str, float]:
    """The gain per split of each branch, at the moment when it is the weakest link.

    Going up the tree, a split absorbs the branches below that are stronger than itself, since those fall with it.
    """
    strengths: dict[str, float] = {}
    branches: dict[str, list[tuple[float, float, int]]] = {}
    for path in reversed(tree.splits):
        smaller, heap = sorted((branches.pop(path + side, []) for side in SIDES), key=len)
        for branch in smaller:
            heapq.heappush(heap, branch)
        gain, count = tree.gain(path), 1
        while heap and -heap[0][0] >= gain / count:
            _, more_gain, more_splits = heapq.heappop(heap)
            gain, count = gain + more_gain, count + more_splits
        heapq.heappush(heap, (-gain / count, gain, count))
        branches[path] = heap
        # Rounded, so that branches of equal strength fall together.
        strengths[path] = math.inf if path in tree.fixed else float(f"{gain / count:.11g}")
    return strengths


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Trees grown without each fold, pruned with the λ of each of the whole tree's subtrees."""

    path: PruningPath
    sample: TreeRows
    loss: str
    # Each fold's tree, with the rows that it did not see.
    folds: tuple[tuple[PruningPath, Ints], ...]

    @cached_property
    def _penalties(self) -> Floats:
        # The last subtree stands for every λ above its start, so the folds' trees are pruned all the way too.
        return np.append(self.path.typical_penalties[:-1], np.finfo(np.float64).max)

    @cached_property
    def _weights(self) -> Floats:
        """The earliest rows of an ordered sample are never held out, and weigh nothing."""
        held_out = np.concatenate([rows for _, rows in self.folds])
        return self.sample.weights * np.bincount(held_out, minlength=len(self.sample.labels))

    @cached_property
    def errors(self) -> Floats:
        totals = [path.losses(self.sample.take(rows), self.loss, self._penalties) for path, rows in self.folds]
        means: Floats = np.sum(totals, axis=0) / self._weights.sum()
        return means

    @cached_property
    def standard_error(self) -> float:
        """Of the lowest error. A group counts once, however many rows it has."""
        sample, step = self.sample, self.step(LOWEST)
        losses = np.zeros(len(sample.labels))
        for path, rows in self.folds:
            outputs = path.pruned(self._penalties[step]).predict(sample.values[rows])
            losses[rows] = LOSSES[self.loss](outputs, sample.labels[rows])
        deviations = self._weights * (losses - self.errors[step])
        by_unit = deviations if sample.groups is None else np.bincount(sample.groups, deviations)
        return float(np.linalg.norm(by_unit) / self._weights.sum())

    def step(self, rule: str) -> int:
        """The subtree that a rule picks; of equally good ones, the smallest.

        The readable one is the best that fits a page or, if that would cost over a standard error, a larger one.
        """
        errors, leaves = self.errors, self.path.leaf_counts
        if rule == READABLE:
            errors = np.where(leaves <= max(READABLE_LEAVES, leaves[self.step(WITHIN_ONE_ERROR)]), errors, np.inf)
        slack = self.standard_error if rule == WITHIN_ONE_ERROR else 0.0
        return int(np.flatnonzero(errors <= errors.min() + slack + TIE_SHARE * self.errors.max())[-1])


def cross_validate(
    path: PruningPath, sample: TreeRows, growth: Growth, seed: int, tick: Tick = no_tick
) -> CrossValidation | None:
    """None when a class is too small to be split into folds."""
    folds = inner_folds(sample.labels, sample.groups, sample.class_count, seed, order=sample.order)
    grown = [
        (PruningPath(grow(sample.take(train), growth, partial(tick, done, len(folds)))), test)
        for done, (train, test) in enumerate(folds)
    ]
    return CrossValidation(path, sample, loss_for(growth.criterion), tuple(grown)) if grown else None


def chosen_penalty(prune: float | str, validation: CrossValidation | None) -> float:
    if not isinstance(prune, str):
        return prune
    return float(validation.path.typical_penalties[validation.step(prune)]) if validation else 0.0


def fit_tree(sample: TreeRows, growth: Growth, prune: float | str, seed: int, pulse: Pulse = no_pulse) -> Tree:
    """Grown, then pruned with a given λ or by one of the rules."""
    path = PruningPath(grow(sample, growth, pulse))
    if prune == 0 or not path.tree.splits:
        return path.tree
    validation = cross_validate(path, sample, growth, seed, lambda *_: pulse()) if isinstance(prune, str) else None
    return path.pruned(chosen_penalty(prune, validation))
