"""Older projects could predict with a model other than the primary one. On opening, that model becomes primary."""

from dataclasses import replace
from typing import TypeVar

from desktopml.engine.study.result import StudyResult
from desktopml.project.model import Project
from desktopml.project.predicting import PredictOptions

Item = TypeVar("Item")


def with_predicting_model_first(
    project: Project, results: tuple[StudyResult, ...]
) -> tuple[Project, tuple[StudyResult, ...]]:
    """The held-out predictions carry over. A test against chance of the former primary model stays with that model."""
    index, before = project.options(PredictOptions).model, project.spec
    if not index:
        return project, results
    others = tuple((key, text) for key, text in project.panel_options if key != PredictOptions.KEY)
    project = replace(project, panel_options=others)
    if not 0 < index < len(before.models):
        return project, results
    spec = replace(before, models=_first(before.models, index))
    known = {result.spec: result for result in results}
    if spec not in known and (result := known.get(before)):
        test = result.permutation if spec.chance.best_of_models else None
        results = (*results, replace(result, spec=spec, models=_first(result.models, index), permutation=test))
    return replace(project, spec=spec), results


def _first(items: tuple[Item, ...], index: int) -> tuple[Item, ...]:
    return items[index], *items[:index], *items[index + 1 :]
