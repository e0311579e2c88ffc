"""Dates in the usual spellings, with the day or the month first, and the months and quarters of a year."""

import re
from datetime import datetime, timedelta

from desktopml.engine.tables.data.dataset import EPOCH
from desktopml.engine.tables.reading.options import DateOrder

# English, Portuguese and Spanish, by their first three letters.
_MONTH_NAMES = "jan ene|feb fev|mar|apr abr|may mai|jun|jul|aug ago|sep set|oct out|nov|dec dez dic"
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-zç]{{0,6}}\.?"
_GAP = r"(?:[-/., ]|[ ]de[ ]|,[ ])?"
_DATE = re.compile(
    rf"""(?:(?P<first>\d{{4}}|\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<third>\d{{4}}|\d\d?)
    |(?P<day>\d\d?){_GAP}(?P<month>{_MONTH}){_GAP}(?P<year>\d{{4}}|\d\d)
    |(?P<month_first>{_MONTH})[ ](?P<late_day>\d\d?)(?:st|nd|rd|th)?,?[ ](?P<late_year>\d{{4}}))
    (?:(?:T|,?[ ]+)(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<seconds>\d\d(?:[.,]\d+)?))?[ ]?(?P<half>[ap]m)?
    [ ]?(?:Z|UTC|GMT)?(?:(?P<offset>[-+]\d\d?):?(?P<offset_minutes>\d\d)?)?)?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d)?", re.ASCII)
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)$", re.ASCII)
_YEAR = r"(?P<year>1[789]\d\d|20\d\d|2100)"
# With no day beside it, a word must be a month in full: "Marker 2010" only begins like one.
_WHOLE_MONTHS = """
january february march april june july august september sept october november december janeiro fevereiro marco
março marÇo abril maio junho julho agosto setembro outubro novembro dezembro enero febrero marzo mayo junio julio
septiembre octubre noviembre diciembre
"""
_NAMED_MONTH = rf"(?P<name>{'|'.join([*MONTHS, *_WHOLE_MONTHS.split()])})\.?"
_QUARTER = r"(?:[QT](?P<quarter>[1-4])|(?P<ordinal>[1-4])(?:[º°o]|st|nd|rd|th)? ?(?:[QT]|quarter|tri(?:m|mestre)?\.?))"
# 2010-1 and 2010/2 are more often semesters.
_PERIODS = tuple(
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"{_YEAR}(?:[-/]|-?M)(?P<month>0[1-9]|1[0-2])",
        rf"{_YEAR}M(?P<month>[1-9])",
        rf"(?P<month>0?[1-9]|1[0-2])[-/]{_YEAR}",
        *(rf"{part}{_GAP}{_YEAR}" for part in (_NAMED_MONTH, _QUARTER)),
        *(rf"{_YEAR}{_GAP}{part}" for part in (_NAMED_MONTH, _QUARTER)),
    )
)
DAY = timedelta(days=1)
# Databases write this moment for "never", and rounding its last fraction of a second would carry it past the calendar.
LATEST = datetime(9999, 12, 31, 23, 59, 59) - EPOCH
# Two-digit years from here on belong to the 1900s.
FIRST_OLD_YEAR = 50


def looks_like_date(text: str) -> bool:
    if _ISO.fullmatch(text):
        return True
    found = _DATE.fullmatch(text)
    if not found or not found["mark"]:
        return bool(found)
    lengths = len(found["first"]), len(found["second"]), len(found["third"])
    # 1.2.10 and 1-2-10 are more often codes.
    return lengths.count(4) == 1 or (found["mark"] == "/" and lengths[2] == 2) or lengths == (2, 2, 2)


def needs_order(text: str) -> bool:
    found = None if _ISO.fullmatch(text) else _DATE.fullmatch(text)
    return bool(found and found["first"] and len(found["first"]) < 4)


def days_since_1970(text: str, order: DateOrder) -> float | None:
    """None if there is no such date. A time with an offset becomes universal time."""
    try:
        if _ISO.fullmatch(text):
            return (datetime.fromisoformat(text) - EPOCH) / DAY
        found = _DATE.fullmatch(text)
        return min(_day(found, order) + _time_of_day(found) - EPOCH, LATEST) / DAY if found else None
    except (ValueError, OverflowError):
        return None


def period_start(text: str) -> float | None:
    """The first day of a month or quarter such as 2010-01 or 2010Q1, in days since 1970. None for any other text."""
    if not (found := next(filter(None, (pattern.fullmatch(text) for pattern in _PERIODS)), None)):
        return None
    parts = found.groupdict()
    if quarter := parts.get("quarter") or parts.get("ordinal"):
        month = 3 * int(quarter) - 2
    else:
        month = MONTHS[parts["name"][:3].lower()] if "name" in parts else int(parts["month"])
    return (datetime(int(parts["year"]), month, 1) - EPOCH) / DAY


def read_date(text: str, order: DateOrder | None = None) -> float | None:
    """Days since 1970, also for 20240131 and 2024-01. Without an `order`, None for the likes of 01/02/2024."""
    text = _COMPACT.sub(r"\1-\2-\3", text.strip())
    orders = [order] if order else [DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST]
    days = {days_since_1970(text, each) for each in orders} - {None}
    return days.pop() if len(days) == 1 else period_start(text)


def _day(found: re.Match[str], order: DateOrder) -> datetime:
    if not found["mark"]:
        year, day = found["year"] or found["late_year"], found["day"] or found["late_day"]
        month = str(MONTHS[(found["month"] or found["month_first"])[:3].lower()])
    elif len(found["first"]) == 4 or order is DateOrder.YEAR_FIRST:
        year, month, day = found.group("first", "second", "third")
    elif order is DateOrder.DAY_FIRST:
        day, month, year = found.group("first", "second", "third")
    else:
        month, day, year = found.group("first", "second", "third")
    century = 0 if len(year) == 4 else 1900 if int(year) >= FIRST_OLD_YEAR else 2000
    return datetime(century + int(year), int(month), int(day))


def _time_of_day(found: re.Match[str]) -> timedelta:
    if not found["hour"]:
        return timedelta()
    hour, minute = int(found["hour"]), int(found["minute"])
    if hour > 24 or minute > 59:
        raise ValueError("no such time")
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "pm")
    if offset := found["offset"]:
        hour, minute = hour - int(offset), minute - int(offset[0] + (found["offset_minutes"] or "0"))
    return timedelta(hours=hour, minutes=minute, seconds=float((found["seconds"] or "0").replace(",", ".")))
