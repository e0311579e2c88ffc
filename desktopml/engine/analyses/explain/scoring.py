"""Scores one fitted model on some rows of a design."""

from dataclasses import replace

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.scores.metrics import METRICS, Metric
from desktopml.engine.modelling.scores.predictions import single_predictions


def fold_score(metric: Metric, design: Design, rows: Ints, outputs: Floats, has_probabilities: bool) -> Floats:
    """`outputs` may have leading axes.

    Without batches, R² is against the variance of the whole design, since a fold may be one row.
    """
    predictions = single_predictions(design.labels[rows], outputs, design.classes, design.positive, has_probabilities)
    if design.batches is not None:
        return metric.compute(replace(predictions, batches=design.batches[rows]))
    if metric.key == "r2":
        return np.asarray(1 - METRICS["rmse"].compute(predictions) ** 2 / design.labels.var())
    return metric.compute(predictions)
