"""The square in which single points are dragged."""

import numpy as np

from desktopml.engine.arrays import Floats
from desktopml.text import Text
from desktopml.views.chart import Axis, Chart, Colour, Handle, Line, Mark, Role
from desktopml.views.geometry.options import BOARD, POINT_NAMES, Point

_EDGE = BOARD + 0.5
_CROSS = Line(np.array([-_EDGE, _EDGE, np.nan, 0, 0]), np.array([0, 0, np.nan, -_EDGE, _EDGE]), 1.0, colour=Role.FAINT)


def path(points: Floats, colour: Colour, name: Text | None = None, width: float = 2.0, dashed: bool = False) -> Line:
    return Line(points[:, 0], points[:, 1], width, dashed, colour=colour, name=name)


def board(title: Text, marks: list[Mark], field: str, points: tuple[Point, ...], height: int) -> Chart:
    handles = (
        Handle(x, y, f"{field} {place}", POINT_NAMES[place], colour=Role.TEXT) for place, (x, y) in enumerate(points)
    )
    axes = (Axis(name, (-_EDGE, _EDGE)) for name in "xy")
    return Chart(title, next(axes), next(axes), (_CROSS, *marks, *handles), equal_units=True, height=height)
