"""DeLong's intervals and paired test for AUROC. They hold for fixed scores, not for cross-validated ones.

With batches, only pairs of rows from one batch count.
"""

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
    placements, partners = _placements(predictions)
    auroc, error = _mean_and_error(placements, partners, is_event, predictions.units)
    if math.isnan(error):
        return Estimate(auroc)
    if error < 1e-12:
        # A perfect ranking has no spread, which would claim certainty from any number of rows.
        counts = (len(distinct(predictions.units[among & (partners > 0)])) for among in (is_event, ~is_event))
        return Estimate(auroc, *newcombe(auroc, *counts))
    return Estimate(auroc, max(0.0, auroc - Z * error), min(1.0, auroc + Z * error))


def delong_test(first: Predictions, second: Predictions) -> AurocDifference:
    """The first AUROC less the second, for two scores of the same rows, with a two-sided p."""
    is_event = first.truth == first.positive
    (own, partners), (other, _) = _placements(first), _placements(second)
    difference, error = _mean_and_error(own - other, partners, is_event, first.units)
    if not error > 1e-12:
        return AurocDifference(Estimate(difference), 1.0 if abs(difference) < 1e-12 else math.nan)
    estimate = Estimate(difference, difference - Z * error, difference + Z * error)
    return AurocDifference(estimate, math.erfc(abs(difference) / error / math.sqrt(2)))


def _placements(predictions: Predictions) -> tuple[Floats, Ints]:
    """For each row: how many of the other class it is rightly ordered with, ties counting half, and of how many."""
    event = predictions.positive or 0
    scores = predictions.ranking(event) if predictions.has_probabilities else event_scores(predictions)
    is_event = predictions.truth == event
    batches = np.zeros(len(scores), dtype=np.int64) if predictions.batches is None else predictions.batches
    # Each batch has a range of keys to itself, in which they rise with the score.
    starts = batches * len(scores)
    keys = starts + np.unique(scores, return_inverse=True)[1]

    def below(among: Bools) -> tuple[Floats, Ints]:
        first, lower, upper, last = np.searchsorted(np.sort(keys[among]), [starts, keys, keys + 1, starts + len(keys)])
        return (lower + upper) / 2 - first, last - first

    (others_below, others), (events_below, events) = below(~is_event), below(is_event)
    return np.where(is_event, others_below, events - events_below), np.where(is_event, others, events)


def _mean_and_error(placements: Floats, partners: Ints, is_event: Bools, units: Ints) -> tuple[float, float]:
    """The error has Obuchowski's form for rows in groups, which is DeLong's own when each row is a group."""
    if not (pairs := int(partners[is_event].sum())):
        return math.nan, math.nan
    mean = float(placements[is_event].sum()) / pairs
    sums, variance, deviations = [], 0.0, (placements - mean * partners) / pairs
    for among in (is_event & (partners > 0), ~is_event & (partners > 0)):
        count = len(distinct(units[among]))
        if count < 2:
            return mean, math.nan
        sums.append(np.bincount(units[among], deviations[among], units.max() + 1))
        variance += count / (count - 1) * float(sums[-1] @ sums[-1])
    count = len(distinct(units[partners > 0]))
    return mean, math.sqrt(max(0.0, variance + 2 * count / (count - 1) * float(sums[0] @ sums[1])))
