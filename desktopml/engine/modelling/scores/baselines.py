"""What guessing would score on the same rows.

The rules are not refitted in each fold: under leave-one-out, the majority rule would always miss on balanced data.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.scores.metrics import metrics_for
from desktopml.engine.modelling.scores.predictions import Predictions, single_predictions
from desktopml.engine.seeds import Stream, generator
from desktopml.text import Message, msg

SIMULATIONS = 2000
SIMULATED_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Baseline:
    """The scores of a way of guessing that uses no predictor."""

    key: str
    name: Message
    # The expected value of each score.
    scores: Mapping[str, float]
    # For a random rule: each threshold score in every simulated run.
    simulated: Mapping[str, Floats]

    def percentile_95(self, key: str) -> float | None:
        """What lucky guessing reaches once in twenty runs."""
        runs = self.simulated.get(key, np.zeros(0))
        runs = runs[~np.isnan(runs)]
        return float(np.quantile(runs, 0.95)) if len(runs) else None


def baselines(predictions: Predictions, seed: int = 0) -> tuple[Baseline, ...]:
    """Return the baselines that a model with these predictions has to beat."""
    _, first = np.unique(predictions.rows, return_index=True)
    truth, classes = predictions.truth[first], predictions.classes
    if not classes:
        constant = single_predictions(truth, np.full((len(truth), 1), truth.mean()), (), None, False)
        scores = {metric.key: float(metric.compute(constant)) for metric in metrics_for(0, False)}
        return (Baseline("mean", msg("Always the mean"), scores, {}),)
    counts = np.bincount(truth, minlength=len(classes))
    shares, even = counts / counts.sum(), np.full(len(classes), 1 / len(classes))
    commonest = np.eye(len(classes))[counts.argmax()]
    rules = (
        ("most_frequent", msg("Always “{name}”", name=classes[counts.argmax()]), commonest, shares),
        ("uniform", msg("Random, even odds"), even, even),
        ("proportional", msg("Random, in proportion"), shares, shares),
    )
    rng = generator(seed, Stream.BOOTSTRAP, 1)
    runs = max(100, min(SIMULATIONS, SIMULATED_CELLS // len(classes) ** 2))
    found = []
    for key, name, odds, stated in rules:
        expected = _table_predictions(predictions, np.outer(counts, odds), stated)
        scores = {metric.key: float(metric.compute(expected)) for metric in metrics_for(len(classes), True)}
        simulated = {}
        if odds.max() < 1:
            tables = _table_predictions(predictions, rng.multinomial(counts, odds, size=(runs, len(classes))), stated)
            simulated = {m.key: m.compute(tables) for m in metrics_for(len(classes), True) if m.from_confusion}
        found.append(Baseline(key, name, scores, simulated))
    return tuple(found)


def _table_predictions(like: Predictions, tables: Floats | Ints, probabilities: Floats) -> Predictions:
    """Confusion matrices as weighted predictions, one entry for each cell, so that every metric applies to them."""
    count = len(like.classes)
    truth, decided = np.divmod(np.arange(count**2), count)
    cells = single_predictions(truth, np.tile(probabilities, (count**2, 1)), like.classes, like.positive, True)
    return replace(cells, weights=tables.reshape(*tables.shape[:-2], -1).astype(np.float64), ruled=decided)
