"""Paints points: as shapes in vector output, and as stamped sprites on the screen or when there are very many."""

import math

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPixmap, QTransform

from desktopml.engine.arrays import Floats, Ints
from desktopml.render.plot.frame import Frame, draws_pixels, pixel_density
from desktopml.render.plot.shades import LEVELS, ramp
from desktopml.views.chart import Colour, Points, Role

# Seven shapes against ten colours, so that no pair repeats within seventy classes. Each is sized to look alike.
SHAPES = (("o", 1.0), ("s", 0.88), ("t1", 1.1), ("d", 1.3), ("t", 1.1), ("star", 1.45), ("p", 1.12))
MOST_SHAPES = 3000
# Beyond this many, points that fall on the same spot are drawn once.
MOST_STAMPS = 15_000
UNSELECTED_OPACITY = 0.22


def shape(colour: Colour, size: float) -> QPainterPath:
    name, factor = SHAPES[0 if isinstance(colour, Role) else int(colour) % len(SHAPES)]
    path: QPainterPath = QTransform.fromScale(size * factor, size * factor).map(Symbols[name])
    return path


def paint_points(painter: QPainter, mark: Points, frame: Frame, selection: Ints | None) -> None:
    x, y, area = frame.x.pixels(mark.x), frame.y.pixels(mark.y), frame.area.adjusted(-1, -1, 1, 1)
    shown = (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())
    levels = np.zeros(len(x), np.int64)
    if mark.shade is not None and frame.shading:
        levels = np.where(np.isnan(mark.shade), LEVELS, frame.shading.levels(mark.shade))
    if selection is None or not len(selection) or mark.row_ids is None:
        _Stamp(mark, frame, mark.opacity).paint(painter, x[shown], y[shown], levels[shown])
        return
    chosen = np.isin(mark.row_ids, selection)
    for rows, stamp in (
        (shown & ~chosen, _Stamp(mark, frame, mark.opacity * UNSELECTED_OPACITY)),
        (shown & chosen, _Stamp(mark, frame, 1.0, ringed=True)),
    ):
        stamp.paint(painter, x[rows], y[rows], levels[rows])


def _one_for_each_spot(x: Floats, y: Floats, spot: float) -> Ints:
    """The places of the points to draw. Writing them into a grid needs no sort of them all."""
    across, down = (((pixels - pixels.min()) / spot).astype(np.int32) for pixels in (x, y))
    grid = np.full((across.max() + 1, down.max() + 1), -1)
    grid[across, down] = np.arange(len(x))
    return np.sort(grid[grid >= 0])


class _Stamp:
    def __init__(self, mark: Points, frame: Frame, opacity: float, ringed: bool = False) -> None:
        self._mark, self._frame, self._opacity, self._ringed = mark, frame, opacity, ringed
        self._size = (mark.size + ringed) * frame.theme.scale
        self._path = shape(mark.colour, self._size)

    def paint(self, painter: QPainter, x: Floats, y: Floats, levels: Ints) -> None:
        if len(x) > MOST_STAMPS:
            kept = _one_for_each_spot(x, y, max(1.0, self._size / 3))
            x, y, levels = x[kept], y[kept], levels[kept]
        if len(x) > (40 if draws_pixels(painter) else MOST_SHAPES):
            self._paint_dense(painter, x, y, levels)
            return
        for across, down, level in zip(x.tolist(), y.tolist(), levels.tolist(), strict=True):
            self._paint_one(painter, QPointF(across, down), level)

    def _paint_dense(self, painter: QPainter, x: Floats, y: Floats, levels: Ints) -> None:
        density = pixel_density(painter)
        if draws_pixels(painter):
            self._stamp(painter, x, y, levels, density)
            return
        area = self._frame.area.adjusted(-10, -10, 10, 10)
        image = QImage((area.size() * density).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as inner:
            inner.scale(density, density)
            self._stamp(inner, x - area.left(), y - area.top(), levels, density)
        painter.drawImage(area, image)

    def _stamp(self, painter: QPainter, x: Floats, y: Floats, levels: Ints, density: float) -> None:
        side = 2 * math.ceil((self._size * 0.75 + 2) * density)
        used, slots = np.unique(levels, return_inverse=True)
        sprites = QPixmap(side * len(used), side)
        sprites.fill(Qt.GlobalColor.transparent)
        with QPainter(sprites) as inner:
            inner.setRenderHint(QPainter.RenderHint.Antialiasing)
            inner.scale(density, density)
            for slot, level in enumerate(used.tolist()):
                self._paint_one(inner, QPointF(slot + 0.5, 0.5) * (side / density), level)
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(x))
        table = fragments.ndarray()
        table[:, 0], table[:, 1], table[:, 2] = np.rint(x * density), np.rint(y * density), slots * side
        table[:, 3:] = (0, side, side, 1, 1, 0, 1)
        painter.save()
        # Whole device pixels and no smoothing make each stamp a plain copy.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.scale(1 / density, 1 / density)
        painter.drawPixmapFragments(*fragments.drawargs(), sprites)  # type: ignore[call-arg]
        painter.restore()

    def _paint_one(self, painter: QPainter, centre: QPointF, level: int) -> None:
        colour, frame = self._colour(level), self._frame
        if self._mark.hollow:
            painter.setPen(QPen(colour, 1.5 * frame.theme.scale))
        elif self._ringed:
            painter.setPen(frame.pen(Role.TEXT, 1.1))
        else:
            painter.setPen(frame.pen(Role.SURFACE, 0.6, 0.7 * self._opacity if self._size >= 6 else 0))
        painter.setBrush(Qt.BrushStyle.NoBrush if self._mark.hollow else colour)
        painter.drawPath(self._path.translated(centre))

    def _colour(self, level: int) -> QColor:
        theme = self._frame.theme
        if self._mark.shade is None or level == LEVELS:
            return theme.colour(self._mark.colour if self._mark.shade is None else Role.FAINT, self._opacity)
        red, green, blue, _ = ramp("sequential", theme)[level].tolist()
        return QColor(red, green, blue, round(255 * self._opacity))
