"""Corrections for unequal classes, applied to training rows only."""

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.spec import Imbalance, Preparation


def balanced_weights(counts: Ints) -> Floats:
    """n / (K · n_k) for each class that has rows."""
    weights: Floats = counts.sum() / (np.count_nonzero(counts) * np.maximum(counts, 1))
    return weights


def class_weights(preparation: Preparation, classes: tuple[str, ...], labels: Ints) -> Floats | None:
    """Weights that average 1 over the rows, so that they do not also change the strength of a penalty."""
    counts = np.bincount(labels, minlength=len(classes))
    if preparation.imbalance is Imbalance.BALANCED:
        return balanced_weights(counts)
    if preparation.imbalance not in (Imbalance.CUSTOM, Imbalance.COSTS):
        return None
    given = dict(preparation.class_weights)
    weights: Floats = np.array([given.get(name, 1.0) for name in classes], dtype=np.float64)
    return weights * (len(labels) / float(weights @ counts))


def resampled_rows(imbalance: Imbalance, labels: Ints, rng: np.random.Generator) -> Ints | None:
    """Rows with equally many of each class, or None when this correction draws no rows."""
    if imbalance not in (Imbalance.OVERSAMPLE, Imbalance.UNDERSAMPLE):
        return None
    members = [np.flatnonzero(labels == code) for code in np.unique(labels)]
    sizes = [len(rows) for rows in members]
    if imbalance is Imbalance.UNDERSAMPLE:
        drawn = [rng.choice(rows, min(sizes), replace=False) for rows in members]
    else:
        drawn = [np.concatenate([rows, rng.choice(rows, max(sizes) - len(rows))]) for rows in members]
    return np.sort(np.concatenate(drawn))
