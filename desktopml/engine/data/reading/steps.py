"""Work on a million identifiers, in steps short enough for Cancel."""

from bisect import bisect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from desktopml.engine.arrays import Ints
from desktopml.engine.progress import Tick

Result = TypeVar("Result")
ITEMS_PER_STEP, SAMPLE_EVERY = 40_000, 1000


def mapped(tick: Tick, function: Callable[..., Result], *arguments: Sequence[Any]) -> list[Result]:
    results: list[Result] = []
    for start in range(0, len(arguments[0]), ITEMS_PER_STEP):
        tick(0, 1)
        results += map(function, *(each[start : start + ITEMS_PER_STEP] for each in arguments))
    return results


def sorting_order(keys: Sequence[Any], tick: Tick) -> Ints:
    """Sorts one range of keys at a time. A sample gives the ranges' borders."""
    borders = sorted(keys[::SAMPLE_EVERY])[ITEMS_PER_STEP // SAMPLE_EVERY :: ITEMS_PER_STEP // SAMPLE_EVERY]
    ranges = np.array(mapped(tick, partial(bisect, borders), keys))
    parts = []
    for part in range(len(borders) + 1):
        tick(0, 1)
        parts.append(np.array(sorted(np.flatnonzero(ranges == part).tolist(), key=keys.__getitem__), np.int64))
    return np.concatenate(parts)
