"""The Data panel on a long and a wide table: time until each step is shown, and the longest stall of the window.

usage: python -m tests.benchmarks.data_panel
"""

import time

from desktopml.engine.spec import Columns, StudySpec
from desktopml.engine.tables.edits import FilterLevels
from desktopml.gui.app import Housekeeper
from desktopml.gui.panels.data.column_dialogs import LevelFilterDialog, LogDialog
from tests.benchmarks.stalls import Stalls
from tests.gui.driver import Driver, process_events
from tests.gui.extremes import TARGET, shaped


def measure(driver, stalls, name, step):
    stalls.take()
    started = time.perf_counter()
    step()
    driver.wait()
    stall, busy = stalls.take()
    print(f"  {name:<18}{time.perf_counter() - started:6.2f} s   longest stall {stall:4.0f} ms ({busy:.0f} ms busy)")


def offer(panel, dialog, *about):
    panel.editor.ask(dialog, *about)
    process_events()
    panel.findChild(dialog).reject()


def tour(driver, stalls, dataset):
    print(f"{dataset.row_count:,} × {len(dataset.names):,}")
    spec = StudySpec(Columns(TARGET))
    measure(driver, stalls, "open and check", lambda: driver.session.open_dataset("table", dataset, spec=spec))
    panel = driver.show("data")
    grid = panel.rows.grid
    steps = {
        "search": lambda: panel.columns.search.setText("1"),
        "plot a column": lambda: panel.select_column(dataset.names[-1]),
        "offer logarithms": lambda: offer(panel, LogDialog, "x1"),
        "offer a filter": lambda: offer(panel, LevelFilterDialog, TARGET),
        "show the rows": lambda: panel.set_tab(1),
        "scroll to the end": lambda: grid.scrollTo(grid.cells.index(dataset.row_count - 1, len(dataset.names) - 1)),
        "sort": lambda: grid.sort_by(5),
        "select all": grid.selectAll,
        "filter": lambda: panel.editor.make(FilterLevels(TARGET, ("kind 1",))),
        "undo": driver.session.undo_stack.undo,
    }
    for name, step in steps.items():
        measure(driver, stalls, name, step)


if __name__ == "__main__":
    with Driver.start() as started:
        Housekeeper(started.window)
        started.open_sample("iris")
        watch = Stalls(started.window)
        tour(started, watch, shaped(1_000_000, 19, 2))
        tour(started, watch, shaped(30, 50_000, 2))
