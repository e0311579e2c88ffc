"""Colour scales for numbers."""

from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import numpy as np
import pyqtgraph
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from desktopml.engine.arrays import Floats, Ints
from desktopml.render.theme import Theme
from desktopml.text import Text
from desktopml.views.chart import Chart, Grid, Points, Role

Rgba: TypeAlias = NDArray[np.uint8]
LEVELS = 128


@dataclass(frozen=True)
class Shading:
    scale: str
    limits: tuple[float, float]
    title: Text | None = None

    def levels(self, values: Floats) -> Ints:
        low, high = self.limits
        share = np.nan_to_num((values - low) / (high - low)) if high > low else np.zeros(np.shape(values))
        return np.rint(np.clip(share, 0, 1) * (LEVELS - 1)).astype(np.int64)


def chart_shading(chart: Chart) -> Shading | None:
    """The one scale that shaded points and a sequential image share, which the colour bar explains."""
    grids = [mark for mark in chart.marks if isinstance(mark, Grid) and mark.texts is None]
    shared = [grid for grid in grids if grid.scale == "sequential"]
    points = [(mark.name, mark.shade) for mark in chart.marks if isinstance(mark, Points) and mark.shade is not None]
    shaded = [*points, *((grid.name, grid.values) for grid in shared)]
    if not shaded:
        return next((_own_shading(grid) for grid in grids if grid.scale == "diverging"), None)
    limits = next((grid.value_limits for grid in shared if grid.value_limits), None)
    if points and not limits:
        limits = _central_limits(np.concatenate([shade for _, shade in points]))
    title = next((name for name, _ in shaded if name), None)
    return Shading("sequential", limits or _limits(np.concatenate([np.ravel(each) for _, each in shaded])), title)


def grid_colours(grid: Grid, shared: Shading | None, theme: Theme) -> Rgba:
    values = np.asarray(grid.values, dtype=float)
    opacity = np.where(np.isnan(values), 0.0, grid.opacity)
    if grid.scale == "classes":
        codes = np.nan_to_num(values).astype(np.int64).clip(0)
        colours = np.array([_rgba(theme.colour(code)) for code in range(codes.max(initial=0) + 1)], np.uint8)[codes]
    else:
        shading = shared if shared and grid.scale == "sequential" and grid.texts is None else _own_shading(grid)
        colours = ramp(shading.scale, theme)[shading.levels(values)]
    if grid.strength is not None:
        opacity = opacity * np.nan_to_num(grid.strength).clip(0, 1)
    colours[..., 3] = opacity * 255
    return np.ascontiguousarray(colours)


def as_image(colours: Rgba) -> QImage:
    height, width, _ = colours.shape
    return QImage(colours.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()


@cache
def ramp(scale: str, theme: Theme) -> Rgba:
    if scale == "sequential":
        # The palest yellow is left out: it vanishes on white.
        start, stop = (0.15, 1.0) if theme.dark else (0.0, 0.94)
        colours = pyqtgraph.colormap.get("viridis").getLookupTable(start, stop, LEVELS, alpha=True)
        return np.asarray(colours, np.uint8)
    stops = {
        "wash": (theme.tint(Role.ACCENT, 0.05), theme.colour(Role.ACCENT)),
        "grey": (theme.colour(Role.SURFACE), theme.colour(Role.TEXT)),
        "diverging": (theme.colour(0), theme.tint(Role.MUTED, 0.06), theme.colour(5)),
        "verdict": (theme.colour(5), theme.tint(Role.MUTED, 0.06), theme.colour(Role.ACCENT)),
    }[scale]
    return np.asarray(pyqtgraph.ColorMap(None, stops).getLookupTable(nPts=LEVELS, alpha=True), np.uint8)


def _own_shading(grid: Grid) -> Shading:
    low, high = _limits(grid.values)
    if grid.scale == "diverging":
        low, high = -max(-low, high), max(-low, high)
    # Cells that show their numbers need only a quiet background.
    scale = "wash" if grid.scale == "sequential" else grid.scale
    return Shading(scale, grid.value_limits or (low, high), grid.name)


def _limits(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)


def _central_limits(values: Floats) -> tuple[float, float] | None:
    """A few extreme values would leave all the others one colour."""
    finite = values[np.isfinite(values)]
    low, high = np.quantile(finite, [0.03, 0.97]).tolist() if finite.size else (0.0, 0.0)
    return (low, high) if low < high else None


def _rgba(colour: QColor) -> tuple[int, int, int, int]:
    return colour.red(), colour.green(), colour.blue(), 255
