"""Settles whether 1.250 is one and a quarter or one thousand two hundred and fifty."""

import re
from dataclasses import replace

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints
from desktopml.engine.data.reading.cells import Table
from desktopml.engine.data.reading.journal import Journal
from desktopml.engine.data.reading.lexicon import Lexicon, Sort
from desktopml.engine.data.reading.numbers import CURRENCY
from desktopml.text import first_few, msg

COLUMNS_CHECKED, ROWS_CHECKED = 200, 10_000
SIZE_MARGIN, CLEAR_MAJORITY = 3, 9


def decimal_commas(table: Table, lexicon: Lexicon, census: Ints, numeric: Bools, journal: Journal) -> Bools:
    """For each column, whether its decimal mark is the comma. `census` counts each column's cells by `Sort`."""
    points, commas = (np.where(numeric, census[:, sort], 0) for sort in (Sort.POINT, Sort.COMMA))
    doubtful = numeric & (census[:, Sort.MAYBE_POINT] + census[:, Sort.MAYBE_COMMA] > 0)
    if asked := journal.options.decimal:
        comma = asked == ","
    elif points.any() or commas.any():
        comma = ((commas > points).sum(), commas.sum()) > ((points > commas).sum(), points.sum())
    else:
        comma = _guess(table, lexicon, census, np.flatnonzero(doubtful), journal) if doubtful.any() else False
    journal.options = replace(journal.options, decimal="," if comma else ".")
    if comma and not asked and (commas.any() or doubtful.any()):
        journal.note("reading-decimal", msg("Numbers were read with a decimal comma: 1.250,5 is 1250.5."))
    with_mark, against = (commas, points) if comma else (points, commas)
    if against.any():
        _tell_mixture(table, lexicon, np.flatnonzero(against), Sort.POINT if comma else Sort.COMMA, journal)
    # A column that plainly keeps the other convention keeps it in its doubtful cells too.
    contrary = against > with_mark + census[:, Sort.NO_MARK]
    if not asked and (comma or journal.options.separator != ","):
        shown = Sort.MAYBE_COMMA if comma else Sort.MAYBE_POINT
        unproven = numeric & (census[:, shown] > 0) & (census[:, Sort.NO_MARK] > 1) & (points + commas == 0)
        for column in np.flatnonzero(unproven)[:COLUMNS_CHECKED].tolist():
            if _runs_into_thousands(table, lexicon, column):
                contrary[column] = True
                _tell_doubt(table, lexicon, column, shown, False, journal)
    return np.where(contrary, not comma, comma)


def _runs_into_thousands(table: Table, lexicon: Lexicon, column: int) -> bool:
    """Beside 906 and 769, and no other decimals, 1,108 is hardly 1.108, whatever the other columns use."""
    place = np.s_[:ROWS_CHECKED, column]
    unmarked = np.abs(lexicon.numbers(table.cells, place)[lexicon.sorts[table.cells.forms[place]] == Sort.NO_MARK])
    # Zero, and codes for missing such as 999, are written without decimals in any column.
    amounts = np.unique(unmarked[unmarked % 111 > 0])
    return len(amounts) > 1 and np.median(amounts) >= 100 and amounts[-1] < 1000


def _guess(table: Table, lexicon: Lexicon, census: Ints, columns: Ints, journal: Journal) -> bool:
    """Whether the decimal mark is the comma, where every number with a mark has three digits after it."""
    points, commas = census[columns, Sort.MAYBE_POINT].sum(), census[columns, Sort.MAYBE_COMMA].sum()
    shown = Sort.MAYBE_POINT if points >= commas else Sort.MAYBE_COMMA
    if shown is Sort.MAYBE_POINT and journal.options.separator == ",":
        return False
    columns = columns[census[columns, shown] > 0][:COLUMNS_CHECKED]
    forms = table.cells.forms[:ROWS_CHECKED, columns]
    values = lexicon.numbers(table.cells, np.s_[:ROWS_CHECKED, columns])
    unmarked = np.abs(values[lexicon.sorts[forms] == Sort.NO_MARK])
    units = {lexicon.special[form].unit for form in np.unique(forms[lexicon.is_special[forms]]).tolist()}
    names = [table.names[column] for column in columns.tolist()]
    trained = _by_training(np.where(lexicon.sorts[forms] == shown, np.abs(values), np.nan), names, journal)
    if (unmarked >= 1000).any():
        # Whoever wrote 1250 in the same column does not mark thousands.
        is_decimal, sure = True, True
    elif trained is not None:
        is_decimal, sure = trained, True
    elif any(re.fullmatch(CURRENCY, unit) for unit in units):
        is_decimal, sure = False, True
    elif (unmarked > 0).any():
        # 906 beside 1.108: with three fixed decimals it would have been 906.000.
        is_decimal, sure = False, False
    else:
        is_decimal, sure = _by_custom(shown, len(columns), table.names, journal.options.separator)
    if not sure:
        _tell_doubt(table, lexicon, int(columns[0]), shown, is_decimal, journal)
    return is_decimal == (shown is Sort.MAYBE_COMMA)


def _by_training(doubtful: Floats, names: list[str], journal: Journal) -> bool | None:
    """Whether the mark is a decimal mark, if only one reading gives numbers of the size that training had."""
    known = {name: limits for name, *limits in journal.options.sizes}
    least, greatest = np.array([known.get(name, (np.nan, np.nan)) for name in names]).T
    as_decimals, as_thousands = (
        (sizes >= least / SIZE_MARGIN) & (sizes <= greatest * SIZE_MARGIN) for sizes in (doubtful, 1000 * doubtful)
    )
    decimals, thousands = int((as_decimals & ~as_thousands).sum()), int((as_thousands & ~as_decimals).sum())
    return decimals > thousands if max(decimals, thousands) > CLEAR_MAJORITY * min(decimals, thousands) else None


def _by_custom(shown: Sort, column_count: int, names: list[str], separator: str | None) -> tuple[bool, bool]:
    """Whether the mark is a decimal mark, and whether that is sure, by the habits that go with the file's look."""
    comma_country = separator == ";" or (separator != "," and not "".join(names).isascii())
    if comma_country == (shown is Sort.MAYBE_COMMA):
        return True, True
    # Several columns that never leave the thousands are less likely than three fixed decimals.
    return column_count >= 3, False


def _tell_doubt(table: Table, lexicon: Lexicon, column: int, shown: Sort, is_decimal: bool, journal: Journal) -> None:
    row = int((lexicon.sorts[table.cells.forms[:, column]] == shown).argmax())
    message = msg(
        "“{text}” on line {line:d} (column “{name}”) could hold a decimal mark or a thousands mark, and nothing in "
        "the file settles it. It was read as {meaning}. If that is wrong, set the decimal mark.",
        text=table.cells.text(row, column),
        line=table.line(row, column),
        name=table.names[column],
        meaning=msg("a number with three decimals") if is_decimal else msg("a whole number, in the thousands"),
    )
    journal.warn("reading-decimal-unsure", message, table.names[column])


def _tell_mixture(table: Table, lexicon: Lexicon, columns: Ints, other: Sort, journal: Journal) -> None:
    column = int(columns[0])
    row = int((lexicon.sorts[table.cells.forms[:, column]] == other).argmax())
    message = msg(
        "Both decimal marks are in use: “{text}” on line {line:d} goes against the rest. Each such number was read "
        "the only way it can be. Check these columns: {names}.",
        text=table.cells.text(row, column),
        line=table.line(row, column),
        names=first_few(tuple(table.names[column] for column in columns.tolist())),
    )
    journal.warn("reading-decimal-mixed", message)
