"""Points in a plane, coloured by class or by a number."""

from dataclasses import replace

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.geometry.plane import Plane
from desktopml.text import Text, msg
from desktopml.views.chart import Axis, Points, Role

MOST_COLOURS = 12


def coloured_points(
    points: Floats, values: Floats, classes: tuple[Text, ...], name: Text | None = None, row_ids: Ints | None = None
) -> tuple[Points, ...]:
    """One mark for each class. Without classes, `values` shade the points."""
    size = 8.0 if len(points) <= 200 else 6.0 if len(points) <= 1500 else 4.0
    known = ~np.isnan(values)

    def mark(rows: Ints) -> Points:
        ids = None if row_ids is None else row_ids[rows]
        return Points(points[rows, 0], points[rows, 1], ids, size, opacity=0.9 if size > 4 else 0.7)

    if not classes:
        whole = mark(np.arange(len(points)))
        return (replace(whole, shade=values, name=name) if known.any() else whole,)
    counts = np.bincount(values[known].astype(np.int64), minlength=len(classes))
    shown = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_COLOURS, np.count_nonzero(counts))]).tolist()
    marks = [replace(mark(np.flatnonzero(values == code)), colour=code, name=classes[code]) for code in shown]
    for rows, label in ((known & ~np.isin(values, shown), msg("All others")), (~known, msg("Missing"))):
        marks += [replace(mark(np.flatnonzero(rows)), colour=Role.FAINT, name=label)] if rows.any() else []
    return tuple(marks)


def plane_points(plane: Plane, selectable: bool) -> tuple[Points, ...]:
    colouring = plane.colouring
    row_ids = plane.row_ids if selectable else None
    return coloured_points(plane.points, colouring.values, colouring.classes, colouring.name, row_ids)


def plane_axes(plane: Plane) -> tuple[Axis, Axis]:
    return Axis(plane.titles[0], plane.limits[0]), Axis(plane.titles[1], plane.limits[1])
