"""A column that names subjects, each of which gave several rows."""

import re

import numpy as np

from desktopml.engine.arrays import Floats, spread_rows
from desktopml.engine.progress import Tick
from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.data.roles.group import GROUP
from desktopml.engine.tables.health.doubts.contract import Doubt, DoubtKind
from desktopml.engine.tables.health.leakage import sorts_classes
from desktopml.text import msg

_SUBJECT = (
    "subject|subj|patient|participant|person|individual|donor|animal|mouse|rat|plant|customer|client|student|user|"
    "sujeito|paciente|participante|pessoa|indiv[ií]duo|doador|camundongo|rato|planta|cliente|aluno|prontu[aá]rio"
)
_CODE = "id|no|nr|num|number|code|name|c[oó]d|c[oó]digo|n[uú]mero|nome"
_SUBJECT_NAME = re.compile(rf"id|(({_CODE})[\W_]*(d[oae][\W_]+)?)?({_SUBJECT})([\W_]*({_CODE}))?", re.IGNORECASE)
_SUBJECT_LEVEL = re.compile(rf"(p|s|id|{_SUBJECT})[\W_]*\d+", re.IGNORECASE)


def _find(dataset: Dataset, columns: Columns, tick: Tick) -> list[Doubt]:
    if columns.group is not None:
        return []
    for position, (name, kind) in enumerate(zip(dataset.names, dataset.kinds, strict=True)):
        named = _SUBJECT_NAME.fullmatch(name) is not None
        if name == columns.target or not (named or kind in (Kind.IDENTIFIER, Kind.CATEGORICAL)):
            continue
        tick(position, len(dataset.names))
        column = dataset.values[:, position]
        present = column[~np.isnan(column)]
        count = len(np.unique(present))
        if count < 3 or count > 0.9 * len(present) or (present % 1).any():
            continue
        if named or kind is Kind.IDENTIFIER or _acts_as_subject(dataset, name, column, count, columns.target):
            message = msg(
                "“{name}” looks like a subject: {count} different values in {rows} rows. Unless each subject's rows "
                "are kept together, a model can score well just by recognising the subject.",
                name=name,
                count=count,
                rows=len(present),
            )
            return [Doubt(SUBJECTS.code, name, message)]
    return []


def _acts_as_subject(dataset: Dataset, name: str, column: Floats, count: int, target: str | None) -> bool:
    """Its levels read like P01, P02; or they are many, and each has one class."""
    if count >= 6 and all(_SUBJECT_LEVEL.fullmatch(level) for level in dataset.levels[name]):
        return True
    if target is None or dataset.kind(target) is not Kind.CATEGORICAL or count < 3 * len(dataset.levels[target]):
        return False
    known = np.flatnonzero(~np.isnan(dataset.column(target)))
    rows = known[spread_rows(len(known), 50_000)]
    return sorts_classes(column[rows], dataset.column(target)[rows], tried=len(dataset.levels))


SUBJECTS = DoubtKind(
    "likely-subject", _find, GROUP, msg("Keep each subject's rows together"), msg("They are not subjects")
)
