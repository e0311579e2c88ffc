"""Charts as PNG, SVG and PDF, in the light theme. Any thread may call these once an application exists."""

import sys

from PySide6.QtWidgets import QApplication

from desktopml.render.plot.files import (
    chart_image,
    chart_pdf,
    chart_png,
    chart_svg,
    natural_size,
    paint_chart,
    save_chart,
)

__all__ = [
    "chart_image",
    "chart_pdf",
    "chart_png",
    "chart_svg",
    "ensure_application",
    "natural_size",
    "paint_chart",
    "save_chart",
]


def ensure_application() -> None:
    """Qt needs an application for its fonts. A command calls this first; it needs no display."""
    if QApplication.instance() is None:
        # Windows and macOS always have a window system, and only their own plug-ins find their fonts.
        headless = sys.platform not in ("win32", "darwin")
        QApplication(["desktopml", "-platform", "offscreen"] if headless else ["desktopml"])
