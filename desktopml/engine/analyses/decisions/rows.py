"""From entries back to the rows that they came from."""

from dataclasses import replace

import numpy as np

from desktopml.engine.arrays import Ints, distinct
from desktopml.engine.modelling.scores.predictions import Predictions, single_predictions


def first_entries(predictions: Predictions) -> Ints:
    """One entry for each row: the first time that it was held out."""
    return np.unique(predictions.rows, return_index=True)[1]


def cell_rows(ruled: Predictions, true: int | None, predicted: int | None) -> Ints:
    """The rows in a cell of the matrix, where None is any class."""
    inside = ((ruled.truth == true) | (true is None)) & ((ruled.decided == predicted) | (predicted is None))
    return distinct(ruled.rows[inside])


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


def always_the_commonest(ruled: Predictions) -> tuple[int, Predictions]:
    """The commonest class, and the decisions of always choosing it, as one entry for each true class."""
    counts, codes = ruled.confusion.sum(axis=1), np.arange(len(ruled.classes))
    commonest = int(np.round(counts, 6).argmax())
    entries = single_predictions(codes, np.zeros((len(codes), 1)), ruled.classes, ruled.positive, False)
    return commonest, replace(entries, weights=counts, ruled=np.full(len(codes), commonest))
