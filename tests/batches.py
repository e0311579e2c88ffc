"""Simulated tables whose rows come in batches."""

from dataclasses import replace

import numpy as np

from desktopml.engine.spec import Columns, roles_of
from tests.reports import spec_of
from tests.studies import table_of


def batched_table(sizes=(60, 60, 60), classes=2, seed=0, names=None, **more):
    """Both the target and `x0` rise with the batch, and only `x1` has an effect. No classes give a number."""
    rng = np.random.default_rng(seed)
    batches = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    level = np.linspace(-1, 1, len(sizes))[batches]
    values = rng.normal(size=(len(batches), 3))
    values[:, 0] += 2 * level
    y = 1.5 * level + values[:, 1] + rng.logistic(size=len(batches))
    labels = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y) if classes else y
    sites = np.array(names or [f"site {each + 1}" for each in range(len(sizes))])[batches]
    return table_of(values, labels, site=sites, **more)


def batched_spec(*models, group=None, **changes):
    return replace(spec_of(*models, **changes), columns=Columns("y", roles=roles_of(batch="site", group=group)))
