"""The label-free preparation: imputation, indicators for levels, and scaling."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints

EPSILON = np.finfo(np.float64).eps
# In standard deviations.
FAR_FROM_ZERO = 1e3


@dataclass(frozen=True, eq=False)
class Encoder:
    """Turns features into *terms*: the numeric and two-level features in order, then an indicator for each other level.

    A term that is constant in the training rows is dropped, so a level first met in new rows has no effect of its own.
    """

    level_counts: Mapping[int, int]
    # The median, or the commonest level, of each feature in `filled`.
    filled: Ints
    fills: Floats
    kept: Bools
    centre: Floats
    factor: Floats

    def transform(self, values: Floats) -> Floats:
        terms = _expand(_fill(values, self.level_counts, self.filled, self.fills), self.level_counts)
        return _keep((terms - self.centre) * self.factor, self.kept)

    @property
    def indicators(self) -> int:
        """How many of the terms, which are the last ones, indicate a level."""
        return int(self.kept[len(self.kept) - sum(_many_levelled(self.level_counts).values()) :].sum())

    def sources(self, feature_count: int) -> list[tuple[int, int | None]]:
        """The feature of each term, with the level that it indicates, if any."""
        wide = _many_levelled(self.level_counts)
        single: list[tuple[int, int | None]] = [(index, None) for index in range(feature_count) if index not in wide]
        every = single + [(index, level) for index, count in wide.items() for level in range(count)]
        return [source for source, kept in zip(every, self.kept, strict=True) if kept] or every[:1]


def fit_encoder(
    values: Floats, level_counts: Mapping[int, int], scale: bool, gaps: Ints | None = None, overwrite: bool = False
) -> tuple[Encoder, Floats]:
    """The encoder and the training terms. `gaps` lists the features that can be missing; None means any.

    `overwrite` lets it work inside `values`: a fresh array for each fold costs more than the arithmetic.
    """
    filled = np.arange(values.shape[1]) if gaps is None else gaps
    fills = _typical_values(values[:, filled], [level_counts.get(int(index)) for index in filled])
    terms = _expand(_fill(values, level_counts, filled, fills), level_counts)
    rows = len(terms)
    mean = np.ones(rows) @ terms / rows
    deviations = np.subtract(terms, mean, out=terms if overwrite and scale else None)
    variance = np.einsum("np,np->p", deviations, deviations) / rows
    # scikit-learn's bound on the rounding error of a variance.
    kept = variance > rows * EPSILON * variance + (rows * mean * EPSILON) ** 2
    if not scale:
        return Encoder(level_counts, filled, fills, kept, np.zeros_like(mean), np.ones_like(mean)), _keep(terms, kept)
    factor = 1 / np.sqrt(np.where(kept, variance, 1.0))
    # Scaled up, the indicator of a rare level would outweigh every other column.
    factor[values.shape[1] - len(_many_levelled(level_counts)) :] = 1.0
    deviations *= factor
    if (np.abs(mean) * factor > FAR_FROM_ZERO).any():
        # The rounding of such a mean would stay in every row, and the batched paths rely on a mean of 0.
        left_over = deviations.mean(axis=0)
        deviations -= left_over
        mean = mean + left_over / factor
    return Encoder(level_counts, filled, fills, kept, mean, factor), _keep(deviations, kept)


def term_count(feature_count: int, level_counts: Mapping[int, int]) -> int:
    return feature_count + sum(count - 1 for count in _many_levelled(level_counts).values())


def _many_levelled(level_counts: Mapping[int, int]) -> dict[int, int]:
    return {index: count for index, count in sorted(level_counts.items()) if count > 2}


def _typical_values(values: Floats, level_counts: list[int | None]) -> Floats:
    # Sorting puts NaN last, and unlike `nanmedian` it is quick on many columns and quiet on empty ones.
    ordered = np.sort(values, axis=0)
    known = (~np.isnan(values)).sum(axis=0)
    columns = np.arange(values.shape[1])
    typical: Floats = np.nan_to_num((ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2)
    for index, count in enumerate(level_counts):
        if count:
            typical[index] = np.bincount(ordered[: known[index], index].astype(np.int64), minlength=count).argmax()
    return typical


def _fill(values: Floats, level_counts: Mapping[int, int], filled: Ints, fills: Floats) -> Floats:
    if not len(filled):
        return values
    some = values[:, filled]
    # One 0/1 term has no place for a third level.
    two_levelled = np.isin(filled, [index for index, count in level_counts.items() if count <= 2])
    complete = values.copy()
    complete[:, filled] = np.where(np.isnan(some) | (two_levelled & (some < 0)), fills, some)
    return complete


def _expand(values: Floats, level_counts: Mapping[int, int]) -> Floats:
    wide = _many_levelled(level_counts)
    if not wide:
        return values
    indicators = [values[:, [index]] == np.arange(count) for index, count in wide.items()]
    return np.concatenate([np.delete(values, list(wide), axis=1), *indicators], axis=1)


def _keep(terms: Floats, kept: Bools) -> Floats:
    if kept.all():
        return terms
    # With nothing that varies, a column of zeros lets every learner fall back on the average.
    return np.compress(kept, terms, axis=1) if kept.any() else np.zeros((len(terms), 1))
