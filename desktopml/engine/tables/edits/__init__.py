"""Changes to a table, kept as values so that they can be undone, saved, reported and replayed on new rows.

No edit knows which column is the target, so none can leak it into the predictors.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.edits.added import AddColumn, ClassesFromNames, NameRule
from desktopml.engine.tables.edits.draft import Draft
from desktopml.engine.tables.edits.kinds import ChangeKind
from desktopml.engine.tables.edits.levels import LumpLevels, MergeLevels, MissingAsLevel, TreatAsMissing
from desktopml.engine.tables.edits.numbers import CutNumber, LogTransform
from desktopml.engine.tables.edits.rows import (
    DropMissing,
    ExcludeRows,
    FilterLevels,
    FilterRange,
    RemoveDuplicates,
    where_filter,
)

__all__ = [
    "AddColumn",
    "ChangeKind",
    "ClassesFromNames",
    "CutNumber",
    "DropMissing",
    "Edit",
    "ExcludeRows",
    "FilterLevels",
    "FilterRange",
    "LogTransform",
    "LumpLevels",
    "MergeLevels",
    "MissingAsLevel",
    "NameRule",
    "RemoveDuplicates",
    "RowEdit",
    "TreatAsMissing",
    "apply_column_edits",
    "apply_edits",
    "day_columns",
    "edited",
    "later_dependant",
    "logs_of",
    "source_columns",
    "where_filter",
]

RowEdit: TypeAlias = FilterLevels | FilterRange | DropMissing | ExcludeRows | RemoveDuplicates
OneColumnEdit: TypeAlias = ChangeKind | MergeLevels | LumpLevels | TreatAsMissing | MissingAsLevel | CutNumber
Edit: TypeAlias = RowEdit | OneColumnEdit | LogTransform | ClassesFromNames | AddColumn


def apply_edits(source: Dataset, edits: Sequence[Edit], tick: Tick = no_tick) -> Dataset:
    """The table after the edits, with its fingerprint ready. An edit that does not fit raises `UserError`."""
    dataset = edited(source, edits, part_of(tick, 0, 1, 2)) if edits else source
    dataset.take_fingerprint(part_of(tick, 1, 1, 2))
    return dataset


def edited(source: Dataset, edits: Sequence[Edit], tick: Tick) -> Dataset:
    """Without the fingerprint, for a table that is only looked at."""
    draft = Draft(source, part_of(tick, 0, 1, len(edits) + 1))
    for done, edit in enumerate(edits, 1):
        draft.tick = part_of(tick, done, 1, len(edits) + 1)
        draft.tick(0, 1)
        edit.apply(draft)
    return draft.finish()


def apply_column_edits(new_rows: Dataset, edits: Sequence[Edit]) -> Dataset:
    """Prepare rows to be predicted as the training table was prepared. No row is dropped.

    `new_rows` holds the `source_columns` that are wanted, in the kinds they have in the source table.
    Edits of other columns are passed over.
    """
    draft = Draft(new_rows)
    for edit in edits:
        if isinstance(edit, LogTransform):
            edit.within(draft.positions).apply(draft)
        elif isinstance(edit, ClassesFromNames):
            if edit.column in draft.positions and edit.name not in draft.positions:
                edit.apply(draft)
        elif isinstance(edit, OneColumnEdit) and edit.column in draft.positions:
            edit.apply(draft)
    return draft.finish()


def day_columns(source: Dataset, edits: Sequence[Edit]) -> set[str]:
    """The columns that hold days since 1970 after the edits: dates, and numbers made from dates."""
    days = {name for name, kind in zip(source.names, source.kinds, strict=True) if kind is Kind.DATE}
    for edit in edits:
        if isinstance(edit, ChangeKind) and edit.kind is Kind.DATE:
            days.add(edit.column)
        elif isinstance(edit, LogTransform | CutNumber) or (isinstance(edit, ChangeKind) and edit.kind != Kind.NUMERIC):
            days -= _columns_read(edit)
    return days


def later_dependant(edits: Sequence[Edit], index: int) -> Edit | None:
    """The first later edit that relies on the units or levels that this one made."""
    edit = edits[index]
    if isinstance(edit, RowEdit | TreatAsMissing):
        return None
    made = {edit.name} if isinstance(edit, AddColumn | ClassesFromNames) else _columns_read(edit)
    return next((later for later in edits[index + 1 :] if made & _columns_read(later)), None)


def _columns_read(edit: Edit) -> set[str]:
    if isinstance(edit, ExcludeRows | RemoveDuplicates | AddColumn):
        return set()
    return set(edit.columns) if isinstance(edit, LogTransform) else {edit.column}


def logs_of(edits: Sequence[Edit], name: str | None) -> tuple[LogTransform, ...]:
    """The logarithms that were taken of a column, in order."""
    return tuple(edit for edit in edits if isinstance(edit, LogTransform) and name in edit.columns)


def source_columns(edits: Sequence[Edit], names: Iterable[str]) -> tuple[str, ...]:
    """The columns that new rows must bring, for the edits to give `names`.

    No rule stands behind an `AddColumn`, so new rows must bring that column itself, as a category.
    """
    needed = dict.fromkeys(names)
    for edit in reversed(edits):
        if isinstance(edit, ClassesFromNames) and edit.name in needed:
            del needed[edit.name]
            needed[edit.column] = None
        elif isinstance(edit, LogTransform) and edit.per_million and not needed.keys().isdisjoint(edit.columns):
            needed |= dict.fromkeys(edit.columns)
    return tuple(needed)
