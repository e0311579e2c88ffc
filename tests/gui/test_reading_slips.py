from PySide6.QtWidgets import QFileDialog

from desktopml.project.final_model import offered_columns
from desktopml.views.blocks import Table
from tests.engine.tables.reading.helpers import FIXTURES
from tests.gui.test_importing import pick, preview_of

SLIPS = FIXTURES / "slips"


def test_the_preview_offers_the_encoding_of_an_spss_file(driver):
    driver.open_file(SLIPS / "enc.sav")
    encoding = preview_of(driver).choices.lists["encoding"]
    assert encoding.isVisible()
    pick(driver, encoding, "cp1252")
    driver.click("Use this table")
    assert driver.session.project.dataset.levels["txt"] == ("nãoo", "sim")


def test_a_hidden_column_is_no_predictor(driver):
    driver.open_file(SLIPS / "hidden.xlsx")
    driver.set_target("y")
    assert offered_columns(driver.session.project) == ("dose",)


def test_an_empty_new_row_keeps_its_place(driver, monkeypatch):
    driver.open_file(SLIPS / "m4_train.csv")
    driver.set_target("y")
    panel = driver.show("predict")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(SLIPS / "m4_new.csv"), ""))
    driver.click("Choose a file…")
    driver.wait()
    table = next(block for block in panel.pages[0].blocks if isinstance(block, Table))
    assert [(row[0], bool(row[1])) for row in table.rows] == [("1", True), ("2", False), ("3", True), ("4", True)]
