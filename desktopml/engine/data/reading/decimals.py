"""Settles whether 1.250 is one and a quarter or one thousand two hundred and fifty."""

from dataclasses import replace

import numpy as np

from desktopml.engine.arrays import Bools, Ints
from desktopml.engine.data.reading.cells import Table
from desktopml.engine.data.reading.journal import Journal
from desktopml.engine.data.reading.lexicon import Lexicon, Sort
from desktopml.text import first_few, msg

COLUMNS_CHECKED = 200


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
    return np.where(against > with_mark, not comma, comma)


def _guess(table: Table, lexicon: Lexicon, census: Ints, columns: Ints, journal: Journal) -> bool:
    """Every number with a mark has three digits after it."""
    shown = (
        Sort.MAYBE_POINT
        if census[columns, Sort.MAYBE_POINT].sum() >= census[columns, Sort.MAYBE_COMMA].sum()
        else Sort.MAYBE_COMMA
    )
    separator = journal.options.separator
    if shown is Sort.MAYBE_POINT and separator == ",":
        return False
    columns = columns[census[columns, shown] > 0]
    forms, values = table.cells.forms[:, columns[:COLUMNS_CHECKED]], table.cells.values[:, columns[:COLUMNS_CHECKED]]
    sorts = lexicon.sorts[forms]
    unmarked = np.abs(np.where(forms < 0, values, lexicon.values[forms])[sorts == Sort.NO_MARK])
    money = any(
        lexicon.special[form].unit.endswith(("$", "€", "£"))
        for form in np.unique(forms[lexicon.is_special[forms]]).tolist()
    )
    if (unmarked >= 1000).any():
        # Whoever wrote 1250 in the same column does not mark thousands.
        is_decimal, sure = True, True
    elif money or (unmarked > 0).any():
        # 906 beside 1.108: with three fixed decimals it would have been 906.000.
        is_decimal, sure = False, money
    else:
        is_decimal = separator != "," and (separator == ";") == (shown is Sort.MAYBE_COMMA)
        if separator not in (",", ";") and shown is Sort.MAYBE_COMMA:
            # Three fixed decimals leave no whole numbers about; counts and prices come with some.
            is_decimal = not census[:, Sort.NO_MARK].any()
        sure = is_decimal and separator != ";" and shown is Sort.MAYBE_POINT
        sure |= is_decimal and separator == ";"
    if not sure:
        row, place = np.argwhere(sorts == shown)[0]
        column = int(columns[place])
        value = float(values[row, place] if forms[row, place] < 0 else lexicon.values[forms[row, place]])
        message = msg(
            "“{text}” on line {line:d} (column “{name}”) could hold a decimal mark or a thousands mark, and nothing in "
            "the file settles it. It was read as {value}. If that is wrong, set the decimal mark.",
            text=table.cells.text(row, column),
            line=table.line(row, column),
            name=table.names[column],
            value=msg("{value:.3f}, a number with decimals", value=value)
            if is_decimal
            else msg("{value:d}, a whole number", value=value * 1000),
        )
        journal.warn("reading-decimal-unsure", message)
    return is_decimal == (shown is Sort.MAYBE_COMMA)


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
