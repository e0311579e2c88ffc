"""Random splits that keep groups whole and classes in proportion."""

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.design.units import Units, first_dates, units_of
from desktopml.engine.seeds import Stream, generator


def deal_folds(units: Units, folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Units are shuffled, sorted by class and dealt round like cards."""
    fold_of_unit = np.empty(units.count, dtype=np.int64)
    fold_of_unit[np.lexsort((rng.random(units.count), units.strata))] = np.arange(units.count) % folds
    return fold_of_unit[units.of_row]


def inner_folds(
    labels: Labels, groups: Ints | None, class_count: int, seed: int, most: int = 5, order: Floats | None = None
) -> list[tuple[Ints, Ints]]:
    """(training rows, held-out rows) for a loop inside a fit; empty when a class is too small to split."""
    units = units_of(labels, groups, class_count)
    folds = min(most, units.count, *units.class_counts[units.class_counts > 0])
    if folds < 2:
        return []
    if order is not None:
        return _forward_folds(units, order, folds)
    fold_of_row = deal_folds(units, folds, generator(seed, Stream.FOLDS))
    return [(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)) for fold in range(folds)]


def _forward_folds(units: Units, order: Floats, folds: int) -> list[tuple[Ints, Ints]]:
    """Time is cut into periods, and each but the first is predicted from those before it. The latest comes first."""
    dates = first_dates(units, order)
    # A unit's place is that of the first unit of its day, so that a day is never divided.
    periods = (np.searchsorted(np.sort(dates), dates) * (folds + 1) // units.count)[units.of_row]
    return [(np.flatnonzero(periods < each), np.flatnonzero(periods == each)) for each in np.unique(periods)[:0:-1]]
