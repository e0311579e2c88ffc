"""How a table was read, column by column."""

from typing import Any

import numpy as np

from desktopml.engine.findings import Severity
from desktopml.engine.tables.data.dataset import Dataset, Kind, iso_date
from desktopml.engine.tables.edits.kinds import KIND_NAMES
from desktopml.engine.tables.reading.journal import shortened
from desktopml.engine.tables.reading.options import Reading
from desktopml.text import Message, Text, first_few, msg, plural
from desktopml.views.blocks import Block, Table, Verdict

MOST_COLUMNS = 100
FAULT_MARK = "→"
FIRST_PREVIEWED, LAST_PREVIEWED, DOUBTED_PREVIEWED = 20, 4, 8


def column_facts(dataset: Dataset, position: int) -> dict[str, Any]:
    name, kind, column = dataset.names[position], dataset.kinds[position], dataset.values[:, position]
    present = column[~np.isnan(column)]
    facts: dict[str, Any] = {"name": name, "kind": kind, "missing": len(column) - len(present)}
    ends = [float(present.min()), float(present.max())] if len(present) else []
    if kind is Kind.NUMERIC:
        with np.errstate(over="ignore", invalid="ignore"):
            return facts | {"sum": float(present.sum())} | dict(zip(("min", "max"), ends, strict=False))
    if kind is Kind.DATE:
        return facts | dict(zip(("min", "max"), map(iso_date, ends), strict=False))
    levels = dataset.levels[name]
    counts = {levels[code]: int(count) for code, count in enumerate(np.bincount(present.astype(int))) if count}
    if kind is Kind.CATEGORICAL:
        return facts | {"levels": counts}
    return facts | {"distinct": len(counts), "first": levels[int(present[0])] if len(present) else None}


def table_size(dataset: Dataset) -> Message:
    return msg(
        "{rows} and {columns}",
        rows=plural("{count} row", "{count} rows", dataset.row_count),
        columns=plural("{count} column", "{count} columns", len(dataset.names)),
    )


def reading_blocks(title: str, dataset: Dataset) -> tuple[Block, ...]:
    shown = [column_facts(dataset, position) for position in range(min(MOST_COLUMNS, len(dataset.names)))]
    hidden = len(dataset.names) - len(shown)
    table = Table(
        None,
        (msg("Column"), msg("Kind"), msg("Missing"), msg("Values")),
        tuple((facts["name"], KIND_NAMES[facts["kind"]], facts["missing"], _values(facts)) for facts in shown),
        plural("{count} more column is not listed.", "{count} more columns are not listed.", hidden)
        if hidden
        else None,
    )
    return Verdict(msg("{title} has {size}.", title=title, size=table_size(dataset))), table


def doubted_columns(reading: Reading) -> list[str]:
    """Those that a question or a warning is about, the most pressing first."""
    warned = (name for each in reading.findings if each.severity is not Severity.NOTE for name in each.subjects[:1])
    names = (*(question.column for question in reading.questions), *warned)
    return [name for name in names if name in reading.dataset.positions][:DOUBTED_PREVIEWED]


def preview_columns(reading: Reading) -> list[int]:
    """The first and the last columns, and those in doubt."""
    positions, count = reading.dataset.positions, len(reading.dataset.names)
    ends = (*range(min(FIRST_PREVIEWED, count)), *range(max(0, count - LAST_PREVIEWED), count))
    return sorted({*ends, *(positions[name] for name in doubted_columns(reading))})


def preview_caption(reading: Reading) -> Message:
    size, shown = table_size(reading.dataset), len(preview_columns(reading))
    if reading.questions:
        return plural(
            "{size}. Answer the question to go on.",
            "{size}. Answer the {count} questions to go on.",
            len(reading.questions),
            size=size,
        )
    if shown < len(reading.dataset.names):
        return msg("{size}. Below are the first rows of {shown} of the columns.", size=size, shown=shown)
    return msg("{size}. Below are the first rows.", size=size)


def numbered_lines(excerpt: tuple[tuple[int, str], ...], marked: int | None) -> str:
    lines, previous = [], 0
    for number, text in excerpt:
        if number > previous + 1:
            lines.append(f"{'⋮':>7}")
        lines.append(f"{FAULT_MARK if number == marked else ' '}{number:>6}   {text}")
        previous = number
    return "\n".join(lines)


def _values(facts: dict[str, Any]) -> Text:
    if "min" in facts:
        return msg("from {low} to {high}", low=facts["min"], high=facts["max"])
    if facts.get("levels"):
        levels = tuple(
            msg("{level} ({count})", level=shortened(level), count=count) for level, count in facts["levels"].items()
        )
        return msg("{items}", items=first_few(levels, 4))
    if facts.get("first"):
        return msg("{distinct} different, such as {first}", distinct=facts["distinct"], first=shortened(facts["first"]))
    return ""
