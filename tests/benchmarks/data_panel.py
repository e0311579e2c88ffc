"""The Data panel on a long and a wide table: time until each step is shown, and the longest stall of the window.

usage: python -m tests.benchmarks.data_panel
"""

import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer

from desktopml.engine.data.dataset import Dataset
from desktopml.engine.data.edits import FilterLevels
from desktopml.engine.data.simulated import genes
from desktopml.engine.spec import Columns, StudySpec
from tests.gui.driver import Driver


def long_table(rows=1_000_000):
    random = np.random.default_rng(0)
    table = Dataset.from_columns({"condition": ["control", "treated"]} | {f"x{index}": [0, 0] for index in range(19)})
    values = random.normal(size=(20, rows)).round(3).T
    values[:, 0] = random.integers(2, size=rows)
    return replace(table, values=values, row_ids=np.arange(rows))


def measure(driver, name, step):
    """The stall is in processor time of the GUI thread, and on the clock."""
    beats = [(time.thread_time(), time.perf_counter())]
    timer = QTimer(interval=1)
    timer.timeout.connect(lambda: beats.append((time.thread_time(), time.perf_counter())))
    timer.start()
    step()
    driver.wait()
    timer.stop()
    beats.append((time.thread_time(), time.perf_counter()))
    busy, stall = 1000 * np.diff(beats, axis=0).max(axis=0)
    print(f"  {name:<18}{beats[-1][1] - beats[0][1]:6.2f} s   longest stall {stall:4.0f} ms ({busy:.0f} ms busy)")


def tour(driver, dataset):
    print(f"{dataset.row_count:,} × {len(dataset.names):,}")
    _ = dataset.fingerprint
    panel = driver.show("data")
    grid = panel.rows.grid
    steps = {
        "open and check": lambda: driver.session.open_dataset("table", dataset, spec=StudySpec(Columns("condition"))),
        "search": lambda: panel.columns.search.setText("1"),
        "plot a column": lambda: panel.select_column(dataset.names[-1]),
        "show the rows": lambda: panel.set_tab(1),
        "scroll to the end": lambda: grid.scrollTo(grid.cells.index(dataset.row_count - 1, len(dataset.names) - 1)),
        "sort": lambda: grid.sort_by(5),
        "select all": grid.selectAll,
        "filter": lambda: panel.editor.make(FilterLevels("condition", ("treated",))),
        "undo": driver.session.undo_stack.undo,
    }
    for name, step in steps.items():
        measure(driver, name, step)


if __name__ == "__main__":
    with Driver.start() as started:
        started.open_sample("iris")
        tour(started, long_table())
        tour(started, genes(30, 50_000, 100, seed=0))
