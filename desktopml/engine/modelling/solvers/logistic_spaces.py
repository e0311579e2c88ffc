"""Two sets of unknowns for the same logistic fit: a weight for each column, or a logit for each training row.

Arrays are S × L × D × (rows or unknowns), as in `logistic_batched`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from desktopml.engine.arrays import Bools, Floats
from desktopml.engine.modelling.solvers.algebra import centred, principal_axes, times
from desktopml.engine.modelling.solvers.contract import Stack

# In single or double precision.
Numbers: TypeAlias = NDArray[Any]
Preconditioner: TypeAlias = Callable[[Numbers], Numbers]
# The most that one row's loss bends.
STEEPEST_CURVATURE = 0.25
# Rows that nearly repeat leave an axis under this share of the longest one's square, and tie their logits together.
FLATTEST_AXIS = 1e-4


@dataclass(frozen=True, eq=False)
class ColumnSpace:
    """The last column is the intercept's."""

    train: Numbers
    test: Numbers
    penalty: Numbers

    def astype(self, kind: DTypeLike) -> Self:
        return type(self)(self.train.astype(kind, copy=False), self.test, self.penalty.astype(kind))

    def logits(self, weights: Numbers) -> Numbers:
        return times(weights, self.train.mT)

    def gathered(self, by_row: Numbers) -> Numbers:
        return times(by_row, self.train)

    def shrinkage(self, weights: Numbers) -> Numbers:
        pull: Numbers = self.penalty * weights
        return pull

    def preconditioner(self, chances: Numbers, present: Bools) -> Preconditioner:
        inverse = present / (times(chances * (1 - chances), self._squares) + (self.penalty + 1e-12))
        if chances.shape[2] == 1:
            return partial(np.multiply, inverse)
        shares = inverse / inverse.sum(axis=2, keepdims=True)

        def balanced(residual: Numbers) -> Numbers:
            """Moving all classes alike changes no chance. That direction is so flat that steps must keep out of it."""
            scaled: Numbers = residual * inverse
            scaled -= shares * scaled.sum(axis=2, keepdims=True)
            return scaled

        return balanced

    @cached_property
    def _squares(self) -> Numbers:
        return self.train**2


@dataclass(frozen=True, eq=False)
class RowSpace:
    """On a wide table any logits can be reached, and the loss, which outweighs the penalty, is separate by row."""

    test: Numbers
    # The inverse of the rows' Gram matrix, over C. It leaves a common shift, which is the intercept, free.
    penalty: Numbers

    def astype(self, kind: DTypeLike) -> Self:
        return type(self)(self.test, self.penalty.astype(kind))

    def logits(self, weights: Numbers) -> Numbers:
        return weights

    def gathered(self, by_row: Numbers) -> Numbers:
        return by_row

    def shrinkage(self, weights: Numbers) -> Numbers:
        return times(weights, self.penalty)

    def preconditioner(self, chances: Numbers, present: Bools) -> Preconditioner:
        own = self.penalty.diagonal(axis1=1, axis2=2)[:, None, None]
        if chances.shape[2] == 1:
            return partial(np.multiply, 1 / (chances * (1 - chances) + own))
        # Sherman and Morrison's inverse of each row's diag(chances + own) - chances chances'.
        inverse = 1 / (chances + own)
        leaning = chances * inverse
        spread = leaning / (own * leaning.sum(axis=2, keepdims=True))
        return lambda residual: residual * inverse + spread * (leaning * residual).sum(axis=2, keepdims=True)


Space: TypeAlias = ColumnSpace | RowSpace


def space_of(stack: Stack, freedom: float) -> Space:
    """`freedom` is scikit-learn's C."""
    sets, rows, columns = stack.train.shape
    # Orthogonal columns speed up the solver, which repays the rotation only when many labelings share it.
    train, test = principal_axes(stack) if sets == 1 or columns > rows else centred(stack)
    if columns > rows and stack.centred:
        # The axes come shortest first, and centring has emptied the first.
        axes, squares = train[:, :, 1:], (train[:, :, 1:] ** 2).sum(axis=1, keepdims=True)
        distinct_rows = (squares[..., 0] > FLATTEST_AXIS * squares[..., -1]).all()
        if distinct_rows and freedom * np.median(squares) * STEEPEST_CURVATURE > 1:
            to_weights = (axes / squares).mT
            return RowSpace(test[:, :, 1:] @ to_weights + 1 / rows, to_weights.mT @ to_weights / freedom)
    penalty = np.append(np.full(train.shape[2], 1 / freedom), 0.0)
    return ColumnSpace(_with_intercept(train), _with_intercept(test), penalty)


def _with_intercept(values: Floats) -> Floats:
    return np.concatenate([values, np.ones((*values.shape[:2], 1))], axis=2)
