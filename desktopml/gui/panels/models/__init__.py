"""Choose, tune, compare and explain models."""

from desktopml.gui.panels.models.panel import ModelsPanel

__all__ = ["ModelsPanel"]
