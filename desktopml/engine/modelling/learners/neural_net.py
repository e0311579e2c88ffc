"""A small neural network, trained for a fixed number of passes."""

import math
import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BOTH_TASKS, Family, Learner, call, on_standard_target
from desktopml.engine.modelling.solvers.bases import principal_components
from desktopml.engine.modelling.solvers.contract import transform
from desktopml.engine.modelling.solvers.estimators import Context, Delegate, one_by_one
from desktopml.engine.parameters import Parameter, Settings
from desktopml.text import msg

BATCH_ROWS = 200
UPDATES = 1500
MOST_DEFAULT_PASSES = 150
# The learning rate falls over these stages, so that the last steps settle.
RATES = (0.01, 0.01, 0.005, 0.002, 0.0005)


@dataclass
class _Network(Delegate):
    def fit(self, values: Floats, labels: Labels, sample_weight: Floats | None = None) -> Self:
        # A wide table is turned onto the span of its rows. Weights outside it would never be trained, only add noise.
        self.span = principal_components(values[None], len(values)) if values.shape[1] > len(values) else ()
        turned = transform(self.span, values[None])[0]
        self.centre, self.spread = turned.mean(axis=0), turned.std(axis=0).max() or 1.0
        inputs = self._inputs(values)
        with warnings.catch_warnings():
            # Stopping after the set passes is the method, and no failure.
            warnings.simplefilter("ignore", ConvergenceWarning)
            for rate in RATES:
                self.context.pulse()
                self.model.set_params(learning_rate_init=rate).fit(inputs, labels, sample_weight)
        return self

    def predict(self, values: Floats) -> Any:
        return self.model.predict(self._inputs(values))

    def predict_proba(self, values: Floats) -> Any:
        return self.model.predict_proba(self._inputs(values))

    def _inputs(self, values: Floats) -> Floats:
        turned = transform(self.span, values[None])[0]
        inputs: Floats = (turned - self.centre) / self.spread
        return inputs


def _estimator(settings: Settings, context: Context) -> Any:
    batch = math.ceil(context.rows / math.ceil(context.rows / BATCH_ROWS))
    network = (MLPClassifier if context.class_count else MLPRegressor)(
        hidden_layer_sizes=(settings["units"],) * settings["layers"],
        # scikit-learn charges the penalty once per batch; here it is once per pass, as in ridge regression.
        alpha=settings["alpha"] * batch / context.rows,
        batch_size=batch,
        max_iter=math.ceil(settings["passes"] / len(RATES)),
        n_iter_no_change=settings["passes"] + len(RATES),
        random_state=np.random.RandomState(context.seed),
        warm_start=True,
    )
    return _Network(network, context)


_ALGORITHM = one_by_one(_estimator)


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    passes = min(MOST_DEFAULT_PASSES, max(len(RATES), UPDATES * BATCH_ROWS // shape.rows))
    # A penalty that suits hundreds of rows would flatten a network of a handful.
    alpha = min(10.0, float(f"{shape.rows / 50:.1g}"))
    return {**settings, "passes": settings["passes"] or passes, "alpha": settings["alpha"] or alpha}


def _script(settings: Settings, shape: Shape) -> str:
    layers, alpha = (settings["units"],) * settings["layers"], settings["alpha"] * min(1, BATCH_ROWS / shape.rows)
    training = {"learning_rate_init": RATES[0], "max_iter": settings["passes"], "random_state": 0}
    return on_standard_target(
        call("neural_network.MLP", shape, hidden_layer_sizes=layers, alpha=alpha, **training), shape
    )


NEURAL_NET = Learner(
    key="neural-net",
    name=msg("Neural network"),
    family=Family.NETWORK,
    when=msg("Learns its own combinations of columns. Suits thousands of rows of like measurements, such as pixels."),
    tasks=BOTH_TASKS,
    parameters=(
        Parameter(
            "units",
            msg("Units in a layer"),
            msg("More units can draw finer shapes."),
            48,
            (1, 1024),
            whole=True,
            log=True,
        ),
        Parameter("layers", msg("Hidden layers"), msg("One layer is enough for most tables."), 1, (1, 5), whole=True),
        Parameter(
            "alpha",
            msg("Penalty (α)"),
            msg("How strongly the weights are pulled towards zero."),
            limits=(1e-6, 1e4),
            log=True,
        ),
        Parameter(
            "passes",
            msg("Passes"),
            msg("How many times training goes through all the rows."),
            limits=(len(RATES), 10_000),
            whole=True,
            log=True,
        ),
    ),
    algorithm=lambda settings, shape: _ALGORITHM,
    script=_script,
    fit_to_table=_fit_to_table,
    grid=lambda settings, shape: {"alpha": (30.0, 3.0, 0.3)},
    random=True,
    slow=True,
    complexity=5,
)
