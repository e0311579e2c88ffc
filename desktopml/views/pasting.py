"""Tables as text that a spreadsheet can paste, and text that it will not run."""

import csv
import io
import math
import re
from numbers import Real
from typing import Any

from desktopml.text import catalog, tr
from desktopml.views.blocks import Entry, Table, as_cell

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_SIGNED_NUMBER = re.compile(r"[+-]\d+([.,]\d+)?")


def tab_separated(table: Table) -> str:
    """Numbers keep their precision and take the language's decimal mark."""
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(
        map(_pasted, row) for row in (table.header, *table.rows)
    )
    return text.getvalue()


def not_a_formula(text: str) -> str:
    """Quoting does not keep a spreadsheet program from running a formula; an apostrophe does."""
    runs = text.lstrip(" ").startswith(FORMULA_STARTS) and not _SIGNED_NUMBER.fullmatch(text)
    return f"'{text}" if runs else text


def _pasted(entry: Entry) -> str:
    value: Any = as_cell(entry).value
    if isinstance(value, Real):
        return "" if math.isnan(value) else catalog().localised(format(value, ".15g"))
    return not_a_formula(tr(value or ""))
