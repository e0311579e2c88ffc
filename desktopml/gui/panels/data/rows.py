"""The grid, with the buttons that act on the selected rows."""

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from desktopml.engine.arrays import Bools
from desktopml.engine.findings import Finding
from desktopml.engine.tables.edits import ExcludeRows
from desktopml.gui.data_grid import DatasetGrid
from desktopml.gui.panels.data.editing import Editor
from desktopml.gui.widgets import button, label, row
from desktopml.text import msg, plural, tr


class RowsTab(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.grid = DatasetGrid(editor.session)
        self._status = label(style="muted", wrap=False)
        self._notes = label(style="muted")
        self._exclude = button(msg("Leave out these rows"), self._leave_out, "table-row-remove")
        self._keep = button(msg("Keep only these"), self._keep_only, "filter-outline")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 12, 18, 14)
        layout.addWidget(row(self._status, None, self._keep, self._exclude))
        layout.addWidget(self.grid, 1)
        layout.addWidget(self._notes)
        editor.session.selection_changed.connect(self.show_selection)

    def show_notes(self, notes: tuple[Finding, ...]) -> None:
        self._notes.setText(" ".join(tr(note.message) for note in notes))
        self._notes.setVisible(bool(notes))
        self.show_selection()

    def show_selection(self) -> None:
        count = int(np.count_nonzero(self.grid.cells.selected))
        hint = msg("Click a column's name to sort by it. Select rows to leave them out.")
        self._status.setText(tr(plural("One row selected", "{count} rows selected", count) if count else hint))
        for action in (self._exclude, self._keep):
            action.setEnabled(0 < count < self.grid.cells.rowCount())

    def _leave_out(self) -> None:
        self._exclude_rows(self.grid.cells.selected)

    def _keep_only(self) -> None:
        self._exclude_rows(~self.grid.cells.selected)

    def _exclude_rows(self, rows: Bools) -> None:
        self._editor.make(ExcludeRows(tuple(self.grid.cells.dataset.row_ids[rows].tolist())))
        self._editor.session.select(())
