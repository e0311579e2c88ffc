"""From entries back to the rows that they came from."""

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
