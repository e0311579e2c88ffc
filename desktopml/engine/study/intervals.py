"""Scores with approximate 95% intervals. Their n is the number of independent units, not of predictions."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from desktopml.engine.arrays import Bools
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.study.metrics import Metric, metrics_for
from desktopml.engine.study.predictions import Predictions
from desktopml.engine.study.splits import Stream, generator

Z = 1.959963984540054
RESAMPLES = 1000
FEWEST_RESAMPLES = 200
RESAMPLED_WEIGHTS = 20_000_000
WEIGHTS_AT_ONCE = 500_000
# With fewer units, or fewer of a class, resampling cannot show how a score varies.
FEWEST_UNITS = 20
FEWEST_OF_A_CLASS = 10

Limits = tuple[float, float] | tuple[None, None]
NO_LIMITS = (None, None)


@dataclass(frozen=True)
class Estimate:
    """`value` is NaN where the score is undefined, and the limits are None where no honest interval exists."""

    value: float
    low: float | None = None
    high: float | None = None


def wilson(share: float, n: float) -> tuple[float, float]:
    centre = share + Z**2 / (2 * n)
    half = Z * math.sqrt(max(0.0, share * (1 - share)) / n + Z**2 / (4 * n**2))
    return max(0.0, (centre - half) / (1 + Z**2 / n)), min(1.0, (centre + half) / (1 + Z**2 / n))


def newcombe(auroc: float, events: float, others: float, widening: float = 1.0) -> tuple[float, float]:
    """Every true AUROC from which the observed one is within Z of its own standard errors."""

    def excess(true: float) -> float:
        spread = 1 + ((events + others) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return (auroc - true) ** 2 - Z**2 * widening * true * (1 - true) * spread / (events * others)

    inside = min(max(auroc, 1e-12), 1 - 1e-12)
    return (
        0.0 if auroc < 1e-9 else float(brentq(excess, 0.0, inside)),
        1.0 if auroc > 1 - 1e-9 else float(brentq(excess, inside, 1.0)),
    )


def estimates(predictions: Predictions, seed: int = 0, tick: Tick = no_tick) -> dict[str, Estimate]:
    """Every score that suits the predictions."""
    metrics = metrics_for(len(predictions.classes), predictions.has_probabilities)
    return estimates_of(predictions, metrics, seed, tick)


def estimates_of(
    predictions: Predictions, metrics: list[Metric], seed: int = 0, tick: Tick = no_tick
) -> dict[str, Estimate]:
    values = {metric.key: float(metric.compute(predictions)) for metric in metrics}
    limits = {key: _formula_limits(predictions, key, value) for key, value in values.items()}
    resampled = _bootstrap_limits(predictions, [metric for metric in metrics if limits[metric.key] is None], seed, tick)
    return {key: Estimate(value, *(limits[key] or resampled[key])) for key, value in values.items()}


def _unit_count(predictions: Predictions, among: Bools | bool = True) -> float:
    """Units, each counted by the share of its repeats that fall among these entries, up to 1."""
    return float(np.minimum(np.bincount(predictions.units, predictions.weights * among), 1).sum())


def _formula_limits(predictions: Predictions, key: str, value: float) -> Limits | None:
    """None for a score that has no formula."""
    truth, event, widening = predictions.truth, predictions.positive, predictions.widening
    if math.isnan(value):
        return NO_LIMITS
    if key in ("accuracy", "sensitivity", "specificity", "precision", "npv"):
        judged = predictions.decided if key in ("precision", "npv") else truth
        among = True if key == "accuracy" else (judged == event) == (key in ("sensitivity", "precision"))
        return wilson(value, _unit_count(predictions, among) / widening)
    if key not in ("auroc", "balanced_accuracy"):
        return None
    members = [truth == code for code in np.unique(truth)]
    if key == "balanced_accuracy":
        recalls = np.array([predictions.mean(predictions.decided == truth, rows) for rows in members])
        limits = np.array(
            [
                wilson(recall, _unit_count(predictions, rows) / widening)
                for recall, rows in zip(recalls, members, strict=True)
            ]
        )
        below, above = np.linalg.norm(limits - recalls[:, None], axis=0) / len(members)
        return float(value - below), float(value + above)
    if len(members) == 2:
        return newcombe(value, _unit_count(predictions, members[0]), _unit_count(predictions, members[1]), widening)
    # The classes' AUROCs move together, so their mean is given the width of a typical class's.
    typical = 1 / np.mean([1 / _unit_count(predictions, rows) for rows in members])
    return newcombe(value, typical, typical * (len(members) - 1), widening)


def _bootstrap_limits(predictions: Predictions, metrics: list[Metric], seed: int, tick: Tick) -> dict[str, Limits]:
    _, units = np.unique(predictions.units, return_inverse=True)
    count = int(units.max()) + 1
    class_counts = [_unit_count(predictions, predictions.truth == code) for code in range(len(predictions.classes))]
    if not metrics or count < FEWEST_UNITS or min(class_counts, default=count) < FEWEST_OF_A_CLASS - 0.5:
        return dict.fromkeys((metric.key for metric in metrics), NO_LIMITS)
    rng = generator(seed, Stream.BOOTSTRAP)
    total = max(FEWEST_RESAMPLES, min(RESAMPLES, RESAMPLED_WEIGHTS // len(units)))
    step = max(1, WEIGHTS_AT_ONCE // len(units))
    scores = []
    for start in range(0, total, step):
        tick(start, total)
        # Smaller resamples vary more, which widens the interval and keeps it within the score's range.
        draws = rng.integers(count, size=(min(step, total - start), round(count / predictions.widening)))
        cells = draws + count * np.arange(len(draws))[:, None]
        copies = np.bincount(cells.ravel(), minlength=count * len(draws)).reshape(-1, count)
        resampled = replace(predictions, weights=predictions.weights * copies[:, units])
        scores.append([metric.compute(resampled) for metric in metrics])
    limits: dict[str, Limits] = {}
    for metric, values in zip(metrics, np.concatenate(scores, axis=1), strict=True):
        defined = values[~np.isnan(values)]
        low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) > 0.9 * total else (0.0, 0.0)
        # Resamples that all agree, as after no error at all, say nothing about other samples.
        limits[metric.key] = (float(low), float(high)) if low < high else NO_LIMITS
    return limits
