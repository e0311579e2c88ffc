"""The measures of how mixed a node is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from desktopml.engine.arrays import Floats
from desktopml.text import Message, msg

# Gains closer than this share of the node's impurity are equal.
TIE_SHARE = 1e-9
TINY = 1e-300


def _gini(counts: Floats, total: Floats) -> Floats:
    squares: Floats = np.einsum("k...,k...->...", counts, counts)
    return total - squares / np.maximum(total, TINY)


def _entropy(counts: Floats, total: Floats) -> Floats:
    own: Floats = (counts * np.log(np.maximum(counts, TINY))).sum(axis=0)
    return total * np.log(np.maximum(total, TINY)) - own


def _error(counts: Floats, total: Floats) -> Floats:
    largest: Floats = counts.max(axis=0)
    return total - largest


@dataclass(frozen=True)
class Criterion:
    name: Message
    # From weighted counts (classes first) and their total to the total times the impurity. None for regression.
    of_counts: Callable[[Floats, Floats], Floats] | None = None


CRITERIA = {
    "gini": Criterion(msg("Gini impurity"), _gini),
    "entropy": Criterion(msg("Entropy"), _entropy),
    "error": Criterion(msg("Error rate"), _error),
    "squared": Criterion(msg("Squared error")),
    "absolute": Criterion(msg("Absolute error")),
}


def criteria_for(class_count: int) -> tuple[str, ...]:
    """The default comes first."""
    return tuple(key for key, criterion in CRITERIA.items() if (criterion.of_counts is None) == (class_count == 0))


def class_cost(criterion: str, counts: NDArray[Any]) -> Floats:
    """The impurity times the weight. Classes run along the first axis, and entropy is in nats."""
    of_counts, weighted = CRITERIA[criterion].of_counts, np.asarray(counts, dtype=np.float64)
    assert of_counts is not None
    return of_counts(weighted, weighted.sum(axis=0))


def impurity(criterion: str, counts: NDArray[Any]) -> float:
    return max(0.0, float(class_cost(criterion, counts) / np.sum(counts)))


def centre_and_cost(criterion: str, numbers: Floats) -> tuple[float, float]:
    """What a regression leaf predicts, and the sum of its errors."""
    if numbers.min() == numbers.max():
        return float(numbers[0]), 0.0
    centre = float(np.median(numbers) if criterion == "absolute" else numbers.mean())
    deviations = numbers - centre
    return centre, float(np.abs(deviations).sum() if criterion == "absolute" else deviations @ deviations)


def running_absolute_cost(numbers: Floats, pulse: Callable[[], None]) -> Floats:
    """2 × lines × places: the sum of distances from their own median, of the numbers up to a place and from it on.

    That sum is the larger half less the smaller half. All the halves are found at once by descending through the bits
    of the ranks, as in a wavelet matrix, which takes n log n steps and no loop over rows.
    """
    lines, length = numbers.shape
    places = np.arange(numbers.size).reshape(lines, length)
    ranks = np.empty(numbers.size, np.int32)
    ranks[numbers.argsort(axis=1) + places[:, :1]] = np.arange(length)
    firsts = np.broadcast_to(places[:, :1], places.shape)
    start, end = np.stack([firsts, places]), np.stack([places + 1, firsts + length])
    totals = np.concatenate([[0.0], numbers.cumsum()])
    totals, odd, wanted = totals[end] - totals[start], (end - start) % 2, (end - start) // 2
    values, smaller_half = numbers.ravel(), np.zeros(start.shape)
    lows_before, sum_before = np.zeros(numbers.size + 1, np.int64), np.zeros(numbers.size + 1)
    for bit in reversed(range((length - 1).bit_length())):
        pulse()
        low = ranks & (1 << bit) == 0
        np.cumsum(low, out=lows_before[1:])
        np.cumsum(values * low, out=sum_before[1:])
        first, last = lows_before.take(start), lows_before.take(end)
        passes = wanted >= last - first
        smaller_half += (sum_before.take(end) - sum_before.take(start)) * passes
        wanted -= (last - first) * passes
        start = first + (lows_before[-1] + start - 2 * first) * passes
        end = last + (lows_before[-1] + end - 2 * last) * passes
        order = np.concatenate([np.flatnonzero(low), np.flatnonzero(~low)])
        ranks, values = ranks.take(order), values.take(order)
    costs: Floats = totals - 2 * smaller_half - values[start] * odd
    return costs
