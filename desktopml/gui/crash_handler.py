"""Meets an unexpected exception, on any thread, with a log and a calm dialog."""

import platform
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from desktopml.engine.progress import known_cause
from desktopml.gui.files.folders import writable_folder
from desktopml.gui.notices import selectable
from desktopml.gui.question_dialog import QuestionDialog
from desktopml.gui.widgets import label, link, row
from desktopml.text import msg

LOG_NAME = "faults.log"
MOST_LOG_BYTES = 1_000_000
MOST_FRAMES = 60
LIBRARIES = ("desktopml", "numpy", "scipy", "scikit-learn", "PySide6-Essentials")


def describe(error: BaseException) -> str:
    """Types and places in the code only: an exception's own message often quotes a cell."""
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in chain:
        chain.append(cause)
        cause = cause.__cause__ or cause.__context__
    return "\ncaused by ".join("\n".join(_lines(each)) for each in chain)


def _lines(error: BaseException) -> Iterator[str]:
    yield f"{type(error).__module__}.{type(error).__qualname__}"
    # Modules, not paths, which hold the user's name.
    for frame, line in list(traceback.walk_tb(error.__traceback__))[-MOST_FRAMES:]:
        yield f"  {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_qualname}"


class FaultHandler(QObject):
    _raised = Signal(object, str)

    def __init__(self, window: QWidget, protect_work: Callable[[], None], tell: Callable[..., None]) -> None:
        super().__init__(window)
        self._window, self._protect_work, self._tell = window, protect_work, tell
        self._seen: set[str] = set()
        self._showing = False
        # Queued even on the GUI thread, where the fault may have come in the middle of painting.
        self._raised.connect(self._meet, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = lambda kind, error, trace: self._report(error)
        threading.excepthook = lambda fault: self._report(fault.exc_value)
        # These come from finalisers, and spoil no step of the user's.
        sys.unraisablehook = lambda fault: fault.exc_value and _log(describe(fault.exc_value))

    def _report(self, error: BaseException | None) -> None:
        if isinstance(error, Exception):
            # Once the window is gone there is nobody to tell.
            with suppress(RuntimeError):
                self._raised.emit(known_cause(error), describe(error))

    def _meet(self, refusal: object, description: str) -> None:
        if refusal is not None:
            self._tell(refusal)
            return
        # A fault in painting comes again with every frame.
        if description in self._seen:
            return
        self._seen.add(description)
        entry, path = _log(description)
        self._protect_work()
        if not self._showing:
            self._show(entry, path)

    def _show(self, entry: str, path: Path | None) -> None:
        title = msg("That step failed, but your work is safe")
        detail = msg(
            "The fault is in DesktopML, not in anything you did. You can carry on, and save as usual. "
            "If it happens again, send the details to the developers: they hold nothing from your table."
        )
        copy = link(msg("Copy the details"), lambda: QGuiApplication.clipboard().setText(entry), "content-copy")
        where = [selectable(label(msg("They are also in {path}", path=str(path)), "small"))] if path else []
        dialog = QuestionDialog(self._window, title, detail, (msg("Carry on"),), row(copy, None), *where)
        dialog.finished.connect(self._note_closed)
        self._showing = True
        dialog.open()

    def _note_closed(self) -> None:
        self._showing = False


def _log(description: str) -> tuple[str, Path | None]:
    """The entry, and the file that it was added to."""
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    system = f"Python {platform.python_version()}, {platform.system()} {platform.release()}"
    entry = f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{versions}\n{system}\n{description}\n\n"
    with suppress(OSError):
        if sys.stderr:
            sys.stderr.write(entry)
    try:
        path = writable_folder() / LOG_NAME
        full = path.exists() and path.stat().st_size > MOST_LOG_BYTES
        with path.open("w" if full else "a", encoding="utf-8") as log:
            log.write(entry)
    except OSError:
        return entry, None
    return entry, path
