"""The Tree panel: draw, grow, prune and question a decision tree."""

from desktopml.gui.panels.tree.panel import TreePanel

__all__ = ["TreePanel"]
