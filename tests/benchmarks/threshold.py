"""Frames of a threshold drag over 100,000 rows, beside recomputing the same scores with scikit-learn."""

import time

import numpy as np
from PySide6.QtCore import QPointF
from sklearn import metrics

from desktopml.engine.spec import Columns, StudySpec
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.views.chart import Handle, Rule
from desktopml.views.confusion.options import ConfusionOptions
from tests.gui.driver import Driver, process_events, send_mouse

ROWS = 100_000
FRAMES = 60


def draggable(view):
    return next((mark for mark in view.chart.marks if isinstance(mark, Handle | Rule) and mark.key), None)


def drag_frames(driver, view):
    """Milliseconds of work for each move of the mouse, painting included."""
    mark = draggable(view)
    area = view.frame.area
    start = view.frame.point(*((mark.x, mark.y) if isinstance(mark, Handle) else (mark.value, 0)))
    send_mouse(view, "press", start if isinstance(mark, Handle) else QPointF(start.x(), area.center().y()))
    frames = []
    for share in np.linspace(0.1, 0.6, FRAMES):
        place = QPointF(area.left() + share * area.width(), area.center().y())
        started = time.process_time()
        send_mouse(view, "move", place)
        process_events()
        process_events()
        frames.append(1000 * (time.process_time() - started))
    send_mouse(view, "release", place)
    driver.wait()
    return frames


def peer_frame(events, risks):
    started = time.process_time()
    flagged = risks >= 0.1
    metrics.confusion_matrix(events, flagged)
    metrics.precision_recall_fscore_support(events, flagged)
    metrics.matthews_corrcoef(events, flagged)
    return 1000 * (time.process_time() - started)


def main():
    rng = np.random.default_rng(0)
    risks = rng.beta(0.6, 8, ROWS)
    events = rng.random(ROWS) < risks
    dataset = Dataset.from_columns({"risk": risks, "outcome": np.where(events, "yes", "no")})
    with Driver.start() as driver:
        driver.open_dataset(dataset, spec=StudySpec(Columns("outcome")))
        driver.session.edit_options("", ConfusionOptions(judges_columns=True, score_columns=("risk",)))
        panel = driver.show("confusion")
        for label, tab, chart, scrolled in (
            ("first chart, beside the matrix", 0, 0, 0),
            ("last chart, with the scores in view", 0, -1, 400),
            ("cost curve", 1, 0, 0),
        ):
            panel.set_tab(tab)
            driver.wait()
            panel.pages[tab].verticalScrollBar().setValue(scrolled)
            driver.wait()
            frames = drag_frames(driver, [view for view in panel.pages[tab].chart_views() if draggable(view)][chart])
            print(f"{label}: median {np.median(frames):.1f} ms a frame, slowest {max(frames):.1f} ms")
    print(f"scikit-learn, scores alone: {np.median([peer_frame(events, risks) for _ in range(5)]):.1f} ms")


if __name__ == "__main__":
    main()
