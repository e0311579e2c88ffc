"""The choices of layout that the web page and the PDF share."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from numbers import Real
from typing import TypeAlias

from PySide6.QtCore import QSize

from desktopml.engine.findings import Severity
from desktopml.render.export import natural_size
from desktopml.text import Text, catalog, msg, tr
from desktopml.views.blocks import Block, Cell, Findings, Heading, Paragraph, Row, Table, Verdict
from desktopml.views.chart import Chart, Role

# Charts come alone or in pairs, and tables always take the whole width.
Part: TypeAlias = Verdict | Heading | Paragraph | Table | Findings | tuple[Chart, ...]
WIDTH = 760
GUTTER = 24
SEVERITIES = {
    Severity.ERROR: (msg("Problem"), Role.BAD),
    Severity.WARNING: (msg("Warning"), Role.WARNING),
    Severity.NOTE: (msg("Note"), Role.MUTED),
}
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def parts_of(blocks: Iterable[Block]) -> Iterator[Part]:
    for block in blocks:
        if not isinstance(block, Row):
            yield (block,) if isinstance(block, Chart) else block
            continue
        for _, alike in groupby(block.blocks, type):
            run = list(alike)
            charts = tuple(each for each in run if isinstance(each, Chart))
            yield from (charts[start : start + 2] for start in range(0, len(charts), 2))
            yield from (each for each in run if isinstance(each, Table))


def slot_width(count: int) -> int:
    return (WIDTH - GUTTER * (count - 1)) // count


def chart_size(chart: Chart, count: int) -> QSize:
    """For one of `count` charts side by side. A large tree comes out wider than its slot, and must be scaled down."""
    return natural_size(chart, QSize(slot_width(count), chart.height))


def shown(text: Text) -> str:
    return UNPRINTABLE.sub(" ", tr(text).replace("\r\n", "\n"))


def cells_of(table: Table) -> list[list[Cell]]:
    """Every row at full length."""
    padded = ((*row, *[""] * (len(table.header) - len(row))) for row in table.rows)
    return [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in padded]


def cell_text(cell: Cell) -> str:
    return shown(catalog().value(cell.value, cell.style))


def number_columns(rows: list[list[Cell]]) -> set[int]:
    """Those that are set flush right. The first column names the rows."""
    return {place for row in rows for place, cell in enumerate(row) if place and isinstance(cell.value, Real)}
