"""Linear and ridge regression. Ridge also classifies, by regressing on ±1 for each class."""

from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BOTH_TASKS, BatchedPath, Context, Family, Grid, Learner
from desktopml.engine.modelling.solvers.algebra import centred, principal_axes, targets, times
from desktopml.engine.modelling.solvers.contract import Predictor, Stack
from desktopml.engine.parameters import Parameter, Settings
from desktopml.engine.spec import Task
from desktopml.text import msg

# Singular values below this share of the largest mark columns that repeat others.
COLLINEAR = 1e-11


def _predictor(to_model: Floats, from_model: Floats, class_count: int) -> Predictor:
    """Predictions are linear in the targets: their mean, plus the centred targets through two matrices."""

    def predict(labels: Labels) -> Floats:
        known = targets(labels, class_count)
        mean = known.mean(axis=-1, keepdims=True)
        fitted = mean + times(times(known - mean, to_model), from_model)
        return (np.where(mean > 0, 2 * fitted - 1, -np.inf) if class_count else fitted).mT

    return predict


def _prepare_ridge(stack: Stack, settings: Settings) -> Predictor:
    train, test = centred(stack) if stack.centred else principal_axes(stack)
    sets, rows, columns = train.shape
    if columns <= rows:
        scatter = train.mT @ train + settings["alpha"] * np.eye(columns)
        return _predictor(train, np.linalg.solve(scatter, test.mT), stack.class_count)
    hat = np.linalg.solve(train @ train.mT + settings["alpha"] * np.eye(rows), train @ test.mT)
    held_out = test.shape[1]
    return _predictor(hat, np.broadcast_to(np.eye(held_out), (sets, held_out, held_out)), stack.class_count)


def _prepare_linear(stack: Stack, settings: Settings) -> Predictor:
    train, test = centred(stack)
    if train.shape[2] > train.shape[1]:
        # QR drops the extra columns without squaring the condition number, as a Gram matrix would.
        basis, triangle = np.linalg.qr(train.mT)
        train, test = triangle.mT, test @ basis
    return _predictor(np.asarray(np.linalg.pinv(train, rtol=COLLINEAR), np.float64).mT, test.mT, stack.class_count)


def _ridge(settings: Settings, context: Context) -> Any:
    return (RidgeClassifier if context.class_count else Ridge)(alpha=settings["alpha"])


def _ridge_grid(settings: Settings, shape: Shape) -> Grid:
    return {"alpha": (10_000.0, 1000.0, 100.0, 10.0, 1.0, 0.1)}


LINEAR = Learner(
    key="linear",
    name=msg("Linear regression"),
    family=Family.LINEAR,
    when=msg("Gives coefficients with intervals and p values. Needs clearly more rows than columns."),
    tasks=(Task.REGRESSION,),
    parameters=(),
    estimator=lambda settings, context: LinearRegression(tol=COLLINEAR),
    batched=BatchedPath(_prepare_linear),
    ignores_units=lambda settings, shape: shape.columns < shape.rows,
)

RIDGE = Learner(
    key="ridge",
    name=msg("Ridge regression"),
    family=Family.LINEAR,
    when=msg("A linear model kept steady by a penalty. A safe first choice, also with more columns than rows."),
    tasks=BOTH_TASKS,
    parameters=(
        Parameter(
            "alpha",
            msg("Penalty (α)"),
            msg("How strongly the coefficients are pulled towards zero."),
            default=1.0,
            limits=(1e-6, 1e9),
            log=True,
        ),
    ),
    estimator=_ridge,
    grid=_ridge_grid,
    batched=BatchedPath(_prepare_ridge),
    gives_probabilities=False,
)
