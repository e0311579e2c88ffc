"""Logistic regression, with any penalty or none."""

from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import Family, Grid, Learner
from desktopml.engine.modelling.solvers.estimators import Context, one_by_one
from desktopml.engine.modelling.solvers.logistic import NEWTON
from desktopml.engine.modelling.solvers.sparse_logistic import SparseLogistic
from desktopml.engine.parameters import Parameter, Settings
from desktopml.engine.spec import Task
from desktopml.text import msg


def _sparse(settings: Settings, context: Context) -> SparseLogistic:
    share = 1.0 if settings["penalty"] == "l1" else settings["l1_ratio"]
    return SparseLogistic(1 / (settings["C"] * context.rows), share, context.pulse)


_SPARSE = one_by_one(_sparse, linear=True)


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
    algorithm=lambda settings, shape: NEWTON if settings["penalty"] in ("l2", "none") else _SPARSE,
    grid=_grid,
    ignores_units=lambda settings, shape: settings["penalty"] == "none",
)
