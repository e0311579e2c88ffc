"""Coefficients as a table and a forest plot."""

import math

import numpy as np

from desktopml.engine.explain.coefficients import Coefficients, Term
from desktopml.engine.explain.terms import INTERCEPT
from desktopml.engine.study.result import SIGNIFICANCE
from desktopml.text import Message, Text, first_few, msg, plural
from desktopml.views.bars import line_bars, lines_height, named_axis
from desktopml.views.blocks import Cell, Table, Verdict
from desktopml.views.chart import Axis, Chart, Intervals, Role, Rule
from desktopml.views.intervals import INTERVAL, interval_text

MOST_LISTED = 200
MOST_LISTED_WITHOUT_P = 30
MOST_DRAWN = 15
# Beyond this an odds ratio is no longer a number that can be drawn or stored.
LARGEST_LOG_ODDS = 300
# Below this share of all the weight, naming the first terms would pass for a discovery.
LEADING_SHARE = 0.01


def coefficient_verdict(found: Coefficients, name: Text) -> Verdict:
    effects = _strongest(found, len(found.terms))
    how = msg("{name}, fitted on all rows. These are associations, and not proof of cause.", name=name)
    if found.inference is None:
        if not effects:
            return Verdict(msg("The model uses no column at all."), how, Role.WARNING)
        if _is_spread_thin(found):
            text = msg("No column stands out: the model spreads its weight over {count} terms.", count=len(effects))
            return Verdict(text, how)
        return Verdict(msg("The model leans most on {names}.", names=_quoted(effects[:3])), how)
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
        names=first_few(_quoted(clear), 3),
    )
    return Verdict(text, msg("{how} One term in twenty reaches that p by luck alone.", how=how))


def _label(term: Term) -> Text:
    name = msg("(Intercept)") if term.name == INTERCEPT else term.name
    return name if term.outcome is None else msg("{term} → {outcome}", term=name, outcome=term.outcome)


def _quoted(terms: list[Term]) -> tuple[Message, ...]:
    return tuple(msg("“{name}”", name=_label(term)) for term in terms)


def _strongest(found: Coefficients, most: int) -> list[Term]:
    """The intercept, and terms that the model dropped, have no standardised effect."""
    return sorted(
        (term for term in found.terms if abs(term.standardised) > 0), key=lambda term: -abs(term.standardised)
    )[:most]


def _is_spread_thin(found: Coefficients) -> bool:
    sizes = np.nan_to_num(np.abs([term.standardised for term in found.terms]))
    return found.inference is None and bool(sizes.max() < LEADING_SHARE * sizes.sum())


def _odds(log_odds: float) -> float:
    return math.exp(log_odds) if abs(log_odds) < LARGEST_LOG_ODDS else math.nan


def coefficient_table(found: Coefficients) -> Table:
    most = MOST_LISTED if found.inference else MOST_DRAWN if _is_spread_thin(found) else MOST_LISTED_WITHOUT_P
    shown = list(found.terms) if len(found.terms) <= most else _strongest(found, most)
    caption = _units_caption(found)
    if len(shown) < len(found.terms):
        total = sum(term.name != INTERCEPT for term in found.terms)
        caption = msg("The {count} strongest of {total} terms. {rest}", count=len(shown), total=total, rest=caption)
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
        "{caption} Reference categories: {levels}.", caption=caption, levels=first_few(found.layout.reference_names, 12)
    )


def forest_plots(found: Coefficients) -> list[Chart]:
    terms = _strongest(found, MOST_DRAWN)
    if not terms or _is_spread_thin(found):
        return []
    if found.inference is None:
        bars = line_bars([term.standardised for term in terms])
        axis, names = Axis(msg("Coefficient per standard deviation")), named_axis([_label(term) for term in terms])
        return [Chart(msg("Strongest terms"), axis, names, (bars,), height=lines_height(len(terms)))]
    scale = _odds if found.log_odds else float
    numbers = {
        name for name, (_, level) in zip(found.layout.names[1:], found.layout.sources, strict=True) if level is None
    }
    lines: dict[Text, list[float]] = {}
    for term in terms:
        step = _round_step(term) if term.name in numbers else 1
        label = _label(term) if step == 1 else msg("{term} (per {step})", term=_label(term), step=step)
        lines[label] = [scale(step * end) for end in (term.estimate, term.low, term.high)]
    lines = {label: ends for label, ends in lines.items() if np.isfinite(ends).all()}
    if not lines:
        return []
    value, low, high = np.array(list(lines.values())).T
    marks = (Rule(scale(0.0), colour=Role.MUTED), Intervals(np.arange(len(lines), dtype=np.float64), value, low, high))
    axis = Axis(msg("Odds ratio"), log=True) if found.log_odds else Axis(msg("Estimate"))
    caption = msg("The strongest terms first. An interval that crosses the dashed line is consistent with no effect.")
    title, names = msg("Estimates with their 95% intervals"), named_axis(list(lines))
    return [Chart(title, axis, names, marks, caption, height=lines_height(len(lines)))]


def _round_step(term: Term) -> float:
    """The power of ten nearest to the column's spread: the effect of one gram or one cent would not show."""
    step: float = 10 ** round(math.log10(term.standardised / term.estimate))
    return step
