"""Coefficients as a table and a forest plot."""

import math

import numpy as np

from desktopml.engine.explain.coefficients import Coefficients, Term
from desktopml.engine.explain.terms import INTERCEPT
from desktopml.engine.study.result import SIGNIFICANCE
from desktopml.text import Message, Text, first_few, msg, plural
from desktopml.views.blocks import Block, Cell, Findings, Table, Verdict
from desktopml.views.chart import Axis, Chart, Intervals, Role, Rule
from desktopml.views.models.comparing import lines_height, named_axis
from desktopml.views.models.scores import INTERVAL, interval_text

MOST_LISTED = 200
MOST_LISTED_WITHOUT_P = 30
MOST_DRAWN = 24
# Beyond this an odds ratio is no longer a number that can be drawn or stored.
LARGEST_LOG_ODDS = 300


def coefficient_blocks(found: Coefficients, charts: bool = False) -> list[Block]:
    plots = _forest_plots(found) if charts else []
    return [Findings(found.findings), *plots, _table(found)] if charts else [_table(found), Findings(found.findings)]


def coefficient_verdict(found: Coefficients, name: Text) -> Verdict:
    effects = _strongest(found, len(found.terms))
    how = msg("{name}, fitted on all rows. These are associations, and not proof of cause.", name=name)
    if found.inference is None:
        if not effects:
            return Verdict(msg("The model uses no column at all."), how, Role.WARNING)
        return Verdict(msg("The model leans most on {names}.", names=tuple(map(_label, effects[:3]))), how)
    tested = [term for term in effects if not math.isnan(term.p)]
    clear = sorted((term for term in tested if term.p <= SIGNIFICANCE), key=lambda term: term.p)
    if not tested:
        return Verdict(msg("No coefficient can be estimated."), how, Role.WARNING)
    if not clear:
        return Verdict(msg("No term is shown to matter once the others are allowed for."), how)
    text = plural(
        "{count} of {total} terms has p ≤ 0.05: {names}.",
        "{count} of {total} terms have p ≤ 0.05: {names}.",
        len(clear),
        total=len(tested),
        names=first_few(tuple(map(_label, clear)), 3),
    )
    return Verdict(text, msg("{how} One term in twenty reaches that p by luck alone.", how=how))


def _label(term: Term) -> Text:
    name = msg("(Intercept)") if term.name == INTERCEPT else term.name
    return name if term.outcome is None else msg("{term} → {outcome}", term=name, outcome=term.outcome)


def _strongest(found: Coefficients, most: int) -> list[Term]:
    """The intercept, and terms that the model dropped, have no standardised effect."""
    return sorted(
        (term for term in found.terms if abs(term.standardised) > 0), key=lambda term: -abs(term.standardised)
    )[:most]


def _odds(log_odds: float) -> float:
    return math.exp(log_odds) if abs(log_odds) < LARGEST_LOG_ODDS else math.nan


def _table(found: Coefficients) -> Table:
    most = MOST_LISTED if found.inference else MOST_LISTED_WITHOUT_P
    shown = list(found.terms) if len(found.terms) <= most else _strongest(found, most)
    caption = _units_caption(found)
    if len(shown) < len(found.terms):
        caption = msg(
            "The {count} strongest of {total} terms. {rest}", count=len(shown), total=len(found.terms), rest=caption
        )
    header: tuple[Text, ...] = (msg("Term"), msg("Estimate"))
    if found.inference is None:
        rows = tuple((_label(term), term.estimate, term.standardised or None) for term in shown)
        return Table(msg("Coefficients"), (*header, msg("Per standard deviation")), rows, caption)
    header += (msg("Standard error"), *([msg("Odds ratio")] if found.log_odds else []), INTERVAL, msg("p"))
    return Table(msg("Coefficients"), header, tuple(_tested_row(term, found.log_odds) for term in shown), caption)


def _tested_row(term: Term, log_odds: bool) -> tuple[Cell | Text | float, ...]:
    start, p = (_label(term), term.estimate, term.se), Cell(term.p, "p", bold=term.p <= SIGNIFICANCE)
    if log_odds:
        return (*start, _odds(term.estimate), interval_text(_odds(term.low), _odds(term.high)), p)
    return (*start, interval_text(term.low, term.high), p)


def _units_caption(found: Coefficients) -> Message:
    if found.against is None:
        caption = msg("An estimate is the change in the target for one more unit of the column, with the others fixed.")
    elif found.log_odds:
        caption = msg(
            "An estimate is the change in the log odds against “{other}” for one more unit of the column, with the "
            "others fixed.",
            other=found.against,
        )
    else:
        caption = msg(
            "An estimate is the change in the model's score against “{other}” for one more unit of the column, with "
            "the others fixed.",
            other=found.against,
        )
    if not found.layout.reference_names:
        return caption
    return msg(
        "{caption} Reference levels: {levels}.", caption=caption, levels=first_few(found.layout.reference_names, 12)
    )


def _forest_plots(found: Coefficients) -> list[Chart]:
    terms = _strongest(found, MOST_DRAWN)
    if found.inference is None:
        value = np.array([term.standardised for term in terms])
        low, high = np.minimum(value, 0), np.maximum(value, 0)
        title, axis, null = msg("Strongest terms"), Axis(msg("Coefficient per standard deviation")), 0.0
        caption = msg("The lines only lead to zero: they are not intervals.")
    else:
        scale = _odds if found.log_odds else float
        terms = [term for term in terms if not math.isnan(scale(term.low) + scale(term.high))]
        value, low, high = (
            np.array([scale(getattr(term, end)) for term in terms]) for end in ("estimate", "low", "high")
        )
        title, null = msg("Estimates with their 95% intervals"), scale(0.0)
        axis = Axis(msg("Odds ratio"), log=True) if found.log_odds else Axis(msg("Estimate"))
        caption = msg("Each is for one unit of its column. An interval that crosses the dashed line allows no effect.")
    marks = (Rule(null, colour=Role.MUTED), Intervals(np.arange(len(terms), dtype=np.float64), value, low, high))
    names = named_axis([_label(term) for term in terms])
    return [Chart(title, axis, names, marks, caption, height=lines_height(len(terms)))] if terms else []
