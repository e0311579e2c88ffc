"""Support vector machines, linear and RBF."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sklearn.svm import SVC, SVR

from desktopml.engine.arrays import Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BOTH_TASKS, Family, Learner, call, on_standard_target
from desktopml.engine.modelling.solvers.bases import centred
from desktopml.engine.modelling.solvers.contract import Algorithm, Fitted, Prepared, TrainingSet, Weights
from desktopml.engine.modelling.solvers.estimators import Context, one_by_one
from desktopml.engine.modelling.solvers.linear import Output
from desktopml.engine.modelling.solvers.smo import SMO
from desktopml.engine.parameters import Parameter, Settings
from desktopml.text import msg

# The time of a fit grows faster than the square of the rows.
MOST_ROWS = 50_000
BATCHED_ROWS = 200
MOST_STEPS = 2_000_000
# libsvm keeps its kernel in single precision, and can circle for ever below this.
TIGHTEST_TOLERANCE = 1e-5


def _estimator(settings: Settings, context: Context) -> Any:
    tolerance = TIGHTEST_TOLERANCE if context.rows <= BATCHED_ROWS else 1e-3
    return (SVC if context.class_count else SVR)(**settings, tol=tolerance, max_iter=MOST_STEPS)


@dataclass(frozen=True, eq=False)
class _Libsvm:
    training: TrainingSet

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        """Moving the origin changes no margin, and keeps columns far from zero from swamping libsvm's kernel."""
        shift, values = centred(self.training)
        usual = 1 / (float(self.training.values.var()) * self.training.column_count or 1.0)
        own = [{**each, "gamma": each["gamma"] or usual} for each in candidates]
        prepared = one_by_one(_estimator, Output.SCORES).prepare(replace(self.training, values=values), own)
        return prepared.after(shift).fit(targets, weights, own, seed)


LIBSVM = Algorithm(lambda training, candidates: Prepared(_Libsvm(training)), batched=False, weighted=False)


def _algorithm(settings: Settings, shape: Shape) -> Algorithm:
    # With many more rows than columns, a linear problem takes so many steps that libsvm does as well.
    few_steps = settings["kernel"] == "rbf" or shape.rows <= max(20, 2 * shape.columns)
    return SMO if 0 < shape.class_count <= 10 and shape.rows < BATCHED_ROWS and few_steps else LIBSVM


SVM = Learner(
    key="svm",
    name=msg("Support vector machine"),
    family=Family.MARGIN,
    when=msg("Fits with the widest margin: straight for many columns, curved (RBF) for few."),
    tasks=BOTH_TASKS,
    parameters=(
        Parameter(
            "kernel",
            msg("Kernel"),
            msg("Whether the boundary is straight or may curve."),
            default="linear",
            choices=(("linear", msg("Linear")), ("rbf", msg("Curved (RBF)"))),
        ),
        Parameter(
            "C",
            msg("Cost (C)"),
            msg("Larger values punish training errors more, which narrows the margin."),
            default=1.0,
            limits=(1e-6, 1e4),
            log=True,
        ),
        Parameter(
            "gamma",
            msg("Curviness (γ)"),
            msg("Larger values let each row influence only its close surroundings."),
            limits=(1e-8, 1e3),
            log=True,
            only_with=("kernel", ("rbf",)),
        ),
    ),
    algorithm=_algorithm,
    script=lambda settings, shape: on_standard_target(
        call("svm.SVC" if shape.class_count else "svm.SVR", **settings), shape
    ),
    script_agrees=lambda settings, shape: False,
    grid=lambda settings, shape: {"C": (0.1, 1.0, 10.0) if settings["kernel"] == "rbf" else (0.001, 0.01, 0.1, 1.0)},
    gives_probabilities=False,
    most_rows=MOST_ROWS,
    complexity=3,
)
