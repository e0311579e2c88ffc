"""How much each held-out prediction moves a score. Sums of these over independent units give its variance."""

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints
from desktopml.engine.modelling.scores.predictions import Predictions, ratio


def placements(scores: Floats, is_event: Bools, strata: Ints) -> tuple[Floats, Ints]:
    """Return how many of the other class in its stratum each entry is rightly ordered with, and of how many.

    Ties count half.
    """
    # Each stratum has a range of keys to itself, in which they rise with the score.
    starts = strata * len(scores)
    keys = starts + np.unique(scores, return_inverse=True)[1]

    def below(among: Bools) -> tuple[Floats, Ints]:
        first, lower, upper, last = np.searchsorted(np.sort(keys[among]), [starts, keys, keys + 1, starts + len(keys)])
        return (lower + upper) / 2 - first, last - first

    (others_below, others), (events_below, events) = below(~is_event), below(is_event)
    return np.where(is_event, others_below, events - events_below), np.where(is_event, others, events)


def auroc_influence(predictions: Predictions) -> tuple[Floats, Floats]:
    """Return classes × entries twice: each entry's weight in the AUROC of a class against the rest, and its influence.

    The weights sum to 1 in the class and to -1 in the rest. Two classes have one AUROC between them, and a class
    that shares no stratum with another has none.
    """
    strata, weights, influences = predictions.strata, [], []
    for code in [1] if len(predictions.classes) == 2 else range(len(predictions.classes)):
        is_event = predictions.truth == code
        right, partners = placements(predictions.ranking(code), is_event, strata)
        if not partners.any():
            continue
        # As in the score itself, folds count alike, or pairs do where there are batches.
        pairs = np.bincount(strata, partners)[strata].clip(1) if predictions.batches is None else 1.0
        own, right = partners / pairs, right / pairs
        total = own.sum() / 2
        weights.append(np.where(is_event, own, -own) / total)
        influences.append((right - own * right.sum() / own.sum()) / total)
    return np.array(weights), np.array(influences)


def r2_influence(predictions: Predictions) -> Floats:
    """Return each entry's influence on R²."""
    errors, deviations = predictions.truth - predictions.values, _from_mean(predictions, predictions.truth)
    if predictions.batches is not None:
        errors = _from_mean(predictions, errors)
    weights = ratio(predictions.weights, predictions.weights @ deviations**2)
    influences: Floats = weights * (weights @ errors**2 * deviations**2 - errors**2)
    return influences


def variance_over(units: Ints, influences: Floats) -> float:
    """Return the variance of a score, were these units independent."""
    return float(np.square(np.bincount(units, influences)).sum())


def means_by(sets: Ints, values: Floats, weights: Floats) -> Floats:
    """Return, for each entry, the weighted mean of its set."""
    sums, totals = (np.bincount(sets, each).astype(np.float64) for each in (weights * values, weights))
    means: Floats = np.nan_to_num(ratio(sums, totals))[sets]
    return means


def _from_mean(predictions: Predictions, values: Floats) -> Floats:
    batches = np.zeros_like(predictions.rows) if predictions.batches is None else predictions.batches
    return values - means_by(batches, values, predictions.weights)
