"""The Data panel."""

from desktopml.gui.panels.data.panel import DataPanel

__all__ = ["DataPanel"]
