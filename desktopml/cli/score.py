"""`desktopml score`: judge risks that are already columns of a file."""

import argparse
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from desktopml.cli.decision_options import add_decision_options, has_typed_costs, typed_decision, without_dropped_costs
from desktopml.cli.failures import Failures
from desktopml.cli.output import add_json_option, emit, terminal_progress
from desktopml.cli.reading import add_reading_options
from desktopml.cli.saving import add_save_option, load_saved
from desktopml.cli.study_options import add_role_option, with_typed_columns
from desktopml.engine.analyses.decisions.assessment import threshold_metrics
from desktopml.engine.analyses.decisions.score_columns import ExistingScores, Pair
from desktopml.engine.analyses.decisions.sweep import NET_BENEFIT_THRESHOLDS
from desktopml.engine.modelling.scores.intervals import estimates
from desktopml.engine.progress import Tick, part_of
from desktopml.engine.spec import Decision
from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.data.roles.group import GROUP
from desktopml.engine.tables.edits import ChangeKind
from desktopml.project.changes import with_edit
from desktopml.project.decision_changes import with_decision
from desktopml.project.model import Project
from desktopml.text import UserError, msg, tr
from desktopml.views.blocks import Block, Heading
from desktopml.views.confusion.analysis import Judgement, groundwork_for, judge
from desktopml.views.confusion.costs import cost_blocks
from desktopml.views.confusion.matrix import confusion_table
from desktopml.views.confusion.options import ConfusionOptions
from desktopml.views.confusion.regression import regression_blocks
from desktopml.views.confusion.scores import net_benefit_table, paired_tests, risk_scores, threshold_scores
from desktopml.views.confusion.source import Subject, column_subjects
from desktopml.views.confusion.verdicts import usefulness_verdict


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser)
    columns = parser.add_argument_group(tr(msg("columns")))
    add = columns.add_argument
    add("--target", metavar="COLUMN", required=True, help=tr(msg("the column with what really happened")))
    add("--positive", metavar="CLASS", help=tr(msg("the class that counts as the event")))
    add_role_option(columns, GROUP, msg("rows that share this value count as one sample"))
    add(
        "--risk",
        metavar="COLUMN",
        nargs="+",
        action="extend",
        required=True,
        help=tr(msg("the columns of risks or scores, where higher means the event")),
    )
    add_decision_options(parser)
    add_json_option(parser)
    add_save_option(parser)


def run(arguments: argparse.Namespace) -> None:
    names, failures = tuple(dict.fromkeys(arguments.risk)), Failures()
    with terminal_progress() as tick:
        saved, destination = load_saved(arguments, tick)
        project = with_typed_columns(_with_two_values_as_classes(saved.project, arguments.target), arguments)
        project = without_dropped_costs(project, arguments)
        subjects = column_subjects(project, names, tick)
        existing = subjects[0].existing
        assert existing is not None
        project = with_decision(project, _decision(arguments, subjects, project.decision))
        judgements = _judgements(subjects, project.decision, tick)
        if destination:
            options = replace(project.options(ConfusionOptions), judges_columns=True, score_columns=names)
            with failures.held():
                destination.save(project.with_options(options), saved.results)
    findings = [
        *project.reading_findings,
        *subjects[0].findings,
        *(one for each in judgements for one in each.findings),
    ]
    with failures.raised_after():
        emit(
            arguments, lambda: _payload(existing, judgements), lambda: _blocks(existing, subjects, judgements), findings
        )


def _with_two_values_as_classes(project: Project, target: str) -> Project:
    values = project.dataset.column(target)
    if project.dataset.kind(target) is Kind.NUMERIC and len(np.unique(values[~np.isnan(values)])) == 2:
        return with_edit(project, ChangeKind(target, Kind.CATEGORICAL))
    return project


def _decision(arguments: argparse.Namespace, subjects: list[Subject], saved: Decision) -> Decision:
    classes, positive = subjects[0].predictions.classes, subjects[0].predictions.positive
    decision = typed_decision(arguments, saved, classes, positive)
    typed = has_typed_costs(arguments) or vars(arguments).get("threshold") is not None
    if typed and not any(subject.predictions.has_probabilities for subject in subjects):
        raise UserError(
            msg("A threshold and costs need two classes and a column of risks from 0 to 1. Leave them out.")
        )
    return decision


def _judgements(subjects: list[Subject], decision: Decision, tick: Tick) -> list[Judgement]:
    """None for a numeric target."""
    judgements = []
    for done, subject in enumerate(subjects if subjects[0].predictions.classes else ()):
        step = part_of(tick, done, 0, len(subjects))
        judgements.append(judge(groundwork_for(subject, step), decision, ConfusionOptions(), step))
    return judgements


def _payload(existing: ExistingScores, judgements: list[Judgement]) -> dict[str, Any]:
    first = next(iter(existing.predictions.values()))
    facts = [_risk_facts(judgement) for judgement in judgements] or [
        {"scores": {key: asdict(score) for key, score in estimates(predictions).items()}}
        for predictions in existing.predictions.values()
    ]
    return {
        "rows": len(existing.row_ids),
        "classes": first.classes,
        "positive": None if first.positive is None else first.classes[first.positive],
        "risks": [{"column": name} | each for name, each in zip(existing.predictions, facts, strict=True)],
        "comparisons": [_pair_facts(pair) for pair in existing.pairs],
    }


def _risk_facts(judgement: Judgement) -> dict[str, Any]:
    evidence, ruling, sweep = judgement.evidence, judgement.ruling, judgement.evidence.sweep
    scores = {key: asdict(score) for key, score in evidence.scores.items()}
    if not judgement.subject.decides or sweep is None:
        return {"scores": scores}
    thresholds = NET_BENEFIT_THRESHOLDS
    benefits = zip(thresholds, sweep.net_benefit(thresholds), sweep.net_benefit_of_all(thresholds), strict=True)
    return {
        "scores": scores | {key: asdict(score) for key, score in (judgement.intervals or {}).items()},
        "threshold": ruling.threshold,
        "confusion": ruling.ruled.confusion.astype(int),
        "total_cost": ruling.total_cost,
        "useful_range": evidence.useful_range,
        "net_benefit": [dict(zip(("threshold", "model", "treat_all"), point, strict=True)) for point in benefits],
    }


def _pair_facts(pair: Pair) -> dict[str, Any]:
    gap = pair.difference.estimate
    tested = {"p": pair.difference.p, "p_adjusted": pair.adjusted_p}
    return {"a": pair.first, "b": pair.second, "difference": gap.value, "low": gap.low, "high": gap.high} | tested


def _blocks(existing: ExistingScores, subjects: list[Subject], judgements: list[Judgement]) -> Iterator[Block]:
    for place, (name, subject) in enumerate(zip(existing.predictions, subjects, strict=True)):
        yield Heading(name)
        yield from _risk_blocks(judgements[place]) if judgements else regression_blocks(subject)
    if existing.pairs:
        yield paired_tests(existing)


def _risk_blocks(judgement: Judgement) -> Iterator[Block]:
    ruled, beta, sweep = judgement.ruling.ruled, judgement.options.beta, judgement.evidence.sweep
    yield usefulness_verdict(judgement)
    if not judgement.subject.decides or sweep is None:
        return
    yield risk_scores(judgement.groundwork)
    yield net_benefit_table(sweep)
    yield confusion_table(ruled)
    yield threshold_scores(ruled, threshold_metrics(len(ruled.classes), beta), judgement.intervals, beta)
    if judgement.costs.given:
        yield from cost_blocks(judgement)
