"""DesktopML tells you whether your model is real, and whether it is useful."""
