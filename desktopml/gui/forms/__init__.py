"""Controls for options. Each has `value()`, a silent `set_value()`, and an `edited` signal for the user's changes."""

from desktopml.gui.forms.choices import Check, Choice, Segments
from desktopml.gui.forms.groups import Group, ParameterForm, control_for, field
from desktopml.gui.forms.names import ColumnChooser
from desktopml.gui.forms.numbers import NumberField, Slider, parse_number

__all__ = [
    "Check",
    "Choice",
    "ColumnChooser",
    "Group",
    "NumberField",
    "ParameterForm",
    "Segments",
    "Slider",
    "control_for",
    "field",
    "parse_number",
]
