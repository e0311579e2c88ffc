import time

import pytest
from PySide6.QtWidgets import QFileDialog
from shiboken6 import isValid

from desktopml.export.spreadsheets import save_sheets
from desktopml.gui.charts import SessionChart
from desktopml.gui.panels.predict import files
from desktopml.gui.question_dialog import CANCEL, REPLACE, QuestionDialog
from desktopml.gui.session.jobs import POLL_MILLISECONDS
from tests.render.charts import MARKS, chart_of
from tests.studies import request, simulated, table_of


@pytest.fixture(autouse=True)
def name_without_ending(monkeypatch, tmp_path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))


@pytest.mark.parametrize(("answer", "start"), [(CANCEL, b"earlier"), (REPLACE, b"<?xml")])
def test_saving_a_chart_asks_before_the_added_ending_replaces_a_file(driver, monkeypatch, tmp_path, answer, start):
    (tmp_path / "out.svg").write_bytes(b"earlier")
    monkeypatch.setattr(QuestionDialog, "ask", lambda _: answer)
    view = SessionChart(driver.session)
    view.setParent(driver.window)
    view.show_chart(chart_of(*MARKS.values()))
    next(action for action in view.tools.menu().actions() if "SVG" in action.text()).trigger()
    driver.wait()
    assert (tmp_path / "out.svg").read_bytes().startswith(start)


def test_a_change_of_theme_does_not_cancel_the_saving_of_predictions(driver, monkeypatch, tmp_path):
    def slowly(*arguments):
        time.sleep(4 * POLL_MILLISECONDS / 1000)
        save_sheets(*arguments)

    monkeypatch.setattr(files, "save_sheets", slowly)
    driver.open_dataset(table_of(*simulated((10, 10), 2)), spec=request())
    (tmp_path / "new.csv").write_text("x0,x1\n0.5,0.25\n1.5,0.75\n", encoding="utf-8")
    panel = driver.show("predict")
    files.open_file(panel, tmp_path / "new.csv")
    driver.wait_until(lambda: panel.found is not None and driver.session.idle)
    driver.session.tasks.hold(True)
    panel._save_file()
    driver.window.set_theme("dark")
    driver.wait_until(lambda: not isValid(panel))
    driver.session.tasks.hold(False)
    driver.wait()
    assert (tmp_path / "out.xlsx").is_file()
