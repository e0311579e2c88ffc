"""Random forests."""

import math
from dataclasses import dataclass
from typing import Any, Self

from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BOTH_TASKS, Family, Grid, Learner, call
from desktopml.engine.modelling.solvers.estimators import Context, Delegate, one_by_one
from desktopml.engine.parameters import Parameter, Settings
from desktopml.text import msg

# A tree of a taller table sees a sample of this many rows, which bounds its time and memory.
ROWS_PER_TREE = 20_000
CELLS_BETWEEN_PULSES = 300_000


@dataclass
class _Forest(Delegate):
    def fit(self, values: Floats, labels: Labels, sample_weight: Floats | None = None) -> Self:
        """Grown in batches, which gives the same trees as all at once."""
        trees = self.model.n_estimators
        batch = max(5, CELLS_BETWEEN_PULSES // (len(values) * self.model.max_features))
        for grown in range(0, trees, batch):
            self.context.pulse()
            self.model.set_params(n_estimators=min(grown + batch, trees)).fit(values, labels, sample_weight)
        return self


def _options(settings: Settings, size: Context | Shape) -> Settings:
    return {
        "n_estimators": settings["trees"],
        "max_features": max(1, round(settings["column_share"] * size.columns)),
        "min_samples_leaf": settings["min_leaf"],
        "max_depth": settings["max_depth"],
        "max_samples": ROWS_PER_TREE if size.rows > ROWS_PER_TREE else None,
    }


def _estimator(settings: Settings, context: Context) -> Any:
    kind = RandomForestClassifier if context.class_count else RandomForestRegressor
    return _Forest(kind(**_options(settings, context), random_state=context.seed, warm_start=True), context)


_ALGORITHM = one_by_one(_estimator)


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    root = 1 / math.sqrt(shape.columns)
    share = root if shape.class_count else min(1 / 3, 4 * root)
    return {
        **settings,
        "column_share": settings["column_share"] or float(f"{share:.2g}"),
        "min_leaf": settings["min_leaf"] or (1 if shape.rows < 200 else 2),
    }


def _grid(settings: Settings, shape: Shape) -> Grid:
    return {"min_leaf": tuple(size for size in (20, 5, 2, 1) if size == 1 or 4 * size <= shape.rows)[:3]}


FOREST = Learner(
    key="forest",
    name=msg("Random forest"),
    family=Family.TREE,
    when=msg("Averages many trees. Finds curves and interactions, and seldom needs tuning."),
    tasks=BOTH_TASKS,
    parameters=(
        Parameter(
            "trees", msg("Trees"), msg("More trees give steadier answers, and take longer."), 100, (1, 5000), whole=True
        ),
        Parameter(
            "column_share",
            msg("Share of columns tried"),
            msg("Each split picks from this random share of the columns, which makes the trees differ."),
            limits=(1e-4, 1),
        ),
        Parameter(
            "min_leaf",
            msg("Fewest rows in a leaf"),
            msg("Larger leaves give smoother predictions."),
            limits=(1, 100_000),
            whole=True,
            log=True,
        ),
        Parameter(
            "max_depth",
            msg("Depth of each tree"),
            msg("The most questions that one tree may ask in a row."),
            limits=(1, 100),
            whole=True,
        ),
    ),
    algorithm=lambda settings, shape: _ALGORITHM,
    script=lambda settings, shape: call("ensemble.RandomForest", shape, **_options(settings, shape), random_state=0),
    fit_to_table=_fit_to_table,
    grid=_grid,
    ignores_units=lambda settings, shape: True,
    random=True,
    slow=True,
    complexity=4,
)
