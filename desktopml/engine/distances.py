"""What "near" can mean."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from desktopml.engine.arrays import Floats
from desktopml.text import Message, msg


@dataclass(frozen=True)
class Distance:
    key: str
    name: Message


DISTANCES = {
    distance.key: distance
    for distance in (
        Distance("euclidean", msg("Euclidean")),
        Distance("manhattan", msg("Manhattan")),
        Distance("chebyshev", msg("Chebyshev")),
        Distance("minkowski", msg("Minkowski")),
        Distance("cosine", msg("Cosine")),
        Distance("hamming", msg("Hamming")),
        Distance("jaccard", msg("Jaccard")),
    )
}


def pairwise_distances(first: Floats, second: Floats, distance: str, p: float = 2.0) -> Floats:
    """Cosine and Jaccard are 1 - similarity, and Hamming is a count."""
    options = {"p": p} if distance == "minkowski" else {}
    matrix: Floats = cdist(first, second, "cityblock" if distance == "manhattan" else distance, **options)
    if distance == "hamming":
        return np.rint(matrix * first.shape[1])
    # A row of zeros has no direction, so it is like no other.
    return np.nan_to_num(matrix, nan=1.0) if distance == "cosine" else matrix
