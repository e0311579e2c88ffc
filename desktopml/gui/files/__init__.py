"""Keeps the work of a window: saving, autosave, recovery, and unexpected faults."""
