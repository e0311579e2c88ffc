"""Controls that pick among given values."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, QPoint, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from desktopml.gui.terms import after_text, offer_terms
from desktopml.gui.widgets import label as text_label
from desktopml.gui.widgets import without_mnemonic
from desktopml.render.theme import theme
from desktopml.text import Text, msg, tr


class _Combo(QComboBox):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling past a control must not change it.
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        text = self.currentText() or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 32)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


class Choice(_Combo):
    def __init__(self, choices: Iterable[tuple[Any, Text]] = ()) -> None:
        super().__init__()
        self._choices: tuple[tuple[Any, Text], ...] = ()
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setMaxVisibleItems(16)
        self.set_choices(choices)
        self.activated.connect(self._picked)

    def set_choices(self, choices: Iterable[tuple[Any, Text]]) -> None:
        """The value is kept if it is still offered."""
        if (offered := tuple(choices)) != self._choices:
            kept, self._choices = self.value(), offered
            self.clear()
            self.addItems([tr(text) for _, text in offered])
            self.set_value(kept)

    def value(self) -> Any:
        return self._choices[self.currentIndex()][0] if self._choices else None

    def chosen_label(self) -> Text | None:
        return self._choices[self.currentIndex()][1] if self._choices else None

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(next((place for place, (each, _) in enumerate(self._choices) if each == value), 0))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(480, self.view().sizeHintForColumn(0) + 24))
        super().showPopup()

    def _picked(self) -> None:
        self.edited.emit(self.value())


class Segments(QWidget):
    """A few short choices, all in view."""

    edited = Signal(object)

    def __init__(self, choices: Iterable[tuple[Any, Text]]) -> None:
        super().__init__()
        self._values: list[Any] = []
        self._buttons = QButtonGroup(self)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for place, (value, text) in enumerate(choices):
            segment = QPushButton(without_mnemonic(text))
            segment.setProperty("look", "segment")
            segment.setCheckable(True)
            segment.setChecked(place == 0)
            self._values.append(value)
            self._buttons.addButton(segment, place)
            layout.addWidget(segment)
        self._buttons.idClicked.connect(self._picked)

    def value(self) -> Any:
        return self._values[self._buttons.checkedId()]

    def set_value(self, value: Any) -> None:
        self._buttons.button(self._values.index(value) if value in self._values else 0).setChecked(True)

    def _picked(self) -> None:
        self.edited.emit(self.value())


class Check(QWidget):
    """A tick box whose label wraps, which QCheckBox's does not."""

    edited = Signal(object)

    def __init__(self, label: Text = "") -> None:
        super().__init__()
        self.box = QCheckBox()
        self._label = text_label()
        self.set_label(label)
        self.setFocusProxy(self.box)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.box, 0, Qt.AlignmentFlag.AlignTop)
        layout.addWidget(self._label, 1)
        self.box.clicked.connect(self._picked)
        offer_terms(self, lambda _: ((self._text,), after_text(self._label)))

    def text(self) -> str:
        return self._label.text()

    def set_label(self, text: Text) -> None:
        self._text = text
        self._label.setText(tr(text))
        self.box.setAccessibleName(tr(text))

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: Any) -> None:
        self.box.setChecked(bool(value))

    def click(self) -> None:
        self.box.click()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.click()

    def _picked(self) -> None:
        self.edited.emit(self.value())


class ColumnChooser(_Combo):
    """Picks one name. The list is built only when opened, with a search field, so 50,000 names cost nothing."""

    def __init__(self, none_label: Text | None = None) -> None:
        super().__init__()
        self._none_label = none_label
        self._names: Sequence[str] = ()
        self._value: str | None = None
        self.addItem("")
        self.set_value(None)

    def set_names(self, names: Sequence[str]) -> None:
        self._names = names
        if self._value is not None and self._value not in names:
            self.set_value(None)

    def value(self) -> str | None:
        return self._value

    def set_value(self, value: str | None) -> None:
        self._value = value
        self.setItemText(0, value if value is not None else tr(self._none_label or msg("Choose…")))

    def choose(self, value: str | None) -> None:
        """Pick a name as the user would."""
        if value != self._value:
            self.set_value(value)
            self.edited.emit(value)

    def showPopup(self) -> None:
        _NamePopup(self, self._names, self._none_label).show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up) or event.text().isalnum():
            popup = _NamePopup(self, self._names, self._none_label)
            popup.search.setText(event.text())
            popup.show()
        else:
            super().keyPressEvent(event)


class _NamePopup(QFrame):
    picked = Signal(object)

    def __init__(self, chooser: ColumnChooser, names: Sequence[str], none_label: Text | None) -> None:
        super().__init__(chooser, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._current, self._names, self._none_label = chooser.value(), names, none_label
        self.picked.connect(chooser.choose)
        self._shown: list[str | None] = []
        self._model = QStringListModel(self)
        self.search = QLineEdit(placeholderText=tr(msg("Type to search")))
        self.search.setAccessibleName(self.search.placeholderText())
        self.list = self._make_list()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 6)
        layout.addWidget(self.search)
        layout.addWidget(self.list)
        self.search.textChanged.connect(self._narrow)
        self._narrow("")
        self._place(
            chooser, QSize(max(chooser.width(), theme().pixels(260)), 56 + theme().pixels(26) * min(13, len(names) + 1))
        )
        self.search.setFocus()

    def _make_list(self) -> QTableView:
        # A list view lays out every row; a table with fixed heights does not.
        view = QTableView()
        view.setModel(self._model)
        view.setProperty("look", "figures")
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view.horizontalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(theme().pixels(26))
        view.verticalHeader().hide()
        view.clicked.connect(self._pick)
        return view

    def _place(self, chooser: QWidget, size: QSize) -> None:
        room = chooser.screen().availableGeometry()
        corner = chooser.mapToGlobal(QPoint(0, chooser.height() + 2))
        self.resize(size)
        self.move(min(corner.x(), room.right() - size.width()), min(corner.y(), room.bottom() - size.height()))

    def _narrow(self, typed: str) -> None:
        wanted = typed.strip().casefold()
        found = [name for name in self._names if wanted in name.casefold()] if wanted else list(self._names)
        if wanted:
            found.sort(key=lambda name: name.casefold() != wanted)
        first = [tr(self._none_label)] if self._none_label and not wanted else []
        self._shown = [*(None for _ in first), *found]
        self._model.setStringList(first + found)
        current = self._current
        self.list.setCurrentIndex(
            self._model.index(self._shown.index(current) if not wanted and current in self._shown else 0)
        )

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid():
            self.close()
            self.picked.emit(self._shown[index.row()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(self.list.currentIndex())
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)
