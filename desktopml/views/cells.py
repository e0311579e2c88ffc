"""Cells of a table as text."""

from desktopml.engine.arrays import Ints
from desktopml.engine.tables.data.dataset import Dataset, shortest
from desktopml.text import catalog
from desktopml.views.blocks import Table


def cell_text(dataset: Dataset, row: int, position: int, short: bool = False) -> str:
    """Empty when missing. Numbers have no thousands mark, as they may be years or codes; `short` rounds long ones."""
    cell = dataset.cell(row, position)
    if not isinstance(cell, float):
        return cell or ""
    text = shortest(cell)
    if short and len(text) > 12 and not cell.is_integer():
        text = format(cell, ".6g" if abs(cell) < 1e4 else ".2f")
    return catalog().localised(text)


def rows_table(dataset: Dataset, rows: Ints) -> Table:
    positions = range(len(dataset.names))
    return Table(None, dataset.names, tuple(tuple(dataset.cell(row, each) for each in positions) for row in rows))
