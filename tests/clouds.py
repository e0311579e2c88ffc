"""Simulated clouds of points, with and without clusters."""

import numpy as np

from desktopml.engine.analyses.explore.clusters import find_clusters
from desktopml.engine.analyses.explore.components import principal_components
from desktopml.engine.analyses.explore.space import make_space
from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset


def _correlated(random, shape):
    return 2 * random.normal(size=(shape[0], 1)) + random.normal(size=shape)


NOISES = {
    "uniform": lambda random, shape: random.random(shape),
    "gaussian": lambda random, shape: random.normal(size=shape),
    "correlated": _correlated,
    "skewed": lambda random, shape: random.lognormal(size=shape),
    "skewed and correlated": lambda random, shape: np.exp(_correlated(random, shape) / 2),
    "heavy tails": lambda random, shape: random.standard_t(2, shape),
    "counts": lambda random, shape: random.poisson(1.5, shape),
    "yes or no": lambda random, shape: 1.0 * (random.random(shape) < 0.3),
    "ratings": lambda random, shape: random.integers(1, 6, shape),
    "categories": lambda random, shape: random.choice(list("abc"), shape),
}


def blobs(random, rows, columns, k, apart):
    """Round clusters whose centres are `apart` standard deviations from their neighbours."""
    if columns >= k:
        centres = np.linalg.qr(random.normal(size=(columns, k))).Q.T * apart / np.sqrt(2)
    else:
        angles = 2 * np.pi * np.arange(k) / k
        centres = np.column_stack([np.cos(angles), np.sin(angles)]) * apart / (2 * np.sin(np.pi / k))
    return centres[np.arange(rows) % k] + random.normal(size=(rows, columns))


def cloud_table(values):
    return Dataset.from_columns({f"c{place}": column for place, column in enumerate(values.T)})


def cloud_space(values, scale=True):
    return make_space(cloud_table(values), Columns(), scale)


def clustering(values, most=8, scale=True):
    space = cloud_space(values, scale)
    return find_clusters(space, principal_components(space.terms), most)
