"""One recipe fitted to sample after sample, and its error taken apart."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.analyses.lessons.fitting import remembered
from desktopml.engine.analyses.lessons.salaries import (
    LADDERS,
    YEARS,
    draw_samples,
    fit_curves,
    place_of,
    salary_tree,
    true_salary,
)
from desktopml.engine.arrays import Floats
from desktopml.engine.modelling.cart.growing import Growth
from desktopml.engine.modelling.cart.model import Tree
from desktopml.engine.progress import Pulse, no_pulse

MOST_SAMPLES = 100
# The new people on whom each fit is tried, to measure its error.
TRIED_PEOPLE = 2000


@dataclass(frozen=True)
class World:
    rows: int
    noise: float
    seed: int

    def samples(self) -> tuple[Floats, Floats]:
        return draw_samples(self.seed, MOST_SAMPLES, self.rows, self.noise)


@dataclass(frozen=True)
class Parts:
    squared_bias: float
    variance: float
    noise_variance: float
    total: float
    # The mean squared error on new people. It uses none of the parts.
    measured: float


@dataclass(frozen=True, eq=False)
class Fits:
    # The newest sample.
    years: Floats
    salaries: Floats
    # Samples × `YEARS`, and their mean.
    curves: Floats
    mean_curve: Floats
    # Each sample's prediction at the point.
    predictions: Floats
    truth: float
    latest: float
    average: float
    bias: float
    spread: float


@dataclass(frozen=True, eq=False)
class Ladder:
    """The parts at each setting of a family, from the most rigid."""

    settings: Floats
    squared_biases: Floats
    variances: Floats
    totals: Floats
    errors: Floats
    best: int
    least: float


def fits_of(world: World, family: str, setting: int, samples: int, point: float, pulse: Pulse) -> Fits:
    years, salaries = world.samples()
    curves = _curves(pulse, world, family, setting)[:samples]
    predictions, truth = curves[:, place_of(point)], float(true_salary(YEARS[place_of(point)]))
    return Fits(
        years=years[samples - 1],
        salaries=salaries[samples - 1],
        curves=curves,
        mean_curve=curves.mean(axis=0),
        predictions=predictions,
        truth=truth,
        latest=float(predictions[-1]),
        average=float(predictions.mean()),
        bias=float(predictions.mean() - truth),
        spread=float(predictions.std()),
    )


def decompose(world: World, curves: Floats, point: float | None) -> Parts:
    """At one point or, with None, averaged over all years."""
    places = np.arange(len(YEARS)) if point is None else np.array([place_of(point)])
    predictions, truth = curves[:, places], true_salary(YEARS[places])
    squared_bias = float(np.mean((predictions.mean(axis=0) - truth) ** 2))
    variance = float(predictions.var(axis=0).mean())
    people = _luck(no_pulse, world)[: len(curves), : TRIED_PEOPLE - TRIED_PEOPLE % len(places)]
    salaries = truth + people.reshape(len(curves), -1, len(places))
    measured = float(np.mean((salaries - predictions[:, None]) ** 2))
    return Parts(squared_bias, variance, world.noise**2, squared_bias + variance + world.noise**2, measured)


@remembered
def ladder_of(pulse: Pulse, world: World, family: str, samples: int, point: float | None) -> Ladder:
    parts = [decompose(world, curves[:samples], point) for curves in _rungs(pulse, world, family)]
    errors = np.array([each.measured for each in parts])
    return Ladder(
        settings=np.array(LADDERS[family], dtype=np.float64),
        squared_biases=np.array([each.squared_bias for each in parts]),
        variances=np.array([each.variance for each in parts]),
        totals=np.array([each.total for each in parts]),
        errors=errors,
        best=LADDERS[family][int(errors.argmin())],
        least=float(errors.min()),
    )


@remembered
def _luck(pulse: Pulse, world: World) -> Floats:
    return np.random.default_rng([world.seed, 1]).normal(0, world.noise, (MOST_SAMPLES, TRIED_PEOPLE))


@remembered
def _rungs(pulse: Pulse, world: World, family: str) -> list[Floats]:
    return [_curves(pulse, world, family, setting) for setting in LADDERS[family]]


@remembered
def _curves(pulse: Pulse, world: World, family: str, setting: int) -> Floats:
    if family != "tree":
        return fit_curves(family, setting, *world.samples(), YEARS, pulse)
    return np.array([tree.after(setting - 1).predict(YEARS[:, None])[:, 0] for tree in _trees(pulse, world)])


@remembered
def _trees(pulse: Pulse, world: World) -> list[Tree]:
    """A tree grows best split first, so the smaller trees are stages of the largest."""
    growth = Growth("squared", max_leaves=max(LADDERS["tree"]))
    return [salary_tree(years, salaries, growth, pulse) for years, salaries in zip(*world.samples(), strict=True)]
