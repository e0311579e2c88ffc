"""Two sets of unknowns for the same logistic fit: a weight for each column, or a logit for each training row.

Arrays are labelings × logits × (rows or unknowns), as in `logistic`. `weighted` is the chances times the rows' weights.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from desktopml.engine.arrays import Bools, Floats
from desktopml.engine.modelling.solvers.algebra import times

# In single or double precision.
Numbers: TypeAlias = NDArray[Any]
Preconditioner: TypeAlias = Callable[[Numbers], Numbers]


@dataclass(frozen=True, eq=False)
class ColumnSpace:
    """The last column is the intercept's."""

    values: Numbers
    squares: Numbers
    penalty: Numbers

    @property
    def width(self) -> int:
        return int(self.values.shape[2])

    def coefficients(self, unknowns: Floats) -> tuple[Floats, Floats]:
        return unknowns[..., :-1], unknowns[..., -1:]

    def logits(self, unknowns: Numbers) -> Numbers:
        return times(unknowns, self.values.mT)

    def gathered(self, by_row: Numbers) -> Numbers:
        return times(by_row, self.values)

    def shrinkage(self, unknowns: Numbers) -> Numbers:
        pull: Numbers = self.penalty * unknowns
        return pull

    def preconditioner(self, chances: Numbers, weighted: Numbers, present: Bools) -> Preconditioner:
        inverse = 1 / (times(weighted * (1 - chances), self.squares) + (self.penalty + 1e-12))
        if chances.shape[1] == 1:
            return partial(np.multiply, inverse)
        inverse *= present
        shares = inverse / inverse.sum(axis=1, keepdims=True)

        def balanced(residual: Numbers) -> Numbers:
            """Moving all classes alike changes no chance. That direction is so flat that steps must keep out of it."""
            scaled: Numbers = residual * inverse
            scaled -= shares * scaled.sum(axis=1, keepdims=True)
            return scaled

        return balanced


@dataclass(frozen=True, eq=False)
class RowSpace:
    """On a wide table any logits can be reached, and the loss, which outweighs the penalty, is separate by row."""

    # Sets × rows × columns: the coefficients that give each row a logit of 1 and the others 0, less their mean.
    inverse: Floats
    # The inverse of the rows' Gram matrix, over C. It leaves a common shift, which is the intercept, free.
    penalty: Numbers

    @property
    def width(self) -> int:
        return int(self.inverse.shape[1])

    def coefficients(self, unknowns: Floats) -> tuple[Floats, Floats]:
        return times(unknowns, self.inverse), unknowns.mean(axis=2, keepdims=True)

    def logits(self, unknowns: Numbers) -> Numbers:
        return unknowns

    def gathered(self, by_row: Numbers) -> Numbers:
        return by_row

    def shrinkage(self, unknowns: Numbers) -> Numbers:
        return times(unknowns, self.penalty)

    def preconditioner(self, chances: Numbers, weighted: Numbers, present: Bools) -> Preconditioner:
        own = self.penalty.diagonal(axis1=1, axis2=2)[:, None]
        if chances.shape[1] == 1:
            return partial(np.multiply, 1 / (weighted * (1 - chances) + own))
        # Sherman and Morrison's inverse of each row's diag(weighted + own) - weighted chances'.
        inverse = 1 / (weighted + own)
        leaning = chances * inverse
        spread = weighted * inverse / (own * leaning.sum(axis=1, keepdims=True))
        return lambda residual: residual * inverse + spread * (leaning * residual).sum(axis=1, keepdims=True)


Space: TypeAlias = ColumnSpace | RowSpace
