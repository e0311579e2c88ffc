"""Every way in which a table reaches the window."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from desktopml.engine.data.dataset import Dataset
from desktopml.engine.data.reading.options import TABLE_SUFFIXES, ReadOptions
from desktopml.engine.data.samples import Sample
from desktopml.engine.spec import StudySpec
from desktopml.gui.session import Session
from desktopml.gui.settings import recent_files, remember_file
from desktopml.text import msg, tr


class Opener:
    """The readers are imported on first use: the window does not wait for them at start-up."""

    def __init__(self, session: Session, window: QWidget) -> None:
        self._session, self._window = session, window

    def choose_file(self) -> None:
        patterns = " ".join(f"*.{suffix}" for suffix in TABLE_SUFFIXES)
        tables, everything = tr(msg("Tables")), tr(msg("All files"))
        kinds = f"{tables} ({patterns});;{everything} (*)"
        folder = next((str(path.parent) for path in recent_files()), "")
        chosen, _ = QFileDialog.getOpenFileName(self._window, tr(msg("Open a file")), folder, kinds)
        if chosen:
            self.open_path(Path(chosen))

    def open_path(self, path: Path, options: ReadOptions | None = None) -> None:
        from desktopml.gui.importing.opening import open_table

        if path.is_file():
            remember_file(path)
        open_table(self._session, self._window, path, options or ReadOptions())

    def paste(self) -> None:
        from desktopml.gui.importing.opening import paste_table

        paste_table(self._session, self._window)

    def open_sample(self, sample: Sample) -> None:
        def show(dataset: Dataset) -> None:
            self._session.open_dataset(tr(sample.title), dataset, spec=StudySpec(sample.columns))

        self._session.run_task(msg("Opening the sample"), lambda tick: sample.load(), show, key="sample")
