"""The options of `desktopml study`, and the request that they make. What is not typed comes from the project."""

import argparse
from dataclasses import replace
from typing import Any, TypeVar

from desktopml.cli.study_options import add_column_options, parse_model, with_typed_columns
from desktopml.engine.decisions.rule import decision_from_costs
from desktopml.engine.spec import Chance, Decision, Imbalance, Preparation, Scheme, StudySpec, Validation
from desktopml.engine.study.design import Design, study_design
from desktopml.project.deciding import with_decision
from desktopml.project.model import Project
from desktopml.text import Message, UserError, msg, tr

Part = TypeVar("Part", Preparation, Validation, Chance, StudySpec)


def add_study_options(parser: argparse.ArgumentParser) -> None:
    def add(name: str, purpose: Message, **options: Any) -> None:
        group.add_argument(name, help=tr(purpose), default=None, **options)

    add_column_options(parser)
    group = parser.add_argument_group(tr(msg("models")))
    add(
        "--model",
        msg("repeatable; the first is the primary model; name=a/b/c gives values to tune over"),
        action="append",
        metavar="KEY[:name=value,…]",
    )
    add("--tune", msg("choose the settings in an inner loop"), action="store_true")

    group = parser.add_argument_group(tr(msg("preparation, learned inside each fold")))
    add("--no-scale", msg("keep the columns' own units"), action="store_false", dest="scale")
    add("--select", msg("keep the best K columns"), type=int, metavar="K")
    add("--components", msg("keep K principal components"), type=int, metavar="K")
    corrections = [each.value for each in Imbalance if each is not Imbalance.CUSTOM]
    add("--imbalance", msg("correct for unequal classes"), choices=corrections)
    add("--recalibrate", msg("correct the probabilities in an inner loop"), action="store_true")

    group = parser.add_argument_group(tr(msg("validation")))
    add("--validation", msg("how rows are held out"), choices=[each.value for each in Scheme], type=str.lower)
    add("--folds", msg("the number of folds"), type=int, metavar="K")
    add("--repeats", msg("how often the folds are drawn"), type=int, metavar="R")
    add("--holdout-share", msg("the share of rows in a hold-out part"), type=float, metavar="SHARE")
    add("--order-by", msg("hold out the latest rows by this column"), metavar="COLUMN")
    add("--sealed-share", msg("set this share of rows aside, unseen"), type=float, metavar="SHARE")
    add("--seed", msg("the seed of all random draws"), type=int, metavar="N")

    group = parser.add_argument_group(tr(msg("chance")))
    add("--permutations", msg("the number of shuffled labelings; 0 skips the test"), type=int, metavar="N")
    add("--statistic", msg("the score that is tested"), type=str.lower, metavar="METRIC")
    add("--reruns", msg("fits per labeling, for models that draw random numbers"), type=int, metavar="N")
    add("--best-of-models", msg("test the best of the models, not the first"), action="store_true")
    add("--jobs", msg("the number of processes; all cores by default"), type=int, metavar="N")
    add("--scheduler", msg("send the work to this Dask scheduler"), metavar="ADDRESS")

    group = parser.add_argument_group(tr(msg("decisions")))
    add("--cost-fp", msg("the cost of a false alarm"), type=float, metavar="X")
    add("--cost-fn", msg("the cost of a missed event"), type=float, metavar="Y")
    add("--threshold", msg("act from this risk upwards"), type=float, metavar="RISK")


def requested(arguments: argparse.Namespace, project: Project) -> tuple[Project, Design]:
    project = with_typed_columns(project, arguments)
    project = replace(project, spec=_spec_from(arguments, project.spec))
    design = study_design(project.dataset, project.spec)
    return with_decision(project, _decision_from(arguments, project.decision, design)), design


def _spec_from(arguments: argparse.Namespace, saved: StudySpec) -> StudySpec:
    def updated(part: Part, *names: str, **given: Any) -> Part:
        typed = {name: getattr(arguments, name) for name in names} | given
        return replace(part, **{name: value for name, value in typed.items() if value is not None})

    scheme = arguments.validation and Scheme(arguments.validation)
    if scheme not in (None, Scheme.AUTO, Scheme.KFOLD) and (arguments.folds, arguments.repeats) != (None, None):
        raise UserError(msg("--folds and --repeats belong to --validation kfold."))
    models = tuple(map(parse_model, arguments.model or ())) or saved.models
    imbalance = arguments.imbalance and Imbalance(arguments.imbalance)
    splitting = ("folds", "repeats", "holdout_share", "order_by", "sealed_share")
    return updated(
        saved,
        "seed",
        models=models,
        tune=arguments.tune or (arguments.model and any(model.grid for model in models)) or None,
        preparation=updated(saved.preparation, "scale", "select", "components", "recalibrate", imbalance=imbalance),
        validation=updated(saved.validation, *splitting, scheme=scheme),
        chance=updated(saved.chance, "permutations", "statistic", "reruns", "best_of_models"),
    )


def _decision_from(arguments: argparse.Namespace, saved: Decision, design: Design) -> Decision:
    decision = saved
    if (arguments.cost_fp, arguments.cost_fn) != (None, None):
        decision = decision_from_costs(arguments.cost_fp, arguments.cost_fn, design.classes, design.positive)
    if arguments.threshold is None:
        return decision
    if design.positive is None or not 0 <= arguments.threshold <= 1:
        raise UserError(msg("--threshold takes a risk from 0 to 1, and needs a target with two classes."))
    return replace(decision, threshold=arguments.threshold)
