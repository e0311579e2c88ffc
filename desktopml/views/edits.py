"""What an edit would do, said before it is made."""

from dataclasses import replace

import numpy as np

from desktopml.engine.progress import Tick
from desktopml.engine.tables.data.dataset import Dataset, Kind, iso_date, shortest
from desktopml.engine.tables.data.summary import present_levels
from desktopml.engine.tables.edits import (
    AddColumn,
    ChangeKind,
    ClassesFromNames,
    Edit,
    LogTransform,
    RowEdit,
    TreatAsMissing,
    edited,
)
from desktopml.text import Argument, Message, catalog, first_few, msg, plural, sentences

LEVELS_TRIED = 1000


def edit_outcome(before: Dataset, edit: Edit, tick: Tick) -> Message:
    """Raises `UserError` if the edit does not fit the table."""
    after = edited(before, (edit,), tick)
    if isinstance(edit, RowEdit):
        return msg("Keeps {kept} of {count} rows.", kept=after.row_count, count=before.row_count)
    if isinstance(edit, LogTransform):
        return edit.describe()
    if isinstance(edit, AddColumn | ClassesFromNames):
        sizes, missing = class_sizes(after, edit.name), int(np.isnan(after.column(edit.name)).sum())
        if not missing:
            return msg("Classes: {sizes}.", sizes=sizes)
        return plural(
            "Classes: {sizes}. One row has none.", "Classes: {sizes}. {count} rows have none.", missing, sizes=sizes
        )
    if isinstance(edit, ChangeKind):
        return sentences(_example(before, after, edit), _cells_lost(before, after, edit.column))
    if isinstance(edit, TreatAsMissing):
        return _cells_lost(before, after, edit.column)
    return msg("Categories: {sizes}.", sizes=class_sizes(after, edit.column))


def class_sizes(dataset: Dataset, name: str, most: int = 8) -> Argument:
    sizes = present_levels(dataset, name).items()
    return first_few(tuple(msg("{label} ({count})", label=level, count=count) for level, count in sizes), most) or None


def _example(before: Dataset, after: Dataset, edit: ChangeKind) -> Message | None:
    """A cell that the other way of writing would read differently, so that a wrong choice shows."""
    other = replace(edit, decimal_comma=not edit.decimal_comma, day_first=not edit.day_first)
    for text in before.levels.get(edit.column, ())[:LEVELS_TRIED] if edit.column not in after.levels else ():
        if abs((value := edit.read(text)) - other.read(text)) > 0:
            shown = iso_date(value) if edit.kind is Kind.DATE else catalog().localised(shortest(value))
            return msg("“{text}” becomes {value}.", text=text, value=shown)
    return None


def _cells_lost(before: Dataset, after: Dataset, name: str) -> Message:
    lost = np.flatnonzero(np.isnan(after.column(name)) & ~np.isnan(before.column(name)))
    if not len(lost):
        return msg("No cell becomes missing.")
    examples = tuple(dict.fromkeys(before.cell(row, before.position(name)) for row in lost[:200]))
    return plural(
        "One cell becomes missing: {values:.12g}.",
        "{count} cells become missing: {values:.12g}.",
        len(lost),
        values=examples[:5] + (("…",) if len(examples) > 5 else ()),
    )
