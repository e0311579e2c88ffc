"""Pages of the Predict panel and of `desktopml predict`."""
