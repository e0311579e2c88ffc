"""Random splits that keep groups whole and classes in proportion."""

import math
from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints, Labels
from desktopml.engine.modelling.design.units import Units, first_dates, strata_of, units_of
from desktopml.engine.seeds import Stream, generator

# A fold takes at least this many units of a batch, where the batch has them.
UNITS_COMPARED = 4


def deal_folds(units: Units, folds: int, rng: np.random.Generator) -> Ints:
    """Return each row's fold. Units are shuffled, sorted by class and dealt round like cards."""
    dealt: Ints = _dealt(units.strata[None], np.array([folds]), rng)[0, units.of_row]
    return dealt


def deal_folds_by_batch(units: Units, batches: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """Return each row's fold, given each unit's batch. Each batch is dealt by class, to the folds that lack most.

    A small batch goes to fewer folds, so that its units still have each other to be compared with.
    """
    shuffled, sizes = rng.permutation(units.count), np.bincount(batches)
    order = shuffled[np.lexsort((units.strata[shuffled], batches[shuffled]))]
    members, totals = np.split(order, np.cumsum(sizes)[:-1]), np.bincount(units.strata)
    held, dealt = np.zeros((folds, len(totals))), np.empty(units.count, dtype=np.int64)
    for batch in np.argsort(rng.random(len(sizes)) - sizes):
        own, strata = members[batch], units.strata[members[batch]]
        spread = max(len(own) // UNITS_COMPARED, math.ceil(folds * len(own) / units.count))
        crowding = held @ (np.bincount(strata, minlength=len(totals)) / np.maximum(totals, 1) ** 2)
        dealt[own] = np.resize(np.lexsort((held.sum(axis=1), crowding))[:spread], len(own))
        np.add.at(held, (dealt[own], strata), 1)
    return dealt[units.of_row]


def _dealt(strata: Ints, folds: Ints, rng: np.random.Generator) -> Ints:
    shuffled, dealt = np.argsort(rng.random(strata.shape[1]), kind="stable"), np.empty_like(strata)
    # On small integers, a stable sort takes one pass.
    order = shuffled[np.argsort(strata.astype(np.int16)[:, shuffled], axis=1, kind="stable")]
    np.put_along_axis(dealt, order, np.arange(strata.shape[1]) % folds[:, None], axis=1)
    return dealt


@dataclass(frozen=True, eq=False)
class InnerFolds:
    """The folds of a loop inside a fit, for each of several labelings."""

    # Labelings × rows. A row whose number is the labeling's count or more is never held out.
    of_row: Ints
    # 0 when a class is too small to split.
    counts: Ints
    # Whether the folds are periods, counted back from the latest, of which each learns from the earlier ones alone.
    forward: bool
    # The number of independent units in all, and in each labeling's rarest class.
    unit_count: int
    rarest: Ints

    @property
    def held_out(self) -> Bools:
        return self.of_row < self.counts[:, None]

    def split(self, labelings: Ints, folds: Ints) -> tuple[Bools, Bools]:
        """Return the training rows and the held-out rows of each (labeling, fold)."""
        own, fold = self.of_row[labelings], folds[:, None]
        return own > fold if self.forward else own != fold, own == fold


def deal_inner_folds(
    labelings: Labels, groups: Ints | None, class_count: int, seed: int, most: int, order: Floats | None
) -> InnerFolds:
    """Deal each labeling's folds from the same shuffle of the units or, given an `order`, cut time into periods."""
    units = units_of(labelings[0], groups, class_count)
    strata, class_counts = strata_of(labelings, None if groups is None else units.of_row, class_count)
    rarest = np.where(class_counts > 0, class_counts, units.count).min(axis=1, initial=units.count)
    counts = np.minimum(rarest, most)
    if order is None:
        of_unit = _dealt(strata, counts, generator(seed, Stream.FOLDS))
    else:
        dates, of_unit = first_dates(units, order), np.empty_like(strata)
        # A unit's place is that of the first unit of its day, so that a day is never divided.
        places = np.searchsorted(np.sort(dates), dates)
        for count in np.unique(counts):
            of_unit[counts == count] = np.unique(-(places * (count + 1) // units.count), return_inverse=True)[1]
        counts = of_unit.max(axis=1)
    return InnerFolds(of_unit[:, units.of_row], counts * (rarest > 1), order is not None, units.count, rarest)


def inner_folds(
    labels: Labels, groups: Ints | None, class_count: int, seed: int, most: int = 5, order: Floats | None = None
) -> list[tuple[Ints, Ints]]:
    """Return (training rows, held-out rows) for one labeling; none when a class is too small to split."""
    folds = deal_inner_folds(labels[None], groups, class_count, seed, most, order)
    numbers = np.arange(folds.counts[0])
    train, test = folds.split(np.zeros_like(numbers), numbers)
    return list(zip(map(np.flatnonzero, train), map(np.flatnonzero, test), strict=True))
