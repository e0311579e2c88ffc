"""Logistic regression, with any penalty. The round (l2) penalty has a batched path."""

from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BatchedPath, Context, Family, Grid, Learner
from desktopml.engine.modelling.solvers.logistic import prepare_logistic
from desktopml.engine.modelling.solvers.sparse_logistic import SparseLogistic
from desktopml.engine.parameters import Parameter, Settings
from desktopml.engine.spec import Task
from desktopml.text import msg

# Up to here a fit is cheap enough to solve to the last digits, as the batched path does.
EXACT_ROWS = 2000


def strength(freedom: float) -> dict[str, float]:
    """Return the argument that gives scikit-learn's logistic regression this C. Version 1.10 takes its inverse."""
    return {"alpha": 1 / freedom} if "alpha" in LogisticRegression().get_params() else {"C": freedom}


class CentredLogistic(LogisticRegression):  # type: ignore[misc]
    """On unscaled columns far from zero, such as years, scikit-learn's solver stops short without a word."""

    def fit(self, values: Floats, labels: Labels, sample_weight: Floats | None = None) -> Self:
        centre = values.mean(axis=0)
        super().fit(values - centre, labels, sample_weight)
        self.intercept_ -= self.coef_ @ centre
        return self


def _estimator(settings: Settings, context: Context) -> Any:
    penalty = settings["penalty"]
    if penalty in ("l1", "elasticnet"):
        share = 1.0 if penalty == "l1" else settings["l1_ratio"]
        return SparseLogistic(1 / (settings["C"] * context.rows), share, context.pulse)
    return CentredLogistic(
        **strength(np.inf if penalty == "none" else settings["C"]),
        solver="newton-cg",
        tol=1e-9 if context.rows <= EXACT_ROWS else 1e-6,
    )


def _grid(settings: Settings, shape: Shape) -> Grid:
    return {} if settings["penalty"] == "none" else {"C": (0.001, 0.01, 0.1, 1.0, 10.0)}


LOGISTIC = Learner(
    key="logistic",
    name=msg("Logistic regression"),
    family=Family.LINEAR,
    when=msg("Gives risks that can be explained column by column. A safe first choice for classes."),
    tasks=(Task.CLASSIFICATION,),
    parameters=(
        Parameter(
            "penalty",
            msg("Penalty"),
            msg("Ridge steadies the coefficients, lasso sets some to zero, and none gives p values."),
            default="l2",
            choices=(
                ("l2", msg("Ridge (l2)")),
                ("l1", msg("Lasso (l1)")),
                ("elasticnet", msg("Elastic net")),
                ("none", msg("No penalty")),
            ),
        ),
        Parameter(
            "C",
            msg("Freedom (C)"),
            msg("Smaller values pull the coefficients more strongly towards zero."),
            default=1.0,
            limits=(1e-6, 1e6),
            log=True,
            only_with=("penalty", ("l2", "l1", "elasticnet")),
        ),
        Parameter(
            "l1_ratio",
            msg("Lasso share"),
            msg("0 is all ridge and 1 is all lasso."),
            default=0.5,
            limits=(0, 1),
            only_with=("penalty", ("elasticnet",)),
        ),
    ),
    estimator=_estimator,
    grid=_grid,
    ignores_units=lambda settings, shape: settings["penalty"] == "none",
    batched=BatchedPath(prepare_logistic, suits=lambda settings, shape: settings["penalty"] == "l2"),
)
