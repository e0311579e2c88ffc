"""Columns of dates, and whether the day or the month comes first in a file."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from desktopml.engine.arrays import Floats
from desktopml.engine.progress import Tick, part_of
from desktopml.engine.tables.reading.columns.column import Column
from desktopml.engine.tables.reading.journal import Journal
from desktopml.engine.tables.reading.options import Answer, DateOrder, ReadOptions, RefusedAsRead
from desktopml.engine.tables.reading.spellings.dates import days_since_1970, needs_order, period_start
from desktopml.engine.tables.reading.spellings.lexicon import TEXTS_PER_STEP, Sort, plain_words
from desktopml.text import msg, plural

DATES_CHECKED = 3000
# Up to a year of months may well be meant as categories or batches.
MOST_PERIODS_AS_LABELS = 12
_DATE_NAME = re.compile(r"\b(date|dob)\b|^(data|dt)\b")
# Any amount can look like a count of days, and "data usage" and "sales to date" are amounts.
_SURE_DATE_NAME = re.compile(
    r"(?<!to )\b(date|dob)\b|^dt\b"
    r"|^data (d[aeo] |nasc|colet|entr|sai|alta|obito|inic|fi[mn]|exame|consult|intern|admis|cadastr|diag|venda|compra)"
)
# A spreadsheet counts days from the end of 1899. These counts are 1970, and the years 1927 and 2064.
SERIAL_1970, FIRST_SERIAL, LAST_SERIAL = 25_569, 10_000, 60_000
ORDER_NAMES = {
    DateOrder.DAY_FIRST: msg("day, month, year"),
    DateOrder.MONTH_FIRST: msg("month, day, year"),
    DateOrder.YEAR_FIRST: msg("year, month, day"),
}
_ORDER_ANSWERS = {
    DateOrder.DAY_FIRST: msg("Day first"),
    DateOrder.MONTH_FIRST: msg("Month first"),
    DateOrder.YEAR_FIRST: msg("Year first"),
}


def holds_dates(column: Column) -> bool:
    dates = int(column.census[Sort.DATE])
    if not dates:
        return bool(_DATE_NAME.search(plain_words(column.name))) and _numbered_days(column) is not None
    others = column.number_count + int(column.census[Sort.WORD])
    if dates <= others or others > max(1, dates // 4):
        return False
    sample = [column.lexicon.texts[form] for form in _date_forms(column)[:50]]
    real = sum(any(days_since_1970(text, order) is not None for order in DateOrder) for text in sample)
    return 2 * real > len(sample)


def holds_periods(column: Column) -> bool:
    """Whether every cell is a month or a quarter, and they are too many, or repeat too little, to be categories."""
    words = column.sorts == Sort.WORD
    if column.number_count or column.census[Sort.DATE] or not words.any():
        return False
    texts = column.lexicon.texts
    if period_start(texts[column.forms[words.argmax()]]) is None:
        return False
    forms, count = np.unique(column.forms[words]).tolist(), int(words.sum())
    enough = len(forms) > MOST_PERIODS_AS_LABELS or len(forms) == count >= 5
    return enough and all(period_start(texts[form]) is not None for form in forms)


def finish_dates(columns: list[Column], journal: Journal, tick: Tick) -> None:
    fitting = []
    for column in columns:
        tick(0, 1)
        fitting.append(_fitting_orders(column))
    asked = journal.options.date_order
    shown = {orders[0] for orders, clash in fitting if len(orders) == 1 and not clash}
    usual = asked or (shown.pop() if len(shown) == 1 else None if shown else journal.options.likely_date_order)
    for index, (column, (orders, clash)) in enumerate(zip(columns, fitting, strict=True)):
        order = usual if usual and (usual in orders or (asked and clash)) else next(iter(orders), DateOrder.DAY_FIRST)
        if not asked and (clash or (len(orders) > 1 and order is not usual)):
            _ask_order(column, orders, clash, journal)
        elif orders and order is not asked:
            message = msg("The dates in “{name}” were read as {order}.", name=column.name, order=ORDER_NAMES[order])
            journal.note("reading-dates", message, column.name)
        if orders:
            journal.options = replace(journal.options, date_order=usual or order)
        _convert(column, order, journal, part_of(tick, index, 1, len(columns)))


def _numbered_days(column: Column) -> Floats | None:
    """The days meant by a column in which all is like 20230415, or like a spreadsheet's 45031."""
    if not column.number_count or column.other_count or column.special:
        return None
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    if FIRST_SERIAL <= low <= high <= LAST_SERIAL and _SURE_DATE_NAME.search(plain_words(column.name)):
        return column.values - SERIAL_1970
    if not 1900_01_01 <= low <= high <= 2100_12_31 or (column.values % 1 > 0).any():
        return None
    present = ~np.isnan(column.values)
    numbers, places = np.unique(column.values[present].astype(int), return_inverse=True)
    texts = (f"{number // 10_000}-{number // 100 % 100:02}-{number % 100:02}" for number in numbers.tolist())
    days = np.full(len(present), np.nan)
    days[present] = np.array([days_since_1970(text, DateOrder.YEAR_FIRST) for text in texts], float)[places]
    return None if np.isnan(days[present]).any() else days


def _date_forms(column: Column) -> list[int]:
    return list(np.unique(column.forms[column.sorts == Sort.DATE]).tolist())


def _fitting_orders(column: Column) -> tuple[list[DateOrder], list[int]]:
    """The orders under which most of the dates exist, and a form of each order if the column has dates of both.

    No order is given for dates that can be read only one way.
    """
    forms, texts = _date_forms(column), column.lexicon.texts
    if not (forms := [form for form in forms[:: 1 + len(forms) // DATES_CHECKED] if needs_order(texts[form])]):
        return [], []
    days = {order: np.array([days_since_1970(texts[form], order) for form in forms], float) for order in DateOrder}
    exists = {order: ~np.isnan(days[order]) for order in DateOrder}
    most = max(fits.sum() for fits in exists.values())
    best = [order for order in DateOrder if exists[order].sum() == most]
    if len(best) > 1 and DateOrder.YEAR_FIRST in best:
        # Most dates such as 23/12/31 exist year first too. That is rare, unless it brings them far closer together.
        year_first, other = (np.ptp(days[order][exists[order]]) if most else 0 for order in (best[-1], best[0]))
        best = best if most >= 5 and 5 * year_first < other else best[:-1]
    day_first, month_first = exists[DateOrder.DAY_FIRST], exists[DateOrder.MONTH_FIRST]
    only = (day_first & ~month_first, month_first & ~day_first)
    clash = best != [DateOrder.YEAR_FIRST] and all(each.any() for each in only)
    return best, [forms[each.argmax()] for each in only] if clash else []


def _ask_order(column: Column, orders: list[DateOrder], clash: list[int], journal: Journal) -> None:
    if clash:
        orders, other = [DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST], column.example(column.rows_with(clash[1:]))
        message = msg(
            "“{name}” has the day first in “{text}” on line {line:d}, and the month first in “{other}” on line "
            "{other_line:d}. Mend the file, or choose one order: dates that do not exist in it become missing.",
            other=other["text"],
            other_line=other["line"],
            **column.example(column.rows_with(clash[:1])),
        )
    else:
        texts = {form: column.lexicon.texts[form] for form in _date_forms(column)[:DATES_CHECKED]}
        differ = [form for form, text in texts.items() if len({days_since_1970(text, each) for each in orders}) > 1]
        if not differ:
            return
        message = msg(
            "In “{name}”, “{text}” on line {line:d} is a date in more than one order of day, month and year, and the "
            "file does not settle which.",
            **column.example(column.rows_with(differ)),
        )
    answers = tuple(Answer(_ORDER_ANSWERS[order], ReadOptions(date_order=order)) for order in orders)
    journal.ask(message, answers, column.name)


def _convert(column: Column, order: DateOrder, journal: Journal, tick: Tick) -> None:
    if not column.census[Sort.DATE] and (numbered := _numbered_days(column)) is not None:
        example = column.example(~np.isnan(numbered))
        message = msg("In “{name}”, numbers such as “{text}” on line {line:d} were read as dates.", **example)
        journal.note("reading-dates", message, column.name)
        column.values[:] = numbered
        return
    # Among whole dates, a bare month is a date that lacks its day.
    periods = not column.census[Sort.DATE]
    read = period_start if periods else partial(days_since_1970, order=order)
    written = column.sorts == (Sort.WORD if periods else Sort.DATE)
    forms, places = np.unique(column.forms[written], return_inverse=True)
    days = np.empty(len(forms))
    for start in range(0, len(forms), TEXTS_PER_STEP):
        tick(start, len(forms))
        batch = slice(start, start + TEXTS_PER_STEP)
        days[batch] = np.array([read(column.lexicon.texts[form]) for form in forms[batch].tolist()], float)
    values = np.full(len(written), np.nan)
    values[written] = days[places]
    _tell_strays(column, values, journal)
    if periods and written.any() and column.name not in dict(journal.options.kinds):
        message = msg(
            "In “{name}”, each month or quarter, such as “{text}” on line {line:d}, was read as the date of its first "
            "day. To predict from it as a category, change its kind.",
            **column.example(written),
        )
        journal.note("reading-dates", message, column.name)
    column.values[:] = values


def _tell_strays(column: Column, values: Floats, journal: Journal) -> None:
    strays = np.isnan(values) & ((column.sorts < Sort.EMPTY) | (column.sorts >= Sort.INFINITE))
    if strays.any() and np.isnan(values).all():
        raise RefusedAsRead(
            msg(
                "“{name}” should hold dates, but it has none: line {line:d} has “{text}”. "
                "Choose another kind for it, or another order of dates.",
                **column.example(strays),
            )
        )
    if strays.any():
        message = plural(
            "“{name}” holds dates, but “{text}” on line {line:d} is not a date that exists and was read as missing.",
            "“{name}” holds dates, but {count} cells are not dates that exist, such as “{text}” on line {line:d}. "
            "They were read as missing.",
            int(strays.sum()),
            **column.example(strays),
        )
        journal.warn("reading-stray-cells", message, column.name)
