"""The page for a file of new rows, and that for one typed case."""

from collections.abc import Iterable, Iterator

import numpy as np

from desktopml.engine.data.summary import bin_edges
from desktopml.engine.findings import Finding, Severity
from desktopml.engine.predict.forecast import Forecast, in_own_units
from desktopml.text import Argument, Message, msg, plural, sentences
from desktopml.views.bars import histogram_bars, named_axis
from desktopml.views.blocks import Block, Findings, Paragraph, Verdict
from desktopml.views.chart import Axis, Bars, Chart, Mark, Role, Rule
from desktopml.views.predict.rows import predicted_numbers, rows_table
from desktopml.views.predict.words import acting_threshold, how_predicted

FEWEST_TO_CHART = 20
MOST_BARS = 8
MOST_LISTED = 4
RISK_BINS = 20


def file_verdict(found: Forecast) -> Verdict:
    design, count = found.predictor.design, found.table.row_count
    outcome: Argument
    if found.decided is None:
        values = predicted_numbers(found)[0][1]
        low, high = float(values.min()), float(values.max())
        outcome = msg("{value}", value=low) if low == high else msg("from {low} to {high}", low=low, high=high)
    else:
        counts = np.bincount(found.decided)
        listed = tuple(
            msg("{count} as “{name}”", count=int(counts[code]), name=design.classes[code])
            for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        )
        others = (msg("{count} as other classes", count=int(np.sort(counts)[: 1 - MOST_LISTED].sum())),)
        outcome = listed if len(listed) <= MOST_LISTED else listed[: MOST_LISTED - 1] + others
    text = plural("{count} row predicted: {outcome}.", "{count} rows predicted: {outcome}.", count, outcome=outcome)
    return Verdict(text, how_predicted(found.predictor, found.decision), _tone(found.findings))


def file_blocks(found: Forecast, findings: Iterable[Finding], only_flagged: bool) -> Iterator[Block]:
    yield file_verdict(found)
    yield Findings((*findings, *found.findings))
    if only_flagged and not found.flags.flagged.any():
        yield Paragraph(msg("No row is flagged."), muted=True)
    else:
        yield rows_table(found, only_flagged)
    if found.table.row_count >= FEWEST_TO_CHART and len(found.predictor.design.classes) <= 2:
        yield _spread_chart(found)


def case_blocks(found: Forecast, findings: Iterable[Finding], errors: tuple[float, float] | None) -> Iterator[Block]:
    """`errors` is the usual range of the study's errors, for a numeric target."""
    predictor = found.predictor
    # One row says nothing about a population.
    own = tuple(finding for finding in found.findings if finding.code != "drift")
    detail = sentences(_range_text(found, errors) if errors else None, how_predicted(predictor, found.decision))
    yield Verdict(_case_text(found), detail, _tone(own))
    if predictor.has_probabilities:
        yield _case_chart(found)
    yield Findings((*findings, *own))


def _tone(findings: Iterable[Finding]) -> Role:
    return Role.WARNING if any(finding.severity is not Severity.NOTE for finding in findings) else Role.ACCENT


def _case_text(found: Forecast) -> Message:
    design = found.predictor.design
    if found.decided is None:
        title, values = predicted_numbers(found)[0]
        return msg("{title}: {value}", title=title, value=float(values[0]))
    decided = int(found.decided[0])
    if not found.predictor.has_probabilities:
        return msg("Predicted “{name}”.", name=design.classes[decided])
    shown = decided if design.positive is None else design.positive
    return msg(
        "Predicted “{name}”. The probability of “{event}” is {risk}.",
        name=design.classes[decided],
        event=design.classes[shown],
        risk=_risk_text(float(found.outputs[0, shown])),
    )


def _risk_text(risk: float) -> Message:
    """No model has earned a plain 0 or 1."""
    if 0.001 <= risk <= 0.999:
        return msg("{risk:.3f}", risk=risk)
    return msg("below {risk:.3f}", risk=0.001) if risk < 0.5 else msg("above {risk:.3f}", risk=0.999)


def _range_text(found: Forecast, errors: tuple[float, float]) -> Message:
    limits = found.outputs[0, 0] + np.array(errors)
    own = in_own_units(found.predictor, limits)
    low, high = (limits if own is None else own).tolist()
    return msg(
        "Going by the study's errors, the true value lies from {low} to {high} about nine times in ten.",
        low=low,
        high=high,
    )


def _threshold_rule(found: Forecast) -> list[Mark]:
    threshold = acting_threshold(found.predictor, found.decision)
    return [] if threshold is None else [Rule(threshold, colour=Role.TEXT, name=msg("Threshold"))]


def _case_chart(found: Forecast) -> Chart:
    design, risks = found.predictor.design, found.outputs[0]
    codes = np.argsort(-risks, kind="stable")[:MOST_BARS].tolist() if design.positive is None else [design.positive]
    bars = [
        Bars(np.array([float(place)]), risks[[code]], thickness=0.6, horizontal=True, colour=code)
        for place, code in enumerate(codes)
    ]
    names = named_axis([design.classes[code] for code in codes])
    marks = (*bars, *_threshold_rule(found))
    return Chart(design.target, Axis(msg("Probability"), (0.0, 1.0)), names, marks, height=120 + 30 * len(codes))


def _spread_chart(found: Forecast) -> Chart:
    title, values = predicted_numbers(found)[0]
    values, risks = values[np.isfinite(values)], found.predictor.has_probabilities
    edges = np.linspace(0, 1, RISK_BINS + 1) if risks or not len(values) else bin_edges(values)
    counts = np.histogram(values, edges)[0]
    event = found.predictor.design.positive
    colour = Role.ACCENT if event is None else event
    bars = histogram_bars(edges, counts, 0.92, colour)
    x, y = Axis(title, (0.0, 1.0) if risks else None), Axis(msg("Rows"), whole_numbers=True)
    return Chart(msg("Spread of the predictions"), x, y, (bars, *_threshold_rule(found)), height=240)
