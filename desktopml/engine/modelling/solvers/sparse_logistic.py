"""Logistic regression with a lasso or elastic-net penalty.

It reaches the optimum of scikit-learn's `saga` solver, which needs thousands of passes over a wide table.
"""

import math
import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.solvers.algebra import softmax
from desktopml.engine.progress import Pulse, no_pulse

MOST_STEPS = 5000
# Of the gradient, as a share of the penalty.
TOLERANCE = 1e-3


def _shares(scores: Floats) -> Floats:
    """Two classes have one column of scores."""
    return softmax(np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores, axis=1)


@dataclass
class SparseLogistic:
    """Minimises the mean log loss + penalty · (l1_ratio · |w|₁ + (1 − l1_ratio) · |w|² / 2)."""

    penalty: float
    l1_ratio: float
    pulse: Pulse = no_pulse

    def fit(self, values: Floats, labels: Ints, sample_weight: Floats | None = None) -> Self:
        rows = len(values)
        known = np.eye(labels.max() + 1)[labels]
        known = known[:, 1:] if known.shape[1] == 2 else known
        row_weights = (np.ones(rows) if sample_weight is None else sample_weight)[:, None] / rows
        centre, spread = values.mean(axis=0), values.std(axis=0)
        spread[spread == 0] = 1.0
        # Steps are taken on standardised columns, with the penalty converted, so that units cannot slow them.
        terms = np.column_stack([np.ones(rows), (values - centre) / spread])
        per_unit = np.r_[0.0, 1 / spread][:, None]
        problem = _Problem(
            known,
            row_weights,
            self.penalty * self.l1_ratio * per_unit,
            self.penalty * (1 - self.l1_ratio) * per_unit**2,
        )
        weights = problem.solve(terms, TOLERANCE * min(self.penalty / spread.max(), 0.1), self.pulse)
        self.coef_ = (weights[1:] / spread[:, None]).T
        self.intercept_ = weights[0] - self.coef_ @ centre
        return self


@dataclass(frozen=True, eq=False)
class _Problem:
    known: Floats
    row_weights: Floats
    # The two penalties of each term.
    lasso: Floats
    ridge: Floats

    def gradient(self, terms: Floats, weights: Floats) -> Floats:
        errors = _shares(terms @ weights)[:, -self.known.shape[1] :] - self.known
        return terms.T @ (self.row_weights * errors)

    def solve(self, terms: Floats, tolerance: float, pulse: Pulse) -> Floats:
        """Most terms of a wide table stay at zero, so only those that would move are taken in, a batch at a time."""
        weights = np.zeros((terms.shape[1], self.known.shape[1]))
        active = np.zeros(1, dtype=np.int64)
        while True:
            weights[active] = self._descend(terms[:, active], weights[active], active, tolerance, pulse)
            pull = (np.abs(self.gradient(terms, weights)) - self.lasso).max(axis=1)
            pull[active] = 0.0
            strongest = np.argsort(-pull, kind="stable")[: max(len(terms), len(active))]
            entering = strongest[pull[strongest] > tolerance]
            if not len(entering):
                return weights
            active = np.concatenate([active, entering])

    def _descend(self, terms: Floats, weights: Floats, active: Ints, tolerance: float, pulse: Pulse) -> Floats:
        """Accelerated proximal gradient steps, which lengthen while the loss's curvature allows."""
        lasso, ridge = self.lasso[active], self.ridge[active]
        ahead, momentum, curvature = weights, 1.0, 1.0
        for _ in range(MOST_STEPS):
            pulse()
            slope = self.gradient(terms, ahead)
            curvature *= 0.9
            while True:
                aim = curvature * ahead - slope
                moved = np.sign(aim) * np.maximum(np.abs(aim) - lasso, 0) / (curvature + ridge)
                step = moved - ahead
                if curvature * np.abs(step).max() <= tolerance:
                    return np.asarray(moved)
                if np.vdot(self.gradient(terms, moved) - slope, step) <= curvature * np.vdot(step, step):
                    break
                curvature *= 2
            if np.vdot(step, moved - weights) < 0:
                momentum = 1.0
            following = (1 + math.sqrt(1 + 4 * momentum**2)) / 2
            ahead, weights, momentum = moved + (momentum - 1) / following * (moved - weights), moved, following
        warnings.warn("The steps ran out.", ConvergenceWarning, stacklevel=1)
        return weights
