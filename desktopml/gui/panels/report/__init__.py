"""The Report panel."""

from desktopml.gui.panels.report.panel import ReportPanel

__all__ = ["ReportPanel"]
