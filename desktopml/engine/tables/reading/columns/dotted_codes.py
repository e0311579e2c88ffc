"""Codes such as 1.1 and 1.10, which differ although they are one number."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from desktopml.engine.arrays import Ints
from desktopml.engine.progress import no_tick
from desktopml.engine.tables.reading.columns.column import Column
from desktopml.engine.tables.reading.columns.column_names import Naming
from desktopml.engine.tables.reading.columns.label_columns import labels_of
from desktopml.engine.tables.reading.journal import Journal
from desktopml.engine.tables.reading.spellings.numbers import read_number
from desktopml.text import msg

ROWS_SCREENED = 20_000
# Of the numbers that an outline runs through, this share must be there.
FILLED_SHARE = 0.8
# With one number before the mark, a longer run could as well be measurements from 1.10 to 1.99.
LONGEST_LONE_RUN = 50
# Counting gives neither 0.5 nor 1.05.
_COUNTED = re.compile(r"([1-9]\d*)(?:[.,]([1-9]\d*))?")
_PADDED = re.compile(r"\d+[.,]0*[1-9]\d*0")


class Twins:
    """The spellings of a column in which one number is written in two ways."""

    def __init__(self, column: Column, named: Naming, pair: list[str]) -> None:
        self._column, self._named, self._pair = column, named, pair
        written = (level for level in labels_of(column, False, no_tick).levels if read_number(level, False) is not None)
        self._parts = list(map(_COUNTED.fullmatch, written))

    @property
    def may_be_codes(self) -> bool:
        return all(self._parts) or self._named in (Naming.IDENTIFIER, Naming.CODE)

    @property
    def are_codes(self) -> bool:
        if not self.may_be_codes:
            return False
        return self._named in (Naming.IDENTIFIER, Naming.CODE, Naming.SUBJECT) or self._run_as_an_outline()

    def tell(self, journal: Journal) -> None:
        message = msg(
            "“{name}” was read as codes, so “{first}” and “{second}” stay apart. "
            "If it holds measurements, change its kind to Number.",
            name=self._column.name,
            first=self._pair[0],
            second=self._pair[1],
        )
        journal.note("dotted-codes", message, self._column.name)

    def _run_as_an_outline(self) -> bool:
        """As 1.1 to 1.9, 1.10, 1.11 and then 2.1 do."""
        runs = defaultdict(set)
        for part in self._parts:
            if not (part and part[2]):
                return False
            runs[part[1]].add(int(part[2]))
        span = sum(map(max, runs.values()))
        filled = sum(map(len, runs.values())) >= FILLED_SHARE * span
        passes_ten = any({9, 10, 11} <= run for run in runs.values())
        return filled and passes_ten and (len(runs) > 1 or span <= LONGEST_LONE_RUN)


def twins_in(column: Column, named: Naming) -> Twins | None:
    """A column whose name says nothing is judged by its first rows, since most such columns are measurements."""
    rows = slice(None if named in (Naming.IDENTIFIER, Naming.CODE, Naming.SUBJECT) else ROWS_SCREENED)
    values, forms = column.values[rows], column.table.cells.forms[rows, column.position]
    if column.other_count or forms.min() == forms.max():
        return None
    fractions = np.flatnonzero(values % 1 > 0)
    # As one complex number, a value and its form sort together.
    pairs, firsts = np.unique(values[fractions] + 1j * forms[fractions], return_index=True)
    for place in np.flatnonzero(pairs.real[1:] == pairs.real[:-1]).tolist():
        pair = [column.table.cells.text(row, column.position).strip() for row in fractions[firsts[place : place + 2]]]
        if has_twins(pair):
            return Twins(column, named, sorted(pair))
    return None


def trailing_zeros(column: Column) -> Ints:
    """For each row, the zeros that end its decimals."""
    labels = labels_of(column, False, no_tick)
    counts = [len(text) - len(text.rstrip("0")) if _PADDED.fullmatch(text) else 0 for text in labels.spellings]
    return np.array(counts, np.int64)[labels.places]


def has_twins(spellings: Iterable[str]) -> bool:
    """Whether two of them differ only by the zeros that end their decimals."""
    dotted = {text.replace(",", ".") for text in spellings if re.fullmatch(r"\d+[.,]\d+", text)}
    return len({text.rstrip("0") for text in dotted}) < len(dotted)
