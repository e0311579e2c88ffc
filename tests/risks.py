"""Simulated risks and outcomes for the tests of decisions."""

import numpy as np

from desktopml.engine.modelling.scores.predictions import single_predictions

CLASSES = ("no", "yes")


def from_risks(events, risks, probabilities=True, groups=None):
    risks = np.asarray(risks, dtype=float)
    truth = np.asarray(events, dtype=np.int64)
    return single_predictions(truth, np.column_stack([1 - risks, risks]), CLASSES, 1, probabilities, groups)


def calibrated(rows, alpha=1.0, beta=3.0, seed=0):
    """Each row is an event with exactly its risk."""
    rng = np.random.default_rng(seed)
    risks = rng.beta(alpha, beta, rows)
    return from_risks(rng.random(rows) < risks, risks)
