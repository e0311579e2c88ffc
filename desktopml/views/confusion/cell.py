"""The rows behind one cell of the matrix, as a list and, for images, as pictures."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from desktopml.engine.arrays import Ints
from desktopml.engine.data.dataset import Dataset
from desktopml.engine.decisions.pictures import mosaic
from desktopml.engine.decisions.rows import cell_rows
from desktopml.engine.study.predictions import Predictions
from desktopml.engine.study.row_records import row_records
from desktopml.text import Message, Text, msg, plural, sentences
from desktopml.views.blocks import Cell, Table
from desktopml.views.chart import Axis, Chart, Grid, Label, Role

# The true and the predicted class. None is a total: any class.
Place: TypeAlias = tuple[int | None, int | None]
MOST_LISTED = 200
PICTURES_ACROSS, PICTURES_DOWN = 6, 4


@dataclass(frozen=True, eq=False)
class CellContents:
    table: Table
    pictures: Chart | None


def place_of(key: str, class_count: int) -> Place:
    """From the key that a click on the matrix reports."""
    true, predicted = (code if code < class_count else None for code in map(int, key.split(",")))
    return true, predicted


def cell_contents(
    ruled: Predictions, place: Place, dataset: Dataset, row_ids: Ints, pixels: Ints | None
) -> CellContents:
    rows = cell_rows(ruled, *place)
    listed = rows[:MOST_LISTED]
    positions, title = dataset.rows_with(row_ids[listed]), _title(ruled.classes, place, len(rows))
    if not len(rows):
        return CellContents(Table(title, (), ()), None)
    records = row_records(ruled.take(np.isin(ruled.rows, listed)))
    lines = []
    for position, at in zip(positions.tolist(), np.searchsorted(records.rows, listed).tolist(), strict=True):
        times = int(records.times_held_out[at])
        missed = msg("{missed} of {times}", missed=round(float(records.error[at]) * times), times=times)
        belief = Cell(float(records.belief[at]), ".3f")
        lines.append((dataset.row_name(position), ruled.classes[records.truth[at]], missed, belief))
    header = (msg("Row"), msg("True class"), msg("Times missed"), _belief_title(ruled))
    caption = msg("The first {count} are listed.", count=MOST_LISTED) if len(rows) > MOST_LISTED else None
    if records.times_held_out.max() > 1:
        caption = sentences(msg("These rows fell in the cell at least once."), caption)
    table = Table(title, header, tuple(lines), caption, tuple(row_ids[listed, None]))
    return CellContents(table, None if pixels is None else _pictures(title, dataset, pixels, positions))


def _belief_title(ruled: Predictions) -> Message:
    if not ruled.has_probabilities:
        return msg("Score of the row")
    return msg("Probability of the true class") if ruled.positive is None else msg("Predicted risk")


def _title(classes: tuple[str, ...], place: Place, count: int) -> Message:
    true, predicted = (None if code is None else classes[code] for code in place)
    rows = plural("{count} row", "{count} rows", count)
    if true is not None and predicted is not None:
        return msg("Truly “{true}”, predicted “{predicted}”: {rows}", true=true, predicted=predicted, rows=rows)
    if true is not None:
        return msg("Truly “{true}”: {rows}", true=true, rows=rows)
    return rows if predicted is None else msg("Predicted “{predicted}”: {rows}", predicted=predicted, rows=rows)


def _pictures(title: Text, dataset: Dataset, pixels: Ints, positions: Ints) -> Chart:
    shown, side = positions[: PICTURES_ACROSS * PICTURES_DOWN], len(pixels)
    gap = max(2, side // 3)
    image, pitch = mosaic(dataset, pixels, shown, PICTURES_ACROSS, gap), side + gap
    width, height = PICTURES_ACROSS * pitch, PICTURES_DOWN * pitch
    names = []
    for index, position in enumerate(shown.tolist()):
        down, across = divmod(index, PICTURES_ACROSS)
        centre = (across * pitch + side / 2, down * pitch + side + gap / 2)
        names.append(Label(*centre, dataset.row_name(position)[:8], colour=Role.MUTED))
    caption = (
        msg("The first {count} are drawn, each above its row's name.", count=len(shown))
        if len(shown) < len(positions)
        else msg("Each is drawn above its row's name.")
    )
    return Chart(
        title,
        Axis("", (0, width), hidden=True),
        Axis("", (0, height), reversed=True, hidden=True),
        (Grid(image, (0, width), (0, len(image)), "grey"), *names),
        caption,
        equal_units=True,
        height=330,
    )
