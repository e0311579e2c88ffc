"""The list from which a dialog picks a column's categories."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit, QVBoxLayout, QWidget

from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.data.summary import level_counts
from desktopml.gui.data_grid import ROOT, Index
from desktopml.gui.widgets import link, plain_table, row
from desktopml.render.theme import theme
from desktopml.text import msg, tr


class _Levels(QAbstractListModel):
    def __init__(self, dataset: Dataset, name: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.levels, self.counts = dataset.levels[name], np.array(level_counts(dataset, name))
        self.shown = np.flatnonzero(self.counts)
        self.ticked = np.zeros(len(self.levels), dtype=np.bool_)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        code = self.shown[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return tr(msg("{label} ({count})", label=self.levels[code], count=int(self.counts[code])))
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if self.ticked[code] else Qt.CheckState.Unchecked
        return None


class LevelPicker(QWidget):
    """A column's levels with their counts, to tick."""

    edited = Signal(object)

    def __init__(self, dataset: Dataset, name: str, ticked: Iterable[str] = ()) -> None:
        super().__init__()
        self._model = _Levels(dataset, name, self)
        self._model.ticked[[dataset.levels[name].index(level) for level in ticked]] = True
        self.search = QLineEdit(placeholderText=tr(msg("Type to search")))
        self.search.textChanged.connect(self._narrow)
        self.list = plain_table()
        self.list.setModel(self._model)
        self.list.horizontalHeader().hide()
        self.list.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.list.setFixedHeight(theme().pixels(26) * min(9, self._model.rowCount()) + 4)
        self.list.clicked.connect(self._toggle)
        QShortcut(Qt.Key.Key_Space, self.list, self._toggle_current, context=Qt.ShortcutContext.WidgetShortcut)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        tools = row(self.search, link(msg("Tick all"), self._tick_all), link(msg("Tick none"), self._tick_none))
        layout.addWidget(tools)
        layout.addWidget(self.list)
        tools.setVisible(self._model.rowCount() > 6)

    def value(self) -> tuple[str, ...]:
        return tuple(self._model.levels[code] for code in np.flatnonzero(self._model.ticked))

    def _narrow(self, typed: str) -> None:
        model, wanted = self._model, typed.strip().casefold()
        model.beginResetModel()
        model.shown = np.flatnonzero((model.counts > 0) & [wanted in level.casefold() for level in model.levels])
        model.endResetModel()

    def _toggle(self, index: QModelIndex) -> None:
        if index.isValid():
            code = self._model.shown[index.row()]
            self._tick(code, not self._model.ticked[code])

    def _toggle_current(self) -> None:
        self._toggle(self.list.currentIndex())

    def _tick_all(self) -> None:
        self._tick(self._model.shown, True)

    def _tick_none(self) -> None:
        self._tick(self._model.shown, False)

    def _tick(self, codes: Any, ticked: bool) -> None:
        self._model.ticked[codes] = ticked
        self.list.viewport().update()
        self.edited.emit(None)
