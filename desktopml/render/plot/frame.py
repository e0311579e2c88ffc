"""Where the data go in a picture, and the pens that every mark is drawn with."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPen

from desktopml.render.plot.scales import AxisScale
from desktopml.render.plot.shades import Shading
from desktopml.render.theme import Theme
from desktopml.views.chart import Colour

TEXT_PIXELS = 12
SMALL_PIXELS = 11


@dataclass(frozen=True)
class Frame:
    """Equal frames draw a mark alike, so its picture can be kept."""

    x: AxisScale
    y: AxisScale
    theme: Theme
    shading: Shading | None

    @property
    def area(self) -> QRectF:
        return QRectF(QPointF(self.x.start, self.y.start), QPointF(self.x.end, self.y.end)).normalized()

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(self.x.pixel(x), self.y.pixel(y))

    def pen(self, colour: Colour, width: float = 1.0, opacity: float = 1.0, dashed: bool = False) -> QPen:
        pen = QPen(self.theme.colour(colour, opacity), width * self.theme.line_scale)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if dashed:
            pen.setDashPattern([5 / max(1.0, width) + 1, 3 / max(1.0, width) + 0.5])
        return pen


def draws_pixels(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def pixel_density(painter: QPainter) -> float:
    """Device pixels for each unit that is drawn in."""
    return abs(painter.deviceTransform().m11()) if draws_pixels(painter) else 3.0
