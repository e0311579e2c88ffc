"""What has happened in a project, and cannot be taken back: the rows that studies used, and looks at the test part."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from desktopml.engine.arrays import Ints, distinct
from desktopml.engine.spec import Decision, ModelSpec, StudySpec

if TYPE_CHECKING:
    from desktopml.engine.study.result import StudyResult


@dataclass(frozen=True)
class FinalModel:
    """Everything that a score on the sealed test part depends on."""

    fingerprint: str
    # It names one model alone.
    spec: StudySpec
    decision: Decision


@dataclass(frozen=True)
class Look:
    """One opening of the sealed test part."""

    # None when the file that recorded the look did not keep these settings.
    tested: FinalModel | None
    when: str
    target: str
    model: ModelSpec
    rows: int
    metric: str
    score: float | None


@dataclass(frozen=True, eq=False)
class StudiedRows:
    """The ids of all rows that any study of this target has used, in ascending order."""

    target: str
    row_ids: Ints


@dataclass(frozen=True)
class Records:
    """The project's audit trail. It only ever grows, and undo leaves it alone."""

    looks: tuple[Look, ...] = ()
    studied: tuple[StudiedRows, ...] = ()

    def looks_at(self, target: str | None) -> tuple[Look, ...]:
        return tuple(look for look in self.looks if look.target == target)

    def rows_studied(self, target: str | None) -> Ints:
        return next((each.row_ids for each in self.studied if each.target == target), np.arange(0))

    def with_look(self, look: Look) -> Records:
        return replace(self, looks=(*self.looks, look))

    def with_studies(self, results: Iterable[StudyResult]) -> Records:
        """Return these records with the rows that the results used, or the very same if those are known."""
        records = self
        for result in results:
            target = result.spec.columns.target or ""
            known = records.rows_studied(target)
            if not np.isin(result.row_ids, known, kind="table").all():
                others = (each for each in records.studied if each.target != target)
                rows = StudiedRows(target, distinct(np.concatenate([known, result.row_ids])))
                records = replace(records, studied=(*others, rows))
        return records
