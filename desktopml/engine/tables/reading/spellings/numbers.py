"""Numbers as people write them: with thousands marks, currency signs, units, brackets or a "less than"."""

import math
import re
import unicodedata
from typing import NamedTuple

from desktopml.engine.tables.reading.cells import COMMA, EXACT_DIGITS, MAYBE_COMMA, MAYBE_POINT, NO_MARK, POINT

CURRENCY = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽]|BRL|USD|EUR|GBP"
_AMOUNT = r"[kmμnpfd]?(?:g|[lL]|m|mol|M|s|Eq|U|UI|IU|Hz|Pa|V|W|Wh|J)|cm|Kg|KG|kcal|cal|lbs?|oz|ft|in|mi|ha"
_TIME = r"h|hr?s?|min|sec|seg|d|yrs?|(?i:years?|anos?|months?|meses|mês|weeks?|semanas?|days?|dias?|hours?|horas?)"
_MEASURE = rf"(?:[kcm]?m[23²³]|{_AMOUNT}|{_TIME})"
UNIT = rf"%|‰|[°o] ?[CF]|°|mmHg|bpm|ppm|ppb|rpm|mph|pts?|points|pontos|{_MEASURE}(?:/{_MEASURE})*"
_NUMBER = re.compile(
    rf"""(?P<bound>[<>]=?|[≤≥])?\ ?(?P<open>\()?(?P<sign>[-+])?\ ?(?P<before>{CURRENCY})?\ ?(?P<late_sign>-|\()?
    (?P<digits>\d+(?:[.,'’\ ]\d+)*\.?|[.,]\d+)(?P<exponent>[eE][-+]?\d{{1,3}})?
    \ ?(?P<after>{CURRENCY}|{UNIT})?(?P<close>\))?(?P<last_sign>-)?""",
    re.VERBOSE | re.ASCII,
)
# Groups of three, or of two as in India, then perhaps a decimal part.
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([.,'’ ])(?:\d{3}\2)*\d{3})|[1-9]\d?(?:(,)\d\d)+,\d{3})(?:([.,])(\d+))?")
_UNGROUPED = re.compile(r"(\d*)(?:([.,])(\d*))?")
_CODE = re.compile(rf"0\d+|\d{{{EXACT_DIGITS + 1},}}")
_DASHES = str.maketrans("−–‐‑", "----")


class WrittenNumber(NamedTuple):
    # A doubtful mark is read as a decimal mark.
    value: float
    mark: int
    unit: str
    # The sign of a cell that only gives a bound, as <0.5 does.
    bound: str
    # Whether the digits would not survive as a number: leading zeros, or more digits than a number can hold.
    code: bool


def written_number(text: str) -> WrittenNumber | None:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    found = _NUMBER.fullmatch(text)
    if not found or not (digits := _read_digits(found["digits"])):
        return None
    bracketed = bool(found["open"]) or found["late_sign"] == "("
    minus_signs = (found["sign"] == "-") + (found["late_sign"] == "-") + bool(found["last_sign"]) + bracketed
    if bracketed != bool(found["close"]) or minus_signs > 1 or (found["before"] and found["after"]):
        return None
    plain, mark = digits
    value = float(plain + (found["exponent"] or ""))
    if not math.isfinite(value):
        return None
    if found["exponent"]:
        mark = {MAYBE_POINT: POINT, MAYBE_COMMA: COMMA}.get(mark, mark)
    unit = found["before"] or found["after"] or ""
    return WrittenNumber(
        -value if minus_signs else value, mark, unit, found["bound"] or "", bool(_CODE.fullmatch(text))
    )


def read_number(text: str, decimal_comma: bool) -> float | None:
    """A bare number, without a unit or a limit. `decimal_comma` settles only the likes of 1.250."""
    number = written_number(text.strip())
    if number is None or number.unit or number.bound:
        return None
    thousands = number.mark == (MAYBE_POINT if decimal_comma else MAYBE_COMMA)
    return float(round(number.value * 1000)) if thousands else number.value


def _read_digits(digits: str) -> tuple[str, int] | None:
    """The digits as Python reads them, and the decimal mark that they show."""
    if found := _UNGROUPED.fullmatch(digits):
        whole, mark, decimals = found.groups("")
        if not decimals:
            return whole, NO_MARK
        if len(decimals) == 3 and 1 <= len(whole) <= 3 and whole[0] != "0":
            return f"{whole}.{decimals}", MAYBE_POINT if mark == "." else MAYBE_COMMA
        return f"{whole}.{decimals}", POINT if mark == "." else COMMA
    if not (found := _GROUPED.fullmatch(digits)):
        return None
    whole, group_mark, indian_mark, mark, decimals = found.groups("")
    group_mark = group_mark or indian_mark
    if mark == group_mark:
        return None
    shown = POINT if mark == "." or group_mark == "," else COMMA if mark == "," or group_mark == "." else NO_MARK
    return f"{whole.replace(group_mark, '')}.{decimals}", shown
