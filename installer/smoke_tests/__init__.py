"""Installs, runs and removes the built artefacts on systems made for the purpose."""
