"""Rows that sum up other rows. As data they would be one enormous outlier."""

import re

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints
from desktopml.engine.data.reading.cells import MAYBE_POINT, Cells
from desktopml.engine.data.reading.lexicon import Lexicon, Sort, name_words

_SUMMARY = re.compile(
    r"(grand |sub ?)?tota(l|ls|is|les)( (geral|general))?|sum|soma|somatorio|mean|average|avg|media( geral)?"
    r"|median|mediana|sd|std|stdev|sem|dp|desvio padrao|standard deviation|variance|variancia"
    r"|min|max|minimum|maximum|minimo|maximo|count"
)
_MENTIONS_TOTAL = re.compile(r"\b(sub)?tota(l|ls|is)\b", re.IGNORECASE)
LONGEST_LABEL, ROWS_GLANCED_AT = 40, 1000
MOST_SUMMARY_ROWS, MOST_SUBTOTALS, COLUMNS_CHECKED = 10, 1000, 50


def summary_rows(cells: Cells, lexicon: Lexicon, number_columns: Ints) -> tuple[Bools, Bools]:
    """The rows that are summaries, and those that are only labelled as totals."""
    count = len(cells.forms)
    sure, labelled = np.zeros(count, bool), np.zeros(count, bool)
    if count < 3 or not len(number_columns):
        return sure, labelled
    numbers = _Numbers(cells, lexicon, number_columns[:COLUMNS_CHECKED])
    for row in range(count - 1, max(1, count - 1 - MOST_SUMMARY_ROWS), -1):
        if not _has_summary_label(cells, lexicon, row, number_columns):
            break
        sure[row] = True
    first = cells.forms[:, 0]
    labels = [
        form for form in np.flatnonzero(np.bincount(first[first > 0])).tolist() if _says_total(lexicon.texts[form])
    ]
    labelled = np.isin(first, labels) & ~sure
    if 0 < labelled.sum() <= MOST_SUBTOTALS:
        ordinary, start = ~labelled & ~sure, 0
        for row in np.flatnonzero(labelled).tolist():
            group = np.flatnonzero(ordinary[start:row]) + start
            sure[row] = numbers.adds_up(row, group) or numbers.adds_up(row, np.flatnonzero(ordinary))
            start = row + 1
    if not sure[-1] and count >= 5:
        has_gaps = bool((lexicon.sorts[cells.forms[-1]] == Sort.EMPTY).any())
        sure[-1] = numbers.adds_up(count - 1, np.flatnonzero(~sure[:-1]), columns_needed=1 if has_gaps else 2)
    # A label that many rows carry is a level: a gastrectomy can be total or subtotal.
    return sure, labelled & ~sure & (labelled.sum() <= max(1, count // 20))


def _says_total(text: str) -> bool:
    return ("ota" in text or "OTA" in text) and len(text) <= LONGEST_LABEL and bool(_MENTIONS_TOTAL.search(text))


def _has_summary_label(cells: Cells, lexicon: Lexicon, row: int, number_columns: Ints) -> bool:
    sorts = lexicon.sorts[cells.forms[row]]
    words = np.flatnonzero(sorts == Sort.WORD)
    if len(words) != 1 or (sorts[: words[0]] != Sort.EMPTY).any():
        return False
    form = cells.forms[row, words[0]]
    label = " ".join(name_words(lexicon.texts[form]))
    if not _SUMMARY.fullmatch(label) or (cells.forms[:, words[0]] == form).sum() > 1:
        return False
    # MAX is a gene and Max a name, so a short label counts only where it plainly is not one more row name.
    return (
        len(label) > 3 or label in ("sum", "avg") or words[0] in number_columns or _follows_summary(cells, lexicon, row)
    )


def _follows_summary(cells: Cells, lexicon: Lexicon, row: int) -> bool:
    neighbours = [form for form in cells.forms[row - 1 : row + 2 : 2, 0].tolist() if form > 0]
    return any(_SUMMARY.fullmatch(" ".join(name_words(lexicon.texts[form]))) for form in neighbours)


class _Numbers:
    def __init__(self, cells: Cells, lexicon: Lexicon, columns: Ints) -> None:
        self.cells, self.lexicon, self.columns = cells, lexicon, columns

    def adds_up(self, row: int, parts: Ints, columns_needed: int = 1) -> bool:
        """Whether the row holds the sums of `parts` in most of its numbers. It may hold means in the others."""
        matches = misses = 0
        for column in self.columns.tolist():
            if self.lexicon.sorts[self.cells.forms[row, column]] >= Sort.EMPTY:
                continue
            if self._holds_sum(row, parts, column):
                matches += 1
            elif (misses := misses + 1) > matches + 2:
                return False
        return matches >= max(columns_needed, misses)

    @np.errstate(over="ignore", invalid="ignore")
    def _holds_sum(self, row: int, parts: Ints, column: int) -> bool:
        totals = [float(total[0]) for total in self._readings(np.array([row]), column)]
        # An ordinary last row is settled by a glance, without adding up a million others.
        if (np.abs(self._readings(parts[:ROWS_GLANCED_AT], column)[0]) > max(map(abs, totals))).any():
            return False
        return any(map(_is_sum, totals, self._readings(parts, column)))

    def _readings(self, rows: Ints, column: int) -> tuple[Floats, Floats]:
        """The decimal mark is not settled yet, so 1.250 is tried both ways."""
        forms = self.cells.forms[rows, column]
        values = np.where(forms < 0, self.cells.values[rows, column], self.lexicon.values[forms])
        return values, np.where(self.lexicon.sorts[forms] >= MAYBE_POINT, values * 1000, values)


def _is_sum(total: float, values: Floats) -> bool:
    values = values[np.abs(values) > 0]
    return len(values) >= 2 and abs(total) > np.abs(values).max() and abs(values.sum() - total) <= 1e-4 * abs(total)
