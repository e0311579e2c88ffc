"""Elapsed times in a worksheet, which the library gives in several shapes that lose or misplace whole days."""

import re
from datetime import date, datetime, time, timedelta
from typing import Any

HOUR = timedelta(hours=1)
# Excel shows day 1 as 1 January 1900, and counts a 29 February that the year did not have.
_DAY_ZERO, _AFTER_LEAP_DAY = datetime(1899, 12, 31), datetime(1900, 3, 1)
# How OpenDocument writes 24 hours or more.
_WRITTEN = re.compile(r"(-?)PT(\d+)H(\d+)M(\d+(?:\.\d+)?)S")


def convert_durations(rows: list[list[Any]]) -> list[int]:
    """Turns durations into hours, and gives their columns. A column with nothing but times of day is left alone."""
    columns = [place for place, cells in enumerate(zip(*rows, strict=True)) if _holds_durations(cells)]
    for place in columns:
        for row in rows:
            row[place] = _hours(row[place])
    return columns


def _holds_durations(cells: tuple[Any, ...]) -> bool:
    types = set(map(type, cells))
    if timedelta in types or (str in types and any(_WRITTEN.fullmatch(cell) for cell in cells if type(cell) is str)):
        return True
    if not types & {time, datetime}:
        return False
    return {cell.year for cell in cells if isinstance(cell, date)} == {1900}


def _hours(cell: Any) -> Any:
    match cell:
        case timedelta():
            return cell / HOUR
        case time():
            return (datetime.combine(_DAY_ZERO, cell) - _DAY_ZERO) / HOUR
        case date(year=1900):
            moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
            return (moment - _DAY_ZERO) / HOUR + 24 * (moment >= _AFTER_LEAP_DAY)
        case str() if found := _WRITTEN.fullmatch(cell):
            hours = int(found[2]) + int(found[3]) / 60 + float(found[4]) / 3600
            return -hours if found[1] else hours
    return cell
