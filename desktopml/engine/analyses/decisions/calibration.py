"""Whether risks mean what they say: of the rows given 0.10, about one in ten should be an event."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from desktopml.engine.analyses.decisions.sweep import Sweep
from desktopml.engine.arrays import Floats
from desktopml.engine.estimate import Estimate
from desktopml.engine.modelling.scores.intervals import FEWEST_OF_A_CLASS, Z, wilson
from desktopml.engine.progress import Tick, no_tick

NEAREST_TO_CERTAIN = 1e-15
MOST_ITERATIONS = 100
MOST_GROUPS = 10
EVENTS_PER_GROUP = 10
EVENTS_PER_KNOT = 10
KNOT_COUNTS = (3, 4, 5, 7)
CURVE_POINTS = 120


@dataclass(frozen=True, eq=False)
class Observed:
    """The share of events at some predicted risks, with approximate 95% limits."""

    risks: Floats
    shares: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Calibration:
    # With the slope fixed at 1.
    intercept: Estimate
    slope: Estimate
    observed_over_expected: Estimate
    curve: Observed
    groups: Observed


@dataclass(frozen=True, eq=False)
class _Fit:
    coefficients: Floats
    covariance: Floats
    deviance: float


def calibration_of(sweep: Sweep, independent_share: float = 1.0, tick: Tick = no_tick) -> Calibration:
    """From the sweep of risks that hold both classes."""
    risks = sweep.levels
    events = -np.diff(sweep.true_positives) * independent_share
    rows = events - np.diff(sweep.false_positives) * independent_share
    log_odds, ones = _log_odds(risks), np.ones((len(risks), 1))
    graded = bool(((risks > 0) & (risks < 1)).any())
    sloped = graded and _classes_overlap(risks, events, rows)
    intercept = _logistic_fit(ones, events, rows, tick, log_odds) if graded else None
    slope = _logistic_fit(np.column_stack([ones, log_odds]), events, rows, tick) if sloped else None
    enough = min(events.sum(), (rows - events).sum()) >= FEWEST_OF_A_CLASS - 0.5
    groups = _groups(risks, events, rows)
    curve = _smooth_curve(log_odds, events, rows, tick) if sloped and len(risks) > MOST_GROUPS else None
    return Calibration(
        _last_coefficient(intercept, enough),
        _last_coefficient(slope, enough),
        _observed_over_expected(float(events.sum()), float(risks @ rows), float(rows.sum())),
        curve or groups,
        groups,
    )


def _log_odds(risks: Floats) -> Floats:
    """A risk of exactly 0 or 1 is taken as rounded: it moves halfway to the nearest risk that is not."""
    doubts = np.minimum(risks, 1 - risks)
    margin = max(NEAREST_TO_CERTAIN, doubts[doubts > 0].min(initial=0.5) / 2)
    log_odds: Floats = logit(np.clip(risks, margin, 1 - margin))
    return log_odds


def _classes_overlap(risks: Floats, events: Floats, rows: Floats) -> bool:
    """Otherwise the slope is infinite."""
    of_events, of_others = risks[events > 1e-9], risks[rows - events > 1e-9]
    return bool(of_events.min() < of_others.max() and of_others.min() < of_events.max())


def _logistic_fit(terms: Floats, events: Floats, rows: Floats, tick: Tick, offset: Floats | float = 0.0) -> _Fit | None:
    """Newton's method, with steps halved until they help. None when the likelihood has no maximum."""

    def deviance_at(coefficients: Floats) -> float:
        tick(0, 1)
        linear = terms @ coefficients + offset
        return 2 * float(rows @ np.logaddexp(0, linear) - events @ linear)

    coefficients = np.zeros(terms.shape[1])
    deviance = deviance_at(coefficients)
    for _ in range(MOST_ITERATIONS):
        fitted = expit(terms @ coefficients + offset)
        information = (terms.T * (rows * fitted * (1 - fitted))) @ terms
        if not np.linalg.cond(information) < 1e14:
            return None
        step = np.linalg.solve(information, terms.T @ (events - rows * fitted))
        if np.abs(step).max() < 1e-9:
            return _Fit(coefficients + step, np.linalg.inv(information), deviance)
        while (tried := deviance_at(coefficients + step)) > deviance + 1e-10 * (1 + deviance):
            step = step / 2
        coefficients, deviance = coefficients + step, tried
    return None


def _last_coefficient(fit: _Fit | None, with_limits: bool) -> Estimate:
    if fit is None:
        return Estimate(math.nan)
    value, margin = float(fit.coefficients[-1]), Z * math.sqrt(fit.covariance[-1, -1])
    return Estimate(value, value - margin, value + margin) if with_limits else Estimate(value)


def _observed_over_expected(observed: float, expected: float, rows: float) -> Estimate:
    if expected <= 0:
        return Estimate(math.nan)
    return Estimate(observed / expected, *(limit * rows / expected for limit in wilson(observed / rows, rows)))


def _groups(risks: Floats, events: Floats, rows: Floats) -> Observed:
    """Groups of equal size would all sit near 0 when events are rare, so rows count by the spread of their outcome."""
    count = int(np.clip(min(events.sum(), (rows - events).sum()) // EVENTS_PER_GROUP, 3, MOST_GROUPS))
    bulk = rows * np.sqrt(risks * (1 - risks) + 1e-4)
    group = ((np.cumsum(bulk) - bulk / 2) / bulk.sum() * count).astype(np.int64)
    if len(risks) <= MOST_GROUPS:
        group = np.arange(len(risks))
    sizes, expected, observed = (np.bincount(group, amounts) for amounts in (rows, rows * risks, events))
    held = sizes > 1e-9
    shares = observed[held] / sizes[held]
    low, high = np.array([wilson(*pair) for pair in zip(shares, sizes[held], strict=True)]).T
    return Observed(expected[held] / sizes[held], shares, low, high)


def _smooth_curve(log_odds: Floats, events: Floats, rows: Floats, tick: Tick) -> Observed | None:
    """A logistic spline in the log odds, with as many knots as BIC supports.

    The diagonal is one of its shapes, so true risks are not bent, as a running mean bends those of rare events.
    """
    places, merged = np.unique(np.round(log_odds, 2), return_inverse=True)
    events, rows = (np.bincount(merged, amounts).astype(np.float64) for amounts in (events, rows))
    scarcer = min(events.sum(), (rows - events).sum())
    # Knots follow both classes equally, so that the few high risks get their share.
    spread = events / events.sum() + (rows - events) / (rows - events).sum()
    knot_sets = [np.zeros(0)] + [
        np.unique(_quantiles(places, spread, np.linspace(0.05, 0.95, count)))
        for count in KNOT_COUNTS
        if count * EVENTS_PER_KNOT <= scarcer
    ]
    fits = [(fit, knots) for knots in knot_sets if (fit := _logistic_fit(_spline(places, knots), events, rows, tick))]
    if not fits:
        return None
    fit, knots = min(fits, key=lambda pair: pair[0].deviance + len(pair[0].coefficients) * math.log(1 + scarcer))
    # Among the last few rows the curve would be extrapolation.
    beyond = min(0.01, 1 / math.sqrt(rows.sum()))
    low, high = _quantiles(places, rows, np.array([beyond, 1 - beyond]))
    # A sharp model puts most of its rare events among those few rows, and they are what matters.
    high = max(high, *_quantiles(places, events, np.array([0.75])))
    evenly = logit(np.linspace(expit(low), expit(high), CURVE_POINTS))
    drawn = np.unique(np.concatenate([evenly, np.linspace(low, high, CURVE_POINTS // 2)]))
    terms = _spline(drawn, knots)
    linear = terms @ fit.coefficients
    margin = Z * np.sqrt(np.maximum(((terms @ fit.covariance) * terms).sum(axis=1), 0))
    return Observed(expit(drawn), expit(linear), expit(linear - margin), expit(linear + margin))


def _quantiles(ordered: Floats, weights: Floats, shares: Floats) -> Floats:
    found: Floats = ordered.take(np.searchsorted(np.cumsum(weights), shares * weights.sum()), mode="clip")
    return found


def _spline(x: Floats, knots: Floats) -> Floats:
    """The terms of a natural cubic spline, which is a straight line with fewer than three knots."""
    bends = [
        (np.maximum(x - knot, 0) ** 3 - np.maximum(x - knots[-1], 0) ** 3) / (knots[-1] - knot) for knot in knots[:-1]
    ]
    return np.column_stack([np.ones_like(x), x, *((bend - bends[-1]) / np.ptp(knots) for bend in bends[:-1])])
