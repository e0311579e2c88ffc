"""Simulated tables of awkward shapes, and a tour of every panel and tab."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QLabel, QTabWidget

from desktopml.engine.tables.data.dataset import Dataset
from desktopml.gui.notices import EmptyState
from desktopml.gui.panels import PANELS

TARGET = "class"


def shaped(rows, predictors, classes):
    """With no classes, the target is a number."""
    random = np.random.default_rng(0)
    codes = np.arange(rows) % (classes or 7)
    values = random.normal(size=(predictors + 1, rows)).round(3).T
    values[:, :3] += codes[:, None]
    target = [f"kind {code}" for code in range(classes)] or [0.0]
    table = Dataset.from_columns({TARGET: target} | {f"x{place}": np.zeros(len(target)) for place in range(predictors)})
    if classes:
        values[:, 0] = codes
    table = replace(table, values=values, row_ids=np.arange(rows))
    _ = table.fingerprint
    return table


def stops(driver):
    """Asks for each tab of each panel in turn, as a user would, and gives its name."""
    for entry in PANELS:
        driver.window.request_panel(entry.key)
        yield entry.key
        tabs = driver.panel.findChild(QTabWidget)
        first = tabs.currentIndex() if tabs else 0
        for place in range(tabs.count() if tabs else 0):
            if place != first and tabs.isTabVisible(place):
                tabs.setCurrentIndex(place)
                yield f"{entry.key}, {tabs.tabText(place)}"
        if tabs:
            tabs.setCurrentIndex(first)


def refusals(driver):
    """What the panel in view says in place of a result."""
    states = (state for state in driver.panel.findChildren(EmptyState) if state.isVisible())
    return [label.text() for state in states for label in state.findChildren(QLabel) if label.text()]
