"""Reads the file of new rows, and saves the predictions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from desktopml.engine.data.reading.options import AUTOMATIC, TABLE_SUFFIXES, Reading, ReadOptions
from desktopml.engine.data.reading.origin import origin_options
from desktopml.engine.predict.forecast import Forecast
from desktopml.engine.predict.matching import Matching, as_in_training, lies_sideways
from desktopml.gui.importing.opening import read_other_table
from desktopml.gui.keeping.question import path_to_save
from desktopml.gui.panel import Panel
from desktopml.gui.panels.predict.state import State
from desktopml.gui.settings import recent_files
from desktopml.project.model import Project
from desktopml.project.predicting import known_columns, training_of
from desktopml.text import msg, tr
from desktopml.views.predict.rows import predictions_sheet
from desktopml.views.spreadsheets import save_sheets


def choose_file(panel: Panel, state: State) -> None:
    patterns = " ".join(f"*.{suffix}" for suffix in TABLE_SUFFIXES)
    kinds = f"{tr(msg('Tables'))} ({patterns});;{tr(msg('All files'))} (*)"
    folder = next((str(path.parent) for path in (state.path, *recent_files()) if path), "")
    chosen, _ = QFileDialog.getOpenFileName(panel, tr(msg("Choose the new rows")), folder, kinds)
    if chosen:
        turned = origin_options(panel.project.origin).transpose
        read_file(panel, state, Path(chosen), replace(AUTOMATIC, transpose=turned))


def options_for(project: Project, options: ReadOptions, matching: Matching) -> ReadOptions:
    return as_in_training(replace(options, kinds=()), training_of(project), known_columns(project), matching)


def read_file(
    panel: Panel, state: State, path: Path, options: ReadOptions, review: bool = False, may_turn: bool = True
) -> None:
    """The preview comes up when the reader is in doubt, or with `review`."""
    project, matching = panel.project, state.matching if review else Matching()

    def arrive(reading: Reading) -> None:
        if may_turn and lies_sideways(reading.dataset, known_columns(project)):
            read_file(panel, state, path, replace(options, transpose=not reading.options.transpose), may_turn=False)
            return
        state.path, state.reading, state.matching = path, reading, matching
        state.read_with = options_for(project, reading.options, matching)
        panel.update_soon()

    read_other_table(panel.session, panel, path, options_for(project, options, matching), arrive, review)


def save_predictions(panel: Panel, found: Forecast, source: Path, on_saved: Callable[[Path], object]) -> None:
    suggestion = source.with_name(tr(msg("{name} predictions", name=source.name.partition(".")[0])) + ".xlsx")
    kinds = {".xlsx": msg("Excel workbooks"), ".csv": msg("CSV files")}
    if (path := path_to_save(panel, msg("Save the predictions"), suggestion, kinds)) is None:
        return
    if path.resolve() == source.resolve():
        panel.session.tell(msg("The predictions would replace the file of new rows. Choose another name."))
        return
    work = partial(save_sheets, path, [predictions_sheet(found)])
    panel.session.run_task(msg("Saving the predictions"), work, lambda _: on_saved(path), owner=panel)
