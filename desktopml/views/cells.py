"""Cells of a table as text."""

import csv
import io

from desktopml.engine.arrays import Ints
from desktopml.engine.data.dataset import Dataset
from desktopml.engine.data.edits.kinds import number_text
from desktopml.text import catalog


def cell_text(dataset: Dataset, row: int, position: int, short: bool = False) -> str:
    """Empty when missing. Numbers have no thousands mark, as they may be years or codes; `short` rounds long ones."""
    cell = dataset.cell(row, position)
    if not isinstance(cell, float):
        return cell or ""
    text = number_text(cell)
    if short and len(text) > 12 and not cell.is_integer():
        text = format(cell, ".6g" if abs(cell) < 1e4 else ".2f")
    return text.replace(".", ",") if catalog().decimal_comma else text


def rows_as_text(dataset: Dataset, rows: Ints) -> str:
    """With the names on top and tabs between, for a spreadsheet."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter="\t", lineterminator="\n")
    writer.writerow(map(_not_a_formula, dataset.names))
    for row in rows.tolist():
        cells = (cell_text(dataset, row, position) for position in range(len(dataset.names)))
        writer.writerow(
            _not_a_formula(cell) if name in dataset.levels else cell
            for name, cell in zip(dataset.names, cells, strict=True)
        )
    return buffer.getvalue()


def _not_a_formula(text: str) -> str:
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
