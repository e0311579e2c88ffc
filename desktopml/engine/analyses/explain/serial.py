"""Tests whether a fit's residuals depend on their neighbours in time, which makes its standard errors wrong."""

import math

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.progress import Pulse

# One-sided normal quantiles, for 2.5% and 0.1%. Residuals that alternate are rare, and so need more evidence.
POSITIVE_Z, NEGATIVE_Z = 1.96, 3.09
# A long table shows even a harmless dependence. It counts once it changes the variance of a mean by this share.
MATERIAL = 0.2
MOST_LAGS = 50


def serially_dependent(
    residuals: Floats, order: Floats, groups: Ints | None, rng: np.random.Generator, pulse: Pulse
) -> bool:
    """Return whether the residuals (rows × outputs) are correlated at lag 1, or over about √rows lags.

    The longer window finds a slow drift under noise. Pairs within a group do not count, since cluster-robust errors
    allow for them.
    """
    # Within a date, the file may well be sorted by the target.
    rows = np.lexsort((rng.random(len(order)), order))
    errors, units = residuals[rows], np.arange(len(rows)) if groups is None else groups[rows]
    total, lags = float((errors**2).sum()), min(math.isqrt(len(rows)), MOST_LAGS)
    nearest, window = _products(errors, units, 1), np.zeros(len(rows))
    for lag in range(1, lags + 1):
        pulse()
        window += (1 - lag / (lags + 1)) * _products(errors, units, lag)
    # The products' own spread is the yardstick, which holds for unequal variances too.
    near_spread, window_spread = (float(np.linalg.norm(np.bincount(units, each))) for each in (nearest, window))
    least = MATERIAL / 2 * total
    if nearest.sum() > max(POSITIVE_Z * near_spread, least) or window.sum() > max(POSITIVE_Z * window_spread, least):
        return True
    # When no two rows of a rare class are neighbours, that spread is too small, and so the usual one is its floor.
    spread = max(near_spread, total / math.sqrt(len(rows)))
    return groups is None and bool(-nearest.sum() > max(NEGATIVE_Z * spread, least))


def _products(errors: Floats, units: Ints, lag: int) -> Floats:
    """Return each row's residual times the one `lag` rows earlier, or 0 where that is of the same unit."""
    products = np.zeros(len(errors))
    products[lag:] = (errors[lag:] * errors[:-lag]).sum(axis=1) * (units[lag:] != units[:-lag])
    return products
