"""A picture of which rows train, validate and test."""

import numpy as np

from desktopml.engine.modelling.design.design import Design, sealed_design
from desktopml.engine.modelling.pipeline.setup import set_up
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.tables.data.dataset import Kind, iso_date
from desktopml.project.model import Project
from desktopml.text import Message, Text, msg
from desktopml.views.bars import lines_height, named_axis
from desktopml.views.blocks import Block, Verdict
from desktopml.views.chart import Axis, Bars, Chart, Colour, Label, Mark, Role
from desktopml.views.verdict import scheme_text

MOST_FOLDS_DRAWN = 10
# A narrower bar has no room for its count.
LABELLED_SHARE = 0.06


def split_blocks(project: Project) -> list[Block]:
    spec = project.spec
    study = set_up(project.dataset, spec)
    sealed = sealed_design(project.dataset, spec) if spec.validation.sealed_share else None
    design, plan, sealed_rows = study.design, study.plan, sealed.row_count if sealed else 0
    text = msg("{rows} rows train the models, validated by {scheme}.", rows=design.row_count, scheme=scheme_text(plan))
    if sealed:
        text = msg("{text} Another {count} are sealed for a final test.", text=text, count=sealed_rows)
    detail = _time_remark(project, design, plan, sealed) or plan.reason
    return [Verdict(text, detail), _picture(plan, sealed_rows)]


def _time_remark(project: Project, design: Design, plan: Plan, sealed: Design | None) -> Message | None:
    name = project.spec.columns.order
    if name is None or design.order is None:
        return None

    def start(first: float) -> Text | float:
        return iso_date(first) if project.dataset.kind(name) is Kind.DATE else first

    starts = [msg("validation starts at {start}", start=start(float(design.order[plan.rows].min())))]
    if sealed and sealed.order is not None:
        starts.append(msg("the test part starts at {start}", start=start(float(sealed.order.min()))))
    return msg("In order of “{name}”, {starts}.", name=name, starts=tuple(starts))


def _picture(plan: Plan, sealed_rows: int) -> Chart:
    """Rows are laid out fold by fold, and not as in the file, so that each part is one bar."""
    count = min(MOST_FOLDS_DRAWN, plan.fold_count // plan.repeats)
    rows, total, sizes = plan.row_count, plan.row_count + sealed_rows, np.diff(plan.starts)[:count].tolist()
    training, held_out = list[tuple[int, int, int]](), list[tuple[int, int, int]]()
    pair_order = list(dict.fromkeys(plan.rows.tolist())) if plan.paired else []
    for fold, size in enumerate(sizes):
        trained = int(plan.train_counts[fold])
        start = trained if plan.fold_count == 1 else min(trained, int(plan.starts[fold]))
        places = map(pair_order.index, plan.test_rows(fold).tolist())
        spans = [(place, place + 1) for place in places] if pair_order else [(start, start + size)]
        training.append((fold, 0, trained + size))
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
    along = Axis(msg("Rows, arranged by part"), (0, total), whole_numbers=True)
    under = _bars(training, Role.FAINT, msg("Training"))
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
