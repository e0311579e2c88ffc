"""Builds the installers from the lock files, and tries them as a user would. Run `python -m installer --help`."""
