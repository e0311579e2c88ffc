"""Gaussian naive Bayes, from each class's sums of values and of squares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.solvers.algebra import class_means, parts, softmax, times
from desktopml.engine.modelling.solvers.bases import centred
from desktopml.engine.modelling.solvers.contract import (
    Algorithm,
    Fitted,
    Prepared,
    TrainingSet,
    Weights,
    sets_of,
)
from desktopml.engine.parameters import Settings
from desktopml.engine.progress import Pulse

# Means and variances of about this many numbers stay in the processor's cache.
NUMBERS_AT_ONCE = 60_000


@dataclass(frozen=True, eq=False)
class _Gaussians:
    # Labelings × classes × columns: one over the variance, and the mean over the variance.
    precisions: Floats
    slopes: Floats
    # Labelings × classes × 1.
    intercepts: Floats

    def log_joint(self, values: Floats, squares: Floats) -> Floats:
        return times(self.slopes, values.mT) - times(self.precisions, squares.mT) / 2 + self.intercepts


@dataclass(frozen=True, eq=False)
class _NaiveBayes:
    """On a wide table the moments of all labelings would not fit the cache, so each run is found when it is needed."""

    runs: Callable[[], Iterator[tuple[slice, _Gaussians]]]

    def predict(self, values: Floats) -> Floats:
        squares = values**2
        joint = [each.log_joint(sets_of(values, run), sets_of(squares, run)) for run, each in self.runs()]
        return softmax(np.concatenate(joint)).mT


@dataclass(frozen=True, eq=False)
class _Moments:
    # Centred, and their squares.
    values: Floats
    squares: Floats
    class_count: int
    pulse: Pulse

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        averaging, shares, log_shares = class_means(targets, self.class_count, weights)
        runs = list(parts(len(targets), self.class_count * self.values.shape[2], NUMBERS_AT_ONCE))
        by_row = None if weights is None else shares.mT @ averaging

        def moments(smoothing: float) -> Iterator[tuple[slice, _Gaussians]]:
            for run in runs:
                self.pulse()
                largest = sets_of(self._largest, run) if by_row is None else self._weighted_largest(run, by_row[run])
                floor = np.where(largest > 0, smoothing * largest, 1.0)
                yield run, self._gaussians(run, averaging[run], log_shares[run], floor)

        for settings in candidates:
            smoothing = settings["smoothing"]
            runs_of = partial(moments, smoothing) if len(runs) > 1 else partial(iter, list(moments(smoothing)))
            yield Fitted(_NaiveBayes(runs_of))

    @cached_property
    def _largest(self) -> Floats:
        """The largest variance of a column, as sets × 1 × 1."""
        largest: Floats = self.squares.mean(axis=1, keepdims=True).max(axis=2, keepdims=True)
        return largest

    def _weighted_largest(self, run: slice, by_row: Floats) -> Floats:
        variances = times(by_row, sets_of(self.squares, run)) - times(by_row, sets_of(self.values, run)) ** 2
        largest: Floats = variances.max(axis=2, keepdims=True)
        return largest

    def _gaussians(self, run: slice, averaging: Floats, log_shares: Floats, floor: Floats) -> _Gaussians:
        means, variances = times(averaging, sets_of(self.values, run)), times(averaging, sets_of(self.squares, run))
        work = np.square(means)
        variances -= work
        # Rounding can take the variance of equal values below zero.
        np.abs(variances, out=variances)
        variances += floor
        constant = np.log(variances, out=work).sum(axis=2)
        precisions = np.reciprocal(variances, out=variances)
        slopes = np.multiply(means, precisions, out=work)
        return _Gaussians(precisions, slopes, log_shares - (constant + np.vecdot(slopes, means))[..., None] / 2)


def _prepare(training: TrainingSet, candidates: Sequence[Settings]) -> Prepared:
    transformers, values = centred(training)
    return Prepared(_Moments(values, values**2, training.class_count, training.pulse), transformers)


GAUSSIANS = Algorithm(_prepare, keeps_columns=True)
