"""The counts of events and others at every threshold, sorted once so that any threshold is a look-up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from desktopml.engine.analyses.decisions.rule import REACHED
from desktopml.engine.arrays import Bools, Floats, Ints
from desktopml.engine.modelling.scores.predictions import Predictions, ratio

NET_BENEFIT_THRESHOLDS = np.arange(1, 100) / 100
MOST_DRAWN_STEPS = 400


@dataclass(frozen=True, eq=False)
class Sweep:
    """Step i acts on every score from `levels[i]` upwards. The last step, one beyond `levels`, acts on nothing."""

    levels: Floats
    true_positives: Floats
    false_positives: Floats

    @property
    def events(self) -> float:
        return float(self.true_positives[0])

    @property
    def others(self) -> float:
        return float(self.false_positives[0])

    @property
    def prevalence(self) -> float:
        return self.events / (self.events + self.others)

    @property
    def sensitivity(self) -> Floats:
        return ratio(self.true_positives, self.true_positives[:1])

    @property
    def false_alarm_rate(self) -> Floats:
        return ratio(self.false_positives, self.false_positives[:1])

    @property
    def precision(self) -> Floats:
        return ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def average_precision(self) -> float:
        return float(-np.diff(self.sensitivity) @ np.nan_to_num(self.precision[:-1]))

    def steps_at(self, thresholds: ArrayLike) -> Ints:
        return np.asarray(np.searchsorted(self.levels, np.asarray(thresholds) * REACHED))

    def counts_at(self, thresholds: ArrayLike) -> tuple[Floats, Floats]:
        """True and false positives."""
        steps = self.steps_at(thresholds)
        return self.true_positives[steps], self.false_positives[steps]

    def threshold_for(self, step: int) -> float:
        """The roundest threshold that acts as this step does."""
        below = float(self.levels[step - 1]) if step else 0.0
        level = float(self.levels[step]) if step < len(self.levels) else 1.0
        candidates = (float(f"{(below + level) / 2:.{digits}g}") for digits in range(2, 16))
        return next((candidate for candidate in candidates if below < candidate * REACHED <= level), level)

    def net_benefit(self, thresholds: Floats) -> Floats:
        return self._benefit(*self.counts_at(thresholds), thresholds)

    def net_benefit_of_all(self, thresholds: Floats) -> Floats:
        return self._benefit(self.true_positives[:1], self.false_positives[:1], thresholds)

    def _benefit(self, found: Floats, false_alarms: Floats, thresholds: Floats) -> Floats:
        return (found - false_alarms * ratio(thresholds, 1 - thresholds)) / (self.events + self.others)


def sweep_of(scores: Floats, is_event: Bools, weights: Floats) -> Sweep:
    levels, steps = np.unique(scores, return_inverse=True)

    def from_each_step(amounts: Floats) -> Floats:
        return np.append(np.cumsum(np.bincount(steps, amounts, len(levels))[::-1])[::-1], 0.0)

    return Sweep(levels, from_each_step(weights * is_event), from_each_step(weights * ~is_event))


def event_scores(predictions: Predictions) -> Floats:
    """For two classes: the risks, or else the model's own score, which decides for the event above 0."""
    if predictions.has_probabilities:
        return predictions.risks
    event = predictions.positive or 0
    # A class that a fold never saw has a score of minus infinity.
    return np.nan_to_num(predictions.outputs[:, event] - predictions.outputs[:, 1 - event], posinf=1e100, neginf=-1e100)


def event_sweep(predictions: Predictions) -> Sweep:
    return sweep_of(event_scores(predictions), predictions.truth == predictions.positive, predictions.weights)


def balanced_threshold(sweep: Sweep) -> float:
    """The share of events, which weighs both classes alike if risks are calibrated, and is not tuned on any score."""
    prevalence = float(f"{sweep.prevalence:.2g}")
    acted_on = sum(sweep.counts_at(prevalence))
    if acted_on > 0:
        return prevalence
    # Every risk is lower still, so flag as many rows as there are events.
    return sweep.threshold_for(int(np.sum(sweep.true_positives + sweep.false_positives >= sweep.events)) - 1)


def nearest_step(across: Floats, up: Floats, x: float, y: float) -> int:
    """The step whose point on a curve lies nearest to (x, y)."""
    return int(np.nanargmin((across - x) ** 2 + (up - y) ** 2))


def thinned_steps(across: Floats, up: Floats) -> Ints:
    """Steps that are evenly spread along a curve, enough to draw it."""
    if len(across) <= MOST_DRAWN_STEPS:
        return np.arange(len(across))
    travelled = np.append(0.0, np.cumsum(np.nan_to_num(np.abs(np.diff(across)) + np.abs(np.diff(up)))))
    reached = np.searchsorted(travelled, np.linspace(0, travelled[-1], MOST_DRAWN_STEPS // 2)).clip(1, len(across) - 1)
    # Both ends of a step are kept, since many tied scores make one long straight stretch.
    return np.unique(np.concatenate([reached - 1, reached, [len(across) - 1]]))
