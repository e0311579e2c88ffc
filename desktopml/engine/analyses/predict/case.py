"""One case that is typed into a form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from desktopml.engine.analyses.predict.matching import layout_of
from desktopml.engine.analyses.predict.predictor import Predictor, TrainingTable
from desktopml.engine.arrays import Floats, distinct
from desktopml.engine.modelling.study.result import StudyResult
from desktopml.engine.progress import Tick
from desktopml.engine.tables.data.dataset import Dataset, Kind

# A number, days since 1970, a level, or None for missing.
Answer: TypeAlias = float | str | None
FEWEST_FOR_RANGE = 20
ALIKE_SHARE, FEWEST_ALIKE = 0.1, 100


@dataclass(frozen=True)
class Entry:
    """A field of the form. It is in the units of the table as it was read, before any edit."""

    name: str
    kind: Kind
    # The median, or the commonest level.
    typical: Answer
    levels: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None


def entries_of(predictor: Predictor, names: Sequence[str], tick: Tick) -> tuple[Entry, ...]:
    tables = (predictor.training.source, predictor.training.dataset)
    rows = {table: table.rows_with(predictor.design.row_ids) for table in tables}
    entries = []
    for done, name in enumerate(names):
        tick(done, len(names))
        table = layout_of(predictor.training, name)
        cells = table.column(name)[rows[table]]
        # Codes such as -999 that an edit takes for missing must not set the range.
        if name in predictor.training.dataset.positions:
            cells = cells[~np.isnan(tables[1].column(name)[rows[tables[1]]])]
        entries.append(_entry(table, name, np.sort(cells[~np.isnan(cells)])))
    return tuple(entries)


def case_table(entries: Sequence[Entry], answers: Mapping[str, Answer]) -> Dataset:
    def cell(entry: Entry) -> Answer:
        answer = answers.get(entry.name)
        return np.nan if answer is None and entry.kind in (Kind.NUMERIC, Kind.DATE) else answer

    columns = {entry.name: np.array([cell(entry)], dtype=object) for entry in entries}
    return Dataset.from_columns(columns, {entry.name: entry.kind for entry in entries})


def answers_of_row(training: TrainingTable, entries: Sequence[Entry], row_id: int) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    for entry in entries:
        table = layout_of(training, entry.name)
        for row in np.flatnonzero(table.row_ids == row_id).tolist():
            cell = table.cell(row, table.position(entry.name))
            answers[entry.name] = float(table.column(entry.name)[row]) if cell and entry.kind is Kind.DATE else cell
    return answers


def error_range(predictor: Predictor, result: StudyResult | None, predicted: float) -> tuple[float, float] | None:
    """Where the true value lay, less the predicted one, for nine in ten of the held-out rows predicted most alike.

    Errors often grow with the prediction: those of mansions would give a small flat a negative rent.
    """
    held_out = predictor.held_out(result)
    if held_out is None or held_out.classes or (rows := len(distinct(held_out.rows))) < FEWEST_FOR_RANGE:
        return None
    distances = np.abs(held_out.values - predicted)
    alike = distances <= np.quantile(distances, min(1.0, max(ALIKE_SHARE, FEWEST_ALIKE / rows)))
    low, high = np.quantile((held_out.truth - held_out.values)[alike], [0.05, 0.95])
    return float(low), float(high)


def _entry(table: Dataset, name: str, ordered: Floats) -> Entry:
    kind = table.kind(name)
    if not len(ordered):
        return Entry(name, kind, None)
    if name not in table.levels:
        return Entry(
            name, kind, float(ordered[len(ordered) // 2]) + 0.0, limits=(float(ordered[0]), float(ordered[-1]))
        )
    codes, counts = np.unique(ordered, return_counts=True)
    levels = tuple(table.levels[name][int(code)] for code in codes)
    return Entry(name, kind, levels[counts.argmax()], levels)
