"""Work on a million identifiers, in steps short enough for Cancel."""

from bisect import bisect
from collections.abc import Callable, Sequence
from functools import partial
from operator import le
from typing import Any, TypeVar

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.progress import Tick
from desktopml.engine.tables.data.dataset import level_order

Result = TypeVar("Result")
ITEMS_PER_STEP, SAMPLE_EVERY = 25_000, 1000


def mapped(tick: Tick, function: Callable[..., Result], *arguments: Sequence[Any]) -> list[Result]:
    results: list[Result] = []
    for start in range(0, len(arguments[0]), ITEMS_PER_STEP):
        tick(0, 1)
        results += map(function, *(each[start : start + ITEMS_PER_STEP] for each in arguments))
    return results


def ordered_levels(spellings: Sequence[str], tick: Tick) -> tuple[list[str], Floats]:
    """The distinct spellings in the order of levels, and each spelling's place among them. An empty one has none."""
    # Only a label that does not start with a letter can be a number, and trying the others costs an exception.
    numbered = not "".join([spelling[:1] for spelling in spellings]).isalpha()
    order = sorting_order(mapped(tick, level_order, spellings) if numbered else spellings, tick)
    ordered = np.array(spellings, object)[order]
    tick(0, 1)
    present = ordered != ""
    is_new = np.append(True, ordered[1:] != ordered[:-1])[: len(order)] & present
    tick(0, 1)
    codes = np.empty(len(order))
    codes[order] = np.where(present, np.cumsum(is_new) - 1, np.nan)
    return ordered[is_new].tolist(), codes


def sorting_order(keys: Sequence[Any], tick: Tick) -> Ints:
    """Sorts one range of keys at a time. A sample gives the ranges' borders."""
    # Record numbers usually come in order.
    if all(mapped(tick, le, keys[:-1], keys[1:])):
        return np.arange(len(keys))
    borders = sorted(keys[::SAMPLE_EVERY])[ITEMS_PER_STEP // SAMPLE_EVERY :: ITEMS_PER_STEP // SAMPLE_EVERY]
    ranges = np.array(mapped(tick, partial(bisect, borders), keys))
    parts = []
    for part in range(len(borders) + 1):
        tick(0, 1)
        parts.append(np.array(sorted(np.flatnonzero(ranges == part).tolist(), key=keys.__getitem__), np.int64))
    return np.concatenate(parts)
