"""Controls for numbers, which read and write them as the current language does."""

import math
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSlider, QToolTip, QWidget

from desktopml.engine.tables.reading.spellings.numbers import read_number
from desktopml.gui.widgets import set_flag
from desktopml.render.markup import tip_html
from desktopml.render.theme import theme
from desktopml.text import Message, Text, catalog, msg, tr

SLIDER_STEPS = 400


def parse_number(typed: str) -> float | None:
    """The language's thousands mark counts only between groups of three digits; elsewhere it is a decimal mark."""
    return read_number(typed, catalog().decimal_comma)


class NumberField(QLineEdit):
    """With `optional`, an empty field is None, which means automatic. `words` are values that may be typed too."""

    edited = Signal(object)

    def __init__(
        self,
        low: float = -math.inf,
        high: float = math.inf,
        whole: bool = False,
        optional: bool = False,
        words: Mapping[str, Text] | None = None,
    ) -> None:
        super().__init__()
        self.low, self.high, self.whole = low, high, whole
        self._optional = optional
        self._words = {value: tr(text) for value, text in (words or {}).items()}
        self._value: Any = None
        if optional:
            self.setPlaceholderText(tr(msg("Automatic")))
        self.editingFinished.connect(self._commit)

    def set_limits(self, low: float, high: float) -> None:
        self.low, self.high = low, high

    def value(self) -> Any:
        return self._value

    def set_value(self, value: Any) -> None:
        # A refresh must not wipe what the user is in the middle of typing.
        if value != self._value or not self.isModified():
            self._value = value
            self._show_value()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key()))
        if step and self.whole and isinstance(self._value, int):
            self._accept(int(min(self.high, max(self.low, self._value + step))))
        else:
            super().keyPressEvent(event)

    def _show_value(self) -> None:
        if self._value is None or isinstance(self._value, str):
            self.setText(self._words.get(self._value or "", ""))
        else:
            self.setText(_plain_number(self._value))
        self.setCursorPosition(0)
        set_flag(self, "invalid", False)

    def _commit(self) -> None:
        typed = self.text().strip().casefold()
        number = parse_number(typed)
        word = next((value for value, text in self._words.items() if typed in (value, text.casefold())), None)
        if isinstance(self._value, int | float) and typed == _plain_number(self._value):
            self._show_value()
        elif word is not None or (self._optional and not typed):
            self._accept(word)
        elif number is not None and self.low <= number <= self.high and (number.is_integer() or not self.whole):
            self._accept(int(number) if self.whole else number)
        else:
            self._show_value()
            set_flag(self, "invalid", True)
            QToolTip.showText(self.mapToGlobal(QPoint(0, self.height() // 2)), tip_html(self._advice()), self)

    def _accept(self, value: Any) -> None:
        changed, self._value = value != self._value, value
        self._show_value()
        if changed:
            self.edited.emit(value)

    def _advice(self) -> Message:
        if self.whole:
            return msg("Type a whole number from {low} to {high}.", low=self.low, high=self.high)
        return msg("Type a number from {low} to {high}.", low=self.low, high=self.high)


def _plain_number(value: float) -> str:
    text = str(int(value)) if float(value).is_integer() and abs(value) < 1e15 else format(value, ".8g")
    return catalog().localised(text)


class _Track(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling past a control must not change it.
        event.ignore()


class Slider(QWidget):
    """A slider with its number, which can also be typed. `edited` fires all through a drag."""

    edited = Signal(object)

    def __init__(self, low: float, high: float, whole: bool = False, log: bool = False) -> None:
        super().__init__()
        self._log = log
        self.track = _Track(Qt.Orientation.Horizontal)
        self.track.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.number = NumberField(low, high, whole)
        self.number.setFixedWidth(theme().pixels(62))
        self.setFocusProxy(self.track)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.track, 1)
        layout.addWidget(self.number)
        self.number.set_value(int(low) if whole else low)
        self.set_limits(low, high)
        self.track.valueChanged.connect(self._slid)
        self.number.edited.connect(self._typed)

    def set_limits(self, low: float, high: float) -> None:
        self.number.set_limits(low, high)
        self.track.blockSignals(True)
        self.track.setMaximum(int(min(SLIDER_STEPS, high - low)) if self._steps_by_one() else SLIDER_STEPS)
        self.track.setSingleStep(1 if self._steps_by_one() else 4)
        self.track.setPageStep(max(1, self.track.maximum() // 10))
        self.track.blockSignals(False)
        self.set_value(self.value())

    def value(self) -> Any:
        return self.number.value()

    def set_value(self, value: Any) -> None:
        if value is not None:
            value = min(self.number.high, max(self.number.low, value))
            value = round(value) if self.number.whole else value
        self.number.set_value(value)
        if value is not None and not self.track.isSliderDown():
            start, end, here = map(self._stretched, (self.number.low, self.number.high, value))
            self.track.blockSignals(True)
            self.track.setValue(round(self.track.maximum() * (here - start) / (end - start)) if end > start else 0)
            self.track.blockSignals(False)

    def _steps_by_one(self) -> bool:
        return self.number.whole and not self._log

    def _stretched(self, value: float) -> float:
        return math.log(max(value, self.number.low or self.number.high * 1e-6, 1e-300)) if self._log else value

    def _slid(self, position: int) -> None:
        low, high = self.number.low, self.number.high
        start, end = self._stretched(low), self._stretched(high)
        value = start + (end - start) * position / max(1, self.track.maximum())
        if self._log:
            value = float(f"{math.exp(value):.2g}") if position else low
        elif high > low:
            value = round(value, 2 - math.floor(math.log10(high - low)))
        value = high if position == self.track.maximum() else min(high, max(low, value))
        value = round(value) if self.number.whole else value
        if value != self.value():
            self.number.set_value(value)
            self.edited.emit(value)

    def _typed(self, value: float) -> None:
        self.set_value(value)
        self.edited.emit(value)


class ShareSlider(QWidget):
    """A slider in whole percents, whose value is a share of 1."""

    edited = Signal(object)

    def __init__(self, low: float, high: float) -> None:
        super().__init__()
        self.percent = Slider(round(100 * low), round(100 * high), whole=True)
        self.percent.edited.connect(self._edited)
        self.setFocusProxy(self.percent)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.percent)

    def value(self) -> Any:
        return self.percent.value() / 100

    def set_value(self, share: Any) -> None:
        self.percent.set_value(100 * share)

    def _edited(self) -> None:
        self.edited.emit(self.value())
