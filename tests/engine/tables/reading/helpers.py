from pathlib import Path

import pytest

from desktopml.engine.tables.reading.options import ReadOptions, Unsettled
from desktopml.engine.tables.reading.read import read_pasted

FIXTURES = Path(__file__).parents[3] / "fixtures"


def read(text, **options):
    """In `text`, " / " ends a line."""
    return read_pasted(text.replace(" / ", "\n"), ReadOptions(**options))


def read_column(cells, name="value", separator="\t", **options):
    lines = [f"{'ab'[row % 2]}{separator}{cell}" for row, cell in enumerate(cells)]
    return read("\n".join([f"arm{separator}{name}", *lines]), **options)


def doubt_of(text, **options):
    with pytest.raises(Unsettled) as raised:
        read(text, **options)
    return raised.value


def columns(reading):
    dataset = reading.dataset
    rows = range(dataset.row_count)
    return {name: [dataset.cell(row, place) for row in rows] for place, name in enumerate(dataset.names)}


def last_column(reading):
    return reading.dataset.kinds[-1], columns(reading)[reading.dataset.names[-1]]


def told(reading, code):
    return " ".join(str(finding.message) for finding in reading.findings if finding.code == code)
