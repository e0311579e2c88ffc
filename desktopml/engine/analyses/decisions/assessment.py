"""All that can be said of predicted classes before any threshold is chosen, and what one rule then adds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from desktopml.engine.analyses.decisions.calibration import Calibration, calibration_of
from desktopml.engine.analyses.decisions.costs import Costs, Policies
from desktopml.engine.analyses.decisions.delong import delong_auroc
from desktopml.engine.analyses.decisions.rows import independent_share
from desktopml.engine.analyses.decisions.rule import rule_for, threshold_of, with_rule
from desktopml.engine.analyses.decisions.sweep import Sweep, event_sweep
from desktopml.engine.analyses.decisions.usefulness import Standing, standing_at, standing_by_cost, useful_range
from desktopml.engine.arrays import Floats
from desktopml.engine.estimate import Estimate
from desktopml.engine.modelling.scores.intervals import estimates_of
from desktopml.engine.modelling.scores.metrics import METRICS, Metric, event_counts, f_beta, metrics_for
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.spec import Decision, Preparation
from desktopml.text import msg


@dataclass(frozen=True, eq=False)
class RiskAssessment:
    """What held-out risks show whatever the threshold: their scores, curves and calibration."""

    predictions: Predictions
    # AUROC and, with probabilities, Brier and the measures of calibration.
    scores: Mapping[str, Estimate]
    independent_share: float
    # The rest need two classes, both among the rows; all but the sweep need probabilities too.
    sweep: Sweep | None = None
    calibration: Calibration | None = None
    useful_range: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class RuleOutcome:
    """What one decision rule makes of the predictions, and what that costs."""

    ruled: Predictions
    # None when no single threshold on a risk decides.
    threshold: float | None
    total_cost: float
    standing: Standing


def assess_risks(predictions: Predictions, fixed: bool, seed: int = 0, tick: Tick = no_tick) -> RiskAssessment:
    """`fixed` says that no model was fitted to any of these rows, so that DeLong's interval holds."""
    by_delong = fixed and predictions.positive is not None
    keys = [key for key, wanted in (("auroc", not by_delong), ("brier", predictions.has_probabilities)) if wanted]
    scores = {"auroc": delong_auroc(predictions)} if by_delong else {}
    scores |= estimates_of(predictions, [METRICS[key] for key in keys], seed, tick)
    share = independent_share(predictions)
    if predictions.positive is None or np.ptp(predictions.truth) == 0:
        return RiskAssessment(predictions, scores, share)
    sweep = event_sweep(predictions)
    scores["average_precision"] = Estimate(sweep.average_precision)
    if not predictions.has_probabilities:
        return RiskAssessment(predictions, scores, share, sweep)
    calibration = calibration_of(sweep, share, tick)
    scores["calibration_intercept"] = calibration.intercept
    scores["calibration_slope"] = calibration.slope
    scores["observed_over_expected"] = calibration.observed_over_expected
    return RiskAssessment(predictions, scores, share, sweep, calibration, useful_range(sweep, share))


def rule_outcome_of(
    assessment: RiskAssessment, decision: Decision, preparation: Preparation, costs: Costs, policies: Policies
) -> RuleOutcome:
    """Quick enough for every frame of a drag."""
    predictions, rule = assessment.predictions, rule_for(decision, preparation)
    classes, positive = predictions.classes, predictions.positive
    ruled = with_rule(predictions, rule, costs.of_a_miss)
    threshold = threshold_of(rule, classes, positive) if predictions.has_probabilities else None
    # Without costs, the threshold itself says how the two errors are weighed.
    break_even = threshold_of(replace(decision, threshold=None), classes, positive) if costs.given else threshold
    if assessment.sweep is None or break_even is None:
        standing = standing_by_cost(ruled, costs, np.argsort(policies.constant)[:2].tolist())
    else:
        found, false_alarms = map(float, event_counts(ruled)[:2])
        standing = standing_at(assessment.sweep, found, false_alarms, break_even, assessment.independent_share)
    return RuleOutcome(ruled, threshold, costs.total(ruled), standing)


def threshold_metrics(class_count: int, beta: float) -> list[Metric]:
    """The scores that move with the rule."""
    metrics = [metric for metric in metrics_for(class_count, False) if metric.from_confusion]
    weighted = replace(
        METRICS["f1"],
        key="f_beta",
        name=msg("F-beta (β = {beta})", beta=beta),
        meaning=msg("Like F1, with sensitivity counting β times as much as precision."),
        compute=lambda predictions: f_beta(predictions, beta),
    )
    return [*metrics, weighted] if class_count == 2 else metrics


def share_at_least(runs: Floats, score: float) -> float:
    """The share of a baseline's simulated runs that score at least this well."""
    defined = runs[~np.isnan(runs)]
    return float(np.mean(defined >= score - 1e-9)) if len(defined) and not math.isnan(score) else math.nan
