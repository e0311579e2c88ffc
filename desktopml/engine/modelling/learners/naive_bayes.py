"""Gaussian naive Bayes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.naive_bayes import GaussianNB

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BatchedPath, Family, Learner
from desktopml.engine.modelling.solvers.algebra import centred, class_means, softmax, times
from desktopml.engine.modelling.solvers.contract import Predictor, Stack
from desktopml.engine.parameters import Parameter, Settings
from desktopml.engine.spec import Task
from desktopml.text import msg

# Means and variances of about this many numbers stay in the processor's cache.
NUMBERS_AT_ONCE = 60_000
ROWS_PER_COLUMN_UNSMOOTHED = 10


@dataclass
class NaiveBayes:
    """scikit-learn's, except that it divides by zero when no column varies."""

    smoothing: float

    def fit(self, values: Floats, labels: Labels, sample_weight: Floats | None = None) -> Self:
        self.model = GaussianNB(var_smoothing=self.smoothing).fit(values, labels, sample_weight)
        if not self.model.epsilon_:
            self.model.var_ += 1.0
        return self

    def predict_proba(self, values: Floats) -> Floats:
        return softmax(self.model.predict_joint_log_proba(values), axis=1)


def _prepare(stack: Stack, settings: Settings) -> Predictor:
    train, test = centred(stack)
    squares, test_squares = train**2, test**2
    largest = squares.mean(axis=1).max(axis=1)
    smoothing = np.where(largest > 0, settings["smoothing"] * largest, 1.0)[:, None, None, None]
    class_count, pulse = stack.class_count, stack.pulse
    step = max(1, NUMBERS_AT_ONCE // (class_count * train.shape[2]))

    def log_likelihoods(averaging: Floats) -> Floats:
        pulse()
        means, variances = times(averaging, train), times(averaging, squares)
        work = np.square(means)
        variances -= work
        # Rounding can take the variance of equal values below zero.
        np.abs(variances, out=variances)
        variances += smoothing
        constant = np.log(variances, out=work).sum(axis=-1)
        precisions = np.reciprocal(variances, out=variances)
        weighted = np.multiply(means, precisions, out=work)
        constant += np.vecdot(weighted, means)
        misfit: Floats = times(precisions, test_squares.mT) + constant[..., None]
        return times(weighted, test.mT) - misfit / 2

    def predict(labels: Labels) -> Floats:
        averaging, _, log_shares = class_means(labels, class_count)
        parts = [log_likelihoods(averaging[:, start : start + step]) for start in range(0, labels.shape[1], step)]
        return softmax(np.concatenate(parts, axis=1) + log_shares).mT

    return predict


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    # An indicator, or one of very many columns, can be constant within a class and would then outvote all the rest.
    measured = shape.plain_numbers and not shape.binary and shape.rows >= ROWS_PER_COLUMN_UNSMOOTHED * shape.columns
    return {"smoothing": settings["smoothing"] or (1e-9 if measured else 0.1)}


NAIVE_BAYES = Learner(
    key="naive-bayes",
    name=msg("Naive Bayes"),
    family=Family.PROBABILISTIC,
    when=msg("Weighs each column on its own. Quick and good at ranking, but its risks are overconfident."),
    tasks=(Task.CLASSIFICATION,),
    parameters=(
        Parameter(
            "smoothing",
            msg("Smoothing"),
            msg("This share of the largest variance is added to every variance, so that none is zero."),
            limits=(1e-9, 10),
            log=True,
        ),
    ),
    estimator=lambda settings, context: NaiveBayes(settings["smoothing"]),
    fit_to_table=_fit_to_table,
    grid=lambda settings, shape: {"smoothing": (1.0, 0.1, 0.01, 1e-4, 1e-9)},
    batched=BatchedPath(_prepare, keeps_columns=True),
)
