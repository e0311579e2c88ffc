"""Corrects a model's outputs by a logistic model of what the inner loop predicted for rows that it held out."""

from dataclasses import dataclass, replace

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints, tallies
from desktopml.engine.modelling.solvers.contract import TrainingSet, linear_before
from desktopml.engine.modelling.solvers.linear import Linear
from desktopml.engine.modelling.solvers.logistic import NEWTON
from desktopml.engine.progress import Pulse

# On evidence of variance 1, this C keeps separable classes from getting risks of 0 and 1.
CALIBRATOR = {"penalty": "l2", "C": 10.0}
LEAST_PROBABILITY = 1e-4
LOWEST_SCORE = -1e3


@dataclass(frozen=True, eq=False)
class Recalibration:
    """It reads the log odds or the lead of the second class or, with more classes, each one's log or score."""

    model: Linear
    of_probabilities: bool
    # The labelings whose classes were too small to learn from. They keep their probabilities, or get the class shares.
    unlearned: Bools

    def __call__(self, outputs: Floats) -> Floats:
        corrected = self.model.predict(_evidence(outputs, self.of_probabilities))
        return np.where(self.unlearned[:, None, None] & self.of_probabilities, outputs, corrected)


def fit_recalibration(
    outputs: Floats, held_out: Floats, targets: Ints, of_probabilities: bool, pulse: Pulse
) -> Recalibration:
    """Learn from labelings × rows × classes of `outputs`, in which each row counts by its weight in `held_out`."""
    class_count, evidence = outputs.shape[2], _evidence(outputs, of_probabilities)
    present, seen = tallies(targets, class_count) > 0, tallies(targets, class_count, held_out) > 0
    learned = (seen == present).all(axis=1) & (present.sum(axis=1) > 1)
    weights = np.where(learned[:, None], held_out, 1.0)
    cells = weights[:, :, None] * (present[:, None] if class_count > 2 else 1)
    mean = np.average(evidence, (1, 2), cells, keepdims=True)
    spread = np.sqrt(np.average((evidence - mean) ** 2, (1, 2), cells, keepdims=True))
    factor = learned[:, None, None] / np.where(spread > 0, spread, 1.0)
    prepared = NEWTON.prepare(TrainingSet(evidence * factor, class_count, pulse, scaled=True), [CALIBRATOR])
    model = linear_before(next(prepared.fit(targets, None if (weights == 1).all() else weights, [CALIBRATOR], 0)))
    return Recalibration(replace(model, coefficients=model.coefficients * factor), of_probabilities, ~learned)


def _evidence(outputs: Floats, are_probabilities: bool) -> Floats:
    evidence = (
        np.log(np.maximum(outputs, LEAST_PROBABILITY)) if are_probabilities else np.maximum(outputs, LOWEST_SCORE)
    )
    return np.diff(evidence) if outputs.shape[2] == 2 else evidence
