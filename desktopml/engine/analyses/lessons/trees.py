"""How trees choose their splits, and what comes of it."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.analyses.geometry.generators import REACH, generate
from desktopml.engine.analyses.lessons.fitting import NEW_ROWS, design_of, fit, free_tree, model, remembered
from desktopml.engine.analyses.lessons.salaries import (
    YEARS,
    draw_people,
    draw_samples,
    place_of,
    salary_tree,
    true_salary,
)
from desktopml.engine.analyses.trees.analysis import Analysis, Pruned, analyse
from desktopml.engine.analyses.trees.candidates import Examination, GainCurve, Information, Working, examine
from desktopml.engine.analyses.trees.options import TreeOptions
from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.cart.criteria import impurity
from desktopml.engine.modelling.cart.growing import Growth, grow
from desktopml.engine.modelling.cart.model import ROOT, Split, Tree
from desktopml.engine.modelling.cart.sample import TreeRows
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.progress import Pulse
from desktopml.engine.spec import StudySpec

CLASS_CRITERIA = ("error", "gini", "entropy")
CLASS_ROWS = 40
SHARES = np.linspace(0, 1, 101)
SALARY_ROWS = 60
OUTLIER = 12
COMPARED_SAMPLES = 10
MAP_CELLS = 160


@dataclass(frozen=True, eq=False)
class Greed:
    points: Floats
    labels: Ints
    # Up × across over the square.
    regions: Floats
    # The gain of a first cut across x, and of a cut across y among the rows left of x = 0.
    first_cuts: GainCurve
    second_cuts: GainCurve
    first_gain: float
    second_gain: float
    accuracy: float


def greed(rows: int, depth: int, by_hand: bool, seed: int, pulse: Pulse) -> Greed:
    points, labels = generate("xor", rows + NEW_ROWS, 0.0, seed)
    sample, growth = TreeRows(points[:rows], labels[:rows], np.ones(2)), Growth("gini")
    tree = grow(sample, Growth("gini", depth, fixed={ROOT: Split(0, 0.0)} if by_hand else {}), pulse)
    first = examine(sample, growth).curve(0, "gini")
    second = examine(sample.take(np.flatnonzero(sample.values[:, 0] <= 0)), growth).curve(1, "gini")
    side = REACH * ((np.arange(MAP_CELLS) + 0.5) * 2 / MAP_CELLS - 1)
    regions = tree.predict(np.dstack(np.meshgrid(side, side)).reshape(-1, 2)).argmax(axis=1).reshape(MAP_CELLS, -1)
    right = float(np.mean(tree.predict(points[rows:]).argmax(axis=1) == labels[rows:]))
    gains = first.gains.max(), second.gains.max()
    return Greed(sample.values, sample.labels, regions.astype(np.float64), first, second, *gains, right)


def split_working(left_a: int, left_b: int) -> tuple[dict[str, Working], Information]:
    """A node with `CLASS_ROWS` of each class, of which so many go left."""
    goes_right = np.concatenate([np.arange(CLASS_ROWS) >= left for left in (left_a, left_b)])
    sample = TreeRows(goes_right[:, None].astype(np.float64), np.repeat([0, 1], CLASS_ROWS), np.ones(2))
    examined, split = Examination(sample, Growth("gini"), {}), Split(0, 0.5)
    return {criterion: examined.working(split, criterion) for criterion in CLASS_CRITERIA}, examined.information(split)


def impurity_curve(criterion: str, event_weight: float = 1.0) -> Floats:
    """At each of `SHARES` of the second class."""
    return np.array([impurity(criterion, np.array([1 - share, event_weight * share])) for share in SHARES])


@dataclass(frozen=True, eq=False)
class Leaves:
    years: Floats
    salaries: Floats
    mean_curve: Floats
    median_curve: Floats
    # Where the one unusual salary is.
    by_mean: float
    by_median: float
    truth: float


def mean_and_median(outlier: float, leaves: int, seed: int, pulse: Pulse) -> Leaves:
    years, salaries = draw_people(np.random.default_rng(seed), SALARY_ROWS)
    salaries[OUTLIER] = outlier
    trees = (
        salary_tree(years, salaries, Growth(criterion, min_leaf=6, max_leaves=leaves), pulse)
        for criterion in ("squared", "absolute")
    )
    means, medians = (tree.predict(np.append(YEARS, years[OUTLIER])[:, None])[:, 0] for tree in trees)
    return Leaves(years, salaries, means[:-1], medians[:-1], means[-1], medians[-1], float(true_salary(years[OUTLIER])))


def pruning(penalty: float, unit: float, seed: int, pulse: Pulse) -> Pruned:
    """`unit` multiplies the salaries."""
    return _analysis(pulse, unit, seed).pruned(TreeOptions(free_tree(prune=penalty).parameters))


def salary_design(years: Floats, salaries: Floats) -> Design:
    return design_of(years, salaries, ("years",), "salary")


@remembered
def _analysis(pulse: Pulse, unit: float, seed: int) -> Analysis:
    years, salaries = draw_people(np.random.default_rng(seed), SALARY_ROWS)
    options = TreeOptions(free_tree().parameters)
    return analyse(salary_design(years, unit * salaries), StudySpec(), options, lambda done, total: pulse())


@dataclass(frozen=True, eq=False)
class Averaging:
    # Samples × `YEARS`.
    tree_curves: Floats
    forest_curves: Floats
    tree_variance: float
    forest_variance: float


def averaging(trees: int, seed: int, pulse: Pulse) -> Averaging:
    samples = list(zip(*draw_samples(seed, COMPARED_SAMPLES, SALARY_ROWS // 2), strict=True))
    single, forests = (
        np.array([fit(*sample, spec, pulse).predict(YEARS[:, None])[:, 0] for sample in samples])
        for spec in (free_tree(max_depth=30), model("forest", trees=trees, min_leaf=1))
    )
    return Averaging(single, forests, single.var(axis=0, ddof=1).mean(), forests.var(axis=0, ddof=1).mean())


@dataclass(frozen=True, eq=False)
class Jump:
    design: Design
    tree: Tree
    curve: Floats
    prediction: float
    # The threshold nearest to the point, and the change across it over a tenth of a year.
    threshold: float
    jump: float
    true_change: float


def jump(point: float, leaves: int, seed: int, pulse: Pulse) -> Jump:
    years, salaries = draw_people(np.random.default_rng(seed), SALARY_ROWS)
    tree = salary_tree(years, salaries, Growth("squared", min_leaf=4, max_leaves=leaves), pulse)
    curve = tree.predict(YEARS[:, None])[:, 0]
    threshold = min((split.threshold for split in tree.splits.values()), key=lambda each: abs(each - point))
    sides = threshold + np.array([-0.05, 0.05])
    step, change = np.diff(tree.predict(sides[:, None])[:, 0])[0], np.diff(true_salary(sides))[0]
    return Jump(salary_design(years, salaries), tree, curve, curve[place_of(point)], threshold, step, change)
