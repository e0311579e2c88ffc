"""A picture of which rows train, validate and test; and the sealed test part with its record."""

import math
from collections.abc import Iterable
from datetime import datetime

import numpy as np

from desktopml.engine.data.dataset import Kind, iso_date
from desktopml.engine.explain.sealed import sealed_predictions
from desktopml.engine.findings import Finding, Severity
from desktopml.engine.learners.table import LEARNERS, model_name, models_of
from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.engine.spec import Computing, Scheme, StudySpec, Task
from desktopml.engine.study.design import Design, sealed_design, study_design
from desktopml.engine.study.intervals import estimates_of
from desktopml.engine.study.metrics import METRICS, headline_metric
from desktopml.engine.study.plan import Plan, make_plan
from desktopml.engine.study.result import StudyResult
from desktopml.project.model import Project
from desktopml.text import Message, Text, msg, plural
from desktopml.views.bars import lines_height, named_axis
from desktopml.views.blocks import Block, Cell, Findings, Table, Verdict
from desktopml.views.chart import Axis, Bars, Chart, Colour, Label, Mark, Role
from desktopml.views.confusion.matrix import confusion_chart
from desktopml.views.confusion.regression import predicted_against_observed
from desktopml.views.intervals import limits_text
from desktopml.views.models.options import Look, look_digest, looks_at_target
from desktopml.views.models.scores import predictions_table
from desktopml.views.verdict import scheme_text

MOST_FOLDS_DRAWN = 10
# A narrower bar has no room for its count.
LABELLED_SHARE = 0.06


def split_blocks(project: Project) -> list[Block]:
    spec = project.spec
    design = study_design(project.dataset, spec)
    sealed = sealed_design(project.dataset, spec) if spec.validation.sealed_share else None
    plan, sealed_rows = make_plan(design, spec.validation, spec.seed), sealed.row_count if sealed else 0
    text = msg("{rows} rows train the models, validated by {scheme}.", rows=design.row_count, scheme=scheme_text(plan))
    if sealed:
        text = msg("{text} Another {count} are sealed for a final test.", text=text, count=sealed_rows)
    detail = _time_remark(project, design, plan, sealed) or plan.reason
    return [Verdict(text, detail), Findings(_time_findings(design, plan)), _picture(plan, sealed_rows)]


def open_seal(project: Project, computing: Computing, tick: Tick = no_tick) -> tuple[Look, list[Block]]:
    """The look to record, and what it shows."""
    spec = project.spec
    predictions, row_ids = sealed_predictions(
        project.dataset, spec, project.decision, computing, part_of(tick, 0, 9, 10)
    )
    model = models_of(spec, Task.CLASSIFICATION if predictions.classes else Task.REGRESSION)[0]
    metric = headline_metric(len(predictions.classes))
    found = estimates_of(predictions, [metric], spec.seed)[metric.key]
    when, score = datetime.now().isoformat(" ", "minutes"), None if math.isnan(found.value) else found.value
    look = Look(look_digest(project), when, spec.columns.target or "", model, len(row_ids), metric.key, score)
    text = msg("On the {rows} sealed rows, {score} is {value:.2f}.", rows=len(row_ids), score=metric.name, value=score)
    how = msg(
        "{name}, fitted on all the other rows. 95% interval: {interval}.",
        name=model_name(model),
        interval=limits_text(found),
    )
    table = predictions_table(msg("Scores on the sealed rows"), predictions, spec.seed, part_of(tick, 9, 1, 10), True)
    chart = confusion_chart(predictions) if predictions.classes else predicted_against_observed(predictions, row_ids)
    return look, [Verdict(text, how), table, chart]


def late_seal_blocks(project: Project, results: Iterable[StudyResult]) -> list[Block]:
    """A warning when one of these studies has already used the rows that are now sealed."""
    spec = project.spec

    def sealing(of: StudySpec) -> tuple[float, str | None, str | None, int]:
        return of.validation.sealed_share, of.validation.order_by, of.columns.group, of.seed

    earlier = (each.spec for each in results if each.fingerprint == project.dataset.fingerprint)
    if not spec.validation.sealed_share or not any(
        each.columns.target == spec.columns.target and sealing(each) != sealing(spec) for each in earlier
    ):
        return []
    message = msg(
        "An earlier study used rows that are now sealed. If its result guided your choice of model, the final test "
        "is not fully independent."
    )
    return [Findings((Finding("sealed-late", Severity.NOTE, message),))]


def seal_status(project: Project) -> Message:
    if count := len(looks_at_target(project)):
        return plural("The test part has been opened once.", "The test part has been opened {count} times.", count)
    return msg("The test part has never been opened.")


def record_blocks(project: Project) -> list[Block]:
    looks = looks_at_target(project)
    if not looks:
        return []
    rows = tuple(
        (
            look.when,
            model_name(look.model) if look.model.learner in LEARNERS else look.model.learner,
            look.rows,
            METRICS[look.metric].name if look.metric in METRICS else look.metric,
            Cell(look.score, ".3f"),
        )
        for look in looks
    )
    header = (msg("When"), msg("Model"), msg("Rows"), msg("Score"), msg("Value"))
    table = Table(msg("Every look at the test part"), header, rows, msg("Undo does not shorten this record."))
    warning = msg(
        "The test part has been opened {count} times. Choices made after a look fit themselves to it, so only the "
        "first score is a clean test.",
        count=len(looks),
    )
    return [Findings((Finding("seal-reopened", Severity.WARNING, warning),)), table] if len(looks) > 1 else [table]


def _time_remark(project: Project, design: Design, plan: Plan, sealed: Design | None) -> Message | None:
    name = project.spec.validation.order_by
    if name is None or design.order is None:
        return None

    def start(first: float) -> Text | float:
        return iso_date(first) if project.dataset.kind(name) is Kind.DATE else first

    starts: list[Message] = []
    if plan.scheme is Scheme.HOLDOUT:
        starts.append(msg("validation starts at {start}", start=start(float(design.order[plan.rows].min()))))
    if sealed and sealed.order is not None:
        starts.append(msg("the test part starts at {start}", start=start(float(sealed.order.min()))))
    return msg("In order of “{name}”, {starts}.", name=name, starts=tuple(starts)) if starts else None


def _time_findings(design: Design, plan: Plan) -> tuple[Finding, ...]:
    if design.order is None or plan.scheme is Scheme.HOLDOUT:
        return ()
    message = msg(
        "These folds ignore the order in time, so later rows help to predict earlier ones. Hold out a part instead."
    )
    return (Finding("folds-ignore-time", Severity.WARNING, message),)


def _picture(plan: Plan, sealed_rows: int) -> Chart:
    """Rows are laid out fold by fold, and not as in the file, so that each part is one bar."""
    count = min(MOST_FOLDS_DRAWN, plan.fold_count // plan.repeats)
    rows, total, sizes = plan.row_count, plan.row_count + sealed_rows, np.diff(plan.starts)[:count].tolist()
    training, held_out = list[tuple[int, int, int]](), list[tuple[int, int, int]]()
    pair_order = list(dict.fromkeys(plan.rows.tolist())) if plan.scheme is Scheme.PAIR else []
    for fold, size in enumerate(sizes):
        start = rows - size if plan.scheme is Scheme.HOLDOUT else int(plan.starts[fold])
        places = map(pair_order.index, plan.test_rows(fold).tolist())
        spans = [(place, place + 1) for place in places] if pair_order else [(start, start + size)]
        training.append((fold, 0, rows))
        held_out += [(fold, first, last) for first, last in spans]
    names: list[Text] = (
        [msg("Fold {number}", number=fold + 1) for fold in range(count)] if count > 1 else [msg("Split")]
    )
    marks: list[Mark] = [_bars(held_out, Role.ACCENT, msg("Validation"))]
    if sealed_rows:
        training.append((count, 0, rows))
        names.append(msg("Final test"))
        marks.append(_bars([(count, rows, total)], Role.WARNING, msg("Sealed test")))
    counted = [*held_out, (count, rows, total)]
    marks += [
        Label((start + end) / 2, line, msg("{count}", count=end - start), colour=Role.SURFACE, bold=True)
        for line, start, end in counted
        if end - start > LABELLED_SHARE * total and not pair_order
    ]
    caption = msg(
        "Each line is one fit. Filling gaps, scaling, choosing columns and tuning use its training rows only."
    )
    if count < plan.fold_count:
        caption = msg(
            "The first {count} of {folds} folds. {caption}", count=count, folds=plan.fold_count, caption=caption
        )
    along, under = (
        Axis(msg("Rows, arranged by part"), (0, total), whole_numbers=True),
        _bars(training, Role.FAINT, msg("Training")),
    )
    return Chart(
        msg("How the rows are split"),
        along,
        named_axis(names),
        (under, *marks),
        caption,
        height=lines_height(len(names)) + 30,
    )


def _bars(spans: list[tuple[int, int, int]], colour: Colour, name: Text) -> Bars:
    line, start, end = np.array(spans, dtype=np.float64).T
    return Bars(line, end, start, 0.76, horizontal=True, colour=colour, name=name)
