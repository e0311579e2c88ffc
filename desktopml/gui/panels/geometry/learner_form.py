"""The choice of a learner, with live controls for its main parameters."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from desktopml.engine.modelling.learners.registry import LEARNERS
from desktopml.engine.parameters import Settings
from desktopml.engine.spec import ModelSpec, Task, Value
from desktopml.gui.forms import Choice, ParameterForm, field
from desktopml.gui.forms.groups import SPACING
from desktopml.gui.widgets import discard
from desktopml.text import msg, tr
from desktopml.views.geometry.regions import shown_parameters


class LearnerForm(QWidget):
    # The model, and the name of the parameter that changed, if one did.
    edited = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.learner = Choice()
        self.learner.setAccessibleName(tr(msg("Learner")))
        self.learner.edited.connect(self._choose)
        self.parameters: ParameterForm | None = None
        self._key: str | None = None
        self._stack = QVBoxLayout(self)
        self._stack.setContentsMargins(0, 0, 0, 0)
        self._stack.setSpacing(SPACING)
        self._stack.addWidget(field("", msg("The kind of model whose regions are drawn."), self.learner))

    def show_model(self, key: str, settings: Settings, task: Task) -> None:
        self.learner.set_choices((each.key, each.name) for each in LEARNERS.values() if task in each.tasks)
        self.learner.set_value(key)
        if self.parameters is None or key != self._key:
            if self.parameters:
                discard(self.parameters)
            self._key, self.parameters = key, ParameterForm(shown_parameters(key), sliders=True)
            self.parameters.changed.connect(self._adjust)
            self._stack.addWidget(self.parameters)
        self.parameters.set_values(settings)

    def _choose(self, key: str) -> None:
        if key != self._key:
            self.edited.emit(ModelSpec(key), None)

    def _adjust(self, name: str, value: Value) -> None:
        if self.parameters and self._key:
            self.edited.emit(ModelSpec(self._key, tuple(self.parameters.values().items())), name)
