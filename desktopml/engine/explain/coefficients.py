"""The coefficients of a linear or logistic model, fitted on all rows, in the columns' own units."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import stdtr, stdtrit

from desktopml.engine.arrays import Bools, Floats
from desktopml.engine.explain.inference import Inference, infer
from desktopml.engine.explain.subject import Subject
from desktopml.engine.explain.terms import Layout, fitted_weights, layout_of
from desktopml.engine.findings import Finding, Severity
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.spec import Computing, Imbalance, ModelSpec, Preparation, StudySpec
from desktopml.engine.study.design import Design
from desktopml.engine.study.run import THIS_MACHINE
from desktopml.text import Message, first_few, msg, plural

LINEAR_LEARNERS = ("logistic", "linear", "ridge", "lasso", "elasticnet")
MOST_INFERRED = 1000
FEWEST_GROUPS = 5
HIGH_INFLATION = 10
EVENTS_PER_TERM = 5


@dataclass(frozen=True)
class Term:
    """NaN marks what is undefined. The limits are those of a 95% interval."""

    name: str
    # The class whose odds it concerns, when there are more than two.
    outcome: str | None
    estimate: float
    se: float = math.nan
    p: float = math.nan
    low: float = math.nan
    high: float = math.nan
    # The estimate for one standard deviation of the term, by which terms can be ranked.
    standardised: float = math.nan


@dataclass(frozen=True, eq=False)
class Coefficients:
    terms: tuple[Term, ...]
    # The class that the others are set against; None for a number.
    against: str | None
    # Whether an estimate is a log odds ratio.
    log_odds: bool
    layout: Layout
    # Only for a fit with standard errors.
    inference: Inference | None
    findings: tuple[Finding, ...]


def coefficients(
    design: Design,
    spec: StudySpec,
    index: int = 0,
    references: tuple[tuple[str, str], ...] = (),
    computing: Computing = THIS_MACHINE,
    tick: Tick = no_tick,
) -> Coefficients | None:
    """None for a model that has none. `references` are (column, level)."""
    return coefficients_of(Subject(design, spec, index, computing), references, tick)


def unpenalised(subject: Subject) -> Subject:
    """Ordinary logistic or linear regression on the same rows and columns."""
    model = ModelSpec("logistic", (("penalty", "none"),)) if subject.design.classes else ModelSpec("linear")
    spec = replace(subject.spec, models=(model,), preparation=Preparation(), tune=False)
    return Subject(subject.design, spec, 0, subject.computing)


def coefficients_of(subject: Subject, references: tuple[tuple[str, str], ...], tick: Tick) -> Coefficients | None:
    design = subject.design
    if subject.model.learner not in LINEAR_LEARNERS:
        return None
    layout, order = layout_of(design, dict(references)), _class_order(design, dict(references))
    obstacle, inference = _obstacle(subject, layout), None
    if obstacle is None:
        labels = np.argsort(order)[design.labels] if order else design.labels
        inference = subject.run([partial(infer, layout.matrix, labels, len(order), design.groups)], tick)[0]
        estimates, findings = inference.estimates, tuple(_cautions(design, layout, inference))
    else:
        estimates = _against_first(fitted_weights(design, subject.fitted(tick), layout), order)
        findings = (Finding("no-inference", Severity.NOTE, obstacle),)
    outcomes = [design.classes[code] for code in order[1:]] if len(order) > 2 else [None]
    return Coefficients(
        terms=_terms(layout, outcomes, estimates, inference),
        against=design.classes[order[0]] if order else None,
        log_odds=subject.recipe.learner.gives_probabilities and bool(order),
        layout=layout,
        inference=inference,
        findings=findings,
    )


def _class_order(design: Design, references: dict[str, str]) -> list[int]:
    """The reference class, then the others."""
    if design.positive is not None:
        return [1 - design.positive, design.positive]
    return sorted(range(len(design.classes)), key=lambda code: design.classes[code] != references.get(design.target))


def _against_first(weights: Floats, order: list[int]) -> Floats:
    if not order:
        return weights
    by_class = np.hstack([np.zeros_like(weights), weights]) if weights.shape[1] == 1 else weights
    return by_class[:, order[1:]] - by_class[:, order[:1]]


def _obstacle(subject: Subject, layout: Layout) -> Message | None:
    """Why this fit has no honest standard errors, if it has none."""
    design, recipe = subject.design, subject.recipe
    steps, (rows, terms) = recipe.preparation, layout.matrix.shape
    if recipe.learner_key != "linear" and (recipe.settings.get("penalty") != "none" or recipe.grid):
        return msg("A penalty pulls these coefficients towards zero, so they have no honest intervals or p values.")
    if steps.select or steps.components:
        return msg("The columns were chosen or combined from the same rows, so intervals and p values would mislead.")
    if steps.imbalance is not Imbalance.NONE:
        return msg("The classes were weighted or resampled, so intervals and p values would mislead.")
    if terms >= rows:
        return msg(
            "There are {terms} terms for {rows} rows, so many sets of coefficients fit equally well, and none has "
            "intervals or p values. Use fewer columns.",
            terms=terms,
            rows=rows,
        )
    if terms * max(1, len(design.classes) - 1) > MOST_INFERRED:
        return msg("Intervals and p values are given for at most {most} terms. Use fewer columns.", most=MOST_INFERRED)
    if design.groups is not None and design.units.count < FEWEST_GROUPS:
        return msg("Intervals and p values need at least {fewest} groups.", fewest=FEWEST_GROUPS)
    return None


def _terms(
    layout: Layout, outcomes: list[str] | list[None], estimates: Floats, inference: Inference | None
) -> tuple[Term, ...]:
    flat = estimates.T.ravel()
    se = p = half = np.full(len(flat), np.nan)
    if inference:
        variances = np.diag(inference.covariance)
        se = np.sqrt(np.where(np.isnan(flat) | (variances <= 0), np.nan, variances))
        p, half = 2 * stdtr(inference.freedom, -np.abs(flat) / se), se * stdtrit(inference.freedom, 0.975)
    standardised = flat * np.tile(layout.matrix.std(axis=0), len(outcomes))
    numbers = np.column_stack([flat, se, p, flat - half, flat + half, standardised]).tolist()
    places = ((name, outcome) for outcome in outcomes for name in layout.names)
    return tuple(Term(*place, *row) for place, row in zip(places, numbers, strict=True))


def _cautions(design: Design, layout: Layout, inference: Inference) -> Iterator[Finding]:
    def named(chosen: Bools) -> tuple[str, ...]:
        return tuple(name for name, is_chosen in zip(layout.names[1:], chosen[1:], strict=True) if is_chosen)

    if names := named(inference.runaway):
        message = msg(
            "Separation: some rows are classified perfectly, so no finite coefficient exists for {names}. "
            "Merge rare categories, leave out a column that gives the answer away, or use a penalty.",
            names=first_few(names),
        )
        yield Finding("separation", Severity.WARNING, message, names)
    if names := named(inference.repeated):
        message = msg(
            "Collinearity: {names} can be worked out exactly from earlier columns, so no coefficient is given.",
            names=first_few(names),
        )
        yield Finding("collinear", Severity.WARNING, message, names)
    # The levels of one column overlap by their nature.
    is_number = np.array([False, *(level is None for _, level in layout.sources)])
    if names := named(is_number & (inference.inflation > HIGH_INFLATION)):
        message = msg(
            "Collinearity: other columns explain over 90% of {names}, so separate effects are hard to tell apart.",
            names=first_few(names),
        )
        yield Finding("nearly-collinear", Severity.NOTE, message, names)
    yield from _sample_cautions(design, len(layout.sources))


def _sample_cautions(design: Design, term_count: int) -> Iterator[Finding]:
    if design.classes and (rarest := int(np.bincount(design.labels).min())) < EVENTS_PER_TERM * term_count:
        message = msg(
            "The rarest class has {rows} rows for {terms} terms, so odds ratios may be exaggerated. Use fewer columns.",
            rows=rarest,
            terms=term_count,
        )
        yield Finding("few-events", Severity.WARNING, message)
    if design.groups is not None:
        message = msg("Intervals and p values allow for rows coming in {count} groups.", count=design.units.count)
        yield Finding("grouped-errors", Severity.NOTE, message)
    if gaps := int(np.isnan(design.values).sum()):
        message = plural(
            "{count} missing cell was filled with a typical value, which the intervals do not allow for.",
            "{count} missing cells were filled with typical values, which the intervals do not allow for.",
            gaps,
        )
        yield Finding("filled-cells", Severity.NOTE, message)
