"""The window."""

import builtins

import PySide6.QtCore  # noqa: F401

# For an option that is not used here, PySide reads and keeps the source of every module imported after it: 90 MB.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
