"""Makes a regression indifferent to the units of its target."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from desktopml.engine.arrays import Floats
from desktopml.engine.modelling.solvers.estimators import Context


@dataclass
class StandardTarget:
    """Unlike scikit-learn's wrapper it does not copy the model, which may hold a live `Pulse`."""

    model: Any

    def fit(self, values: Floats, labels: Floats) -> Self:
        self.centre, self.spread = float(labels.mean()), float(labels.std()) or 1.0
        self.model.fit(values, (labels - self.centre) / self.spread)
        return self

    def predict(self, values: Floats) -> Floats:
        predicted: Floats = self.centre + self.spread * self.model.predict(values)
        return predicted

    @property
    def coef_(self) -> Floats:
        return np.asarray(self.spread * self.model.coef_)

    @property
    def intercept_(self) -> float:
        return self.centre + self.spread * float(self.model.intercept_)


def unit_free(model: Any, context: Context) -> Any:
    return model if context.class_count else StandardTarget(model)


@dataclass
class Delegate:
    """The base of an estimator that only changes how a library's model is fitted."""

    model: Any
    context: Context

    def predict(self, values: Floats) -> Floats:
        predicted: Floats = self.model.predict(values)
        return predicted

    def predict_proba(self, values: Floats) -> Floats:
        shares: Floats = self.model.predict_proba(values)
        return shares
