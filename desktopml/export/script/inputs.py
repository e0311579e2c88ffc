"""The files that a script reads: its table and its folds."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

from desktopml.engine.arrays import Ints
from desktopml.engine.modelling.study.result import StudyResult
from desktopml.engine.progress import Tick
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.data.summary import present_levels
from desktopml.views.pasting import FORMULA_STARTS


def guarded(text: str) -> str:
    """Text that itself starts with an apostrophe gets another, so that taking one off always gives the text back."""
    return f"'{text}" if text.lstrip(" ").startswith((*FORMULA_STARTS, "'")) else text


def levels_in_use(used: Dataset, names: Iterable[str], result: StudyResult) -> dict[str, tuple[str, ...]]:
    """A predictor's level that has no rows loses its name and keeps its place, which decides how it is coded."""
    present = {name: present_levels(used, name) for name in names if name in used.levels}
    levels = {
        name: tuple(each if each in found else "" for each in used.levels[name]) for name, found in present.items()
    }
    return levels | {str(result.spec.columns.target): result.classes} if result.classes else levels


def table_csv(used: Dataset, names: Sequence[str], numbered: Mapping[str, Ints], tick: Tick) -> bytes:
    """Numbers keep every digit, and dates are days since 1970. The `numbered` columns follow, counted from 1."""
    positions = [used.position(name) for name in names]
    texts = [tuple(map(guarded, used.levels[name])) if name in used.levels else None for name in names]

    def lines() -> Iterator[Iterable[str]]:
        yield map(guarded, (*names, *numbered))
        for row in range(used.row_count):
            tick(row, used.row_count)
            cells = map(_cell, used.values[row, positions].tolist(), texts)
            yield *cells, *(str(codes[row] + 1) for codes in numbered.values())

    return _csv(lines())


def folds_csv(result: StudyResult) -> bytes:
    return _csv([("fold", "row"), *zip((result.plan.folds + 1).tolist(), result.plan.rows.tolist(), strict=True)])


def _cell(value: float, levels: tuple[str, ...] | None) -> str:
    if value != value:
        return ""
    return repr(value).removesuffix(".0") if levels is None else levels[int(value)]


def _csv(lines: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue().encode("utf-8-sig", "replace")
