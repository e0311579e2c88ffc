"""The frame shared by the dialogs that make an edit, and the list from which they pick levels."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QHeaderView, QLineEdit, QTableView, QVBoxLayout, QWidget

from desktopml.engine.data.dataset import Dataset
from desktopml.engine.data.edits import Edit
from desktopml.engine.data.summary import level_counts
from desktopml.engine.progress import Tick
from desktopml.gui.forms import field
from desktopml.gui.session import Session
from desktopml.gui.table import ROOT, Index
from desktopml.gui.widgets import button, label, link, row, set_flag
from desktopml.render.theme import theme
from desktopml.text import Message, Text, UserError, msg, tr
from desktopml.views.edits import edit_outcome

Control = TypeVar("Control", bound=QWidget)


class EditDialog(QDialog):
    """Says what the edit would do while the user fills it in. A subclass adds controls and defines `recipe`."""

    chosen = Signal(object)

    def __init__(self, session: Session, title: Message, explanation: Message) -> None:
        super().__init__()
        assert session.project is not None
        self.session, self.dataset = session, session.project.dataset
        self._edit: Edit | None = None
        self._fields: dict[QWidget, QWidget] = {}
        self._round = 0
        self._wanted = False
        self.setWindowTitle(tr(title))
        self.setMinimumWidth(theme().pixels(460))
        self.outcome = label(style="strong")
        self.outcome.setMinimumHeight(theme().pixels(36))
        self.apply_button = button(msg("Apply"), self._apply, primary=True)
        self._controls = QVBoxLayout()
        self._controls.setSpacing(10)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.setSpacing(10)
        layout.addWidget(label(title, "title"))
        layout.addWidget(label(explanation, "muted"))
        layout.addLayout(self._controls)
        layout.addStretch()
        layout.addWidget(self.outcome)
        layout.addWidget(row(None, button(msg("Cancel"), self.reject), self.apply_button))
        self.apply_button.setDefault(True)

    def recipe(self) -> Callable[[], Edit]:
        """Reads the controls, and gives a function that builds the edit on the worker.

        While the form is incomplete, it raises a `UserError` that says what to fill in.
        """
        raise NotImplementedError

    def add(self, title: Text, help: Text, control: Control) -> Control:
        self._fields[control] = field(title, help, control)
        self._controls.addWidget(self._fields[control])
        signal = control.textChanged if isinstance(control, QLineEdit) else control.edited  # type: ignore[attr-defined]
        signal.connect(self.review)
        return control

    def show_control(self, control: QWidget, shown: bool) -> None:
        self._fields[control].setVisible(shown)

    def showEvent(self, event: QShowEvent) -> None:
        # Qt sizes a window with wrapped labels for a narrower width, which leaves gaps.
        self.resize(self.width(), self.heightForWidth(self.width()))
        super().showEvent(event)

    def review(self) -> None:
        self._edit, self._round = None, self._round + 1
        try:
            build = self.recipe()
        except UserError as error:
            self._say(error.message, "muted")
            return
        dataset, this_round = self.dataset, self._round

        def work(tick: Tick) -> tuple[int, Edit | None, Message]:
            try:
                edit = build()
                return this_round, edit, edit_outcome(dataset, edit, tick)
            except UserError as error:
                return this_round, None, error.message

        self.apply_button.setEnabled(True)
        self.session.preview(self, "outcome", work, self._reviewed)

    def _reviewed(self, outcome: tuple[int, Edit | None, Message]) -> None:
        if outcome[0] == self._round and self.isVisible():
            self._edit = outcome[1]
            self._say(outcome[2], "strong" if self._edit else "error")
            if self._wanted:
                self._apply()

    def _say(self, message: Message, look: str) -> None:
        self.outcome.setText(tr(message))
        set_flag(self.outcome, "look", look)
        self.apply_button.setEnabled(self._edit is not None)
        self._wanted &= self._edit is not None

    def _apply(self) -> None:
        # Pressed before the worker has checked the edit, it takes effect once that is done.
        self._wanted = self._edit is None
        if self._edit is not None:
            self.chosen.emit(self._edit)
            self.accept()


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


def plain_table() -> QTableView:
    """Rows of one height, so that their number costs nothing."""
    view = QTableView()
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.horizontalHeader().setHighlightSections(False)
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(theme().pixels(26))
    view.verticalHeader().hide()
    return view
