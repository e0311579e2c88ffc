"""The first rows of a reading, with each column's kind as a control above them."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.edits.kinds import KIND_NAMES
from desktopml.engine.tables.reading.options import Reading
from desktopml.gui.forms import Choice
from desktopml.gui.widgets import set_tip
from desktopml.render.markup import tip_html
from desktopml.render.theme import theme
from desktopml.text import UNDEFINED, msg, tr
from desktopml.views.cells import cell_text
from desktopml.views.chart import Role
from desktopml.views.reading import doubted_columns, preview_columns

ROWS_SHOWN = 25


class FirstRows(QTableWidget):
    # A column's name and its new kind.
    kind_picked = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.kinds: dict[str, Choice] = {}
        self._doubted: list[str] = []
        self.setAccessibleName(tr(msg("First rows")))
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().setDefaultSectionSize(theme().pixels(25))

    def show_reading(self, reading: Reading) -> None:
        dataset, positions = reading.dataset, preview_columns(reading)
        rows, across = min(ROWS_SHOWN, dataset.row_count), self.horizontalScrollBar().value()
        doubted, before = doubted_columns(reading), self._doubted
        self._doubted = doubted
        self.clear()
        self.kinds = {}
        self.setColumnCount(len(positions))
        self.setRowCount(rows + 1)
        self.setVerticalHeaderLabels([tr(msg("Kind")), *map(str, range(1, rows + 1))])
        self.setRowHeight(0, theme().pixels(34))
        for place, position in enumerate(positions):
            self._fill_column(place, dataset, position, rows)
        if doubted and doubted != before:
            # The column before it stays in view, for company.
            across = sum(map(self.columnWidth, range(positions.index(dataset.positions[doubted[0]]) - 1)))
        # The range of the scroll bar is known only once the columns are laid out.
        QTimer.singleShot(0, self, partial(self.horizontalScrollBar().setValue, across))

    def _fill_column(self, place: int, dataset: Dataset, position: int, rows: int) -> None:
        name, kind = dataset.names[position], dataset.kinds[position]
        self.setHorizontalHeaderItem(place, _item(name))
        choice = self.kinds[name] = Choice(KIND_NAMES.items())
        choice.set_value(kind)
        choice.setAccessibleName(tr(msg("Kind of “{name}”", name=name)))
        set_tip(choice, msg("Only numbers and categories are used as predictors."))
        choice.edited.connect(partial(self.kind_picked.emit, name))
        self.setCellWidget(0, place, choice)
        texts = [cell_text(dataset, row, position, short=True) for row in range(rows)]
        side = Qt.AlignmentFlag.AlignRight if kind is Kind.NUMERIC else Qt.AlignmentFlag.AlignLeft
        for row, text in enumerate(texts, 1):
            item = _item(text or UNDEFINED)
            item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
            if not text:
                item.setForeground(theme().colour(Role.FAINT))
            if name in self._doubted:
                item.setBackground(theme().tint(Role.WARNING, 0.12))
            self.setItem(row, place, item)
        widest = max(self.fontMetrics().horizontalAdvance(text[:60]) for text in (name, max(texts, key=len)))
        self.setColumnWidth(place, min(theme().pixels(240), max(theme().pixels(122), widest + 28)))


def _item(text: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(tip_html(text))
    return item
