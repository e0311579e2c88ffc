"""DeLong's intervals and paired test for AUROC. They hold for fixed scores, not for cross-validated ones.

With batches, only pairs of rows from one batch count.
"""

import math
from dataclasses import dataclass

import numpy as np

from desktopml.engine.analyses.decisions.sweep import event_scores
from desktopml.engine.arrays import Bools, Floats, Ints, distinct
from desktopml.engine.estimate import Estimate
from desktopml.engine.modelling.scores.influence import placements
from desktopml.engine.modelling.scores.intervals import Z, newcombe
from desktopml.engine.modelling.scores.predictions import Predictions


@dataclass(frozen=True)
class AurocDifference:
    estimate: Estimate
    p: float


def delong_auroc(predictions: Predictions) -> Estimate:
    is_event = predictions.truth == predictions.positive
    right, partners = _placements(predictions)
    auroc, error = _mean_and_error(right, partners, is_event, predictions.units)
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
    event = predictions.positive or 0
    scores = predictions.ranking(event) if predictions.has_probabilities else event_scores(predictions)
    batches = np.zeros(len(scores), dtype=np.int64) if predictions.batches is None else predictions.batches
    return placements(scores, predictions.truth == event, batches)


def _mean_and_error(right: Floats, partners: Ints, is_event: Bools, units: Ints) -> tuple[float, float]:
    """The error has Obuchowski's form for rows in groups, which is DeLong's own when each row is a group."""
    if not (pairs := int(partners[is_event].sum())):
        return math.nan, math.nan
    mean = float(right[is_event].sum()) / pairs
    sums, variance, deviations = [], 0.0, (right - mean * partners) / pairs
    for among in (is_event & (partners > 0), ~is_event & (partners > 0)):
        count = len(distinct(units[among]))
        if count < 2:
            return mean, math.nan
        sums.append(np.bincount(units[among], deviations[among], units.max() + 1))
        variance += count / (count - 1) * float(sums[-1] @ sums[-1])
    count = len(distinct(units[partners > 0]))
    return mean, math.sqrt(max(0.0, variance + 2 * count / (count - 1) * float(sums[0] @ sums[1])))
