"""Simulated points in the square from -5 to 5, each with a class."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.text import Message, msg

REACH = 5.0
CLASS_NAMES = ("A", "B", "C", "D")
X_COLUMN, Y_COLUMN, CLASS_COLUMN = "x", "y", "class"
DEFAULT_NOISE = 0.35


@dataclass(frozen=True)
class Pattern:
    name: Message
    # The points before any noise, and their classes.
    draw: Callable[[int, np.random.Generator], tuple[Floats, Ints]]


def _blobs(count: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    labels = np.arange(count) % 3
    return np.array([[-2.5, -1.6], [2.5, -1.6], [0.0, 2.4]])[labels] + random.normal(0, 0.6, (count, 2)), labels


def _moons(count: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    labels, angles = np.arange(count) % 2, random.uniform(0, np.pi, count)
    arcs = np.column_stack([np.cos(angles) - 0.5, 1.3 * np.sin(angles) - 0.3])
    return 2.7 * arcs * (1 - 2 * labels)[:, None], labels


def _diagonal(count: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    points = random.uniform(-4, 4, (count, 2))
    return points, (points[:, 1] > points[:, 0]).astype(np.int64)


def _circle(count: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    labels, angles = np.arange(count) % 2, random.uniform(0, 2 * np.pi, count)
    radii = np.where(labels, random.uniform(2.9, 3.9, count), 1.7 * np.sqrt(random.random(count)))
    return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]), labels


def _xor(count: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    points = random.uniform(-4, 4, (count, 2))
    return points, (points.prod(axis=1) < 0).astype(np.int64)


def _noise(count: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    return random.uniform(-4, 4, (count, 2)), np.arange(count) % 2


PATTERNS = {
    "blobs": Pattern(msg("Blobs"), _blobs),
    "moons": Pattern(msg("Moons"), _moons),
    "diagonal": Pattern(msg("Diagonal"), _diagonal),
    "circle": Pattern(msg("Circle"), _circle),
    "xor": Pattern(msg("XOR"), _xor),
    "noise": Pattern(msg("Pure noise"), _noise),
}


def generate(pattern: str, count: int, noise: float = DEFAULT_NOISE, seed: int = 0) -> tuple[Floats, Ints]:
    """`noise` is the standard deviation by which each point is shaken after it has got its class."""
    random = np.random.default_rng(seed)
    points, labels = PATTERNS[pattern].draw(count, random)
    return points + noise * random.normal(size=points.shape), labels


def spray(x: float, y: float, count: int, seed: int) -> Floats:
    """The points of one dab of the brush. A single point lands exactly."""
    offsets = np.random.default_rng(seed).normal(0, 0.4 * (count > 1), (count, 2))
    points: Floats = (offsets + np.array([x, y])).clip(-REACH, REACH).round(3)
    return points


def points_table(points: Floats, labels: Ints) -> Dataset:
    return Dataset(
        (X_COLUMN, Y_COLUMN, CLASS_COLUMN),
        (Kind.NUMERIC, Kind.NUMERIC, Kind.CATEGORICAL),
        np.asfortranarray(np.column_stack([points, labels]), dtype=np.float64),
        {CLASS_COLUMN: CLASS_NAMES},
        np.arange(len(labels)),
    )
