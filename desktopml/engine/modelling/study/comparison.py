"""Compares models on the same folds, by the corrected t test of Nadeau and Bengio."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import stdtr, stdtrit

from desktopml.engine.arrays import Floats
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.resampling.schemes.registry import SCHEMES
from desktopml.engine.modelling.scores.intervals import estimates_of
from desktopml.engine.modelling.scores.metrics import METRICS, Metric, headline_metric, metric_named
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.modelling.study.result import SCORE_TIE, SIGNIFICANCE, StudyResult
from desktopml.text import Message


@dataclass(frozen=True)
class Difference:
    """A mean difference with its 95% interval. All but the mean are NaN where there is no test."""

    difference: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


@dataclass(frozen=True, kw_only=True)
class Pair(Difference):
    """The score of model `a` less that of model `b`, which are places in the result's models."""

    a: int
    b: int
    adjusted_p: float = math.nan


@dataclass(frozen=True)
class Comparisons:
    metric: str
    pairs: tuple[Pair, ...]
    # Why the test does not apply to this validation, if it does not.
    refusal: Message | None


@dataclass(frozen=True)
class SimpleRival:
    """The simplest model that is within noise of the best or, failing that, the best of the simplest."""

    simple: int
    best: int
    # Of the best model's gain over the baseline, in the headline score.
    share: float
    within_noise: bool


def corrected_t(differences: Floats, test_to_train: float) -> Difference:
    """Folds share training rows, so the variance is var(d) · (1/J + n_test/n_train), and not var(d)/J."""
    count = len(differences)
    mean = float(differences.mean()) if count else math.nan
    if count < 2:
        return Difference(mean)
    if np.ptp(differences) <= SCORE_TIE * abs(mean):
        # The same gap in every fold leaves nothing to measure the noise by.
        return Difference(mean, p=math.nan if mean else 1.0)
    se = math.sqrt(differences.var(ddof=1) * (1 / count + test_to_train))
    half = se * float(stdtrit(count - 1, 0.975))
    return Difference(mean, mean - half, mean + half, float(2 * stdtr(count - 1, -abs(mean) / se)))


def holm(p_values: Floats) -> Floats:
    """NaN stays NaN, and is not counted as a test."""
    tested = int(np.sum(~np.isnan(p_values)))
    order = np.argsort(p_values)[:tested]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(tested, 0, -1)))
    return adjusted


def fitted_models(result: StudyResult) -> dict[int, Predictions]:
    """By place in the result's models."""
    return {index: model.predictions for index, model in enumerate(result.models) if model.predictions is not None}


def comparisons(result: StudyResult, metric: str | None = None) -> Comparisons:
    models, plan, class_count = fitted_models(result), result.plan, len(result.classes)
    probabilities = all(predictions.has_probabilities for predictions in models.values())
    chosen = metric_named(metric, class_count, probabilities) if metric else headline_metric(class_count)
    refusal = SCHEMES[plan.scheme].no_comparison
    if len(models) < 2:
        return Comparisons(chosen.key, (), None)
    scores = {
        index: np.atleast_1d(chosen.compute(predictions)) if refusal else _fold_scores(predictions, plan, chosen)
        for index, predictions in models.items()
    }
    held_out = len(plan.rows) / plan.fold_count
    pairs = []
    for first, second in combinations(models, 2):
        differences = scores[first] - scores[second]
        test = corrected_t(differences[~np.isnan(differences)], held_out / plan.train_counts.mean())
        pairs.append(Pair(test.difference, test.low, test.high, test.p, a=first, b=second))
    adjusted = holm(np.array([pair.p for pair in pairs])).tolist()
    return Comparisons(
        chosen.key, tuple(replace(pair, adjusted_p=p) for pair, p in zip(pairs, adjusted, strict=True)), refusal
    )


def simple_rival(result: StudyResult, complexities: list[int]) -> SimpleRival | None:
    """None when no model is simpler than the best, or the best is not clearly above the baseline."""
    models, metric = fitted_models(result), headline_metric(len(result.classes))
    scores = {index: float(metric.compute(predictions)) for index, predictions in models.items()}
    best = max(scores, key=lambda index: (scores[index], -complexities[index]))
    simpler = sorted(
        (index for index in models if complexities[index] < complexities[best]),
        key=lambda index: (complexities[index], -scores[index]),
    )
    if not simpler:
        return None
    baseline, low = baseline_of(metric), estimates_of(models[best], [metric], result.spec.seed)[metric.key].low
    if low is None or low <= baseline:
        return None
    # Unadjusted, since an adjustment would make it easier to call two models alike.
    p_values = {frozenset((pair.a, pair.b)): pair.p for pair in comparisons(result).pairs}

    def within_noise(index: int) -> bool:
        p = p_values[frozenset((index, best))]
        return scores[index] >= low if math.isnan(p) else p > SIGNIFICANCE

    simple = next(filter(within_noise, simpler), simpler[0])
    share = max(0.0, (scores[simple] - baseline) / (scores[best] - baseline))
    return SimpleRival(simple, best, share, within_noise(simple))


def baseline_of(headline: Metric) -> float:
    return 0.5 if headline.key == "auroc" else 0.0


def _fold_scores(predictions: Predictions, plan: Plan, metric: Metric) -> Floats:
    folds = [predictions.take(plan.entries(fold)) for fold in range(plan.fold_count)]
    if metric.key != "r2":
        return np.array([metric.compute(fold) for fold in folds])
    # Against the variance of all rows: that of a small fold can be near zero.
    return np.array([1 - METRICS["rmse"].compute(fold) ** 2 / predictions.truth.var() for fold in folds])
