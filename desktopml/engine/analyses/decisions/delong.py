"""DeLong's intervals and paired test for AUROC. They hold for fixed scores, not for cross-validated ones."""

import math
from dataclasses import dataclass

import numpy as np

from desktopml.engine.analyses.decisions.sweep import event_scores
from desktopml.engine.arrays import Bools, Floats, Ints, distinct
from desktopml.engine.estimate import Estimate
from desktopml.engine.modelling.scores.intervals import Z, newcombe
from desktopml.engine.modelling.scores.predictions import Predictions


@dataclass(frozen=True)
class AurocDifference:
    estimate: Estimate
    p: float


def delong_auroc(predictions: Predictions) -> Estimate:
    is_event = predictions.truth == predictions.positive
    if is_event.all() or not is_event.any():
        return Estimate(math.nan)
    placements = _placements(predictions)
    auroc, error = float(placements[is_event].mean()), _standard_error(placements, is_event, predictions.units)
    if math.isnan(error):
        return Estimate(auroc)
    if error < 1e-12:
        # A perfect ranking has no spread, which would claim certainty from any number of rows.
        counts = (len(distinct(predictions.units[among])) for among in (is_event, ~is_event))
        return Estimate(auroc, *newcombe(auroc, *counts))
    return Estimate(auroc, max(0.0, auroc - Z * error), min(1.0, auroc + Z * error))


def delong_test(first: Predictions, second: Predictions) -> AurocDifference:
    """The first AUROC less the second, for two scores of the same rows, with a two-sided p."""
    is_event = first.truth == first.positive
    gaps = _placements(first) - _placements(second)
    difference, error = float(gaps[is_event].mean()), _standard_error(gaps, is_event, first.units)
    if not error > 1e-12:
        return AurocDifference(Estimate(difference), 1.0 if abs(difference) < 1e-12 else math.nan)
    estimate = Estimate(difference, difference - Z * error, difference + Z * error)
    return AurocDifference(estimate, math.erfc(abs(difference) / error / math.sqrt(2)))


def _placements(predictions: Predictions) -> Floats:
    """For each row, the share of the other class that it is rightly ordered with, ties counting half."""
    event = predictions.positive or 0
    scores = predictions.ranking(event) if predictions.has_probabilities else event_scores(predictions)
    is_event = predictions.truth == event
    levels, steps = np.unique(scores, return_inverse=True)

    def share_below(among: Bools) -> Floats:
        counts = np.bincount(steps[among], minlength=len(levels))
        shares: Floats = (np.cumsum(counts) - counts / 2)[steps] / counts.sum()
        return shares

    return np.where(is_event, share_below(~is_event), 1 - share_below(is_event))


def _standard_error(placements: Floats, is_event: Bools, units: Ints) -> float:
    """Obuchowski's form for rows in groups, which is DeLong's own when each row is a group."""
    sums, variance = [], 0.0
    for among in (is_event, ~is_event):
        count = len(distinct(units[among]))
        if count < 2:
            return math.nan
        deviations = (placements[among] - placements[among].mean()) / among.sum()
        sums.append(np.bincount(units[among], deviations, units.max() + 1))
        variance += count / (count - 1) * float(sums[-1] @ sums[-1])
    count = len(distinct(units))
    return math.sqrt(max(0.0, variance + 2 * count / (count - 1) * float(sums[0] @ sums[1])))
