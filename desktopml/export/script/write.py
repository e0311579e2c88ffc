"""Writes the script, and says which models it leaves out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from desktopml.engine.analyses.decisions.rule import rule_for, sets_rule
from desktopml.engine.arrays import Ints
from desktopml.engine.modelling.cart.pruning import READABLE_LEAVES
from desktopml.engine.modelling.design.design import Design, study_design
from desktopml.engine.modelling.design.units import units_of
from desktopml.engine.modelling.learners.neural_net import RATES
from desktopml.engine.modelling.pipeline.inner_loop import (
    FEW_INNER_FOLDS_ROWS,
    ONE_SPLIT_CLASS_SAMPLES,
    ONE_SPLIT_SAMPLES,
)
from desktopml.engine.modelling.pipeline.pipeline import Recipe, recipes_of
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.resampling.schemes.registry import SCHEMES
from desktopml.engine.modelling.scores.metrics import headline_metric
from desktopml.engine.modelling.study.result import StudyResult
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.seeds import Stream
from desktopml.engine.spec import Imbalance, Preparation
from desktopml.export.script.code import bracketed, comment, filled_template, literal
from desktopml.export.script.estimators import Estimator, Unmatched, estimators_of
from desktopml.export.script.inputs import folds_csv, guarded, levels_in_use, table_csv
from desktopml.export.script.steps import has_many_levels, preparation_lines, rule_code, weights_code
from desktopml.project.atomic import check_writable, replacing
from desktopml.project.model import Project
from desktopml.project.overwriting import check_not_input
from desktopml.text import Message, Text, UserError, msg, tr
from desktopml.views.models.comparing import model_names
from desktopml.views.report.redaction import with_numbered_groups
from desktopml.views.verdict import scheme_text

INDENT = " " * 4


@dataclass(frozen=True)
class Exported:
    # The script first.
    files: tuple[Path, ...]
    # What the script leaves out, and where its scores may differ.
    limits: tuple[Message, ...]


@dataclass(frozen=True)
class _Model:
    name: Text
    recipe: Recipe
    estimators: list[Estimator]
    score: Message


def check_script_path(path: Path) -> None:
    if path.suffix.lower() != ".py":
        raise UserError(msg("The name “{name}” must end in .py.", name=path.name))
    check_writable(path)


def export_script(path: Path, project: Project, result: StudyResult, tick: Tick = no_tick) -> Exported:
    check_script_path(path)
    design = study_design(project.dataset, result.spec)
    fewest = _fewest_of_a_class(design, result.plan, tick)
    models, limits = _matched_models(result, design, fewest)
    rule = rule_for(project.decision, result.spec.preparation)
    rule_line = rule_code(rule, design)
    decides = rule_line is not None or not sets_rule(rule, design.classes)
    if not decides:
        limits.append(msg("Scores that depend on each row's own cost are left out."))
    files, reading = _inputs(path, project, result, design, tick)
    parts = {**reading, **_model_parts(models, design, result), "rule": rule_line, "decides": decides}
    parts["absent"] = fewest.min() == 0 or design.units.labels is None
    parts["header"] = "\n#\n".join(map(comment, (*_introduction(result), *limits)))
    files = {path: filled_template(parts, parts).encode("utf-8", "replace"), **files}
    # The script comes last, so that it never stands without its files.
    for file_path, content in reversed(files.items()):
        if not _holds(file_path, content):
            check_not_input(file_path, project)
            with replacing(file_path) as file:
                file.write(content)
    return Exported(tuple(files), tuple(limits))


def _introduction(result: StudyResult) -> Iterator[Message]:
    yield msg(
        "Repeats a DesktopML study with scikit-learn: the same folds ({scheme}), preparation and settings. "
        "It prints the main scores; intervals and the test against chance are not repeated.",
        scheme=scheme_text(result.plan),
    )
    yield msg(
        "It needs pandas and scikit-learn; the study used scikit-learn {version}.",
        version=result.versions.get("scikit-learn"),
    )


def _fewest_of_a_class(design: Design, plan: Plan, tick: Tick) -> Ints:
    """Folds × classes: the independent units that each training set has. Regression counts as two full classes."""
    counts = np.full((plan.fold_count, len(design.classes) or 2), design.row_count)
    for fold in range(plan.fold_count if design.classes else 0):
        tick(0, 1)
        rows = plan.train_rows(fold)
        groups = None if design.groups is None else design.groups[rows]
        counts[fold] = units_of(design.labels[rows], groups, len(design.classes)).class_counts
    return counts


def _matched_models(result: StudyResult, design: Design, fewest: Ints) -> tuple[list[_Model], list[Message]]:
    models, left_out, caveats = list[_Model](), list[Message](), list[Message]()
    metric, recipes = headline_metric(len(design.classes)), recipes_of(design, result.spec, result.plan)
    for name, model, recipe in zip(model_names(result), result.models, recipes, strict=True):
        try:
            if model.predictions is None:
                raise Unmatched(msg("it could not be fitted"))
            if result.plan.training is not None:
                raise Unmatched(msg("its folds do not train on all the other rows"))
            splits_again = _has_inner_loop(recipe) or _prunes_by_rule(recipe)
            if (fewest > 0).sum(axis=1).min() < 2 or (splits_again and fewest.min() < 2):
                raise Unmatched(msg("a fold has too few rows of a class for scikit-learn"))
            if has_many_levels(design) and _compares_whole_columns(recipe):
                raise Unmatched(msg("scikit-learn's Hamming distance counts a column of several categories twice"))
            if _prunes_by_rule(recipe) and (design.groups is not None or _resamples(recipe.preparation)):
                raise Unmatched(msg("its pruning keeps groups and copies of a row together; set Pruning to a number"))
            estimators = estimators_of(recipe)
        except Unmatched as lack:
            left_out.append(msg("{name} is left out: {reason}.", name=name, reason=lack.reason))
            continue
        value = float(metric.compute(model.predictions))
        score = msg("In DesktopML, {score} was {value:.4f}.", score=metric.name, value=value)
        models.append(_Model(name, recipe, estimators, score))
        if caveat := next(filter(None, (each.caveat for each in estimators)), None):
            caveats.append(msg("{name}: {caveat}.", name=name, caveat=caveat))
    if not models:
        raise UserError(msg("No script was written. {cause} Use “Copy as command” instead.", cause=left_out[0]))
    return models, left_out + caveats


def _compares_whole_columns(recipe: Recipe) -> bool:
    hamming = any(settings.get("distance") == "hamming" for settings in recipe.candidates)
    return hamming and not (recipe.preparation.select or recipe.preparation.components)


def _prunes_by_rule(recipe: Recipe) -> bool:
    return any(isinstance(settings.get("prune"), str) for settings in recipe.candidates)


def _resamples(steps: Preparation) -> bool:
    return steps.imbalance in (Imbalance.OVERSAMPLE, Imbalance.UNDERSAMPLE)


def _has_inner_loop(recipe: Recipe) -> bool:
    return bool(recipe.grid) or recipe.preparation.recalibrate


def _inputs(
    script: Path, project: Project, result: StudyResult, design: Design, tick: Tick
) -> tuple[dict[Path, bytes], dict[str, object]]:
    """The files to write beside the script, and the parts of the template that read them."""
    used = project.dataset.take_rows(np.isin(project.dataset.row_ids, design.row_ids))
    group = result.spec.columns.group
    used = used if group is None else with_numbered_groups(used, group)
    names = [*design.features, design.target, *([group] if group else [])]
    levels = levels_in_use(used, names, result)
    folds, table = folds_csv(result), table_csv(used, names, tick)
    folds_path, table_path = _beside(script, "folds", folds), _beside(script, "table", table)
    texts = [*names, *(level for each in levels.values() for level in each)]
    return {folds_path: folds, table_path: table}, {
        "table": f"HERE / {literal(table_path.name)}",
        "folds": literal(folds_path.name),
        "guarded": any(guarded(text) != text for text in texts),
        "target": literal(design.target),
        "levels": levels
        and bracketed("{", (f"{literal(name)}: {literal(each)}" for name, each in levels.items()), "}"),
        "features": _features_code(names, design.features),
        "groups": "np.arange(len(y))" if group is None else f"table[{literal(group)}].to_numpy(float)",
    }


def _beside(script: Path, purpose: str, content: bytes) -> Path:
    """The user agreed to replace the script alone, so no other file is overwritten."""
    paths = (script.with_name(f"{script.stem}_{purpose}{f'_{copy}' * (copy > 1)}.csv") for copy in count(1))
    return next(path for path in paths if not path.exists() or _holds(path, content))


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def _features_code(columns: list[str], features: tuple[str, ...]) -> str:
    wanted = set(features)
    others = [name for name in columns if name not in wanted]
    if len(others) <= len(features) and tuple(name for name in columns if name in wanted) == features:
        return bracketed("table.drop(columns=[", map(literal, others), "])")
    return bracketed("table[[", map(literal, features), "]]")


def _model_parts(models: list[_Model], design: Design, result: StudyResult) -> dict[str, object]:
    recipes, classes, event = [model.recipe for model in models], bool(design.classes), design.positive
    steps, inner = recipes[0].preparation, any(map(_has_inner_loop, recipes))
    in_use = {estimator.name for model in models for estimator in model.estimators}
    maker = "candidates" if inner else "make_model"
    return {
        **{stem: any(name.startswith(stem) for name in in_use) for stem in ("KNeighbors", "Centroids", "Network")},
        "classes": classes,
        "inner": inner,
        "models": "\n".join(_model_lines(models, classes, inner)),
        "entry": f"(gives_risks, {maker})" if classes else maker,
        "call": f"nested({'gives_risks' if classes else False}, {maker}, *split)"
        if inner
        else f"predict({maker}, *split)",
        "steps": "\n".join(2 * INDENT + line for line in preparation_lines(design, recipes)),
        "many_levels": has_many_levels(design),
        "select": steps.select,
        "f_test": "f_classif" if classes else "f_regression",
        "weights": weights_code(steps, design.classes),
        "resample": _resamples(steps),
        "pruned": any(map(_prunes_by_rule, recipes)),
        "readable_leaves": READABLE_LEAVES,
        "oversample": steps.imbalance is Imbalance.OVERSAMPLE,
        "recalibrate": steps.recalibrate,
        "parts": "np.zeros(len(truth))" if SCHEMES[result.plan.scheme].pooled else "folds.fold",
        "event": None if event is None else str(event),
        "other": None if event is None else 1 - event,
        "network": "MLPClassifier" if classes else "MLPRegressor",
        "network_output": "predict_proba" if classes else "predict",
        "rates": RATES,
        "fit_stream": int(Stream.FIT),
        "folds_stream": int(Stream.FOLDS),
        "few_inner": FEW_INNER_FOLDS_ROWS,
        "one_split": ONE_SPLIT_SAMPLES,
        "one_split_class": ONE_SPLIT_CLASS_SAMPLES,
    }


def _model_lines(models: list[_Model], classes: bool, inner: bool) -> Iterator[str]:
    names = [tr(model.name) for model in models]
    for place, (name, model) in enumerate(zip(names, models, strict=True), 1):
        key = literal(name if names.count(name) == 1 else f"{name} {place}")
        maker = model.estimators[0].code(INDENT)
        if inner:
            maker = bracketed("[", (each.code(2 * INDENT) for each in model.estimators), "]", INDENT)
        yield comment(model.score, INDENT)
        yield f"{INDENT}{key}: {f'({model.recipe.learner.gives_probabilities}, {maker})' if classes else maker},"
