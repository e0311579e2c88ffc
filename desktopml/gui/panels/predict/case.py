"""The form for one case, beside its prediction."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QWidget

from desktopml.engine.data.dataset import Kind, iso_date
from desktopml.engine.data.edits.kinds import read_date
from desktopml.engine.predict.case import Answer, Entry
from desktopml.gui.forms import ColumnChooser
from desktopml.gui.forms.numbers import parse_number
from desktopml.gui.page import Page
from desktopml.gui.session import Session
from desktopml.gui.widgets import ElidedLabel, Scroller, clear_layout, column, label, link, row, set_flag, set_tip
from desktopml.render.theme import theme
from desktopml.text import Message, catalog, msg, tr

FIELD_PIXELS = 142
# Beyond each of these counts of fields, the form gains a column.
COLUMN_STEPS = (6, 16)
MISSING = msg("missing")


class TypedField(QLineEdit):
    """It answers at every key. What cannot be read stays in view, marked, so that no older value passes for it."""

    edited = Signal(object)

    def __init__(self, kind: Kind) -> None:
        super().__init__(placeholderText=tr(MISSING))
        self._kind = kind
        self.readable = True
        self.textEdited.connect(self._read)

    def set_value(self, value: Answer) -> None:
        if isinstance(value, float) and self._kind is Kind.DATE:
            self.setText(iso_date(value))
        elif isinstance(value, float):
            self.setText(format(value, ".10g").replace(".", "," if catalog().decimal_comma else "."))
        else:
            self.setText(value or "")
        self.setCursorPosition(0)
        self._mark(readable=True)

    def _read(self, typed: str) -> None:
        text = typed.strip()
        value: Answer = text or None
        if text and self._kind is Kind.NUMERIC:
            value = parse_number(text)
        elif text and self._kind is Kind.DATE:
            value = None if math.isnan(days := read_date(text, day_first=True)) else days
        self._mark(readable=value is not None or not text)
        self.edited.emit(value)

    def _mark(self, readable: bool) -> None:
        self.readable = readable
        set_flag(self, "invalid", not readable)


Field: TypeAlias = TypedField | ColumnChooser


class CaseTab(QWidget):
    # A column's name, and its answer.
    answered = Signal(str, object)

    def __init__(self, session: Session, start_again: Callable[[], None], copy_row: Callable[[], None]) -> None:
        super().__init__()
        self.fields: dict[str, Field] = {}
        self.entries: Sequence[Entry] = ()
        self.page, self._form, self._grid = Page(session), Scroller("page"), QGridLayout()
        self._grid.setHorizontalSpacing(12)
        self._grid.setVerticalSpacing(7)
        self.copy_row = link(msg("Selected row"), copy_row, "table-row", msg("Fill the form from the selected row."))
        typical = link(msg("Typical values"), start_again, "restore", msg("Put the typical values back."))
        self._form.stack.setContentsMargins(22, 14, 6, 14)
        self._form.stack.addWidget(label(msg("Fields start at typical values. Empty one if it is not known."), "small"))
        self._form.stack.addLayout(self._grid)
        self._form.stack.addWidget(row(typical, self.copy_row, None))
        self._form.stack.addStretch(1)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._form)
        layout.addWidget(self.page, 1)
        self._form.hide()

    @property
    def unreadable(self) -> tuple[str, ...]:
        return tuple(
            name for name, field in self.fields.items() if isinstance(field, TypedField) and not field.readable
        )

    def show_form(self, entries: Sequence[Entry], answers: Mapping[str, Answer]) -> None:
        self._form.setVisible(bool(entries))
        if entries == self.entries:
            return
        self.entries = entries
        clear_layout(self._grid)
        columns = 1 + sum(len(entries) > step for step in COLUMN_STEPS)
        self.fields = {entry.name: self._field(entry) for entry in entries}
        for place, entry in enumerate(entries):
            caption = ElidedLabel(entry.name, "small")
            set_tip(caption, _help(entry))
            self._grid.addWidget(column(caption, self.fields[entry.name], spacing=2), *divmod(place, columns))
        for place in range(self._grid.columnCount()):
            self._grid.setColumnStretch(place, int(place < columns))
        self._form.setFixedWidth(theme().pixels(40 + (12 + FIELD_PIXELS) * max(2, columns)))
        self.fill(answers)

    def fill(self, answers: Mapping[str, Answer]) -> None:
        for entry in self.entries:
            self.fields[entry.name].set_value(answers.get(entry.name, entry.typical))  # type: ignore[arg-type]

    def _field(self, entry: Entry) -> Field:
        field = ColumnChooser(MISSING) if entry.kind is Kind.CATEGORICAL else TypedField(entry.kind)
        if isinstance(field, ColumnChooser):
            field.set_names(entry.levels)
        field.setAccessibleName(entry.name)
        field.setMinimumWidth(1)
        set_tip(field, _help(entry))
        field.edited.connect(partial(self.answered.emit, entry.name))
        return field


def _help(entry: Entry) -> Message | str:
    if entry.limits is None:
        return entry.name
    low, high = map(iso_date, entry.limits) if entry.kind is Kind.DATE else entry.limits
    return msg("{name}: from {low} to {high} in the training rows.", name=entry.name, low=low, high=high)
