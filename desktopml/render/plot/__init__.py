"""Draws a `Chart`.

Marks are painted in pixel space with ordinary pens, not by pyqtgraph's items, whose cosmetic pens break in SVG and
PDF. The same code therefore serves the screen and, on any thread, the exports. pyqtgraph supplies the scene, zooming
and panning, the colour maps and symbols, and the fast paths from arrays to Qt.
"""

from desktopml.render.plot.view import ChartView

__all__ = ["ChartView"]
