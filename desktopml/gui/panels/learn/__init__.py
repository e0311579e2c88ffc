"""The Learn panel."""

from desktopml.gui.panels.learn.panel import LearnPanel

__all__ = ["LearnPanel"]
