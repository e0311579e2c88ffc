"""The threshold and the costs, as `study` and `score` take them."""

import argparse
from dataclasses import replace

from desktopml.cli.switches import add_removable, with_typed
from desktopml.engine.analyses.decisions.rule import decision_from_costs
from desktopml.engine.spec import Decision, Imbalance
from desktopml.project.model import Project
from desktopml.text import UserError, msg, tr


def add_decision_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(tr(msg("decisions")))
    group.add_argument("--cost-fp", type=float, metavar="X", help=tr(msg("the cost of a false alarm")))
    group.add_argument("--cost-fn", type=float, metavar="Y", help=tr(msg("the cost of a missed event")))
    group.add_argument("--no-costs", action="store_true", help=tr(msg("take back a project's costs")))
    purpose = msg("act on risks of at least this, from 0 to 1")
    add_removable(group, "--threshold", purpose, type=float, metavar="RISK")


def has_typed_costs(arguments: argparse.Namespace) -> bool:
    return (arguments.cost_fp, arguments.cost_fn) != (None, None)


def without_dropped_costs(project: Project, arguments: argparse.Namespace) -> Project:
    """Class weights that came from the costs go with them."""
    if not arguments.no_costs:
        return project
    if has_typed_costs(arguments):
        raise UserError(msg("--no-costs contradicts --cost-fp and --cost-fn. Give one or the other."))
    steps = project.spec.preparation
    if steps.imbalance is Imbalance.COSTS:
        steps = replace(steps, imbalance=Imbalance.NONE, class_weights=())
    return replace(
        project, spec=replace(project.spec, preparation=steps), decision=Decision(project.decision.threshold)
    )


def typed_decision(
    arguments: argparse.Namespace, saved: Decision, classes: tuple[str, ...], positive: int | None
) -> Decision:
    """New costs set a new threshold, unless one is typed too."""
    if has_typed_costs(arguments):
        saved = decision_from_costs(arguments.cost_fp, arguments.cost_fn, classes, positive)
    return with_typed(saved, arguments, "threshold")
