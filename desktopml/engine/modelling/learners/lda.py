"""Linear discriminant analysis with shrinkage."""

from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import Family, Learner, call
from desktopml.engine.modelling.solvers.discriminant import DISCRIMINANT, LEAST_SHRINKAGE
from desktopml.engine.parameters import Parameter, Settings
from desktopml.engine.spec import Task
from desktopml.text import UserError, msg

ROWS_PER_COLUMN_UNSHRUNK = 10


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
    algorithm=lambda settings, shape: DISCRIMINANT,
    script=lambda settings, shape: call(
        "discriminant_analysis.LinearDiscriminantAnalysis",
        solver="lsqr",
        shrinkage=settings["shrinkage"] or LEAST_SHRINKAGE,
    ),
    fit_to_table=_fit_to_table,
    grid=lambda settings, shape: {"shrinkage": (1.0, 0.9, 0.5, 0.1, 0.01)},
    weighs_by_prior=True,
    ignores_units=lambda settings, shape: settings["shrinkage"] == 0,
)
