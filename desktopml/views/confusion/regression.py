"""The errors of predicted numbers."""

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.decisions.rows import first_entries
from desktopml.engine.study.predictions import Predictions
from desktopml.text import Text, msg
from desktopml.views.chart import Axis, Chart, Line, Points, Role


def predicted_against_observed(predictions: Predictions, row_ids: Ints | None = None) -> Chart:
    """With `row_ids`, which `predictions.rows` index, the points can be selected."""
    once = predictions.take(first_entries(predictions))
    ends = np.array([min(once.truth.min(), once.values.min()), max(once.truth.max(), once.values.max())])
    perfect = Line(ends, ends, width=1.2, dashed=True, colour=Role.MUTED, name=msg("Perfect prediction"))
    return Chart(
        msg("Predicted against observed"),
        Axis(msg("Predicted value")),
        Axis(msg("Observed value")),
        (_points(once, once.truth, row_ids), perfect),
        _caption(predictions, once, msg("The closer to the line, the better.")),
        zoomable=True,
    )


def _points(once: Predictions, heights: Floats, row_ids: Ints | None) -> Points:
    crowded = len(heights) > 1000
    ids = None if row_ids is None else row_ids[once.rows]
    return Points(once.values, heights, ids, size=4 if crowded else 6, opacity=0.35 if crowded else 0.7)


def _caption(predictions: Predictions, once: Predictions, advice: Text) -> Text:
    if len(once.rows) == len(predictions.rows):
        return advice
    return msg("{advice} Each row is drawn once, from the first time it was held out.", advice=advice)
