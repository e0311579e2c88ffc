import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from desktopml.engine.parameters import Parameter
from desktopml.gui.forms import ColumnChooser, NumberField, ParameterForm, Slider, parse_number
from desktopml.text import set_language


def type_into(qtbot, control, text):
    control.clear()
    qtbot.keyClicks(control, text)
    qtbot.keyClick(control, Qt.Key.Key_Return)


@pytest.mark.parametrize(
    ("typed", "english", "portuguese"),
    [
        ("0,5", 0.5, 0.5),
        ("0.435", 0.435, 0.435),
        ("1.000", 1, 1000),
        ("1,000", 1000, 1),
        ("1.234,5", 1234.5, 1234.5),
        (" −2e-3 ", -0.002, -0.002),
        ("nan", None, None),
        ("1,2,3", None, None),
    ],
)
def test_numbers_are_read_as_the_language_writes_them(typed, english, portuguese):
    assert parse_number(typed) == english
    set_language("pt-BR")
    assert parse_number(typed) == portuguese


def test_a_number_field_refuses_what_is_outside_its_limits(qtbot):
    control, heard = NumberField(1, 10, whole=True, optional=True), []
    qtbot.addWidget(control)
    control.edited.connect(heard.append)
    for text in ("7", "11", "2.5", "many"):
        type_into(qtbot, control, text)
        assert control.text() == "7"
    type_into(qtbot, control, "")
    assert heard == [7, None]


def test_a_log_slider_steps_by_ratios_and_is_silent_when_set(qtbot):
    control, heard = Slider(0.001, 1000, log=True), []
    qtbot.addWidget(control)
    control.edited.connect(heard.append)
    control.set_value(5)
    for share in (0, 0.5, 1):
        control.track.setValue(int(share * control.track.maximum()))
    assert heard == [0.001, 1, 1000]


def test_a_form_follows_its_declarations(qtbot):
    kernel = Parameter("kernel", "Kernel", "Its shape.", "linear", choices=(("linear", "Linear"), ("rbf", "Radial")))
    width = Parameter("gamma", "Width", "Its reach.", limits=(0, 9), only_with=("kernel", ("rbf",)))
    form, heard = ParameterForm((kernel, width, Parameter("bias", "Bias", "An intercept.", True))), []
    qtbot.addWidget(form)
    form.changed.connect(lambda *change: heard.append(change))
    assert not form.controls["gamma"].isVisibleTo(form)
    qtbot.keyClick(form.controls["kernel"], Qt.Key.Key_Down)
    assert form.controls["gamma"].isVisibleTo(form)
    type_into(qtbot, form.controls["gamma"], "0.5")
    form.controls["bias"].click()
    assert heard == [("kernel", "rbf"), ("gamma", 0.5), ("bias", False)]
    assert form.values() == dict(heard)
    assert all(control.accessibleName() and control.toolTip() for control in form.controls.values())


def test_one_of_fifty_thousand_columns_is_found_by_typing(qtbot):
    chooser, heard = ColumnChooser("None"), []
    qtbot.addWidget(chooser)
    chooser.set_names([f"gene{number}" for number in range(50_000, 0, -1)])
    chooser.edited.connect(heard.append)
    for typed in ("GENE42", ""):
        chooser.showPopup()
        popup = QApplication.activePopupWidget()
        qtbot.keyClicks(popup.search, typed)
        if not typed:
            popup.list.setCurrentIndex(popup.list.model().index(0))
        qtbot.keyClick(popup.search, Qt.Key.Key_Return)
    assert heard == ["gene42", None]


def test_an_open_list_of_columns_closes_when_the_columns_change(qtbot):
    chooser = ColumnChooser()
    qtbot.addWidget(chooser)
    chooser.set_names(("age", "sex"))
    chooser.showPopup()
    chooser.set_names(("age", "sex"))
    assert QApplication.activePopupWidget() is not None
    chooser.set_names(("price",))
    assert QApplication.activePopupWidget() is None
