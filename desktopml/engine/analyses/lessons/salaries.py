"""A simulated world in which the true mean salary for any years of study is known. Salaries are in thousands."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline
from scipy.special import expit

from desktopml.engine.analyses.lessons.fitting import fit_many, model
from desktopml.engine.arrays import Floats
from desktopml.engine.modelling.cart.growing import Growth, grow
from desktopml.engine.modelling.cart.model import Tree
from desktopml.engine.modelling.cart.sample import TreeRows
from desktopml.engine.progress import Pulse, no_pulse

MOST_YEARS = 22.0
# Every tenth of a year, so that a point set by a slider lies on the grid.
YEARS = np.arange(221) / 10
NOISE = 0.8
# For each family, its settings from the most rigid to the most flexible.
LADDERS = {
    "mean": (0,),
    "polynomial": tuple(range(13)),
    "spline": tuple(range(2, 14)),
    "knn": (20, 16, 13, 10, 8, 6, 5, 4, 3, 2, 1),
    "tree": (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20),
}


def true_salary(years: ArrayLike) -> Floats:
    salary: Floats = 2.5 + 6 * expit((np.asarray(years) - 14) / 1.6)
    return salary


def place_of(years: float) -> int:
    return round(10 * years)


def draw_people(random: np.random.Generator, rows: int, noise: float = NOISE) -> tuple[Floats, Floats]:
    """One person from each equal slice of the years: a bare stretch would let a few wild fits swamp every mean."""
    years = (np.arange(rows) + random.random(rows)) * MOST_YEARS / rows
    return years, true_salary(years) + random.normal(0, noise, rows)


def draw_samples(seed: int, count: int, rows: int, noise: float = NOISE) -> tuple[Floats, Floats]:
    """Samples × rows, twice. The first samples are the same whatever the count."""
    random = np.random.default_rng(seed)
    years, salaries = np.swapaxes([draw_people(random, rows, noise) for _ in range(count)], 0, 1)
    return years, salaries


def salary_tree(years: Floats, salaries: Floats, growth: Growth, pulse: Pulse = no_pulse) -> Tree:
    return grow(TreeRows(years[:, None], salaries, np.zeros(0)), growth, pulse)


def fit_curves(family: str, setting: int, years: Floats, salaries: Floats, at: Floats, pulse: Pulse) -> Floats:
    """Samples × places: what the model that was fitted to each sample predicts. A tree needs `salary_tree`."""
    if family == "mean" or (family == "polynomial" and setting == 0):
        return np.repeat(salaries.mean(axis=1, keepdims=True), len(at), axis=1)
    spec = model("knn", k=setting) if family == "knn" else model("linear")
    train, test = (_terms(family, setting, places) for places in (years, at))
    return fit_many(spec, train, salaries, test, pulse)[..., 0]


def fit_polynomial(degree: int, years: Floats, salaries: Floats, at: Floats = YEARS) -> Floats:
    curve: Floats = fit_curves("polynomial", degree, years[None], salaries[None], at, no_pulse)[0]
    return curve


def _terms(family: str, setting: int, years: Floats) -> Floats:
    if family == "knn":
        return years[..., None]
    if family == "polynomial":
        # Legendre polynomials span the same curves as plain powers, without their rounding trouble.
        return np.asarray(np.polynomial.legendre.legvander(2 * years / MOST_YEARS - 1, setting)[..., 1:], np.float64)
    basis = CubicSpline(np.linspace(0, MOST_YEARS, setting), np.eye(setting), bc_type="natural")
    return np.asarray(basis(years)[..., 1:], dtype=np.float64)
