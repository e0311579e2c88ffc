"""The settings of the Geometry panel."""

import math
import re
from dataclasses import dataclass, replace
from typing import ClassVar, TypeAlias

from desktopml.engine.modelling.solvers.distances import DEFAULT_POWER, DISTANCES, POWER_LIMITS
from desktopml.engine.spec import ModelSpec
from desktopml.project.model import Checks, between

Point: TypeAlias = tuple[float, float]
POINT_NAMES = ("A", "B", "C")
# The points that can be dragged stay in this square about the origin, on a grid of tenths.
BOARD = 5.0


@dataclass(frozen=True)
class GeometryOptions:
    KEY: ClassVar[str] = "geometry"
    ALLOWED: ClassVar[Checks] = {
        "pair": lambda points: len(points) == 2 and between(-BOARD, BOARD)(points),
        "trio": lambda points: len(points) == 3 and between(-BOARD, BOARD)(points),
        "bits": lambda strips: len(strips) == 2 and all(re.fullmatch("[01]{12}", strip) for strip in strips),
        "p": between(*POWER_LIMITS),
        "query": between(0, 1),
        "k": between(1, math.inf),
        "models": lambda models: len(models) == 2,
        "trio_distance": lambda key: key in DISTANCES and DISTANCES[key].measures,
        **dict.fromkeys(("distance", "second_distance", "map_distance"), lambda key: key in (None, *DISTANCES)),
    }
    pair: tuple[Point, ...] = ((-3.0, 1.0), (1.0, 4.0))
    trio: tuple[Point, ...] = ((-1.0, -1.0), (3.0, 2.0), (3.0, -1.5))
    trio_distance: str = "minkowski"
    bits: tuple[str, ...] = ("110100100000", "100110100010")
    p: float = DEFAULT_POWER
    # The plane. None chooses components for a table of many columns, and otherwise the two most telling ones.
    components: bool | None = None
    x: str | None = None
    y: str | None = None
    scale: bool = True
    categories: bool | None = None
    # As shares of the plane's width and height, so that it stays in view whatever the columns.
    query: Point = (0.45, 0.6)
    k: int = 15
    distance: str = "euclidean"
    second_distance: str | None = "manhattan"
    # The left and the right model. An empty key, or one that does not suit the target, gets the default.
    models: tuple[ModelSpec, ...] = (ModelSpec(""), ModelSpec(""))
    # None takes the one that suits the columns best.
    map_distance: str | None = None
    map_by_class: bool = True

    def with_point(self, key: str, x: float, y: float) -> "GeometryOptions":
        """`key` names a handle: the field and the point's place in it, as in `pair 1`."""
        field, place = key.split()
        x, y = (round(min(BOARD, max(-BOARD, value)), 1) + 0.0 for value in (x, y))
        points = tuple((x, y) if index == int(place) else point for index, point in enumerate(getattr(self, field)))
        return replace(self, pair=points) if field == "pair" else replace(self, trio=points)

    def with_bit_flipped(self, strip: int, place: int) -> "GeometryOptions":
        bits = list(self.bits)
        bits[strip] = bits[strip][:place] + "10"[int(bits[strip][place])] + bits[strip][place + 1 :]
        return replace(self, bits=tuple(bits))

    def with_model(self, side: int, model: ModelSpec) -> "GeometryOptions":
        return replace(self, models=(*self.models[:side], model, *self.models[side + 1 :]))

    def with_short_cut(self) -> "GeometryOptions":
        """Three points for which a detour beats the direct way: under cosine if that is chosen, else with p = 0.5."""
        if self.trio_distance == "cosine":
            return replace(self, trio=((4.0, 0.0), (0.0, 4.0), (3.0, 3.0)))
        return replace(self, trio=((0.0, 0.0), (3.0, 3.0), (3.0, 0.0)), trio_distance="minkowski", p=0.5)
