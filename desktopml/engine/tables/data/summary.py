"""The numbers behind the column list and the plots of one column."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Floats, Ints, column_blocks, spread_rows
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.tables.data.dataset import Dataset

SPARK_BINS = 16


@dataclass(frozen=True, eq=False)
class Profile:
    """One row for each column of a table."""

    missing: Ints
    # Heights from 0 to 1: of equal bins for numbers and dates, and of the levels (NaN past the last) for the rest.
    sparks: Floats


def level_counts(dataset: Dataset, column: str) -> list[int]:
    """The number of rows with each of the column's levels."""
    codes = dataset.column(column)
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=len(dataset.levels[column]))
    return list(counts.tolist())


def present_levels(dataset: Dataset, column: str) -> dict[str, int]:
    """The levels that have rows, in order, with their counts."""
    counted = zip(dataset.levels[column], level_counts(dataset, column), strict=True)
    return {level: count for level, count in counted if count}


def profile(dataset: Dataset, tick: Tick = no_tick, unsealed: Dataset | None = None) -> Profile:
    """Missing cells are counted in all rows. The distributions are of the `unsealed` ones."""
    missing = np.zeros(len(dataset.names), dtype=np.int64)
    counts = np.zeros((len(dataset.names), SPARK_BINS))
    visible = np.arange(dataset.row_count) if unsealed is None else dataset.rows_with(unsealed.row_ids)
    rows = visible[spread_rows(len(visible), 20_000)]
    for block in column_blocks(np.arange(len(dataset.names)), dataset.row_count, tick):
        cells = dataset.values[:, block[0] : block[-1] + 1]
        missing[block] = np.isnan(cells).sum(axis=0)
        counts[block] = _bin_counts(cells[rows])
    for name in dataset.levels:
        tick(1, 1)
        codes = dataset.column(name)[rows]
        sizes = np.unique(codes[~np.isnan(codes)], return_counts=True)[1]
        shown = sizes if len(sizes) <= SPARK_BINS else np.sort(sizes)[::-1][:SPARK_BINS]
        counts[dataset.positions[name]] = np.append(shown, np.full(SPARK_BINS - len(shown), np.nan))
    return Profile(missing, counts / np.fmax(1, np.fmax.reduce(counts, axis=1, keepdims=True)))


def _bin_counts(cells: Floats) -> Ints:
    finite = np.isfinite(cells)
    cells = np.where(finite, cells, np.nan)
    low, high = np.fmin.reduce(cells), np.fmax.reduce(cells)
    bins = np.minimum((cells - low) / np.where(high > low, high - low, 1) * SPARK_BINS, SPARK_BINS - 1)
    places = (bins + SPARK_BINS * np.arange(cells.shape[1]))[finite].astype(np.int64)
    return np.bincount(places, minlength=cells.shape[1] * SPARK_BINS).reshape(-1, SPARK_BINS)


def bin_count(size: int) -> int:
    return int(np.clip(2.5 * size ** (1 / 3), 6, 36))


def bin_edges(values: Floats, count: int | None = None) -> Floats:
    """Edges for a histogram of finite values, with about `count` bins or as many as suit their number."""
    low, high, count = float(values.min()), float(values.max()), count or bin_count(len(values))
    size = max(abs(low), abs(high)) or 1.0
    gaps = np.diff(np.unique(values[spread_rows(len(values), 5_000)]))
    # Equal scores that were summed in another order differ in their last digits.
    gaps = gaps[gaps > 1e-12 * size]
    if high - low <= 1e-12 * size:
        return np.array([low - 0.02 * size, low + 0.02 * size])
    step = float(gaps.min()) if len(gaps) else high - low
    steps = round(min((high - low) / step, 1e4))
    if steps == 1e4:
        return np.linspace(low, high, count + 1)
    # Values recorded in steps get bins of whole steps, or the bars would rise and fall like a comb.
    width = max(1, round((steps + 1) / count)) if steps > 15 else 1
    return low + step * (width * np.arange(steps // width + 2) - 0.5)


def commonest(codes: Floats, most: int) -> Floats:
    """The codes with most rows: in level order when all fit, else by size."""
    found, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return found if len(found) <= most else found[np.argsort(-counts, kind="stable")[:most]]


def running_median(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The median of x and of y in up to twelve slices of x with equal counts. Equal values of x stay together."""
    edges = np.unique(np.quantile(x, np.linspace(0, 1, int(np.clip(len(x) // 15, 1, 12)) + 1)))
    slices = np.searchsorted(edges, x, side="left").clip(1 if len(np.unique(x)) > 12 else 0)
    members = [slices == index for index in np.unique(slices)]
    return np.array([np.median(x[rows]) for rows in members]), np.array([np.median(y[rows]) for rows in members])


def sorted_rows(dataset: Dataset, position: int, descending: bool) -> Ints:
    """Row order by one column, with missing cells last."""
    column = dataset.values[:, position]
    return np.argsort(-column if descending else column, kind="stable")
