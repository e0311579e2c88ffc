"""Lasso and elastic net: linear for a number, logistic for classes. The penalty is free of the target's units."""

import math
from typing import Any

from sklearn.linear_model import ElasticNet

from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BOTH_TASKS, Family, Grid, Learner, call, on_standard_target
from desktopml.engine.modelling.learners.logistic import logistic_call
from desktopml.engine.modelling.solvers.estimators import Context, one_by_one
from desktopml.engine.modelling.solvers.sparse_logistic import SparseLogistic
from desktopml.engine.parameters import Parameter, Settings
from desktopml.text import msg

STRONGEST_DEFAULT = 0.2
PENALTY = Parameter(
    "alpha",
    msg("Penalty (α)"),
    msg("Larger values keep fewer columns. It is on the scale of a correlation, so 1 keeps none."),
    limits=(1e-5, 10),
    log=True,
)


def _penalty(settings: Settings, class_count: int) -> float:
    """The spread of a class's indicator, when classes are equal, stands in for that of the target."""
    return float(settings["alpha"] * math.sqrt(class_count - 1) / class_count)


def _least_squares(settings: Settings, tall: bool) -> Settings:
    return {"l1_ratio": 1.0, **settings, "precompute": tall, "max_iter": 20_000, "tol": 1e-4 if tall else 1e-3}


def _estimator(settings: Settings, context: Context) -> Any:
    if context.class_count:
        return SparseLogistic(_penalty(settings, context.class_count), settings.get("l1_ratio", 1.0), context.pulse)
    return ElasticNet(**_least_squares(settings, context.rows > context.columns))


_ALGORITHM = one_by_one(_estimator, linear=True)


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    """The default follows the largest correlation that noise would reach, eased where rows far outnumber columns."""
    noise, easing = math.sqrt(math.log(2 * shape.columns) / shape.rows), min(1, shape.columns / shape.rows) ** 0.25
    automatic = min(STRONGEST_DEFAULT, noise * easing / 4)
    return {**settings, "alpha": settings["alpha"] or float(f"{automatic:.2g}")}


def _grid(settings: Settings, shape: Shape) -> Grid:
    return {"alpha": (0.3, 0.1, 0.03, 0.01) if shape.columns > shape.rows else (0.3, 0.1, 0.03, 0.01, 0.003, 0.001)}


def _script(settings: Settings, shape: Shape) -> str:
    share = settings.get("l1_ratio", 1.0)
    if shape.class_count:
        return logistic_call(1 / (_penalty(settings, shape.class_count) * shape.rows), share)
    options = _least_squares(settings, shape.rows > shape.columns)
    return on_standard_target(call("linear_model.ElasticNet", **options), shape)


LASSO = Learner(
    key="lasso",
    name=msg("Lasso"),
    family=Family.LINEAR,
    when=msg("A linear model that keeps only a few columns. Suits many columns of which few matter."),
    tasks=BOTH_TASKS,
    parameters=(PENALTY,),
    algorithm=lambda settings, shape: _ALGORITHM,
    script=_script,
    script_agrees=lambda settings, shape: not shape.class_count,
    fit_to_table=_fit_to_table,
    grid=_grid,
)

ELASTIC_NET = Learner(
    key="elasticnet",
    name=msg("Elastic net"),
    family=Family.LINEAR,
    when=msg("Between lasso and ridge: drops columns, but keeps related ones together."),
    tasks=BOTH_TASKS,
    parameters=(
        PENALTY,
        Parameter("l1_ratio", msg("Lasso share"), msg("0 is all ridge and 1 is all lasso."), 0.5, limits=(0.01, 1)),
    ),
    algorithm=lambda settings, shape: _ALGORITHM,
    script=_script,
    script_agrees=lambda settings, shape: not shape.class_count,
    fit_to_table=_fit_to_table,
    grid=_grid,
)
