"""Saves a project in the place of another file, without losing what that file holds."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from desktopml.engine.modelling.study.result import StudyResult
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.spec import Decision, StudySpec
from desktopml.project.atomic import keep_copy, modified_time
from desktopml.project.file import Saved, load, save
from desktopml.project.model import Project
from desktopml.project.overwriting import check_not_input
from desktopml.project.records import Records, Witness
from desktopml.text import Message, UserError, msg

Tell = Callable[[Message], object]


def save_over(
    path: Path, project: Project, results: Iterable[StudyResult], known: int | None, tell: Tell, tick: Tick
) -> None:
    """Only a file last modified at the time `known` may be lost. Any other is first copied, and `tell` hears where."""

    def watch(done: float, total: float) -> None:
        # A large project takes seconds to write, in which another program may save.
        nonlocal known
        tick(done, total)
        if (found := modified_time(path)) not in (None, known):
            copy, known = keep_copy(path), found
            tell(msg("“{name}” held other work, which is kept as “{copy}”.", name=path.name, copy=copy.name))

    check_not_input(path, project)
    save(path, project, results, watch)


class Destination:
    """The file that a command saves to, perhaps many times. A copy is kept only of what would be lost."""

    def __init__(self, path: Path, tell: Tell, opened: bool) -> None:
        """When the command has `opened` this very file, changing its settings is what the user asked for."""
        self.path, self._tell = path, tell
        self._opened = modified_time(path) if opened else None
        self._known: int | None = None
        self._results: tuple[StudyResult, ...] = ()
        self._witnesses: tuple[Witness, ...] = ()

    def save(self, project: Project, results: Iterable[StudyResult], tick: Tick = no_tick) -> None:
        results = tuple(results)
        if (found := modified_time(self.path)) not in (None, self._known):
            self._take_over(found, project, results)
        if self._witnesses:
            witnesses, others = (*self._witnesses, *project.records.witnesses), replace(project.records, witnesses=())
            project = replace(project, records=reduce(Records.with_witness, witnesses, others))
        save_over(self.path, project, _furthest((*self._results, *results)), self._known, self._tell, tick)
        self._known = modified_time(self.path)

    def _take_over(self, found: int | None, project: Project, results: tuple[StudyResult, ...]) -> None:
        """If the file has nothing more than results that can go into the new one, they do, and it needs no copy."""
        try:
            old = load(self.path)
        except (UserError, MemoryError):
            return
        project = replace(project, records=project.records.with_studies((*old.results, *results)))
        if (found == self._opened or _covers(project, old.project)) and _can_join(old, project, results):
            self._known, self._results = found, (*self._results, *old.results)
            self._witnesses = (*self._witnesses, *old.project.records.witnesses)


def _covers(new: Project, old: Project) -> bool:
    """Whether the new project has the old one's table, and all that was set in it."""
    options = dict(new.panel_options)
    tests = new.records.independent_tests
    return (
        (old.source.fingerprint, old.dataset.fingerprint) == (new.source.fingerprint, new.dataset.fingerprint)
        and len(old.edits) <= len(new.edits)
        and old.notes in ("", new.notes)
        and old.spec in (StudySpec(), new.spec)
        and old.decision in (Decision(), new.decision)
        and all(options.get(key) == text for key, text in old.panel_options)
        and all(test in tests for test in old.records.independent_tests)
        and new.records.log.covers(old.records.log)
        and all(look in new.records.looks for look in old.records.looks)
        and all(np.isin(each.row_ids, new.records.rows_studied(each.target)).all() for each in old.records.studied)
    )


def _can_join(old: Saved, project: Project, results: tuple[StudyResult, ...]) -> bool:
    """A file holds results of one table only, and one for each request. Other software may give another answer."""
    versions = {result.spec: result.versions for result in results}
    return all(
        result.fingerprint == project.dataset.fingerprint and versions.get(result.spec) in (None, result.versions)
        for result in old.results
    )


def _furthest(results: tuple[StudyResult, ...]) -> Iterator[StudyResult]:
    """Without a half-finished test of which an earlier result has more."""
    for place, result in enumerate(results):
        earlier = (each for each in results[:place] if (each.spec, each.versions) == (result.spec, result.versions))
        if all(_tested(each) <= _tested(result) for each in earlier):
            yield result


def _tested(result: StudyResult) -> int:
    return result.permutation.done if result.permutation else 0
