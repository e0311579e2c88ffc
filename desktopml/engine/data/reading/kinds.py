"""Guesses what a column holds from the sorts of its cells and from its name."""

from enum import Enum, auto

import numpy as np

from desktopml.engine.data.dataset import Kind
from desktopml.engine.data.reading import missing
from desktopml.engine.data.reading.column import Column
from desktopml.engine.data.reading.date_columns import holds_dates
from desktopml.engine.data.reading.identifiers import Naming, kind_of_whole_numbers
from desktopml.engine.data.reading.lexicon import Sort
from desktopml.engine.data.reading.number_columns import holds_codes, holds_numbers


class Undecided(Enum):
    """Labels, whose kind depends on how often they repeat."""

    WORDS = auto()
    CODES = auto()
    # Numbers among too many other cells to be taken as a measurement.
    MIXED = auto()
    # Zeros and ones, perhaps with a stray word that must not become a third class.
    FLAG = auto()


def guess_kind(column: Column, named: Naming, is_flag: bool) -> Kind | Undecided:
    if holds_dates(column):
        return Kind.DATE
    if not column.number_count:
        return Undecided.WORDS if column.other_count or _has_answers(column) else Kind.NUMERIC
    if holds_codes(column):
        return Undecided.WORDS if column.other_count else Undecided.CODES
    unusual = bool(column.other_count or column.special)
    if unusual and named in (Naming.IDENTIFIER, Naming.SUBJECT, Naming.CODE):
        return Undecided.WORDS
    if unusual and not holds_numbers(column):
        return Undecided.MIXED if 2 * column.number_count > column.other_count else Undecided.WORDS
    if column.special:
        return Kind.NUMERIC
    if is_flag:
        return Undecided.FLAG
    if named in (Naming.AXIS, Naming.CLASS) or (named is Naming.OTHER and column.position):
        return Kind.NUMERIC
    values = column.values[~np.isnan(column.values)]
    if (values != np.round(values)).any():
        return Kind.NUMERIC
    return kind_of_whole_numbers(named, values, first_column=column.position == 0)


def _has_answers(column: Column) -> bool:
    """With no number among them, "None" and "Unknown" are labels. A column of NA alone is empty."""
    forms = np.unique(column.forms[column.sorts == Sort.MISSING_AMONG_NUMBERS]).tolist()
    return any(column.lexicon.texts[form].casefold() not in missing.SHARED for form in forms)
