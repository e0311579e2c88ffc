"""Distances, neighbours and boundaries."""

from desktopml.gui.panels.geometry.panel import GeometryPanel

__all__ = ["GeometryPanel"]
