"""Changing what kind of thing a column holds."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from desktopml.engine.data.dataset import EPOCH, Kind, iso_date
from desktopml.engine.data.edits.draft import WORDED, Draft, look_up
from desktopml.text import Message, msg

KIND_NAMES = {
    Kind.NUMERIC: msg("Number"),
    Kind.CATEGORICAL: msg("Category"),
    Kind.IDENTIFIER: msg("Identifier"),
    Kind.DATE: msg("Date"),
    Kind.TEXT: msg("Free text"),
}


@dataclass(frozen=True)
class ChangeKind:
    """Text that is no number or date becomes missing. A date becomes a number as days since 1970."""

    column: str
    kind: Kind
    decimal_comma: bool = False
    day_first: bool = True

    def apply(self, draft: Draft) -> None:
        before, values = draft.kind(self.column), draft.column(self.column)
        if before in WORDED and self.kind in WORDED:
            draft.kinds[draft.position(self.column)] = self.kind
        elif before in WORDED:
            draft.set_numbers(self.column, self.kind, look_up(values, list(map(self.read, draft.levels[self.column]))))
        elif self.kind in WORDED:
            distinct = np.unique(values[~np.isnan(values)])
            codes = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
            write = iso_date if before is Kind.DATE else number_text
            draft.set_levels(self.column, self.kind, codes, [write(value) for value in distinct.tolist()])
        elif before is Kind.NUMERIC and self.kind is Kind.DATE:
            # 20240131 is a date, but a bare count of days has no known origin.
            ChangeKind(self.column, Kind.TEXT).apply(draft)
            self.apply(draft)
        else:
            draft.set_numbers(self.column, self.kind, values)

    def read(self, text: str) -> float:
        """The number or date that the text stands for, or NaN."""
        return read_date(text, self.day_first) if self.kind is Kind.DATE else read_number(text, self.decimal_comma)

    def describe(self) -> Message:
        return msg("Change the kind of “{column}” to: {kind}", column=self.column, kind=KIND_NAMES[self.kind])


def number_text(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")


def read_number(text: str, decimal_comma: bool) -> float:
    """NaN unless the text is a number. A thousands mark counts only between groups of three digits."""
    decimal, thousands = ",." if decimal_comma else ".,"
    whole, mark, fraction = text.strip().replace("−", "-").partition(decimal)
    first, *groups = whole.split(thousands)
    if groups and (any(len(group) != 3 for group in groups) or first.lstrip("+-") in ("", "0")):
        return math.nan
    try:
        number = float("".join([first, *groups, "." if mark else "", fraction]))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) and "_" not in text else math.nan


def read_date(text: str, day_first: bool) -> float:
    """Days since 1970, or NaN."""
    try:
        moment = datetime.fromisoformat(text).replace(tzinfo=None)
    except ValueError:
        try:
            slashed = text.replace("-", "/").replace(".", "/")
            moment = datetime.strptime(slashed, "%d/%m/%Y" if day_first else "%m/%d/%Y")
        except ValueError:
            return math.nan
    return (moment - EPOCH) / timedelta(days=1)
