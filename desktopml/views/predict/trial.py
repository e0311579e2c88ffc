"""New rows that have their true values, scored as an independent test; and the record of such tests."""

from collections.abc import Iterator

from desktopml.engine.findings import Finding
from desktopml.engine.learners.table import model_name
from desktopml.engine.predict.forecast import Forecast, drift_findings
from desktopml.engine.predict.predictor import one_model
from desktopml.engine.progress import Tick
from desktopml.engine.spec import Decision
from desktopml.engine.study.metrics import METRICS
from desktopml.engine.study.result import StudyResult
from desktopml.project.model import Project
from desktopml.project.predicting import PredictRecord, Trial
from desktopml.text import Message, Text, msg, sentences
from desktopml.views.blocks import Block, Cell, Findings, Paragraph, Section, Table, Verdict
from desktopml.views.chart import Role
from desktopml.views.confusion.section import judging_blocks
from desktopml.views.confusion.subject import log_findings
from desktopml.views.intervals import INTERVAL, interval_text
from desktopml.views.models.scores import MAIN_SCORES

OVERLAP = msg("Some of these rows or groups are in the training table too, so the test is not independent.")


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
    scores = {key: numbers for key, *numbers in trial.scores}
    key = next((key for key in ("auroc", "r2") if scores.get(key, [None])[0] is not None), None)
    metric = METRICS[key or ("accuracy" if "accuracy" in scores else "rmse")]
    value, low, high = scores[metric.key]
    text = msg("On {rows} new rows: {score} {value:.2f}.", rows=trial.rows, score=metric.name, value=value)
    limits = None if low is None else msg("Its 95% interval is {limits}.", limits=interval_text(low, high, ".2f"))
    if trial.overlaps:
        return Verdict(text, sentences(limits, OVERLAP), Role.WARNING)
    if (held_out := found.predictor.held_out(result)) is None or key is None or low is None or high is None:
        return Verdict(text, sentences(limits, msg("The model has never seen these rows.")))
    expected = float(metric.compute(held_out))
    if high < expected:
        worse = msg("That is below the {expected:.2f} of the study: expect the lower figure.", expected=expected)
        return Verdict(text, sentences(limits, worse), Role.WARNING)
    return Verdict(text, sentences(limits, msg("The study gave {expected:.2f}.", expected=expected)))


def trial_table(trial: Trial) -> Table:
    rows: list[tuple[Cell | Text, ...]] = []
    for key, value, low, high in trial.scores:
        if key in MAIN_SCORES:
            metric = METRICS[key]
            rows.append((metric.name, Cell(value, metric.style, bold=True), interval_text(low, high, metric.style)))
    cautions: list[Message] = [OVERLAP] if trial.overlaps else []
    if trial.drifted:
        cautions.append(msg("The new rows differ from the training rows."))
    title = msg("{file}: {rows} rows", file=trial.file, rows=trial.rows)
    return Table(title, (msg("Score"), msg("Model"), INTERVAL), tuple(rows), sentences(*cautions) if cautions else None)


def trials_section(project: Project) -> Section:
    """Every test of the project's present models and rule. With none, the section has no blocks."""
    specs = [one_model(project.spec, index) for index in range(max(1, len(project.spec.models)))]
    blocks: list[Block] = []
    for trial in project.options(PredictRecord).trials:
        same_table = trial.fingerprint == project.dataset.fingerprint
        if same_table and trial.decision == project.decision and trial.spec in specs:
            name = model_name(trial.spec.models[0]) if trial.spec.models else msg("The model")
            blocks.append(Paragraph(msg("{name} was tested on a separate file, with no further fitting.", name=name)))
            blocks.append(trial_table(trial))
    return Section(msg("Independent test"), tuple(blocks))
