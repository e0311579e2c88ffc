"""A batch that no column holds: a second one that cuts across the first, or the start of the samples' names."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from desktopml.engine.progress import Tick
from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset, Kind, shortest
from desktopml.engine.tables.data.roles.batch import BATCH
from desktopml.engine.tables.edits import AddColumn
from desktopml.engine.tables.health.doubts.batches import BATCHES, chances_with_target, confounds, likely_batches
from desktopml.engine.tables.health.doubts.contract import Doubt, DoubtKind
from desktopml.engine.tables.health.doubts.likeness import Likeness
from desktopml.engine.tables.health.doubts.survey import MOST_BATCHES, RELATED, Survey
from desktopml.text import msg, sentences

# The prefix of P1-007 is P1, and that of AB007 is AB.
_PREFIX = re.compile(r"[^\W_]+(?=[\W_]+[^\W_])|\D*")
FEWEST_PER_PREFIX = 5


def _find(dataset: Dataset, columns: Columns, tick: Tick) -> Iterator[Doubt]:
    names = [name for name in dataset.levels if _names_samples(dataset, name)]
    if columns.target is None or (columns.batch is None and not names):
        return
    survey = Survey(dataset, columns, by_sample=True)
    if columns.batch is not None:
        for doubt in likely_batches(survey, tick, crossed=True):
            remedy = msg("The batch needs to be a column that combines the two.")
            yield replace(doubt, code=MISSING_BATCH.code, message=sentences(doubt.message, remedy))
    for place, name in enumerate(names):
        tick(place, len(names))
        yield from _by_prefix(survey, name, len(names))


def _names_samples(dataset: Dataset, name: str) -> bool:
    """Return whether it is an identifier with too many values to be a batch itself."""
    many = min(MOST_BATCHES, dataset.row_count / 2)
    return dataset.kind(name) is Kind.IDENTIFIER and len(dataset.levels.get(name, ())) > many


def _by_prefix(survey: Survey, name: str, tried: int) -> Iterator[Doubt]:
    prefixes, codes = np.unique(_labels(survey.dataset, name, survey.rows.tolist()), return_inverse=True)
    if not 2 <= len(prefixes) <= min(MOST_BATCHES, len(codes) / FEWEST_PER_PREFIX):
        return
    if (related := chances_with_target(survey, [codes])[0]) >= RELATED:
        return
    # A prefix that only spells the class leaves no difference once the class is allowed for.
    places = survey.affordable(np.arange(len(codes)))
    likeness = Likeness(survey.ranks(places), survey.arm_columns(places), survey.batch_columns(places))
    if confounds(likeness.chance(survey.within_batches(codes)[places]), related, tried):
        message = msg(
            "The names in “{name}” start in {count} ways, which go with “{target}”. The measurements differ between "
            "them too, even in rows with the same outcome. If they stand for batches or sites, a model could score "
            "well just by recognising them, and the batch needs to be a column that holds them.",
            name=name,
            count=len(prefixes),
            target=survey.target,
        )
        yield Doubt(MISSING_BATCH.code, name, message)


def _labels(dataset: Dataset, name: str, rows: list[int]) -> list[str]:
    """Return each cell as text, or its prefix if the column names the samples."""
    cells = (dataset.cell(row, dataset.position(name)) for row in rows)
    texts = [shortest(cell) if isinstance(cell, float) else cell or "" for cell in cells]
    if not _names_samples(dataset, name):
        return texts
    return [found[0] if (found := _PREFIX.match(text)) else "" for text in texts]


def added_batch(dataset: Dataset, columns: Columns, doubted: str) -> tuple[AddColumn, Columns]:
    """Return the edit that adds the batch which a doubt about this column calls for, and the roles after it."""
    sources, rows = [each for each in (columns.batch, doubted) if each is not None], list(range(dataset.row_count))
    name = " + ".join(f"{each}…" if _names_samples(dataset, each) else each for each in sources)
    while name in dataset.positions:
        name += "′"
    parts = zip(*(_labels(dataset, each, rows) for each in sources), strict=True)
    labels = (" + ".join(each or "?" for each in part) for part in parts)
    answers = tuple(each for each in columns.answers if (each.code, each.column) != (BATCHES.code, columns.batch))
    columns = replace(columns, answers=answers, ignore=tuple(dict.fromkeys((*columns.ignore, *sources))))
    return AddColumn.from_labels(name, dataset.row_ids.tolist(), labels, computed=True), BATCH.given_to(name, columns)


MISSING_BATCH = DoubtKind("missing-batch", _find, BATCH, msg("Add that column as the batch"), BATCHES.no)
