"""Linear discriminant analysis with shrinkage. It equals scikit-learn's, whose cost is cubic in the columns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BatchedPath, Family, Learner
from desktopml.engine.modelling.solvers.algebra import class_means, principal_axes, softmax, times
from desktopml.engine.modelling.solvers.contract import Predictor, Stack
from desktopml.engine.parameters import Parameter, Settings
from desktopml.engine.spec import Task
from desktopml.text import UserError, msg

# Keeps the covariance invertible when columns repeat each other or a column separates the classes exactly.
LEAST_SHRINKAGE = 1e-9
ROWS_PER_COLUMN_UNSHRUNK = 10


def _units(values: Floats, shrinkage: float) -> Floats | float:
    """Unshrunk LDA ignores units, so columns are put on one scale, on which the least shrinkage is harmless."""
    if shrinkage:
        return 1.0
    spread: Floats = values.std(axis=-2, keepdims=True)
    return np.where(spread > 0, spread, 1.0)


@dataclass
class ShrunkDiscriminant:
    shrinkage: float

    def fit(self, values: Floats, labels: Labels) -> Self:
        self.centre, self.units = values.mean(axis=0), _units(values, self.shrinkage)
        values = (values - self.centre) / self.units
        rows, columns = values.shape
        shrinkage = max(self.shrinkage, LEAST_SHRINKAGE)
        means = np.stack([values[labels == code].mean(axis=0) for code in np.unique(labels)])
        _, lengths, axes = np.linalg.svd(values - means[labels], full_matrices=False)
        scatter = max((lengths**2).sum(), LEAST_SHRINKAGE * (values**2).sum()) or 1.0
        floor = shrinkage * scatter / (rows * columns)
        along = means @ axes.T
        self.weights = (along / ((1 - shrinkage) * lengths**2 / rows + floor)) @ axes
        if columns > rows:
            self.weights += (means - along @ axes) / floor
        self.intercepts = np.log(np.bincount(labels) / rows) - (self.weights * means).sum(axis=1) / 2
        return self

    def predict_proba(self, values: Floats) -> Floats:
        return softmax(((values - self.centre) / self.units) @ self.weights.T + self.intercepts, axis=1)


def _prepare(stack: Stack, settings: Settings) -> Predictor:
    columns = stack.train.shape[2]
    if not settings["shrinkage"]:
        units = _units(stack.train, 0)
        stack = replace(stack, train=stack.train / units, test=stack.test / units)
    train, test = principal_axes(stack)
    shrinkage, class_count = max(settings["shrinkage"], LEAST_SHRINKAGE), stack.class_count
    variances = (train**2).mean(axis=1)[:, None, None, :]
    total = variances.sum(axis=-1, keepdims=True)

    def predict(labels: Labels) -> Floats:
        averaging, shares, log_shares = class_means(labels, class_count)
        means = times(averaging, train)
        within = np.maximum(total - (shares * means**2).sum(axis=(2, 3), keepdims=True), LEAST_SHRINKAGE * total)
        # Within-class covariance is the diagonal total less one term per class, which Woodbury's identity inverts.
        scaled = means / ((1 - shrinkage) * variances + shrinkage * np.where(within > 0, within, 1.0) / columns)
        products = scaled @ means.mT
        correction = np.linalg.inv(np.eye(class_count) - (1 - shrinkage) * shares * products)
        own = np.einsum("slkj,sljk->slk", products, correction)[..., None]
        return softmax(correction.mT @ times(scaled, test.mT) - own / 2 + log_shares).mT

    return predict


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    shrinkage = settings["shrinkage"]
    if shrinkage == 0 and shape.columns > shape.rows - shape.class_count:
        raise UserError(
            msg(
                "Discriminant analysis without shrinkage cannot fit {columns} columns to {rows} rows. "
                "Raise the shrinkage, or leave it automatic.",
                columns=shape.columns,
                rows=shape.rows,
            )
        )
    if shrinkage is None:
        crowding = min(0.9, round(shape.columns / (shape.columns + shape.rows), 2))
        shrinkage = 0.0 if shape.rows >= ROWS_PER_COLUMN_UNSHRUNK * shape.columns else crowding
    return {"shrinkage": shrinkage}


LDA = Learner(
    key="lda",
    name=msg("Discriminant analysis"),
    family=Family.PROBABILISTIC,
    when=msg("Suits classes that form similar, oval clouds. With shrinkage it copes with many columns."),
    tasks=(Task.CLASSIFICATION,),
    parameters=(
        Parameter(
            "shrinkage",
            msg("Shrinkage"),
            msg("0 trusts the measured correlations between columns, and 1 ignores them."),
            limits=(0, 1),
        ),
    ),
    estimator=lambda settings, context: ShrunkDiscriminant(settings["shrinkage"]),
    fit_to_table=_fit_to_table,
    grid=lambda settings, shape: {"shrinkage": (1.0, 0.9, 0.5, 0.1, 0.01)},
    batched=BatchedPath(_prepare),
)
