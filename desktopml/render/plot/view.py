"""A chart on screen, with hover values, selection, dragging and zoom."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QRubberBand, QScrollArea, QSizePolicy, QToolTip, QWidget

from desktopml.engine.arrays import Ints, distinct
from desktopml.render.markup import tip_html
from desktopml.render.plot import probe
from desktopml.render.plot.figure import Figure
from desktopml.render.plot.files import natural_size
from desktopml.render.plot.frame import Frame
from desktopml.render.plot.scales import Span, fitted_spans
from desktopml.render.plot.scene import Scene
from desktopml.render.plot.tools import ChartTools
from desktopml.render.theme import theme
from desktopml.text import tr
from desktopml.views.chart import Chart, Handle, Role, Rule

Key, Modifier, Cursor = Qt.Key, Qt.KeyboardModifier, Qt.CursorShape
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
ZOOM_KEYS = {Key.Key_Plus: 1.4, Key.Key_Equal: 1.4, Key.Key_Minus: 1 / 1.4}
CLICK_SLACK = 4
MOST_ZOOM = 1e6


@dataclass
class _Press:
    place: QPointF
    # The rule or handle that is being dragged.
    mark: Handle | Rule | None
    pans: bool
    moved: bool = False


class ChartView(QWidget):
    # Key, x, y, and whether the drag has finished.
    dragged = Signal(str, float, float, bool)
    key_clicked = Signal(str)
    plot_clicked = Signal(float, float)
    rows_selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self._figure: Figure | None = None
        self._zoomed: tuple[Span, Span] | None = None
        self._selection: Ints | None = None
        self._press: _Press | None = None
        self._active_key: str | None = None
        self._scene = Scene(self, self._follow_zoom)
        self._scene.view.viewport().installEventFilter(self)
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self.tools = ChartTools(self, self._snapshot, self.zoom, self.fit)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 80)

    @property
    def frame(self) -> Frame:
        """Where the data are, in this widget's pixels."""
        assert self._figure is not None
        return self._figure.frame

    def show_chart(self, chart: Chart) -> None:
        """Marks that are the same objects as before are not painted again. The zoom and any drag carry on."""
        earlier, self.chart = self.chart, chart
        if earlier and self._zoomed and not _can_keep_zoom(earlier, chart, self._zoomed):
            self._zoomed = None
        if earlier is None or earlier.height != chart.height:
            self.updateGeometry()
        self.setAccessibleName(tr(chart.title))
        self.setAccessibleDescription(tr(chart.caption or ""))
        self.tools.set_zoomable(chart.zoomable)
        self._lay_out()

    def set_selection(self, row_ids: Ints) -> None:
        self._selection = row_ids
        if self.chart and probe.selectable(self.chart):
            self._lay_out()

    def fit(self) -> None:
        self._zoomed = None
        self._lay_out()

    def zoom(self, factor: float) -> None:
        self._scene.zoom(factor)
        self._follow_zoom()

    def sizeHint(self) -> QSize:
        return QSize(420, theme().pixels(self.chart.height if self.chart else 280))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scene.view.setGeometry(self.rect())
        self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        self._scene.view.setGeometry(self.rect())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
            with QPainter(self) as painter:
                painter.setPen(theme().colour(Role.ACCENT, 0.5))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.chart:
            self.tools.menu().popup(event.globalPos())

    def _lay_out(self) -> None:
        if self.chart is None:
            return
        spans = self._zoomed
        if self._press and self._press.mark:
            # Axes that followed the dragged mark would run away from the mouse.
            spans = self.frame.x.span, self.frame.y.span
        self.tools.move(self.width() - self.tools.width(), 0)
        self._figure = Figure(self.chart, QSizeF(self.size()), theme(), spans, self.tools.width())
        self._scene.show(self._figure, QSizeF(self.size()), self._selection)

    def _snapshot(self) -> tuple[Chart, QSize]:
        assert self.chart is not None
        return self.chart, natural_size(self.chart, self.size() / theme().scale)

    def _follow_zoom(self, *_: Any) -> None:
        assert self.chart is not None
        (low, high), _ = self._scene.spans
        whole = fitted_spans(self.chart)[0]
        if 1 / MOST_ZOOM < (high - low) / (whole[1] - whole[0]) < 100:
            self._zoomed = self._scene.spans
        self._lay_out()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Only what zooms or pans goes on to pyqtgraph."""
        if isinstance(event, QWheelEvent) and not self._wheel_zooms(event):
            event.ignore()
            return True
        if not isinstance(event, QMouseEvent) or self.chart is None:
            return False
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            self._begin(self.chart, event)
        press = self._press
        if press is None:
            self._hover(self.chart, event)
        elif event.type() == QEvent.Type.MouseMove:
            self._move(self.chart, press, event.position())
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._finish(self.chart, press, event)
        return not (press and press.pans)

    def _wheel_zooms(self, event: QWheelEvent) -> bool:
        """In a page that scrolls, the wheel zooms only with Ctrl or after a click on the chart."""
        holder = self.parentWidget()
        while holder and not isinstance(holder, QScrollArea):
            holder = holder.parentWidget()
        scrolls = isinstance(holder, QScrollArea) and holder.verticalScrollBar().maximum() > 0
        wanted = not scrolls or self.hasFocus() or bool(event.modifiers() & Modifier.ControlModifier)
        return bool(self.chart and self.chart.zoomable and wanted)

    def _begin(self, chart: Chart, event: QMouseEvent) -> None:
        if event.button() not in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            return
        self.setFocus()
        QToolTip.hideText()
        mark = probe.draggable_at(chart, self.frame, event.position())
        asked = event.button() == Qt.MouseButton.MiddleButton or bool(event.modifiers() & Modifier.AltModifier)
        pans = chart.zoomable and mark is None and (asked or not probe.selectable(chart))
        self._press = _Press(event.position(), mark, pans)
        self._active_key = mark.key if mark else self._active_key

    def _move(self, chart: Chart, press: _Press, place: QPointF) -> None:
        press.moved = press.moved or (place - press.place).manhattanLength() > (0 if press.mark else CLICK_SLACK)
        if press.moved and press.mark:
            self._report_drag(press.mark, place, finished=False)
        elif press.moved and not press.pans and probe.selectable(chart):
            self._band.setGeometry(QRectF(press.place, place).normalized().toRect())
            self._band.show()

    def _finish(self, chart: Chart, press: _Press, event: QMouseEvent) -> None:
        self._press, place = None, event.position()
        self._band.hide()
        if press.mark:
            if press.moved:
                self._report_drag(press.mark, place, finished=True)
            self._lay_out()
        elif not press.moved:
            self._click(chart, event)
        elif not press.pans and probe.selectable(chart):
            self._select(probe.rows_within(chart, self.frame, QRectF(press.place, place).normalized()), event)

    def _click(self, chart: Chart, event: QMouseEvent) -> None:
        frame, place = self.frame, event.position()
        hit, key = probe.hit_at(chart, frame, place), probe.key_at(chart, frame, place)
        if probe.selectable(chart):
            self._select(np.array([hit.row_id] if hit and hit.row_id is not None else [], np.int64), event)
        if key is not None:
            self.key_clicked.emit(key)
        if frame.area.contains(place):
            self.plot_clicked.emit(frame.x.value(place.x()), frame.y.value(place.y()))

    def _select(self, row_ids: Ints, event: QMouseEvent) -> None:
        if self._selection is not None and event.modifiers() & (Modifier.ShiftModifier | Modifier.ControlModifier):
            row_ids = distinct(np.concatenate([self._selection, row_ids]))
        self.set_selection(row_ids)
        self.rows_selected.emit(row_ids)

    def _report_drag(self, mark: Handle | Rule, place: QPointF, finished: bool) -> None:
        self.dragged.emit(mark.key, self.frame.x.value(place.x()), self.frame.y.value(place.y()), finished)

    def _hover(self, chart: Chart, event: QMouseEvent) -> None:
        mark = probe.draggable_at(chart, self.frame, event.position())
        hit = probe.hit_at(chart, self.frame, event.position())
        if isinstance(mark, Rule):
            cursor = Cursor.SplitHCursor if mark.vertical else Cursor.SplitVCursor
        elif mark:
            cursor = Cursor.SizeAllCursor
        else:
            clickable = hit and (hit.row_id is not None or (hit.key and not probe.selectable(chart)))
            cursor = Cursor.PointingHandCursor if clickable else Cursor.ArrowCursor
        self._scene.view.viewport().setCursor(cursor)
        QToolTip.showText(event.globalPosition().toPoint(), tip_html(hit.text) if hit and hit.text else "", self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows move the last mark that was dragged, and Space passes to the next. With no such mark they pan."""
        key, zoomable = Key(event.key()), bool(self.chart and self.chart.zoomable)
        marks = (
            [mark for mark in self.chart.marks if isinstance(mark, Handle | Rule) and mark.key] if self.chart else []
        )
        active = next((place for place, mark in enumerate(marks) if mark.key == self._active_key), 0)
        if marks and key in ARROWS:
            self._nudge(
                marks[active], QPointF(*ARROWS[key]) * (20 if event.modifiers() & Modifier.ShiftModifier else 4)
            )
        elif marks and key == Key.Key_Space:
            self._active_key = marks[(active + 1) % len(marks)].key
        elif zoomable and key in ARROWS:
            (across, down), frame = ARROWS[key], self.frame
            self._scene.pan(
                QPointF(across * np.sign(frame.x.end - frame.x.start), down * np.sign(frame.y.end - frame.y.start)) / 10
            )
            self._follow_zoom()
        elif zoomable and key in ZOOM_KEYS:
            self.zoom(ZOOM_KEYS[key])
        elif zoomable and key == Key.Key_0:
            self.fit()
        else:
            super().keyPressEvent(event)

    def _nudge(self, mark: Handle | Rule, step: QPointF) -> None:
        place = self.frame.point(*((mark.x, mark.y) if isinstance(mark, Handle) else (mark.value, mark.value)))
        self._report_drag(mark, place + step, finished=True)


def _can_keep_zoom(earlier: Chart, chart: Chart, zoomed: tuple[Span, Span]) -> bool:
    same_axes = all(
        (old.title, old.log) == (new.title, new.log) for old, new in ((earlier.x, chart.x), (earlier.y, chart.y))
    )
    in_view = all(
        seen[0] < whole[1] and whole[0] < seen[1] for seen, whole in zip(zoomed, fitted_spans(chart), strict=True)
    )
    return chart.zoomable and same_axes and in_view
