"""Draws blocks in the window."""

from desktopml.gui.page.page import BlockList, Page
from desktopml.gui.page.tables import TableBlock

__all__ = ["BlockList", "Page", "TableBlock"]
