"""Guesses what a column holds from the sorts of its cells and from its name."""

from enum import Enum, auto

import numpy as np

from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.reading.columns.column import Column
from desktopml.engine.tables.reading.columns.column_names import SERIAL_SIZE, Naming, kind_of_whole_numbers
from desktopml.engine.tables.reading.columns.date_columns import holds_dates, holds_periods
from desktopml.engine.tables.reading.columns.number_columns import are_doses, holds_codes, holds_numbers
from desktopml.engine.tables.reading.spellings import missing
from desktopml.engine.tables.reading.spellings.lexicon import Sort

MOST_ARMS = 4
# Under such a name, 2010-01 is a label.
LABELLED = (Naming.IDENTIFIER, Naming.SUBJECT, Naming.CODE, Naming.CLASS, Naming.TARGET)


class Undecided(Enum):
    """Labels, whose kind depends on how often they repeat."""

    WORDS = auto()
    CODES = auto()
    # Numbers among too many other cells to be taken as a measurement.
    MIXED = auto()
    # Two codes, such as 0 and 1, perhaps with a stray word that must not become a third class.
    FLAG = auto()


def guess_kind(column: Column, named: Naming, is_flag: bool) -> Kind | Undecided:
    if holds_dates(column) or (named not in LABELLED and holds_periods(column)):
        return Kind.DATE
    if not column.number_count:
        return Undecided.WORDS if column.other_count or _answers(column) else Kind.NUMERIC
    if holds_codes(column):
        return Undecided.WORDS if column.other_count else Undecided.CODES
    unusual = bool(column.other_count or column.special)
    if unusual and named in (Naming.IDENTIFIER, Naming.SUBJECT, Naming.CODE):
        return Undecided.WORDS
    if unusual and not holds_numbers(column):
        return Undecided.MIXED if 3 * column.number_count > column.other_count else Undecided.WORDS
    if _has_levels_with_units(column) or _counts_from_none(column):
        return Undecided.WORDS
    if column.special:
        return Kind.NUMERIC
    # Doses and visits 1 and 2 may go on to 3.
    if is_flag and (named is not Naming.AXIS or np.nanmax(column.values) == 1):
        return Undecided.FLAG
    if named is Naming.AXIS or (
        named is Naming.OTHER and column.position and not (column.values[:100] >= SERIAL_SIZE).any()
    ):
        return Kind.NUMERIC
    values = column.values[~np.isnan(column.values)]
    if (values != np.round(values)).any():
        return Kind.NUMERIC
    return kind_of_whole_numbers(named, values, first_column=column.position == 0)


def _has_levels_with_units(column: Column) -> bool:
    """The likes of 0h and 24h, which name the arms of an experiment."""
    units = [number.unit for number in column.special.values() if number.unit[:1].isalpha() and "$" not in number.unit]
    if not 0 < len(units) == len(column.special) <= MOST_ARMS:
        return False
    return bool(column.rows_with(list(column.special)).sum() == column.number_count >= 3 * len(units))


def _counts_from_none(column: Column) -> bool:
    """In None, 1, 2, 3 and in None, 5, 10 the word is an answer, where among measurements it is a missing value."""
    if "none" not in _answers(column):
        return False
    counts = column.values[~np.isnan(column.values)]
    return bool(counts.min() > 0 and (are_doses(counts) or (counts.min() == 1 and np.isin(counts, range(1, 11)).all())))


def _answers(column: Column) -> set[str]:
    """Spellings that mean missing only among numbers. With no number there, "None" and "Unknown" are labels."""
    if not column.census[Sort.MISSING_AMONG_NUMBERS]:
        return set()
    forms = np.unique(column.forms[column.sorts == Sort.MISSING_AMONG_NUMBERS]).tolist()
    return {column.lexicon.texts[form].casefold() for form in forms} - missing.SHARED
