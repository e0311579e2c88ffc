"""Distances between single points: their values, their contours, and the rules that a metric obeys."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from desktopml.engine.arrays import Floats
from desktopml.engine.modelling.solvers.distances import pairwise_distances

# A multiple of eight, so that the corners of the diamond and the square are among the directions.
DIRECTIONS = 160
TOLERANCE = 1e-9
BREAK = np.full((1, 2), np.nan)


@dataclass(frozen=True, eq=False)
class Axioms:
    """The four rules of a metric, tried on three points."""

    matrix: Floats
    non_negative: bool
    symmetric: bool
    # Two different points at distance zero, if there are any.
    confused: tuple[int, int] | None
    # Start, stop and end of the detour that comes closest to beating the direct way.
    route: tuple[int, int, int]

    @property
    def direct(self) -> float:
        return float(self.matrix[self.route[0], self.route[2]])

    @property
    def legs(self) -> tuple[float, float]:
        start, stop, end = self.route
        return float(self.matrix[start, stop]), float(self.matrix[stop, end])

    @property
    def triangle(self) -> bool:
        return self.direct <= sum(self.legs) * (1 + TOLERANCE) + TOLERANCE


def measure(first: ArrayLike, second: ArrayLike, distance: str, p: float = 2.0) -> float:
    rows = np.array([first, second], dtype=np.float64)
    return float(pairwise_distances(rows[:1], rows[1:], distance, p)[0, 0])


def contour(centre: Floats, radius: float, distance: str, p: float, reach: float) -> Floats:
    """The points at this distance from the centre, as a line. For cosine it is two rays from the origin to `reach`."""
    if distance == "cosine":
        angles = np.arctan2(centre[1], centre[0]) + np.array([-1, 1]) * np.arccos(np.clip(1 - radius, -1, 1))
        return np.insert(reach * _directions(angles), 1, 0.0, axis=0)
    # Rounded, the axes' directions are exact: at a small p, even 1e-16 to the side shortens a spike.
    directions = _directions(np.linspace(0, 2 * np.pi, DIRECTIONS + 1)).round(12)
    return centre + radius * directions / pairwise_distances(directions, np.zeros((1, 2)), distance, p)


def angle_arc(first: Floats, second: Floats, radius: float) -> tuple[Floats, float]:
    """The shorter arc about the origin between two directions, and its angle in degrees."""
    start = np.arctan2(first[1], first[0])
    turn = np.arctan2(first[0] * second[1] - first[1] * second[0], first @ second)
    return radius * _directions(start + turn * np.linspace(0, 1, 31)), abs(float(np.degrees(turn)))


def try_axioms(points: Floats, distance: str, p: float) -> Axioms:
    matrix = pairwise_distances(points, points, distance, p)
    pairs = [(0, 1), (0, 2), (1, 2)]
    confused = (pair for pair in pairs if matrix[pair] < TOLERANCE and (points[pair[0]] != points[pair[1]]).any())
    routes = [(start, stop, end) for start, stop, end in permutations(range(3)) if start < end]
    return Axioms(
        matrix=matrix,
        non_negative=bool((matrix >= 0).all()),
        symmetric=bool(np.allclose(matrix, matrix.T)),
        confused=next(confused, None),
        route=min(routes, key=lambda route: matrix[route[:2]] + matrix[route[1:]] - matrix[route[::2]]),
    )


def is_metric(distance: str, p: float) -> bool:
    return distance != "cosine" and (distance != "minkowski" or p >= 1)


def _directions(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])
