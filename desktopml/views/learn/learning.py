"""Experiments on learning from examples."""

from dataclasses import replace

import numpy as np

from desktopml.engine.analyses.lessons import learning
from desktopml.engine.analyses.lessons.salaries import YEARS
from desktopml.engine.parameters import Parameter
from desktopml.text import msg
from desktopml.views.chart import Axis, Band, Chart, Line, Points, Role, Rule
from desktopml.views.learn.drawing import (
    DEGREE,
    MODEL,
    NEW,
    PEOPLE,
    POINT,
    SQUARED_ERROR,
    THE_TRUTH,
    TRAINING,
    TRUTH,
    YEARS_AXIS,
    dots,
    floats,
    marker,
    people,
    salary_chart,
    salary_set_up,
    sheaf,
)
from desktopml.views.learn.experiment import Door, Experiment, Given, Outcome, SetUp, Stepper, numbers_of, whole

SHOWN_HOLD_OUTS = 15


def _examples(given: Given) -> Outcome:
    found, point = learning.examples(given["rows"], given["point"], given.seed), given["point"]
    regression = salary_chart(
        msg("Regression: how much?"),
        people(found.years, found.salaries, msg("Examples")),
        Line(YEARS, found.curve, 3, name=MODEL),
        marker(point, "point"),
        dots(point, found.salary),
    )
    examples = people(found.years, floats(found.well_paid), msg("Examples"))
    classification = Chart(
        msg("Classification: above {bar} thousand?", bar=learning.WELL_PAID),
        YEARS_AXIS,
        Axis("", (-0.08, 1.08), ((0, msg("No")), (0.5, "50%"), (1, msg("Yes")))),
        (examples, Line(YEARS, found.chances, 3, name=MODEL), marker(point, "point"), dots(point, found.chance)),
    )
    return Outcome(numbers_of(found, bar=learning.WELL_PAID), (regression, classification))


def _examples_set_up(given: Given) -> SetUp:
    found = learning.examples(given["rows"], given["point"], given.seed)
    return salary_set_up(found.years, found.salaries)


def _cultures(given: Given) -> Outcome:
    found = learning.cultures(given["rows"], given["correlation"], given.seed, given.pulse)
    survey = msg("One survey")
    weights = Chart(
        msg("Inference: which input matters?"),
        Axis(msg("Weight of years of study"), (-0.5, 1.1)),
        Axis(msg("Weight of age on leaving school"), (-0.8, 0.8)),
        (
            Line(floats([-1, 1]), floats([-1, 1]), 1.5, dashed=True, colour=Role.MUTED, name=msg("Equal weights")),
            Points(found.weights[:, 0], found.weights[:, 1], size=6, name=survey, opacity=0.7),
            dots(learning.STUDY_WEIGHT, 0, Role.TEXT, THE_TRUTH),
        ),
    )
    errors = Chart(
        msg("Prediction: how close?"),
        Axis(msg("Survey")),
        Axis(msg("Typical error on new people (thousands)"), (0, 1.6)),
        (
            Points(np.arange(1.0, len(found.errors) + 1), found.errors, size=6, name=survey, opacity=0.7),
            Rule(found.least_error, vertical=False, colour=Role.TEXT, name=THE_TRUTH),
        ),
    )
    return Outcome(numbers_of(found, surveys=learning.SURVEYS), (weights, errors))


def _best_guess(given: Given) -> Outcome:
    point, guess, name = given["point"], given["guess"], msg("Your guess")
    found = learning.best_guess(point, guess, given.seed)
    salaries = salary_chart(
        msg("Same years, different salaries"),
        replace(people(found.years, found.salaries), size=5, opacity=0.5),
        replace(TRUTH, name=msg("Conditional mean")),
        marker(point, "point"),
        dots(point, guess, 1, name),
        limits=(0, 18),
    )
    marks = Line(learning.GUESSES, found.errors, 3), Rule(found.mean, colour=Role.TEXT, name=msg("Conditional mean"))
    errors = Chart(
        msg("The error of every possible guess"),
        Axis(name, (1, 12)),
        Axis(SQUARED_ERROR, (0, 1.05 * max(found.error, min(found.errors.max(), found.least + 20)))),
        (*marks, marker(guess, "guess"), dots(guess, found.error, 1, name)),
    )
    return Outcome(numbers_of(found), (salaries, errors))


def _flattery(given: Given) -> Outcome:
    degree = given["degree"]
    found = learning.flattery(given["rows"], degree, given.seed)
    fitted = salary_chart(
        msg("One sample, one fit"),
        Points(found.new_years, found.new_salaries, size=5, colour=1, name=NEW, opacity=0.5),
        Points(found.years, found.salaries, colour=0, name=TRAINING),
        Line(YEARS, found.curve, 2.5, colour=Role.TEXT, name=MODEL),
    )
    degrees = floats(range(len(found.new_errors)))
    errors = Chart(
        msg("Two errors of the same model"),
        Axis(DEGREE.label, (-0.4, degrees[-1] + 0.4), whole_numbers=True),
        Axis(SQUARED_ERROR, (0, 2.5)),
        (
            Line(degrees, found.training_errors, 2.5, colour=0, name=TRAINING),
            Line(degrees, found.new_errors, 2.5, colour=1, name=NEW),
            marker(degree, "degree"),
            dots(degree, found.training_error, 0),
            dots(degree, found.new_error, 1),
        ),
    )
    return Outcome(numbers_of(found), (fitted, errors))


def _hold_out(given: Given) -> Outcome:
    size = given["size"]
    found = learning.hold_out(size, given.seed, given.pulse)
    rows, error = Axis(_SIZE.label, (5, learning.MOST_HELD_OUT), log=True), Axis(SQUARED_ERROR, (0, 2.2))
    truth, so_far = (
        Rule(found.true_error, vertical=False, colour=Role.TEXT, name=msg("True error")),
        found.sizes <= size,
    )
    own = Line(found.sizes[so_far], found.paths[0, so_far], 2.5, name=msg("Measured so far"))
    band = Band(found.sizes, found.lows, found.highs, name=msg("Nine in ten hold-outs"))
    others = sheaf(found.sizes, found.paths[:SHOWN_HOLD_OUTS], Role.ACCENT, opacity=0.45)
    charts = (
        Chart(
            msg("One hold-out, growing"), rows, error, (truth, own, marker(size, "size"), dots(size, found.estimate))
        ),
        Chart(msg("Many hold-outs, same model"), rows, error, (band, others, truth, marker(size, "size"))),
    )
    return Outcome(numbers_of(found), charts)


_SIZE = whole("size", msg("Rows held out"), msg("How many unseen people measure the error."), 20, 5, 2000, log=True)
_CORRELATION = Parameter(
    "correlation", msg("Correlation of the inputs"), msg("How closely the two inputs go together."), 0.99, (0, 0.995)
)
_GUESS = Parameter(
    "guess", msg("Your guess"), msg("One salary, predicted for everyone with these years."), 7.0, (1, 12)
)

EXPERIMENTS = {
    "examples": Experiment((POINT, replace(PEOPLE, default=60)), _examples, Door("data", "columns", _examples_set_up)),
    "two-cultures": Experiment((_CORRELATION, PEOPLE), _cultures),
    "best-guess": Experiment((_GUESS, POINT), _best_guess),
    "training-error": Experiment((DEGREE, PEOPLE), _flattery, step=Stepper("degree", msg("Add a bend"))),
    "hold-out": Experiment((_SIZE,), _hold_out, step=Stepper("size", msg("Add a row"), 0.12, 1.12)),
}
