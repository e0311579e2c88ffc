"""The options of `desktopml study`, and the request that they make. What is not typed comes from the project."""

import argparse
from dataclasses import replace
from typing import Any

from desktopml.cli.decision_options import add_decision_options, typed_decision, without_dropped_costs
from desktopml.cli.study_options import add_column_options, parse_model, with_typed_columns
from desktopml.cli.switches import add_removable, add_switch, with_typed
from desktopml.engine.modelling.design.design import Design, study_design
from desktopml.engine.spec import Imbalance, Scheme, StudySpec, Validation
from desktopml.project.decision_changes import with_decision
from desktopml.project.model import Project
from desktopml.text import Message, UserError, msg, sentences, tr

AUTO = "auto"
# The scheme that each of these options belongs to, and implies.
SCHEME_OF = {
    "folds": Scheme.KFOLD,
    "repeats": Scheme.KFOLD,
    "holdout_share": Scheme.HOLDOUT,
}
BELONGING = {
    Scheme.KFOLD: msg("--folds and --repeats belong to --validation kfold."),
    Scheme.HOLDOUT: msg("--holdout-share belongs to --validation holdout."),
}


def add_study_options(parser: argparse.ArgumentParser) -> None:
    def add(name: str, purpose: Message, default: str | None = argparse.SUPPRESS, **options: Any) -> None:
        group.add_argument(name, help=tr(purpose), default=default, **options)

    add_column_options(parser)
    group = parser.add_argument_group(tr(msg("models")))
    add(
        "--model",
        msg("repeatable; the first is the primary model; name=a/b/c gives values to tune over"),
        default=None,
        action="append",
        metavar="KEY[:name=value,…]",
    )
    add_switch(group, "--tune", msg("choose the settings in an inner loop"))

    group = parser.add_argument_group(tr(msg("preparation, learned inside each fold")))
    add_switch(group, "--scale", msg("whether columns are brought to one scale, or keep their own units"))
    add_removable(group, "--select", msg("keep the best K columns"), type=int, metavar="K")
    add_removable(group, "--components", msg("keep K principal components"), type=int, metavar="K")
    corrections = [each.value for each in Imbalance if each is not Imbalance.CUSTOM]
    add("--imbalance", msg("correct for unequal classes"), choices=corrections)
    add_switch(group, "--recalibrate", msg("correct the probabilities in an inner loop"))
    add_switch(group, "--prepare-inner-folds", msg("learn the preparation again in each inner fold"))

    group = parser.add_argument_group(tr(msg("validation")))
    add("--validation", msg("how rows are held out"), choices=[each.value for each in Scheme], type=str.lower)
    add("--folds", msg("the number of folds"), type=int, metavar="K")
    add("--repeats", msg("how often the folds are drawn"), type=int, metavar="R")
    add("--holdout-share", msg("the share of rows in a hold-out part"), type=float, metavar="SHARE")
    add_removable(group, "--order-by", msg("hold out the latest rows by this column"), metavar="COLUMN")
    add("--sealed-share", msg("set this share of rows aside, unseen"), type=float, metavar="SHARE")
    add("--seed", msg("the seed of all random draws"), type=int, metavar="N")

    group = parser.add_argument_group(tr(msg("chance")))
    add("--permutations", msg("the number of shuffled labelings; 0 skips the test"), type=count, metavar="N")
    add("--statistic", msg("the score that is tested"), type=_metric, metavar="METRIC")
    add("--reruns", msg("fits per labeling, for models that draw random numbers"), type=count, metavar="N")
    add_switch(group, "--best-of-models", msg("test the best of the models, not the first"))
    add("--jobs", msg("the number of processes; all cores by default"), None, type=int, metavar="N")
    add("--scheduler", msg("send the work to this Dask scheduler"), None, metavar="ADDRESS")

    add_decision_options(parser)


def count(word: str) -> int | None:
    """argparse gives this function's name to the kind of value, when it refuses one."""
    return None if word.lower() == AUTO else int(word)


def _metric(word: str) -> str | None:
    return None if word.lower() == AUTO else word.lower()


def requested(arguments: argparse.Namespace, project: Project) -> tuple[Project, Design]:
    project = without_dropped_costs(with_typed_columns(project, arguments), arguments)
    project = replace(project, spec=_spec_from(arguments, project.spec))
    design = study_design(project.dataset, project.spec)
    decision = typed_decision(arguments, project.decision, design.classes, design.positive)
    threshold = vars(arguments).get("threshold")
    if threshold is not None and (design.positive is None or not 0 <= threshold <= 1):
        raise UserError(msg("--threshold takes a risk from 0 to 1, and needs a target with two classes."))
    return with_decision(project, decision), design


def _spec_from(arguments: argparse.Namespace, saved: StudySpec) -> StudySpec:
    models = tuple(map(parse_model, arguments.model or ()))
    has_grid = any(model.grid for model in models)
    if has_grid and vars(arguments).get("tune") is False:
        raise UserError(msg("--no-tune leaves no way to choose among several values. Give --model one of each."))
    preparation = with_typed(
        saved.preparation, arguments, "scale", "select", "components", "recalibrate", "prepare_inner_folds"
    )
    if "imbalance" in arguments:
        preparation = replace(preparation, imbalance=Imbalance(arguments.imbalance), class_weights=())
    spec = replace(
        saved,
        models=models or saved.models,
        tune=saved.tune or has_grid,
        preparation=preparation,
        validation=_validation_from(arguments, saved.validation),
        chance=with_typed(saved.chance, arguments, "permutations", "statistic", "reruns", "best_of_models"),
    )
    return with_typed(spec, arguments, "seed", "tune")


def _validation_from(arguments: argparse.Namespace, saved: Validation) -> Validation:
    """A saved scheme gives way to the one that the typed options ask for."""
    typed = vars(arguments)
    named = Scheme(arguments.validation) if "validation" in typed else None
    asking: dict[str, Scheme] = {f"--validation {named}": named} if named and named is not Scheme.AUTO else {}
    asking |= {f"--{name.replace('_', '-')}": each for name, each in SCHEME_OF.items() if typed.get(name) is not None}
    first, asked = next(iter(asking.items()), ("", None))
    if other := next((option for option, scheme in asking.items() if scheme is not asked), None):
        clash = msg("{first} cannot go with {second}.", first=other, second=first)
        raise UserError(sentences(clash, BELONGING[asking[other]]))
    validation = with_typed(saved, arguments, *SCHEME_OF, "order_by", "sealed_share")
    if asked is None and typed.get("order_by") is not None:
        asked = Scheme.HOLDOUT
    scheme = named or (saved.scheme if asked in (None, saved.scheme) else Scheme.AUTO)
    # The automatic scheme follows folds and an order column, but not a share.
    if "holdout_share" in typed and validation.order_by is None:
        scheme = Scheme.HOLDOUT
    if asked is not Scheme.KFOLD and (named or asked):
        validation = replace(validation, folds=None, repeats=None)
    return replace(validation, scheme=scheme)
