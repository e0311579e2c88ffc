"""Nearest centroid. A class scores minus the squared distance to its mean, in units of the training variance."""

from typing import Self

import numpy as np

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.learners.contract import BatchedPath, Family, Learner
from desktopml.engine.modelling.solvers.algebra import class_means, principal_axes, times
from desktopml.engine.modelling.solvers.contract import Predictor, Stack
from desktopml.engine.parameters import Settings
from desktopml.engine.spec import Task
from desktopml.text import msg


class NearestCentroid:
    """scikit-learn's predicts the same classes, but its scores come from another rule than its predictions."""

    def fit(self, values: Floats, labels: Labels) -> Self:
        self.centre = values.mean(axis=0)
        self.centroids = np.stack([values[labels == code].mean(axis=0) for code in np.unique(labels)]) - self.centre
        self.variance = values.var(axis=0).sum() or 1.0
        return self

    def decision_function(self, values: Floats) -> Floats:
        # The row's own length is the same towards every centroid, so it is left out.
        nearness = 2 * (values - self.centre) @ self.centroids.T - (self.centroids**2).sum(axis=1)
        scores: Floats = nearness / self.variance
        return scores


def _prepare(stack: Stack, settings: Settings) -> Predictor:
    train, test = principal_axes(stack)
    variance = (train**2).sum(axis=(1, 2)) / train.shape[1]
    variance = np.where(variance > 0, variance, 1.0)[:, None, None, None]
    class_count = stack.class_count

    def predict(labels: Labels) -> Floats:
        averaging, shares, _ = class_means(labels, class_count)
        centroids = times(averaging, train)
        nearness = 2 * times(centroids, test.mT) - (centroids**2).sum(axis=-1, keepdims=True)
        return np.where(shares > 0, nearness / variance, -np.inf).mT

    return predict


CENTROID = Learner(
    key="centroid",
    name=msg("Nearest centroid"),
    family=Family.DISTANCE,
    when=msg("Compares a row with each class's average. Hard to beat with very few rows and many columns."),
    tasks=(Task.CLASSIFICATION,),
    parameters=(),
    estimator=lambda settings, context: NearestCentroid(),
    batched=BatchedPath(_prepare),
    gives_probabilities=False,
)
