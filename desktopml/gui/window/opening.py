"""Every way in which a table reaches the window."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from PySide6.QtWidgets import QFileDialog, QWidget

from desktopml.engine.spec import StudySpec
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.data.samples import Sample
from desktopml.engine.tables.reading.options import AUTOMATIC, TABLE_SUFFIXES, ReadOptions
from desktopml.gui.files.project_file import ProjectFile
from desktopml.gui.session.session import Session
from desktopml.gui.settings import recent_files, remember_file
from desktopml.project.model import SUFFIX, is_project_file
from desktopml.text import msg, tr

READERS = "desktopml.gui.importing.opening"


class Opener:
    def __init__(self, session: Session, keeper: ProjectFile, window: QWidget) -> None:
        self._session, self._keeper, self._window = session, keeper, window

    def choose_file(self) -> None:
        patterns = " ".join([f"*{SUFFIX}", *(f"*.{suffix}" for suffix in TABLE_SUFFIXES)])
        tables, everything = tr(msg("Tables and projects")), tr(msg("All files"))
        kinds = f"{tables} ({patterns});;{everything} (*)"
        folder = next((str(path.parent) for path in recent_files()), "")
        chosen, _ = QFileDialog.getOpenFileName(self._window, tr(msg("Open a file")), folder, kinds)
        if chosen:
            self.open_path(Path(chosen))

    def open_path(self, path: Path, options: ReadOptions = AUTOMATIC) -> None:
        if path.is_file():
            remember_file(path)
        if is_project_file(path):
            self._keeper.open(path)
        else:
            self._with_readers(lambda readers: readers.open_table(self._session, self._window, path, options))

    def paste(self) -> None:
        self._with_readers(lambda readers: readers.paste_table(self._session, self._window))

    def open_sample(self, sample: Sample) -> None:
        def show(dataset: Dataset) -> None:
            self._session.open_dataset(tr(sample.title), dataset, spec=StudySpec(sample.columns))

        self._session.run_task(msg("Opening the sample"), lambda tick: sample.load(), show, key="sample")

    def _with_readers(self, act: Callable[[ModuleType], object]) -> None:
        """They are imported on a worker at first use, so that neither start-up nor the window waits for them."""
        self._session.run_task(msg("Reading the table"), lambda tick: import_module(READERS), act, key=READERS)
