"""The Chance panel."""

from desktopml.gui.panels.chance.panel import ChancePanel

__all__ = ["ChancePanel"]
