"""Runs a scikit-learn-style estimator as a solver of one labeling."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.solvers.contract import (
    Algorithm,
    Fitted,
    Model,
    Prepared,
    TrainingSet,
    Weights,
)
from desktopml.engine.modelling.solvers.linear import Linear, Output
from desktopml.engine.parameters import Settings
from desktopml.engine.progress import Pulse, no_pulse


@dataclass(frozen=True, eq=False)
class Context:
    """What an estimator may need to know about the rows that it is about to fit."""

    rows: int
    columns: int
    # The classes among these rows, coded from 0; 0 for regression.
    class_count: int
    seed: int
    pulse: Pulse = no_pulse
    # The rest are as in `TrainingSet`. The numbers of levels are by position, for categorical columns alone.
    level_counts: Mapping[int, int] = field(default_factory=dict)
    groups: Ints | None = None
    order: Floats | None = None


# Returns an object with scikit-learn's `fit`, and its `predict`, `predict_proba` or `decision_function`.
MakeEstimator: TypeAlias = Callable[[Settings, Context], Any]


def one_by_one(make: MakeEstimator, class_output: Output = Output.PROBABILITIES, linear: bool = False) -> Algorithm:
    """Return the algorithm that fits such estimators. Of a `linear` one, only `coef_` and `intercept_` are kept."""
    return Algorithm(
        lambda training, candidates: Prepared(_Estimators(training, make, class_output, linear)),
        batched=False,
        weighted=False,
    )


@dataclass(frozen=True, eq=False)
class Estimator:
    """A fitted estimator as a model."""

    estimator: Any
    output: Output

    def predict(self, values: Floats) -> Floats:
        if self.output is Output.NUMBER:
            return np.asarray(self.estimator.predict(values[0]), dtype=np.float64).reshape(1, -1, 1)
        if self.output is Output.PROBABILITIES:
            return np.asarray(self.estimator.predict_proba(values[0]), dtype=np.float64)[None]
        scores: Floats = self.estimator.decision_function(values[0])
        return (np.column_stack([-scores, scores]) if scores.ndim == 1 else scores)[None]


class _OneClass:
    def predict(self, values: Floats) -> Floats:
        return np.ones((*values.shape[:2], 1))


@dataclass(frozen=True, eq=False)
class _AllClasses:
    """An estimator knows only the classes that it saw."""

    present: Ints
    class_count: int
    output: Output

    def __call__(self, own: Floats) -> Floats:
        outputs = np.full((*own.shape[:2], self.class_count), 0.0 if self.output is Output.PROBABILITIES else -np.inf)
        outputs[..., self.present] = own
        return outputs


@dataclass(frozen=True, eq=False)
class _Estimators:
    training: TrainingSet
    make: MakeEstimator
    class_output: Output
    linear: bool

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        training, (labels,), present = self.training, targets, np.arange(0)
        if training.class_count:
            present, labels = np.unique(labels, return_inverse=True)
        counts = () if training.level_counts is None else training.level_counts[0].tolist()
        levels = {place: count for place, count in enumerate(counts) if count}
        size = training.row_count, training.column_count, len(present)
        context = Context(*size, seed, training.pulse, levels, training.groups, training.order)
        for settings in candidates:
            training.pulse()
            fitted = (
                Fitted(_OneClass()) if len(present) == 1 else self._fit(self.make(settings, context), labels, weights)
            )
            if len(present) < training.class_count:
                fitted = fitted.corrected(_AllClasses(present, training.class_count, self.class_output))
            yield fitted

    def _fit(self, estimator: Any, labels: Labels, weights: Weights) -> Fitted:
        # Failure to converge becomes a finding. Other warnings report fallbacks that the library has already taken.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            warnings.simplefilter("always", RuntimeWarning)
            estimator.fit(self.training.values[0], labels, **({} if weights is None else {"sample_weight": weights[0]}))
        output = self.class_output if self.training.class_count else Output.NUMBER
        model: Model = Estimator(estimator, output)
        if self.linear:
            coefficients = np.atleast_2d(estimator.coef_)[None]
            model = Linear(coefficients, np.reshape(estimator.intercept_, (1, -1, 1)), output)
        return Fitted(model, converged=not any(issubclass(each.category, ConvergenceWarning) for each in caught))
