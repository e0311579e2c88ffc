"""Gaussian naive Bayes."""

from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import Family, Learner, call
from desktopml.engine.modelling.solvers.gaussians import GAUSSIANS
from desktopml.engine.parameters import Parameter, Settings
from desktopml.engine.spec import Task
from desktopml.text import msg

ROWS_PER_COLUMN_UNSMOOTHED = 10


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    # An indicator, or one of very many columns, can be constant within a class and would then outvote all the rest.
    measured = shape.plain_numbers and not shape.binary and shape.rows >= ROWS_PER_COLUMN_UNSMOOTHED * shape.columns
    return {"smoothing": settings["smoothing"] or (1e-9 if measured else 0.1)}


NAIVE_BAYES = Learner(
    key="naive-bayes",
    name=msg("Naive Bayes"),
    family=Family.PROBABILISTIC,
    when=msg("Weighs each column on its own. Quick and good at ranking, but its risks are overconfident."),
    tasks=(Task.CLASSIFICATION,),
    parameters=(
        Parameter(
            "smoothing",
            msg("Smoothing"),
            msg("This share of the largest variance is added to every variance, so that none is zero."),
            limits=(1e-9, 10),
            log=True,
        ),
    ),
    algorithm=lambda settings, shape: GAUSSIANS,
    script=lambda settings, shape: call("naive_bayes.GaussianNB", var_smoothing=settings["smoothing"]),
    fit_to_table=_fit_to_table,
    grid=lambda settings, shape: {"smoothing": (1.0, 0.1, 0.01, 1e-4, 1e-9)},
    weighs_by_prior=True,
)
