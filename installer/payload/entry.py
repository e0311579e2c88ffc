"""Starts the installed DesktopML, untouched by any other Python or Qt on the machine. Run with `python -IB`."""

import ctypes
import os
import sys
from pathlib import Path

from desktopml.cli.main import main


def isolate() -> None:
    for name in list(os.environ):
        if name.startswith("PYTHON") or name in ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "QT_API"):
            del os.environ[name]
    # joblib starts its workers without -I; they would import a stray random.py from the user's data folder.
    os.environ.update(PYTHONSAFEPATH="1", PYTHONNOUSERSITE="1", PYTHONDONTWRITEBYTECODE="1")


if __name__ == "__main__":
    isolate()
    if sys.platform == "win32":
        # The task bar would otherwise show Python's icon.
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("DesktopML")
    # pythonw.exe has no standard streams, and libraries write to them without looking.
    if sys.stdout is None or sys.stderr is None:
        sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.exit(main())
