"""Rows that sum up other rows. As data they would be one enormous outlier."""

import re
from collections.abc import Callable

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints
from desktopml.engine.tables.reading.cells import MAYBE_POINT, Cells
from desktopml.engine.tables.reading.spellings.lexicon import Lexicon, Sort, plain_words

_SUMMARY = re.compile(
    r"(grand |sub ?)?tota(l|ls|is|les)( (geral|general))?|sum|soma|somatorio|mean|average|avg|media( geral)?"
    r"|median|mediana|sd|std|stdev|sem|dp|desvio padrao|standard deviation|variance|variancia"
    r"|min|max|minimum|maximum|minimo|maximo|count"
)
_HTSEQ_COUNTERS = ("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique")
# These are also levels: a surgery can be total, and an income average.
_SUM_OR_LEVEL, _MEAN_OR_LEVEL = ("total", "subtotal"), ("media", "average")
_MENTIONS_TOTAL = re.compile(r"\b(sub)?tota(l|ls|is)\b", re.IGNORECASE)
LONGEST_LABEL, ROWS_GLANCED_AT, SMALL_COUNT = 40, 1000, 20
MOST_SUMMARY_ROWS, MOST_SUBTOTALS, COLUMNS_CHECKED = 10, 1000, 50


def summary_rows(cells: Cells, lexicon: Lexicon, number_columns: Ints) -> tuple[Bools, Bools]:
    """The rows that are summaries, and those that are only labelled as totals."""
    count = len(cells.forms)
    sure = np.zeros(count, bool)
    if count < 3 or not len(number_columns):
        return sure, sure
    numbers = _Numbers(cells, lexicon, number_columns[:COLUMNS_CHECKED])
    for row in range(count - 1, max(1, count - 1 - MOST_SUMMARY_ROWS), -1):
        if not _has_summary_label(cells, lexicon, row, number_columns) or _is_level(cells, lexicon, row, numbers):
            break
        sure[row] = True
    labelled = np.isin(cells.forms[:, 0], _forms_of_totals(lexicon.texts)) & ~sure
    if 0 < labelled.sum() <= MOST_SUBTOTALS:
        sure[_subtotals(np.flatnonzero(labelled), np.flatnonzero(~labelled & ~sure), numbers)] = True
    if not sure[-1] and count >= 5 and not numbers.holds_small_counts(count - 1):
        has_gaps = bool((lexicon.sorts[cells.forms[-1]] == Sort.EMPTY).any())
        sure[-1] = numbers.adds_up(count - 1, np.flatnonzero(~sure[:-1]), columns_needed=1 if has_gaps else 2)
    # A label that many rows carry is a level: a gastrectomy can be total or subtotal.
    return sure, labelled & ~sure & (labelled.sum() <= max(1, count // 20))


def _subtotals(labelled: Ints, ordinary: Ints, numbers: "_Numbers") -> list[int]:
    """Among many rows with the level "Total", a few add up by chance. So either most of them do, or none counts."""
    groups = np.split(ordinary, np.searchsorted(ordinary, labelled))
    rows = list(zip(labelled.tolist(), groups, strict=False))
    sums = [row for row, group in rows if numbers.adds_up(row, group) or numbers.adds_up(row, ordinary)]
    copies = [row for row, group in rows if sums and numbers.copies(row, group)]
    return sums + copies if 2 * len(sums + copies) > len(labelled) else []


def _is_level(cells: Cells, lexicon: Lexicon, row: int, numbers: "_Numbers") -> bool:
    """Whether the row's label stands among labels that repeat, and its numbers do not bear the label out."""
    column = int(np.argmax(lexicon.sorts[cells.forms[row]] == Sort.WORD))
    above = cells.forms[:row, column][cells.forms[:row, column] > 0][:ROWS_GLANCED_AT]
    if len(np.unique(above)) == len(above) or _follows_summary(cells, lexicon, row):
        return False
    label, parts = plain_words(cells.text(row, column)), np.flatnonzero(cells.forms[:row, column] > 0)
    if label in _SUM_OR_LEVEL:
        return not numbers.dwarfs(row, parts) and not numbers.adds_up(row, parts)
    return label.startswith(("min", "max")) or (label in _MEAN_OR_LEVEL and not numbers.averages(row, parts))


def _forms_of_totals(texts: list[str]) -> list[int]:
    # The plain search comes first, as there may be a million identifiers.
    likely = [form for form, text in enumerate(texts) if "ota" in text or "OTA" in text]
    return [form for form in likely if len(texts[form]) <= LONGEST_LABEL and _MENTIONS_TOTAL.search(texts[form])]


def _has_summary_label(cells: Cells, lexicon: Lexicon, row: int, number_columns: Ints) -> bool:
    sorts = lexicon.sorts[cells.forms[row]]
    words = np.flatnonzero(sorts == Sort.WORD)
    if len(words) != 1 or (sorts[: words[0]] != Sort.EMPTY).any():
        return False
    form = cells.forms[row, words[0]]
    if lexicon.texts[form] in _HTSEQ_COUNTERS:
        return True
    label = plain_words(lexicon.texts[form])
    if not _SUMMARY.fullmatch(label) or (cells.forms[:, words[0]] == form).sum() > 1:
        return False
    # MAX is a gene and Max a name, so a short label counts only where it plainly is not one more row name.
    return (
        len(label) > 3 or label in ("sum", "avg") or words[0] in number_columns or _follows_summary(cells, lexicon, row)
    )


def _follows_summary(cells: Cells, lexicon: Lexicon, row: int) -> bool:
    first = cells.forms[:, 0]
    neighbours = [form for form in first[row - 1 : row + 2 : 2].tolist() if form > 0 and (first == form).sum() == 1]
    return any(_SUMMARY.fullmatch(plain_words(lexicon.texts[form])) for form in neighbours)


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

    def copies(self, row: int, parts: Ints) -> bool:
        """As the subtotal of a single row does."""
        return len(parts) == 1 and self._mostly(row, parts, lambda value, others: value == others[0])

    def dwarfs(self, row: int, parts: Ints) -> bool:
        """As the total of a longer list does, of which the table shows a part."""
        return self._mostly(row, parts, lambda value, others: value > 2 * np.abs(others).max())

    def averages(self, row: int, parts: Ints) -> bool:
        return self._mostly(row, parts, lambda value, others: abs(value - others.mean()) <= 0.1 * others.std())

    def holds_small_counts(self, row: int) -> bool:
        """These are often the sums of sparse columns by chance."""
        values = self.lexicon.numbers(self.cells, (np.array([row]), self.columns))
        others = self.lexicon.numbers(self.cells, (np.s_[:ROWS_GLANCED_AT], self.columns))[:, ~np.isnan(values)]
        return not (np.abs(values) > SMALL_COUNT).any() and not (others % 1 > 0).any()

    @np.errstate(over="ignore", invalid="ignore")
    def _mostly(self, row: int, parts: Ints, holds: Callable[[float, Floats], bool]) -> bool:
        """Whether it holds between the row's number and the others' in at least half of the columns."""
        found = []
        for column in self.columns.tolist():
            readings = [each[~np.isnan(each)] for each in self._readings(np.append(parts, row), column)]
            if self.lexicon.sorts[self.cells.forms[row, column]] < Sort.EMPTY and len(readings[0]) > 1:
                found.append(any(holds(values[-1], values[:-1]) for values in readings))
        return 2 * sum(found) >= len(found) > 0

    @np.errstate(over="ignore", invalid="ignore")
    def _holds_sum(self, row: int, parts: Ints, column: int) -> bool:
        totals = [float(total[0]) for total in self._readings(np.array([row]), column)]
        # An ordinary last row is settled by a glance, without adding up a million others.
        if (np.abs(self._readings(parts[:ROWS_GLANCED_AT], column)[0]) > max(map(abs, totals))).any():
            return False
        return any(map(_is_sum, totals, self._readings(parts, column)))

    def _readings(self, rows: Ints, column: int) -> tuple[Floats, Floats]:
        """The decimal mark is not settled yet, so 1.250 is tried both ways."""
        values = self.lexicon.numbers(self.cells, (rows, column))
        return values, np.where(
            self.lexicon.sorts[self.cells.forms[rows, column]] >= MAYBE_POINT, values * 1000, values
        )


def _is_sum(total: float, values: Floats) -> bool:
    values = values[np.abs(values) > 0]
    return len(values) >= 2 and abs(total) > np.abs(values).max() and abs(values.sum() - total) <= 1e-4 * abs(total)
