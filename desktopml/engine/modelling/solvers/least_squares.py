"""Ridge and ordinary least squares. Ridge also classifies, by regressing on ±1 for each class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.solvers.algebra import memberships, parts, times
from desktopml.engine.modelling.solvers.bases import Rotation, centred, row_span
from desktopml.engine.modelling.solvers.contract import (
    Algorithm,
    Fitted,
    Prepared,
    TrainingSet,
    Weights,
    sets_of,
)
from desktopml.engine.modelling.solvers.linear import Linear, Output, joined
from desktopml.engine.parameters import Settings

# Singular values below this share of the largest mark columns that repeat others.
COLLINEAR = 1e-11


@dataclass(frozen=True, eq=False)
class _Ridge:
    # Centred.
    values: Floats
    class_count: int
    _maps: dict[float, Floats] = field(default_factory=dict)

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        known, alphas = memberships(targets, self.class_count), [each["alpha"] for each in candidates]
        if self.class_count:
            known = 2 * (known[:, 1:] if self.class_count == 2 else known) - 1
        if weights is None:
            return map(Fitted, self._unweighted(known, alphas))
        runs = parts(len(known), self.values[0].size)
        by_run = [self._weighted(sets_of(self.values, run), known[run], weights[run, None], alphas) for run in runs]
        return (Fitted(joined(models)) for models in zip(*by_run, strict=True))

    @cached_property
    def _scatter(self) -> Floats:
        return self.values.mT @ self.values

    def _unweighted(self, known: Floats, alphas: list[float]) -> Iterator[Linear]:
        means = known.mean(axis=2, keepdims=True)
        deviations = known - means
        for alpha in alphas:
            if len(known) == len(self.values):
                yield self._model(_solved(self._scatter, alpha, times(deviations, self.values)), means)
                continue
            # Many labelings share the one linear map from targets to coefficients.
            if alpha not in self._maps:
                self._maps[alpha] = _solved(self._scatter, alpha, self.values)
            yield self._model(times(deviations, self._maps[alpha]), means)

    def _weighted(self, values: Floats, known: Floats, weights: Floats | Ints, alphas: list[float]) -> list[Linear]:
        total = weights.sum(axis=2, keepdims=True)
        means, centre = (known * weights).sum(axis=2, keepdims=True) / total, times(weights / total, values)
        scatter = times(values.mT * weights, values) - total * centre.mT * centre
        moments = times((known - means) * weights, values)
        return [self._model(_solved(scatter, alpha, moments), means).of_uncentred(centre) for alpha in alphas]

    def _model(self, coefficients: Floats, means: Floats) -> Linear:
        if self.class_count > 2:
            means = np.where(means > -1, means, -np.inf)
        return Linear(coefficients, means, Output.SCORES if self.class_count else Output.NUMBER)


def _solved(scatter: Floats, alpha: float, moments: Floats) -> Floats:
    return np.asarray(np.linalg.solve(scatter + alpha * np.eye(scatter.shape[1]), moments.mT), np.float64).mT


@dataclass(frozen=True, eq=False)
class _LeastSquares:
    # Sets × rows × columns: the pseudo-inverse, transposed.
    inverse: Floats

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        means = targets.mean(axis=1)[:, None, None]
        return (Fitted(Linear(times(targets[:, None] - means, self.inverse), means, Output.NUMBER)) for _ in candidates)


def _prepare_ridge(training: TrainingSet, candidates: Sequence[Settings]) -> Prepared:
    transformers, values = row_span(training)
    return Prepared(_Ridge(values, training.class_count), transformers)


def _prepare_least_squares(training: TrainingSet, candidates: Sequence[Settings]) -> Prepared:
    transformers, values = centred(training)
    if training.column_count > training.row_count:
        # QR drops the extra columns without squaring the condition number, as a Gram matrix would.
        basis, triangle = np.linalg.qr(values.mT)
        transformers, values = (*transformers, Rotation(basis)), triangle.mT
    return Prepared(_LeastSquares(np.asarray(np.linalg.pinv(values, rtol=COLLINEAR), np.float64).mT), transformers)


RIDGE = Algorithm(_prepare_ridge)
LEAST_SQUARES = Algorithm(_prepare_least_squares, weighted=False)
