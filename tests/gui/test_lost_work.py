"""The window writes over no table and nobody's work, and keeps Cancel on the screen."""

import os
import sys
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QFileDialog

from desktopml.gui.crash_handler import FaultHandler
from desktopml.gui.export_dialog import export_path
from desktopml.gui.export_job import write_file
from desktopml.gui.panels.predict import files
from desktopml.gui.window.main import SMALLEST_SIZE
from desktopml.project.file import load, save
from desktopml.text import msg

TABLE = "x,y\n" + "".join(f"{row}.5,{'ab'[row % 2]}\n" for row in range(20))


@pytest.fixture
def choose(monkeypatch, tmp_path):
    return lambda name: monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))


@pytest.fixture
def opened(driver, tmp_path):
    for name in ("train.csv", "new.csv"):
        (tmp_path / name).write_text(TABLE, encoding="utf-8")
    driver.open_file(tmp_path / "train.csv")
    driver.set_target("y")
    return driver


@pytest.mark.parametrize("name", ["train.csv", "link.csv"])
def test_exports_replace_neither_the_table_nor_the_new_rows(opened, choose, tmp_path, name):
    os.link(tmp_path / "new.csv", tmp_path / "link.csv")
    panel = opened.show("predict")
    files.open_file(panel, tmp_path / "new.csv")
    opened.wait_until(lambda: panel.found is not None and opened.session.idle)
    choose(name)
    panel._save_file()
    opened.wait()
    assert "one of the inputs" in opened.text()
    assert (tmp_path / name).read_text(encoding="utf-8") == TABLE
    choose("new.csv")
    assert export_path(panel, msg("Save"), msg("tables"), {".csv": msg("CSV file")}) is None


@pytest.mark.parametrize("action", ["save", "save_as"])
def test_what_a_command_saves_before_the_window_writes_is_kept(opened, choose, tmp_path, action):
    path, keeper = tmp_path / "a.dml", opened.window.keeper
    choose(path.name)
    keeper.save()
    opened.wait()
    keeper.save()
    opened.wait()
    opened.session.tasks.hold(True)
    getattr(keeper, action)()
    save(path, replace(opened.session.project, notes="theirs"))
    os.utime(path, (1, 1))
    opened.session.tasks.hold(False)
    opened.wait()
    notes = {each.name: load(each).project.notes for each in tmp_path.glob("*.dml")}
    assert notes == {"a.dml": "", "a.kept-1.dml": "theirs"}
    assert "kept as “a.kept-1.dml”" in opened.text()


def test_a_lack_of_memory_is_named_on_either_thread(driver, monkeypatch, tmp_path):
    def fail(tick):
        raise MemoryError

    write_file(driver.session, tmp_path / "out.csv", fail)
    driver.wait()
    assert "ran out of memory" in driver.text()
    driver.window.workspace.banner.dismiss()
    for module, hook in ((sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook")):
        monkeypatch.setattr(module, hook, getattr(module, hook))
    FaultHandler(driver.window, lambda: None, driver.session.tell).install()
    sys.excepthook(MemoryError, MemoryError(), None)
    driver.wait()
    monkeypatch.undo()
    assert "ran out of memory" in driver.text()


@pytest.mark.parametrize(("screen", "maximised"), [((1366, 768), True), ((1440, 850), True), ((1920, 1040), False)])
def test_a_window_that_does_not_fit_opens_maximised(window, monkeypatch, screen, maximised):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(*screen))
    window.show_fitted()
    assert window.isMaximized() == maximised


def test_every_panel_can_be_reached_in_the_smallest_window(opened):
    opened.window.resize(SMALLEST_SIZE)
    opened.wait()
    workspace = opened.window.workspace
    # A task bar takes 48 pixels of such a screen, and a title bar 32.
    assert opened.window.size().boundedTo(QSize(960, 540 - 48 - 32)) == opened.window.size()
    assert workspace.rect().contains(workspace.status.geometry())
    for place in workspace.navigation.buttons.values():
        assert place.height() >= place.sizeHint().height()
        assert workspace.navigation.rect().contains(place.geometry())
