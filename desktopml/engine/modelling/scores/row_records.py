"""How each row fared over the times that it was held out. It describes rows; scores never average a row's repeats."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.scores.predictions import Predictions


@dataclass(frozen=True, eq=False)
class RowRecords:
    # Positions among the study's rows, in order.
    rows: Ints
    truth: Labels
    times_held_out: Ints
    # The class decided most often, or the mean predicted number.
    predicted: Labels
    # For classes, the share of times that the row was missed; for numbers, the mean size of its error.
    error: Floats
    # The mean probability of the event, or with more classes of the true one; a score if there are no probabilities.
    belief: Floats
    worst_first: Ints

    @property
    def classes_mostly_missed(self) -> Ints:
        """Those with more than half of their rows, and more than one, missed every time."""
        sizes, missed = np.bincount(self.truth), np.bincount(self.truth, self.error == 1)
        return np.flatnonzero((2 * missed > sizes) & (missed > 1))


def row_records(predictions: Predictions) -> RowRecords:
    rows, first, of_entry, times = np.unique(predictions.rows, True, True, True)

    def mean(values: Labels) -> Floats:
        return np.bincount(of_entry, values) / times

    truth = predictions.truth
    if not predictions.classes:
        predicted = mean(predictions.values)
        error = mean(np.abs(predictions.values - truth))
        return RowRecords(rows, truth[first], times, predicted, error, predicted, np.argsort(-error, kind="stable"))
    count = len(predictions.classes)
    votes = np.bincount(of_entry * count + predictions.decided, minlength=len(rows) * count).reshape(-1, count)
    judged = truth if predictions.positive is None else np.full(len(truth), predictions.positive)
    belief = predictions.outputs[np.arange(len(truth)), judged]
    if not predictions.has_probabilities:
        lead = belief - np.where(judged[:, None] == np.arange(count), -np.inf, predictions.outputs).max(axis=1)
        belief = np.where(np.isfinite(lead), lead, np.nan)
    error, sureness = mean(predictions.decided != truth), mean(predictions.outputs[np.arange(len(truth)), truth])
    worst_first = np.lexsort((sureness, -error))
    return RowRecords(rows, truth[first], times, votes.argmax(axis=1), error, mean(belief), worst_first)
