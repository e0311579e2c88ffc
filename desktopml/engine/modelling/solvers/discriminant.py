"""Nearest centroid, and linear discriminant analysis with shrinkage. Both compare a row with each class's mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.solvers.algebra import class_means, parts, times
from desktopml.engine.modelling.solvers.bases import Rotation, Shift, principal_axes, row_span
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

# Keeps the covariance invertible when columns repeat each other or a column separates the classes exactly.
LEAST_SHRINKAGE = 1e-9


@dataclass(frozen=True, eq=False)
class _Centroids:
    """A class scores minus the squared distance to its mean, in units of the training variance."""

    # Centred.
    values: Floats
    class_count: int

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        averaging, shares, _ = class_means(targets, self.class_count, weights)
        means = times(averaging, self.values)
        centre = shares.mT @ means
        means -= centre
        variance = times(shares.mT @ averaging, self._squares) - centre @ centre.mT
        variance = np.where(variance > 0, variance, 1.0)
        # The row's own length is the same towards every mean, so it is left out.
        intercepts = np.where(shares > 0, -np.vecdot(means, means)[..., None] / variance, -np.inf)
        model = Linear(means * (2 / variance), intercepts, Output.SCORES)
        return (Fitted(model if weights is None else model.of_uncentred(centre)) for _ in candidates)

    @cached_property
    def _squares(self) -> Floats:
        squares: Floats = np.vecdot(self.values, self.values)[..., None]
        return squares


@dataclass(frozen=True, eq=False)
class _Discriminant:
    """It equals scikit-learn's, whose cost is cubic in the columns."""

    # On their principal axes.
    values: Floats
    class_count: int
    # Before the rotation.
    column_count: int

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        shrinkages = [max(each["shrinkage"], LEAST_SHRINKAGE) for each in candidates]
        averaging, shares, log_shares = class_means(targets, self.class_count, weights)
        means = times(averaging, self.values)
        if weights is None:
            return (Fitted(self._model(means, shares, log_shares, self._variances, each)) for each in shrinkages)

        def weighted(run: slice) -> list[Linear]:
            """Weights move the centre and the principal axes."""
            values, shift = sets_of(self.values, run), Shift(shares[run].mT @ means[run])
            scatter = times(values.mT * (shares[run].mT @ averaging[run]), values) - shift.centre.mT * shift.centre
            variances, axes = np.linalg.eigh(scatter)
            turned = shift.apply(means[run]) @ axes, shares[run], log_shares[run], variances.clip(0)[:, None]
            return [shift.pull_back(Rotation(axes).pull_back(self._model(*turned, each))) for each in shrinkages]

        by_run = map(weighted, parts(len(targets), self.values[0].size))
        return (Fitted(joined(models)) for models in zip(*by_run, strict=True))

    @cached_property
    def _variances(self) -> Floats:
        variances: Floats = (self.values**2).mean(axis=1, keepdims=True)
        return variances

    def _model(self, means: Floats, shares: Floats, log_shares: Floats, variances: Floats, shrinkage: float) -> Linear:
        total = variances.sum(axis=2, keepdims=True)
        within = np.maximum(total - (shares * means**2).sum(axis=(1, 2), keepdims=True), LEAST_SHRINKAGE * total)
        floor = shrinkage * np.where(within > 0, within, 1.0) / self.column_count
        # Within-class covariance is the diagonal total less one term per class, which Woodbury's identity inverts.
        scaled = means / ((1 - shrinkage) * variances + floor)
        correction = np.linalg.inv(np.eye(self.class_count) - (1 - shrinkage) * shares * (scaled @ means.mT))
        coefficients = correction.mT @ scaled
        return Linear(coefficients, log_shares - np.vecdot(coefficients, means)[..., None] / 2, Output.PROBABILITIES)


def _prepare_centroids(training: TrainingSet, candidates: Sequence[Settings]) -> Prepared:
    transformers, values = row_span(training)
    return Prepared(_Centroids(values, training.class_count), transformers)


def _prepare_discriminant(training: TrainingSet, candidates: Sequence[Settings]) -> Prepared:
    transformers, values = principal_axes(training)
    return Prepared(_Discriminant(values, training.class_count, training.column_count), transformers)


CENTROIDS = Algorithm(_prepare_centroids)
DISCRIMINANT = Algorithm(_prepare_discriminant)
