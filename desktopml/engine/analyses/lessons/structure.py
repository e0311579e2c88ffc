"""Methods that find structure whether or not it is there."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.analyses.explore.clusters import Clustering
from desktopml.engine.analyses.explore.components import principal_components
from desktopml.engine.analyses.geometry.generators import generate
from desktopml.engine.analyses.lessons.fitting import CLASSES, NEW_ROWS, accuracy, fit, model, remembered, score
from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.scores.predictions import single_predictions
from desktopml.engine.progress import Pulse
from desktopml.engine.spec import Preparation

ROWS = 150
NOISE = 0.35
STRETCH = 30.0


@remembered
def distance_accuracy(pulse: Pulse, distance: str, k: int, scale: bool, seed: int) -> float:
    """Of kNN on two moons whose y is recorded in a unit `STRETCH` times smaller."""
    own, new = generate("moons", ROWS, NOISE, seed), generate("moons", NEW_ROWS // 2, NOISE, seed + 2**32)
    fitted = fit(
        own[0] * (1, STRETCH),
        own[1],
        model("knn", k=k, distance=distance),
        pulse,
        Preparation().with_steps(scale=scale),
    )
    return accuracy(fitted, new[0] * (1, STRETCH), new[1])


def elbow_of(found: Clustering) -> int:
    """The k at which the curve lies furthest below the straight line between its ends."""
    left = np.array([found.total, *(each.within for each in found.solutions)])
    return int(np.argmax(np.linspace(left[0], left[-1], len(left)) - left)) + 1


@dataclass(frozen=True, eq=False)
class Hidden:
    points: Floats
    labels: Ints
    # The direction of each component in the rows, and rows × components.
    directions: Floats
    scores: Floats
    first_share: float
    first_auroc: float
    second_auroc: float


def hidden_factor(nuisance: float, effect: float, seed: int) -> Hidden:
    """Both columns rise with a nuisance, such as the amount of material. The classes differ in their balance."""
    random, labels = np.random.default_rng(seed), np.arange(ROWS) % 2
    amount, balance = random.normal(0, nuisance, ROWS), effect * (labels - 0.5) + random.normal(0, 0.3, ROWS)
    points = np.column_stack([amount + balance, amount - balance]) / np.sqrt(2)
    points -= points.mean(axis=0)
    found = principal_components(points)
    ranked = (single_predictions(labels, np.column_stack([-each, each]), CLASSES, 1, False) for each in found.scores.T)
    # A component's sign is arbitrary.
    aurocs = (0.5 + abs(score(each, "auroc") - 0.5) for each in ranked)
    return Hidden(points, labels, found.loadings, found.scores, found.proportion[0], *aurocs)
