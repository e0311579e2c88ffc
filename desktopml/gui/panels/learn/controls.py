"""The controls of an experiment, in rows under its charts."""

import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from desktopml.engine.parameters import Parameter, Settings
from desktopml.gui.forms import ParameterForm

MOST_IN_A_ROW = 3


class Controls(QWidget):
    changed = Signal(str, object)

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        super().__init__()
        self._parameters = parameters
        self._shown: list[str] = []
        # What applies can depend on a setting that has no control here, so the forms do not decide it.
        self.forms = {each.name: ParameterForm([replace(each, only_with=None)], sliders=True) for each in parameters}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(20)
        self._grid.setVerticalSpacing(6)
        for form in self.forms.values():
            form.setParent(self)
            form.setMinimumWidth(1)
            form.changed.connect(self.changed)

    def show_settings(self, settings: Settings) -> None:
        shown = [each.name for each in self._parameters if each.applies(settings)]
        for form in self.forms.values():
            form.set_values(settings)
        if shown == self._shown and shown:
            return
        self._shown = shown
        columns = max(2, math.ceil(len(shown) / max(1, math.ceil(len(shown) / MOST_IN_A_ROW))))
        for name, form in self.forms.items():
            self._grid.removeWidget(form)
            form.setVisible(name in shown)
        for place, name in enumerate(shown):
            self._grid.addWidget(self.forms[name], *divmod(place, columns), Qt.AlignmentFlag.AlignBottom)
        for place in range(MOST_IN_A_ROW):
            self._grid.setColumnStretch(place, int(place < columns))
