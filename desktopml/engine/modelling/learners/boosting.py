"""Gradient boosting: exact splits on small or wide tables, and binned ones, which are far quicker, on tall ones."""

from dataclasses import dataclass
from typing import Any, Self

from sklearn import ensemble

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BOTH_TASKS, Family, Learner, call
from desktopml.engine.modelling.solvers.estimators import Context, Delegate, one_by_one
from desktopml.engine.parameters import Parameter, Settings
from desktopml.text import msg

BINNED_ROWS = 1000
BINNED_COLUMNS = 300
# Up to here every split looks at every column.
FEW_COLUMNS = 25


@dataclass
class _ExactBoosting(Delegate):
    def fit(self, values: Floats, labels: Labels, sample_weight: Floats | None = None) -> Self:
        self.model.fit(values, labels, sample_weight, monitor=lambda *progress: self.context.pulse())
        return self


def _variant(settings: Settings, size: Context | Shape) -> tuple[str, Settings]:
    """Return the name of scikit-learn's estimator, and its options."""
    leaf = max(1, min(20, size.rows // 20))
    shared = {"learning_rate": settings["learning_rate"], "max_depth": settings["max_depth"], "min_samples_leaf": leaf}
    task = "Classifier" if size.class_count else "Regressor"
    if size.rows > BINNED_ROWS and size.columns <= BINNED_COLUMNS:
        # Early stopping would split groups between its training and validation rows.
        binned = {"max_iter": settings["rounds"], "early_stopping": False, "l2_regularization": 1.0}
        return f"HistGradientBoosting{task}", binned | shared
    tried = min(size.columns, max(FEW_COLUMNS, round(size.columns**0.5)))
    return f"GradientBoosting{task}", {"n_estimators": settings["rounds"], "max_features": tried} | shared


def _estimator(settings: Settings, context: Context) -> Any:
    name, options = _variant(settings, context)
    model = getattr(ensemble, name)(**options, random_state=context.seed)
    return model if name.startswith("Hist") else _ExactBoosting(model, context)


def _script(settings: Settings, shape: Shape) -> str:
    name, options = _variant(settings, shape)
    return call(f"ensemble.{name}", **options, random_state=0)


_ALGORITHM = one_by_one(_estimator)


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    """Few rows can support only few, shallow trees."""
    rounds, depth = (50, 2) if shape.rows <= BINNED_ROWS else (100, 3) if shape.class_count else (200, 5)
    return {**settings, "rounds": settings["rounds"] or rounds, "max_depth": settings["max_depth"] or depth}


BOOSTING = Learner(
    key="boosting",
    name=msg("Gradient boosting"),
    family=Family.TREE,
    when=msg("Adds small trees, each mending the errors of the last. Often the best on thousands of rows."),
    tasks=BOTH_TASKS,
    parameters=(
        Parameter(
            "rounds",
            msg("Rounds"),
            msg("More rounds fit the training rows more closely."),
            limits=(1, 5000),
            whole=True,
            log=True,
        ),
        Parameter(
            "learning_rate",
            msg("Learning rate"),
            msg("The share of each tree's correction that is applied."),
            default=0.1,
            limits=(1e-3, 1),
            log=True,
        ),
        Parameter(
            "max_depth",
            msg("Depth of each tree"),
            msg("The most questions that one tree may ask in a row."),
            limits=(1, 20),
            whole=True,
        ),
    ),
    algorithm=lambda settings, shape: _ALGORITHM,
    script=_script,
    fit_to_table=_fit_to_table,
    grid=lambda settings, shape: {"max_depth": (1, 2, 4) if shape.rows <= BINNED_ROWS else (2, 3, 5, 8)},
    ignores_units=lambda settings, shape: True,
    random=True,
    slow=True,
    complexity=4,
)
