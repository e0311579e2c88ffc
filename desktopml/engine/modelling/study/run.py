"""Runs a study. The window and the command line both come through here."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version

import numpy as np

from desktopml.engine.modelling.compute.background import attended
from desktopml.engine.modelling.compute.executor import workers_for
from desktopml.engine.modelling.compute.limits import LARGE_CELLS
from desktopml.engine.modelling.compute.workers import Workers
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.learners.registry import models_of
from desktopml.engine.modelling.pipeline.fit import features_kept
from desktopml.engine.modelling.pipeline.folds import KEPT_NUMBERS
from desktopml.engine.modelling.pipeline.pipeline import Pipeline
from desktopml.engine.modelling.pipeline.setup import Study, set_up
from desktopml.engine.modelling.resampling.group_sizes import common_size
from desktopml.engine.modelling.resampling.permutation_design import PermutationDesign, permutation_design
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.resampling.schemes.registry import SCHEMES, permutation_plan
from desktopml.engine.modelling.scores.metrics import metrics_for
from desktopml.engine.modelling.steps.chain import label_free
from desktopml.engine.modelling.steps.registry import steps_of
from desktopml.engine.modelling.study.findings import floor_cautions, model_cautions, table_cautions
from desktopml.engine.modelling.study.in_time import HeldOutSeries, permute_residuals, unused_statistic
from desktopml.engine.modelling.study.permutation import (
    PermutationTest,
    check_chance,
    is_quick,
    outlook_of,
    statistic_of,
)
from desktopml.engine.modelling.study.result import ModelResult, Outlook, Permutation, StudyPreview, StudyResult
from desktopml.engine.modelling.study.scheduler import validate_models
from desktopml.engine.modelling.study.validator import Validator
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.spec import Chance, Computing, StudySpec
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.text import UserError, msg

# Up to here, an untuned model that fits many labelings at once is tested against chance without being asked.
AUTOMATIC_TEST_ROWS = 1000
# The test of a split by date needs no new fit, so any model gets it.
AUTOMATIC_DATED_ROWS = 10_000
MOST_SEED = 2**32 - 1
THIS_MACHINE = Computing()


def run_study(
    dataset: Dataset,
    spec: StudySpec,
    tick: Tick = no_tick,
    computing: Computing = THIS_MACHINE,
    watch: Callable[[StudyResult], None] = lambda result: None,
    earlier: Iterable[StudyResult] = (),
) -> StudyResult:
    """Validate the spec's models on the table, test them against chance, and return the result.

    `tick` follows the fits, then starts again and counts permutations.

    `watch` gets the result so far. While models remain, that is a whole result for a smaller request: the finished
    models, untested. Then it comes when the permutation test starts and after each of its blocks. Whatever the
    `earlier` results hold for this table and these settings is reused.
    """
    work = partial(_run, dataset, spec, computing, on_same_folds(earlier, dataset.fingerprint, spec))
    return attended(work, tick, watch) if dataset.values.size > LARGE_CELLS else work(tick, watch)


def _run(
    dataset: Dataset,
    spec: StudySpec,
    computing: Computing,
    earlier: list[StudyResult],
    tick: Tick,
    watch: Callable[[StudyResult], None],
) -> StudyResult:
    study = _checked_study(dataset, spec)
    design, plan, models, pipelines = study.design, study.plan, study.models, study.pipelines
    # The same request may have been given other folds when it was saved.
    earlier = [result for result in earlier if np.array_equal(result.plan.rows, plan.rows)]
    known = {model.spec: model for result in earlier for model, _ in result.working_models}
    selection = earlier[0].selection if earlier else _selection(design, spec, plan, lambda: tick(0, 1))
    cautions = tuple(table_cautions(dataset, spec, design, plan, lambda done, total: tick(0, 1)))

    def result_of(request: StudySpec) -> StudyResult:
        results = tuple(known[model] for model in models_of(request, design.task))
        own = [pipelines[models.index(each.spec)] for each in results]
        fitted = [pipeline for pipeline, each in zip(own, results, strict=True) if each.failure is None]
        outlook = _outlook(study, request.chance, fitted)
        return StudyResult(
            spec=request,
            fingerprint=dataset.fingerprint,
            row_ids=design.row_ids,
            feature_count=len(design.features),
            classes=design.classes,
            positive=design.positive,
            plan=plan,
            models=results,
            outlook=outlook,
            permutation=None,
            selection=selection,
            findings=(
                *floor_cautions(design, outlook, request.chance.statistic),
                *cautions,
                *unused_statistic(design, request.chance),
                *model_cautions(design, results, own),
            ),
            versions=library_versions(),
        )

    def keep(finished: ModelResult) -> None:
        known[finished.spec] = finished
        if finished.failure is None and any(model not in known for model in models):
            done = tuple(model for model in models if model in known)
            watch(result_of(replace(spec, models=done, chance=Chance(0))))

    with workers_for(computing, lambda: tick(0, 1)) as workers:
        validators = _validators(study, workers)
        new = {model: validator for model, validator in zip(models, validators, strict=True) if model not in known}
        validate_models(new, plan, workers, tick, keep)
        working = [each for each, model in zip(validators, models, strict=True) if known[model].failure is None]
        if not working:
            raise UserError(known[models[0]].failure or msg("No model could be fitted."))
        result, tested = result_of(spec), working if spec.chance.best_of_models else working[:1]
        if not _wants_test(spec.chance, result.outlook, design, [validator.pipeline for validator in tested]):
            return result
        run = (
            _permutation_test(study, tested).run
            if design.order is None
            else partial(permute_residuals, HeldOutSeries(design, design.order, plan), result)
        )
        finished = run(tick, lambda so_far: watch(replace(result, permutation=so_far)), _longest_test(earlier, result))
        return replace(result, permutation=finished)


def preview_study(dataset: Dataset, spec: StudySpec) -> StudyPreview:
    study = _checked_study(dataset, spec)
    outlook = _outlook(study, spec.chance, study.pipelines)
    findings = tuple(floor_cautions(study.design, outlook, spec.chance.statistic))
    return StudyPreview(study.plan, outlook, findings)


@cache
def library_versions() -> dict[str, str]:
    """Return the versions of DesktopML and of the libraries that can change an answer."""
    return {name: version(name) for name in ("desktopml", "numpy", "scipy", "scikit-learn")}


def on_same_folds(results: Iterable[StudyResult], fingerprint: str, spec: StudySpec) -> list[StudyResult]:
    """Those that differ from the request in nothing but their models and their test."""
    return [
        result
        for result in results
        if (result.fingerprint, result.versions) == (fingerprint, library_versions())
        and replace(result.spec, models=spec.models, chance=spec.chance) == spec
    ]


def _checked_study(dataset: Dataset, spec: StudySpec) -> Study:
    """Every check comes before the first fit, so that a slip is refused at once."""
    if not 0 <= spec.seed <= MOST_SEED:
        raise UserError(msg("The seed must be from 0 to {most}.", most=MOST_SEED))
    check_chance(spec.chance)
    study = set_up(dataset, spec)
    design, tested = study.design, list(study.pipelines[: None if spec.chance.best_of_models else 1])
    statistic_of(spec.chance, design, tested)
    if spec.chance.permutations:
        permutation_plan(design, study.plan)
    draws_rows = design.order is None and common_size(design)
    if draws_rows and _wants_test(spec.chance, _outlook(study, spec.chance, tested), design, tested):
        for pipeline in tested:
            _on_drawn_rows(study, _permutation_design(study, tested), pipeline)
    return study


def _validators(study: Study, workers: Workers) -> list[Validator]:
    """Only the models that will be tested meet a fold twice, so they share the room for prepared folds."""
    design, spec, pipelines = study.design, study.spec, study.pipelines
    tested = len(pipelines) if spec.chance.best_of_models else 1
    rooms = [KEPT_NUMBERS // tested if place < tested else 0 for place in range(len(pipelines))]
    return [
        Validator(design, pipeline, spec.seed, workers, room) for pipeline, room in zip(pipelines, rooms, strict=True)
    ]


def _longest_test(earlier: list[StudyResult], result: StudyResult) -> Permutation | None:
    def kind(study: StudyResult) -> tuple[object, ...]:
        exact = study.outlook and study.outlook.exact
        return exact, study.spec.chance.reruns, *(model.spec for model, _ in study.tested_models)

    tests = (study.permutation for study in earlier if study.permutation and kind(study) == kind(result))
    return max(tests, key=lambda test: test.done, default=None)


def _outlook(study: Study, chance: Chance, pipelines: Sequence[Pipeline]) -> Outlook | None:
    if study.design.order is not None:
        return outlook_of(HeldOutSeries(study.design, study.design.order, study.plan).shuffles, chance.permutations)
    if not SCHEMES[study.plan.scheme].can_permute(study.design):
        return None
    tested = _permutation_design(study, pipelines[: None if chance.best_of_models else 1])
    return outlook_of(tested.shuffles, chance.permutations)


def _permutation_design(study: Study, pipelines: Sequence[Pipeline]) -> PermutationDesign:
    return permutation_design(study.design, study.plan, study.spec, all(map(is_quick, pipelines)))


def _permutation_test(study: Study, validators: list[Validator]) -> PermutationTest:
    tested = _permutation_design(study, [validator.pipeline for validator in validators])
    if tested.group_rows is not None:
        validators = [each.on(tested.design, _on_drawn_rows(study, tested, each.pipeline)) for each in validators]
    return PermutationTest(tested, study.spec, validators)


def _on_drawn_rows(study: Study, tested: PermutationDesign, pipeline: Pipeline) -> Pipeline:
    """Return the pipeline for the fewer rows of the test, since automatic settings follow their number."""
    try:
        return Study(tested.design, study.spec, tested.study_plan).pipeline(study.pipelines.index(pipeline))
    except UserError as error:
        raise UserError(
            msg(
                "The size of the groups goes with the target, so the test against chance uses only {rows} rows, drawn "
                "evenly from them. {problem}",
                rows=tested.design.row_count,
                problem=error.message,
            )
        ) from error


def _wants_test(chance: Chance, outlook: Outlook | None, design: Design, pipelines: list[Pipeline]) -> bool:
    if outlook is None or not outlook.planned:
        return False
    if design.order is not None:
        return design.row_count <= AUTOMATIC_DATED_ROWS if chance.permutations is None else chance.permutations > 0
    # The statistic was checked against the first model. If that failed, the next may have no probabilities.
    usable = metrics_for(len(design.classes), all(pipeline.has_probabilities for pipeline in pipelines))
    if chance.statistic and chance.statistic.lower() not in (metric.key for metric in usable):
        return False
    if chance.permutations is not None:
        return chance.permutations > 0
    return design.row_count <= AUTOMATIC_TEST_ROWS and all(
        pipeline.batched and not pipeline.grid for pipeline in pipelines
    )


def _selection(design: Design, spec: StudySpec, plan: Plan, pulse: Callable[[], None]) -> tuple[tuple[str, float], ...]:
    steps = steps_of(spec.preparation)
    if (shared := len(label_free(steps))) == len(steps):
        return ()
    times_chosen: Counter[int] = Counter()
    for fold in range(plan.fold_count):
        pulse()
        training = design.take(plan.train_rows(fold))
        times_chosen.update(features_kept(training, steps[: shared + 1], design.columns_with_gaps).tolist())
    return tuple((design.features[feature], count / plan.fold_count) for feature, count in times_chosen.most_common())
