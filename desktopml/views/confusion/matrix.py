"""The confusion matrix, as a chart and as a table."""

from enum import StrEnum

import numpy as np

from desktopml.engine.arrays import Floats
from desktopml.engine.modelling.scores.predictions import Predictions, ratio
from desktopml.text import Message, Text, msg, sentences
from desktopml.views.blocks import Cell, Table
from desktopml.views.chart import Axis, Chart, Grid
from desktopml.views.confusion.cell import Place

TITLE, TOTAL, CORNER = msg("Confusion matrix"), msg("Total"), msg("True ↓, predicted →")
# By (is an event, is predicted as one).
CELL_NAMES = {
    (True, True): msg("found (TP)"),
    (True, False): msg("missed (FN)"),
    (False, True): msg("false alarm (FP)"),
    (False, False): msg("left alone (TN)"),
}
# With many classes the errors are spread thin, so the commonest is shaded this strongly, unless it is rarer than that.
STRONGEST_ERROR, SLIGHT_ERROR = 0.7, 0.03


class Shares(StrEnum):
    COUNTS = "counts"
    BY_ROW = "row"
    BY_COLUMN = "column"


def count_of(amount: float) -> int | float:
    """A row that was held out several times is divided among the cells, so a count may not be whole."""
    return round(amount) if abs(amount - round(amount)) < 1e-6 or amount >= 999.95 else float(f"{amount:.1f}")


def confusion_chart(
    predictions: Predictions, shares: Shares = Shares.COUNTS, hint: Message | None = None, place: Place | None = None
) -> Chart:
    """A click reports the key "true,predicted", in which one past the last class is a total. `place` is outlined."""
    matrix, count = predictions.confusion, len(predictions.classes)
    totalled = _with_totals(matrix)
    parts, figures = ratio(matrix, matrix.sum(axis=int(shares is not Shares.BY_COLUMN), keepdims=True)), totalled.copy()
    if shares is not Shares.COUNTS:
        figures[:-1, :-1] = parts
    texts = tuple(
        tuple(_cell_text(predictions, figures, shares, true, predicted) for predicted in range(count + 1))
        for true in range(count + 1)
    )
    true, predicted = (count if code is None else code for code in place or (None, None))
    names: tuple[Text, ...] = (*predictions.classes, TOTAL)
    ticks, limits = tuple((float(code), name) for code, name in enumerate(names)), (-0.5, count + 0.5)
    outlined = (true, predicted) if place else None
    grid = Grid(_shades(parts), limits, limits, "verdict", (-1.0, 1.0), texts=texts, figures=figures, outlined=outlined)
    return Chart(
        TITLE,
        Axis(msg("Predicted class"), limits, ticks),
        Axis(msg("True class"), limits, ticks, reversed=True),
        (grid,),
        sentences(hint, caption) if (caption := _caption(predictions, shares)) else hint,
        height=min(640, max(250, 90 + 28 * count)),
    )


def confusion_table(predictions: Predictions) -> Table:
    names: tuple[Text, ...] = (*predictions.classes, TOTAL)
    rows = tuple(
        (name, *(Cell(count_of(amount)) for amount in line))
        for name, line in zip(names, _with_totals(predictions.confusion).tolist(), strict=True)
    )
    return Table(TITLE, (CORNER, *names), rows, _caption(predictions, Shares.COUNTS))


def _with_totals(matrix: Floats) -> Floats:
    wider = np.column_stack([matrix, matrix.sum(axis=1)])
    return np.vstack([wider, wider.sum(axis=0)])


def _shades(parts: Floats) -> Floats:
    """Right answers above 0 and errors below. Shares keep the errors of a rare class as visible as any others."""
    right, parts = np.eye(len(parts), dtype=bool), np.nan_to_num(parts)
    errors = parts * ~right
    boost = 1.0 if len(parts) == 2 else max(1.0, STRONGEST_ERROR / max(SLIGHT_ERROR, errors.max()))
    return np.pad(parts * right - boost * errors, (0, 1), constant_values=np.nan)


def _cell_text(predictions: Predictions, figures: Floats, shares: Shares, true: int, predicted: int) -> Text:
    amount, event = float(figures[true, predicted]), predictions.positive
    is_total = len(predictions.classes) in (true, predicted)
    if shares is Shares.COUNTS or is_total:
        figure = msg("{count}", count=count_of(amount))
    else:
        figure = msg("{share:.0%}", share=amount) if event is None else msg("{share:.1%}", share=amount)
    if event is None or is_total:
        return figure if amount > 0 or is_total else ""
    return msg("{figure}\n{name}", figure=figure, name=CELL_NAMES[true == event, predicted == event])


def _caption(predictions: Predictions, shares: Shares) -> Message | None:
    if shares is Shares.BY_ROW:
        return msg("Shares of each true class; the totals are counts.")
    if shares is Shares.BY_COLUMN:
        return msg("Shares of each predicted class; the totals are counts.")
    if predictions.weights.min() < 1:
        return msg("Rows were held out several times, so the counts are averages.")
    return None
