"""Several series in one table, such as countries that were measured on the same dates."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations

import numpy as np

from desktopml.engine.arrays import Floats, Ints, crossed, spread_rows
from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset

SHORTEST_SERIES = 4
ROWS_CHECKED = 5_000
# Among many columns of codes, those that describe the rows stand at either end.
COLUMNS_AT_EACH_END, COLUMNS_PAIRED = 30, 12
# The share of ties that may remain, since a row may have been entered twice.
STILL_TIED = 0.05


def series_of(dataset: Dataset, columns: Columns, dated_by: str, rows: Ints) -> Ints:
    """Return each row's series: its batch, divided by the one or two columns that tell apart the rows of a date."""
    dates = dataset.column(dated_by)[rows]
    batches = np.zeros_like(rows) if columns.batch is None else _codes(dataset.as_codes(columns.batch)[rows])
    latest = np.argsort(dates, kind="stable")[-ROWS_CHECKED:]
    moments = crossed(batches[latest], _codes(dates[latest]))
    if (ties := _ties(moments)) < len(latest) / 5:
        return batches
    # Any measurement with enough values tells rows apart. Series are hardly more than the rows of one date.
    most = 2 * np.bincount(_codes(dates[latest])).max()
    keys = {
        name: codes
        for name in _coded_columns(dataset, rows[latest])
        if name != columns.target and 0 < (codes := _codes(dataset.as_codes(name)[rows[latest]])).max() < most
    }
    names = sorted(keys, key=lambda name: keys[name].max())
    for chosen in (*combinations(names, 1), *combinations(names[:COLUMNS_PAIRED], 2)):
        key = reduce(crossed, (keys[name] for name in chosen))
        if key.max() < most and _ties(crossed(moments, key)) <= STILL_TIED * ties:
            series = reduce(crossed, (_codes(dataset.as_codes(name)[rows]) for name in chosen), batches)
            if len(rows) >= SHORTEST_SERIES * (series.max() + 1):
                return series
    return batches


def persistence(values: Floats, series: Ints, dates: Floats) -> tuple[Floats, Floats]:
    """Return each column's autocorrelation from one row of a series to its next, and its p value (von Neumann).

    What the series share on a date is taken out first, so that a day's common shock counts neither way.
    """
    # The window imports the design before SciPy has loaded.
    from scipy.special import betaincc

    in_time = np.lexsort((dates, series))
    series, days = _codes(series[in_time]), _codes(dates[in_time])
    sharing, sizes = np.bincount(days)[days], np.bincount(series)[:, None]
    left = centred(values[in_time], series)
    left = centred(np.where(sharing[:, None] > 1, centred(left, days), left), series)
    squares = _sums(left**2, series)
    follows = np.diff(series) == 0
    excess = squares.sum(axis=0) - (np.diff(left, axis=0)[follows] ** 2).sum(axis=0) / 2
    usual = (squares**2 * np.maximum(sizes - 2, 0) / (sizes * np.maximum(sizes - 1, 1))).sum(axis=0)
    # A few neighbours of a rare class would pass for a run.
    variance = np.maximum(usual, ((left[1:] * left[:-1])[follows] ** 2).sum(axis=0) / 2.5)
    # Of k centred series, only k - 1 are free.
    variance /= np.where(sharing > 1, 1 - 1 / sharing, 1).mean()
    varies = (squares.sum(axis=0) > 1e-12 * (values**2).sum(axis=0)) & (usual > 0)
    total = np.where(varies, squares.sum(axis=0), 1)
    correlations = np.where(varies, excess / total, 0).clip(-1, 1)
    # The beta distribution on -1 to 1 that has this variance.
    shape = np.maximum((total**2 / np.where(varies, variance, 1) - 1) / 2, 0.5)
    return correlations, betaincc(shape, shape, (1 + correlations) / 2)


def _coded_columns(dataset: Dataset, rows: Ints) -> Iterator[str]:
    probe = dataset.values[rows[spread_rows(len(rows), 12)]]
    places = np.flatnonzero(~(probe > np.floor(probe)).any(axis=0))
    for place in np.union1d(places[:COLUMNS_AT_EACH_END], places[-COLUMNS_AT_EACH_END:]):
        yield dataset.names[place]


def _codes(values: Floats | Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _ties(codes: Ints) -> int:
    return len(codes) - len(np.unique(codes))


def _sums(values: Floats, codes: Ints) -> Floats:
    sums = np.zeros((codes.max() + 1, values.shape[1]))
    np.add.at(sums, codes, values)
    return sums


def centred(values: Floats, codes: Ints) -> Floats:
    """Return rows × columns less the mean of each code's rows."""
    left: Floats = values - (_sums(values, codes) / np.bincount(codes)[:, None])[codes]
    return left
