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
    """For every prefix of every line, the sum of its distances from its own median.

    That sum is the larger half less the smaller half. All the halves are found at once by descending through the bits
    of the ranks, as in a wavelet matrix, which takes n log n steps and no loop over rows.
    """
    lines, length = numbers.shape
    ranks = numbers.argsort(axis=1, kind="stable").argsort(axis=1).ravel()
    sizes = np.tile(np.arange(1, length + 1), lines)
    start = np.repeat(np.arange(lines) * length, length)
    end, wanted = start + sizes, sizes // 2
    values, smaller_half = numbers.ravel(), np.zeros(numbers.size)
    for bit in reversed(range(length.bit_length())):
        pulse()
        low = (ranks >> bit) & 1 == 0
        lows_before = np.concatenate([[0], np.cumsum(low)])
        sum_before = np.concatenate([[0.0], np.cumsum(values * low)])
        first, last = lows_before[start], lows_before[end]
        passes = wanted >= last - first
        smaller_half += (sum_before[end] - sum_before[start]) * passes
        wanted = wanted - (last - first) * passes
        start = np.where(passes, lows_before[-1] + start - first, first)
        end = np.where(passes, lows_before[-1] + end - last, last)
        ranks, values = (np.concatenate([each[low], each[~low]]) for each in (ranks, values))
    left_out = 2 * smaller_half + values[start] * (sizes % 2)
    costs: Floats = numbers.cumsum(axis=1) - left_out.reshape(lines, length)
    return costs
