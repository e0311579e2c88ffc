"""The files that a script reads: its table and its folds."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from desktopml.engine.data.dataset import Dataset
from desktopml.engine.progress import Tick
from desktopml.engine.study.fitting import fold_seed
from desktopml.engine.study.result import StudyResult
from desktopml.project.model import Project
from desktopml.views.pasting import FORMULA_STARTS


def guarded(text: str) -> str:
    """Text that itself starts with an apostrophe gets another, so that taking one off always gives the text back."""
    return f"'{text}" if text.lstrip(" ").startswith((*FORMULA_STARTS, "'")) else text


def levels_in_use(used: Dataset, names: Iterable[str], result: StudyResult) -> dict[str, tuple[str, ...]]:
    """A predictor keeps levels that have no rows, since their number decides how it is coded."""
    levels = {name: used.levels[name] for name in names if name in used.levels}
    return levels | {str(result.spec.columns.target): result.classes} if result.classes else levels


def columns_of_clean_file(project: Project, used: Dataset, names: Sequence[str]) -> list[str] | None:
    """The names in the user's own file, if a plain `read_csv` gets from it exactly what the study used."""
    path = Path(project.origin[0] if project.origin else "")
    if project.edits or not path.name.lower().endswith((".csv", ".csv.gz")) or not path.is_file():
        return None
    try:
        table = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
        levels: Mapping[str, tuple[str, ...]] = used.levels
        for name in levels.keys() & names:
            table[name] = table[name].map({level: code for code, level in enumerate(levels[name])})
        found = table[list(names)].to_numpy(float)
    except (OSError, EOFError, ValueError, KeyError):
        return None
    wanted = used.values[:, [used.position(name) for name in names]]
    return list(table.columns) if np.array_equal(found, wanted, equal_nan=True) else None


def table_csv(used: Dataset, names: Sequence[str], tick: Tick) -> bytes:
    """Numbers keep every digit, and dates are days since 1970."""
    positions = [used.position(name) for name in names]
    texts = [tuple(map(guarded, used.levels[name])) if name in used.levels else None for name in names]

    def lines() -> Iterator[Iterable[str]]:
        yield map(guarded, names)
        for row in range(used.row_count):
            tick(row, used.row_count)
            yield map(_cell, used.values[row, positions].tolist(), texts)

    return _csv(lines())


def folds_csv(result: StudyResult) -> bytes:
    plan = result.plan
    seeds = [fold_seed(result.spec.seed, plan, fold) for fold in range(plan.fold_count)]
    entries = zip(plan.folds.tolist(), plan.rows.tolist(), strict=True)
    return _csv([("fold", "row", "seed"), *((fold + 1, row, seeds[fold]) for fold, row in entries)])


def _cell(value: float, levels: tuple[str, ...] | None) -> str:
    if value != value:
        return ""
    return repr(value).removesuffix(".0") if levels is None else levels[int(value)]


def _csv(lines: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue().encode("utf-8-sig", "replace")
