"""Recognises columns that are the pixels of a square image."""

import math
import re
from collections import defaultdict

import numpy as np

from desktopml.engine.arrays import Floats, Ints, spread_rows
from desktopml.engine.tables.data.dataset import Dataset

SMALLEST_SIDE = 5
SAMPLED_ROWS = 200
LEAST_LIKENESS = 0.25


def pixel_positions(dataset: Dataset) -> Ints | None:
    """Side × side positions of columns that are named alike and vary together as neighbouring pixels do."""
    families = defaultdict(list)
    for position, name in enumerate(dataset.names):
        families[re.sub(r"\d+", "0", name)].append(position)
    positions = np.array(max(families.values(), key=len))
    side = math.isqrt(len(positions))
    if side < SMALLEST_SIDE or side**2 != len(positions):
        return None
    sample = np.nan_to_num(dataset.values[np.ix_(spread_rows(dataset.row_count, SAMPLED_ROWS), positions)])
    deviations = sample - sample.mean(axis=0)
    beside, below, between = (_likeness(deviations, lag) for lag in (1, side, side // 2))
    # 10,000 genes make a square too, and in a spectrum likeness only fades with distance.
    is_image = min(beside, below) > LEAST_LIKENESS and below > between + 0.1
    return positions.reshape(side, side) if is_image else None


def mosaic(dataset: Dataset, pixels: Ints, rows: Ints, across: int, gap: int) -> Floats:
    """The rows' pictures in lines of `across`, each with `gap` clear pixels to its right and below."""
    side, lines = len(pixels), math.ceil(len(rows) / across)
    tiles = np.full((lines * across, side + gap, side + gap), np.nan)
    tiles[: len(rows), :side, :side] = dataset.values[rows[:, None, None], pixels]
    return tiles.reshape(lines, across, side + gap, side + gap).swapaxes(1, 2).reshape(lines * (side + gap), -1)


def _likeness(deviations: Floats, lag: int) -> float:
    return float((deviations[:, lag:] * deviations[:, :-lag]).mean() / ((deviations**2).mean() or 1.0))
