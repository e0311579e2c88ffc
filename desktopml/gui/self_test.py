"""The real window with nobody at it, for the self-test."""

import gc
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QEvent, QSettings

from desktopml.engine.modelling.study.result import StudyResult
from desktopml.engine.spec import StudySpec
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.gui.app import create_window
from desktopml.gui.panels import PANELS
from desktopml.gui.window.main import MainWindow
from desktopml.text import catalog

# Generous, since a virus scanner may read every library the first time that it is loaded.
PATIENCE_SECONDS = 300
# Panels refresh on a short timer, so a quiet moment alone does not mean that they are done.
QUIET_ROUNDS = 10


class UnattendedWindow:
    def __init__(self, window: MainWindow, errors: list[BaseException]) -> None:
        self._window, self._errors = window, errors
        self._told: list[object] = []
        window.session.told.connect(self._told.append)

    def is_drawn(self) -> bool:
        self.settle()
        image = self._window.grab().toImage()
        return len({image.pixel(column, row) for column in range(image.width()) for row in (10, 100, 300)}) > 1

    def study(self, dataset: Dataset, spec: StudySpec) -> StudyResult:
        session = self._window.session
        session.open_dataset("self-test", dataset, spec=spec)
        session.run_study()
        self.settle()
        if session.result is None:
            raise RuntimeError(f"the study gave no result: {self._told}")
        return session.result

    def show_every_panel(self) -> None:
        for panel in PANELS:
            self._window.session.show_panel(panel.key)
            self.settle()
            self._window.grab()

    def settle(self) -> None:
        """Wait until no job runs, and raise what Qt caught in a slot."""
        deadline, quiet = time.monotonic() + PATIENCE_SECONDS, 0
        while quiet < QUIET_ROUNDS:
            QCoreApplication.processEvents()
            if self._errors:
                raise self._errors[0]
            if time.monotonic() > deadline:
                raise TimeoutError("the window is still busy")
            quiet = quiet + 1 if self._window.session.idle else 0
            time.sleep(0.01)


@contextmanager
def unattended_window() -> Iterator[UnattendedWindow]:
    """It is off screen unless QT_QPA_PLATFORM says otherwise, and neither reads nor changes the user's preferences."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if sys.platform == "win32":
        # Off screen, Qt does not ask Windows for its fonts.
        os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
    with tempfile.TemporaryDirectory(prefix="desktopml-") as folder, _caught_errors() as errors:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = create_window(catalog().language)
        window.session.may_discard = lambda: True
        try:
            window.show()
            unattended = UnattendedWindow(window, errors)
            yield unattended
            unattended.settle()
        finally:
            window.close()
            window.session.close()
            window.deleteLater()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@contextmanager
def _caught_errors() -> Iterator[list[BaseException]]:
    errors: list[BaseException] = []
    hook, collecting = sys.excepthook, gc.isenabled()
    sys.excepthook = lambda kind, error, trace: errors.append(error)
    # A widget that is finalised on a worker crashes the process.
    gc.disable()
    try:
        yield errors
    finally:
        sys.excepthook = hook
        gc.collect()
        if collecting:
            gc.enable()
