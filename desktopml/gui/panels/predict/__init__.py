"""The Predict panel."""

from desktopml.gui.panels.predict.panel import PredictPanel

__all__ = ["PredictPanel"]
