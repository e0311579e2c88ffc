"""New rows that have their true values, scored as an independent test; and the record of such tests."""

from collections.abc import Iterator

from desktopml.engine.analyses.predict.new_rows import Forecast, drift_findings
from desktopml.engine.findings import Finding
from desktopml.engine.modelling.learners.registry import model_name, models_of
from desktopml.engine.modelling.scores.metrics import METRICS
from desktopml.engine.modelling.study.result import StudyResult
from desktopml.engine.progress import Tick
from desktopml.engine.spec import Decision
from desktopml.project.model import Project
from desktopml.project.records import Trial
from desktopml.text import Message, Text, msg, sentences
from desktopml.views.blocks import Block, Cell, Findings, Paragraph, Section, Table, Verdict
from desktopml.views.confusion.scores import CALIBRATION_SCORES
from desktopml.views.confusion.section import judging_blocks
from desktopml.views.confusion.source import log_findings
from desktopml.views.event import event_text
from desktopml.views.intervals import INTERVAL, interval_text, limits_text
from desktopml.views.models.independent import (
    OVERLAP,
    is_present,
    judged_trial,
    recorded_trials,
    trial_metric,
    under_decision,
)
from desktopml.views.models.scores import MAIN_SCORES


def trial_findings(found: Forecast) -> tuple[Finding, ...]:
    design = found.predictor.design
    return *found.truth.findings, *log_findings(found.predictor.training.edits, design.target, design.classes)


def trial_blocks(found: Forecast, trial: Trial, result: StudyResult | None, tick: Tick) -> Iterator[Block]:
    assert found.truth.predictions is not None
    yield trial_verdict(found, trial, result)
    yield Findings((*trial_findings(found), *drift_findings(found)))
    costs = None if found.miss_costs is None else found.miss_costs[found.truth.rows]
    # A rule that does not go by each row's cost has not asked the new rows for it.
    uncosted = found.decision.miss_cost_column is not None and costs is None
    decision = Decision(found.decision.threshold) if uncosted else found.decision
    for block in judging_blocks(found.truth.predictions, decision, found.predictor.spec.preparation, costs, tick):
        if isinstance(block, Findings):
            # These rows played no part in choosing the threshold.
            yield Findings(tuple(each for each in block.findings if each.code != "optimistic-threshold"))
        else:
            yield block


def trial_verdict(found: Forecast, trial: Trial, result: StudyResult | None) -> Verdict:
    metric = trial_metric(trial)
    value = trial.estimates[metric.key].value
    text = msg("On {rows} new rows: {score} {value:.2f}.", rows=trial.rows, score=metric.name, value=value)
    design, (detail, tone) = found.predictor.design, judged_trial(trial, found.predictor.held_out(result))
    return Verdict(text, sentences(detail, event_text(design.classes, design.positive)), tone)


def trial_table(trial: Trial) -> Table:
    rows: list[tuple[Cell | Text, ...]] = []
    for key, value, low, high in trial.scores:
        if key in MAIN_SCORES:
            metric = METRICS[key]
            rows.append((metric.name, Cell(value, metric.style, bold=True), interval_text(low, high, metric.style)))
    for key, name, *_ in CALIBRATION_SCORES:
        if each := trial.estimates.get(key):
            rows.append((name, Cell(each.value, ".3f", bold=True), limits_text(each, ".3f")))
    cautions: list[Message] = [OVERLAP] if trial.overlaps else []
    if trial.drifted:
        cautions.append(msg("The new rows differ from the training rows."))
    title = msg("{file}: {rows} rows", file=trial.file, rows=trial.rows)
    return Table(title, (msg("Score"), msg("Model"), INTERVAL), tuple(rows), sentences(*cautions) if cautions else None)


def trials_section(project: Project, result: StudyResult | None = None) -> Section:
    """Every test of the project's target, with those of the primary model first. With none, there are no blocks."""
    blocks: list[Block] = []
    for trial in sorted(recorded_trials(project), key=lambda each: not is_present(each, project, result)):
        name = model_name(models_of(trial.spec, trial.task)[0])
        text = msg("{name} was tested on a separate file, with no further fitting.", name=name)
        if not is_present(trial, project, result):
            text = sentences(text, msg("That was another model, table or set of settings than the present one."))
        elif trial.decision != project.decision:
            text = sentences(
                text, msg("Scores that depend on the threshold or costs are left out, since those changed.")
            )
        blocks += [Paragraph(text), trial_table(under_decision(trial, project.decision))]
    return Section(msg("Independent test"), tuple(blocks))
