"""Qt drawing and export, without the main window."""
