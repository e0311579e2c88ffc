"""From entries back to the rows that they came from."""

from dataclasses import replace

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.study.predictions import Predictions


def first_entries(predictions: Predictions) -> Ints:
    """One entry for each row: the first time that it was held out."""
    return np.unique(predictions.rows, return_index=True)[1]


def cell_rows(ruled: Predictions, true: int | None, predicted: int | None) -> tuple[Ints, Floats, Floats]:
    """The rows in a cell of the matrix, with the share of their predictions that fell there and that were wrong.

    None stands for any class. The rows that are most often in the cell come first.
    """
    inside = ((ruled.truth == true) | (true is None)) & ((ruled.decided == predicted) | (predicted is None))
    whole = np.bincount(ruled.rows, ruled.weights)
    there = np.bincount(ruled.rows, ruled.weights * inside)
    wrong = np.bincount(ruled.rows, ruled.weights * (ruled.decided != ruled.truth))
    rows = np.flatnonzero(there)
    rows = rows[np.argsort(-np.round(there[rows] / whole[rows], 9), kind="stable")]
    return rows, there[rows] / whole[rows], wrong[rows] / whole[rows]


def independent_share(predictions: Predictions) -> float:
    """Independent units for each row: 1 without groups. Intervals shrink their n by it."""
    return float(np.count_nonzero(np.bincount(predictions.units)) / np.count_nonzero(np.bincount(predictions.rows)))


def commonest_error(ruled: Predictions) -> tuple[int, int] | None:
    """The true and the predicted class."""
    errors = ruled.confusion * (1 - np.eye(len(ruled.classes)))
    return divmod(int(errors.argmax()), len(ruled.classes)) if errors.any() else None


def one_against_rest(predictions: Predictions, code: int) -> Predictions:
    """Two classes, of which the second is the given one. The first has no name."""
    own, others = predictions.outputs[:, code], np.delete(predictions.outputs, code, axis=1)
    rest = others.sum(axis=1) if predictions.has_probabilities else others.max(axis=1)
    return replace(
        predictions,
        truth=(predictions.truth == code).astype(np.int64),
        outputs=np.column_stack([rest, own]),
        classes=("", predictions.classes[code]),
        positive=1,
        ruled=(predictions.decided == code).astype(np.int64),
    )
