"""The one step, for every format, that gives each column its kind and its values."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from desktopml.engine.arrays import Bools
from desktopml.engine.data.dataset import Dataset, Kind
from desktopml.engine.data.reading import missing
from desktopml.engine.data.reading.cells import Table
from desktopml.engine.data.reading.column import Column
from desktopml.engine.data.reading.date_columns import finish_dates, holds_dates
from desktopml.engine.data.reading.decimals import decimal_commas
from desktopml.engine.data.reading.identifiers import Naming, kind_of_codes, kind_of_whole_numbers, naming
from desktopml.engine.data.reading.journal import Journal, quoted
from desktopml.engine.data.reading.label_columns import Labels, labels_of, merge_spellings
from desktopml.engine.data.reading.labels import kind_of_labels, trained_spellings
from desktopml.engine.data.reading.lexicon import Lexicon, Sort
from desktopml.engine.data.reading.names import distinct_names
from desktopml.engine.data.reading.number_columns import (
    check_coordinates,
    finish_numbers,
    holds_codes,
    holds_numbers,
    tell_mixed_column,
    tell_units,
)
from desktopml.engine.progress import Tick, part_of
from desktopml.text import msg

# From this many columns of numbers on, they are taken as one kind of measurement, such as genes or pixels.
WIDE_TABLE = 100
# In a wide table, identifiers and classes stand this close to either end.
MARGIN = 5


def typed_dataset(table: Table, lexicon: Lexicon, journal: Journal, tick: Tick) -> Dataset:
    return _Typist(table, lexicon, journal).dataset(tick)


class _Typist:
    def __init__(self, table: Table, lexicon: Lexicon, journal: Journal) -> None:
        self.written_names = table.names
        self.table = replace(table, names=distinct_names(table.names, journal))
        self.lexicon, self.journal = lexicon, journal
        self.row_count, self.width = table.cells.forms.shape
        self.values = np.empty((self.row_count, self.width), order="F")
        self.census = np.zeros((self.width, len(Sort)), np.int64)
        self.has_special = np.zeros(self.width, bool)
        self.zero_or_one = np.zeros(self.width, bool)
        asked = dict(journal.options.kinds)
        self.given = dict(table.declared) | {
            place: asked[name] for place, name in enumerate(self.table.names) if name in asked
        }
        self.known_levels = dict(journal.options.levels)
        self.kinds = [Kind.NUMERIC] * self.width
        self.levels: dict[str, tuple[str, ...]] = {}
        self.missing_spellings: dict[str, None] = {}

    def dataset(self, tick: Tick) -> Dataset:
        self._read_numbers(part_of(tick, 0, 5, 10))
        columns = [self._column(position) for position in self._needing_a_look()]
        units: dict[str, list[str]] = defaultdict(list)
        labelled, dated = [], []
        for done, column in enumerate(columns):
            tick(5 + 2 * done / len(columns), 10)
            kind = self.given.get(column.position) or self._kind_by_sorts(column)
            if kind is Kind.NUMERIC:
                if (column.special or column.other_count or column.census[Sort.INFINITE]) and (
                    unit := finish_numbers(column, self.journal)
                ):
                    units[unit].append(column.name)
                check_coordinates(column, self.journal)
            else:
                self.kinds[column.position] = kind or Kind.CATEGORICAL
                if kind is Kind.DATE:
                    dated.append(column)
                else:
                    labelled.append((column, kind))
        tell_units(units, self.journal)
        finish_dates(dated, self.journal, part_of(tick, 7, 1, 10))
        self._gather_missing_spellings()
        for done, (column, kind) in enumerate(labelled):
            tick(8 + 2 * done / len(labelled), 10)
            self._finish_labels(column, kind)
        self._tell_spellings_and_identifiers()
        return Dataset(tuple(self.table.names), tuple(self.kinds), self.values, self.levels, np.arange(self.row_count))

    def _column(self, position: int) -> Column:
        return Column(self.table, self.lexicon, position, self.values[:, position], self.census[position])

    def _read_numbers(self, tick: Tick) -> None:
        """Reads every cell as a number where it is one, in blocks, so that plain columns never need a look alone."""
        cells, lexicon = self.table.cells, self.lexicon
        for block in cells.column_steps(part_of(tick, 0, 1, 2)):
            forms, values = cells.forms[:, block], self.values[:, block]
            values[:] = cells.values[:, block]
            sorts = lexicon.sorts[forms]
            for sort in Sort:
                self.census[block, sort] = (
                    np.count_nonzero(sorts == np.uint8(sort), axis=0)
                    if forms.shape[1] > 1
                    else np.count_nonzero(sorts == np.uint8(sort))
                )
            if forms.max() >= 0:
                np.copyto(values, lexicon.values[forms], where=forms >= 0)
                self.has_special[block] = lexicon.is_special[forms].any(axis=0)
        numeric = self.census[:, : Sort.EMPTY].sum(axis=1) > self.census[:, Sort.DATE :].sum(axis=1)
        for position, kind in self.given.items():
            numeric[position] = kind is Kind.NUMERIC or (kind is Kind.CATEGORICAL and numeric[position])
        commas = decimal_commas(self.table, lexicon, self.census, numeric, self.journal)
        thousands = np.where(commas, Sort.MAYBE_POINT, Sort.MAYBE_COMMA)
        has_thousands = self.census[np.arange(self.width), thousands] > 0
        for block in cells.column_steps(part_of(tick, 1, 1, 2)):
            values = self.values[:, block]
            if has_thousands[block].any():
                grouped = lexicon.sorts[cells.forms[:, block]] == thousands[block]
                values[grouped] = np.round(values[grouped] * 1000)
            zeros, ones = values == 0, values == 1
            self.zero_or_one[block] = (
                (zeros | ones | np.isnan(values)).all(axis=0) & zeros.any(axis=0) & ones.any(axis=0)
            )

    def _needing_a_look(self) -> list[int]:
        numbers = self.census[:, : Sort.EMPTY].sum(axis=1)
        plain: Bools = ~self.has_special & ~self.census[:, Sort.INFINITE :].any(axis=1) & (numbers > 0)
        self.wide = plain.sum() >= WIDE_TABLE
        look = ~plain | (not self.wide)
        look[:MARGIN] = look[-MARGIN:] = True
        look[[position for position, kind in self.given.items() if kind is not Kind.NUMERIC]] = True
        return list(np.flatnonzero(look).tolist())

    def _naming(self, column: Column) -> Naming:
        inside = self.wide and MARGIN <= column.position < self.width - MARGIN and column.number_count > 0
        return Naming.OTHER if inside else naming(self.written_names[column.position].strip())

    def _kind_by_sorts(self, column: Column) -> Kind | None:
        """None for a column of labels, whose kind depends on how often they repeat."""
        named, numbers = self._naming(column), column.number_count
        if column.census[Sort.DATE] and holds_dates(column):
            return Kind.DATE
        if not numbers:
            return Kind.NUMERIC if not column.other_count and not self._only_labels(column) else None
        coded = named in (Naming.IDENTIFIER, Naming.CODE)
        if holds_codes(column) or (coded and (column.other_count or column.special)):
            return None
        if (column.other_count or column.special) and not holds_numbers(column):
            if 2 * numbers > column.other_count:
                tell_mixed_column(column, self.journal)
            return None
        if self.zero_or_one[column.position] and not column.special:
            flag = not self.wide or named is Naming.CLASS or self.zero_or_one.sum() <= MARGIN
            return Kind.CATEGORICAL if flag and not column.other_count else self._flag_with_strays(column, flag)
        if column.special or named in (Naming.AXIS, Naming.CLASS) or (named is Naming.OTHER and column.position):
            return Kind.NUMERIC
        values = column.values[~np.isnan(column.values)]
        if (values != np.round(values)).any():
            return Kind.NUMERIC
        if named is Naming.COUNTER and column.position and not self.written_names[column.position].strip():
            return Kind.NUMERIC
        return kind_of_whole_numbers(named, values, column.position == 0)

    def _flag_with_strays(self, column: Column, flag: bool) -> Kind:
        """A stray word among zeros and ones would otherwise be a third class."""
        if flag:
            finish_numbers(column, self.journal)
            column.forms[column.sorts >= Sort.DATE] = 0
        return Kind.CATEGORICAL if flag else Kind.NUMERIC

    def _only_labels(self, column: Column) -> bool:
        """With no number among them, "None" and "Unknown" are labels. A column of NA alone is empty."""
        forms = np.unique(column.forms[column.sorts == Sort.MISSING_AMONG_NUMBERS]).tolist()
        return any(self.lexicon.texts[form].casefold() not in missing.SHARED for form in forms)

    def _gather_missing_spellings(self) -> None:
        spelled = self.census[:, Sort.MISSING : Sort.INFINITE].any(axis=1)
        measured = np.array(
            [kind in (Kind.NUMERIC, Kind.DATE) for kind in self.kinds]
        ) | self.zero_or_one & ~self.census[:, Sort.WORD].astype(bool)
        forms = self.table.cells.forms[:, spelled & measured]
        for form in np.flatnonzero(np.bincount(forms[forms > 0])).tolist():
            if self.lexicon.sorts[form] in (Sort.MISSING, Sort.MISSING_AMONG_NUMBERS):
                self.missing_spellings[self.lexicon.texts[form]] = None
        self.used_among_numbers = frozenset(self.missing_spellings)

    def _finish_labels(self, column: Column, kind: Kind | None) -> None:
        codes = holds_codes(column)
        all_numbers = column.number_count > 0 and not (column.sorts[column.forms > 0] >= Sort.DATE).any()
        whole = not (column.values % 1 > 0).any()
        labels = labels_of(column, all_numbers and not codes and (whole or kind is Kind.CATEGORICAL))
        declared = self.table.declared.get(column.position)
        if declared is not Kind.CATEGORICAL:
            self._blank_missing(labels, column, all_numbers)
        if kind is None or (
            kind is Kind.TEXT and declared is Kind.TEXT and column.name not in dict(self.journal.options.kinds)
        ):
            kind = self._kind_by_labels(column, labels, codes and all_numbers, kind)
        if known := self.known_levels.get(column.name):
            labels.spellings = trained_spellings(labels.spellings, known)
        elif kind is Kind.CATEGORICAL and declared is not Kind.CATEGORICAL and not all_numbers:
            merge_spellings(labels, column, self.journal)
        self.kinds[column.position] = kind
        self.levels[column.name] = labels.store(column)

    def _kind_by_labels(self, column: Column, labels: Labels, digits: bool, declared: Kind | None) -> Kind:
        distinct = [label for label in dict.fromkeys(labels.spellings) if label]
        count = int(np.array(list(map(bool, labels.spellings)))[labels.places].sum())
        if not distinct:
            return declared or Kind.CATEGORICAL
        if digits:
            return kind_of_codes(Naming.CODE, len(distinct), count)
        kind = kind_of_labels(distinct, count, self.row_count, self._naming(column), column.position == 0)
        return declared if declared and kind is Kind.CATEGORICAL else kind

    def _blank_missing(self, labels: Labels, column: Column, all_numbers: bool) -> None:
        if not column.census[Sort.MISSING : Sort.INFINITE].any():
            return
        known = self.known_levels.get(column.name, ())
        doubtful = (column.sorts == Sort.MISSING) | (column.sorts == Sort.MISSING_AMONG_NUMBERS)
        for text in [self.lexicon.texts[form] for form in np.unique(column.forms[doubtful]).tolist()]:
            shared = text.casefold() in missing.SHARED and not (text == "-" and "+" in labels.spellings)
            meant = (
                missing.surely_missing(text)
                or all_numbers
                or (shared and bool(text in self.used_among_numbers or known))
            )
            if meant and text not in known:
                labels.respell({text: ""})
                self.missing_spellings[text] = None
            elif shared and not known:
                message = msg(
                    "In “{name}”, “{text}” was kept as a label, since no column of numbers uses it for a missing value. "
                    "If it means missing, treat it as missing.",
                    name=column.name,
                    text=text,
                )
                self.journal.note("label-may-be-missing", message, column.name, text)

    def _tell_spellings_and_identifiers(self) -> None:
        if self.missing_spellings:
            message = msg(
                "These spellings were read as missing: {texts}.", texts=quoted(list(self.missing_spellings), 30)
            )
            self.journal.note("missing-spellings", message)
        guessed = [
            place for place, kind in enumerate(self.kinds) if kind is Kind.IDENTIFIER and place not in self.given
        ]
        if guessed:
            names = quoted([self.table.names[place] for place in guessed])
            self.journal.note(
                "identifiers", msg("Read as identifiers, which are not used as predictors: {names}.", names=names)
            )
