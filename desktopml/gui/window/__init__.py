"""The main window, and the parts that frame the panels."""
