"""Dates and durations in SPSS and Stata files, which store them as numbers under a display format."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

SECONDS_PER_HOUR, SECONDS_PER_DAY = 3600, 86_400
# Beyond ten years, a Stata value that is shown as a time of day is a date with its day hidden.
LONGEST_DURATION = 3653 * SECONDS_PER_DAY
_SPSS_START, _STATA_START = datetime(1582, 10, 14), datetime(1960, 1, 1)
_SPSS_DATE = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*")
_SPSS_DURATION = re.compile(r"[DM]?TIME[\d.]*")
_STATA_DAY, _STATA_MOMENT = re.compile(r"%-?t?d.*"), re.compile(r"%-?t[cC].*")
_STATA_CLOCK = re.compile(r"%-?t[cC]([Hh]{2}|MM|mm|SS|ss|\.s+|[apAP]\.?[mM]\.?|[:._ ])+")


class Clock(NamedTuple):
    """What one unit of a variable is, and when its count starts. A duration has no start."""

    seconds: float
    start: datetime | None = None

    def read(self, count: float) -> datetime | float | None:
        """A date, or the hours of a duration. None is a date outside the calendar."""
        if self.start is None:
            return count * self.seconds / SECONDS_PER_HOUR
        try:
            moment = self.start + timedelta(seconds=round(count * self.seconds))
        except OverflowError:
            return None
        # A code such as 0 or 999 falls within the first weeks of SPSS's calendar.
        return None if self.start == _SPSS_START and moment.year <= self.start.year else moment


def clock_of(display_format: str, largest: float) -> Clock | None:
    """None for a variable that is neither a date nor a duration. `largest` is the size of its largest value."""
    if _SPSS_DATE.fullmatch(display_format):
        return Clock(1, _SPSS_START)
    if _SPSS_DURATION.fullmatch(display_format):
        return Clock(1)
    if _STATA_DAY.fullmatch(display_format):
        return Clock(SECONDS_PER_DAY, _STATA_START)
    if _STATA_CLOCK.fullmatch(display_format) and largest / 1000 < LONGEST_DURATION:
        return Clock(0.001)
    return Clock(0.001, _STATA_START) if _STATA_MOMENT.fullmatch(display_format) else None
