"""Start-up, memory, responsiveness and drawing speed of the real window. With no display, run it under xvfb-run."""

import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np

STARTS = 5
# What `desktopml` does, with a line printed once the window has been painted and another once it is idle.
STARTING_SCRIPT = """
import sys
from PySide6.QtCore import QSettings, QTimer
from desktopml.cli import window as command
from desktopml.cli.main import main

def report(arguments, window):
    window.repaint()
    print("shown", flush=True)
    def finish():
        if window.session.idle:
            import psutil
            print(psutil.Process().memory_info().rss, flush=True)
            window.close()
    timer = QTimer(window, interval=500)
    timer.timeout.connect(finish)
    timer.start()

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
command._open_named_file = report
sys.exit(main([]))
"""


def start_once():
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        with subprocess.Popen([sys.executable, "-c", STARTING_SCRIPT, folder], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            seconds = time.perf_counter() - started
            return seconds, int(process.stdout.readline()) / 1e6


def measure_responsiveness(driver):
    from dataclasses import replace

    from desktopml.engine.spec import Chance
    from desktopml.gui.app import Housekeeper
    from tests.benchmarks.stalls import Stalls
    from tests.gui.extremes import stops

    def report(name):
        wall, own = stalls.take()
        print(f"Longest stall, {name}: {wall:.0f} ms ({own:.0f} ms of the GUI thread's own work)")

    session = driver.session
    driver.wait()
    stalls = Stalls(driver.window)
    Housekeeper(driver.window)
    driver.wait()
    report("loading the libraries")
    driver.open_sample("genes_larger")
    report("opening 12 × 5,000")
    driver.run()
    report("from Run to the verdict")
    driver.open_sample("breast_cancer")
    report("opening 569 × 30")
    driver.run()
    for _ in stops(driver):
        driver.wait()
    report("every panel and tab, for the first time")
    driver.show("models")
    stalls.take()
    for look in ({"dark": True}, {"language": "pt-BR"}, {"dark": False}, {"language": "en"}):
        driver.set_look(**look)
    report("changing the theme and the language")
    driver.show("chance", "verdict")
    waits = []
    for seed in range(5):
        session.edit_spec("", replace(session.project.spec, chance=Chance(99_999), seed=seed))
        session.run_study()
        driver.wait_until(lambda: session.result is not None)
        until = time.perf_counter() + 0.5 + 0.13 * seed
        driver.wait_until(lambda until=until: time.perf_counter() > until)
        session.tasks.cancel_all()
        driver.wait_until(lambda: session.tasks.idle)
        waits.append(time.perf_counter() - until)
    report("permutations filling in")
    print(f"Cancel, until the worker has stopped: at most {1000 * max(waits):.0f} ms in {len(waits)} tries")


def measure_drawing():
    from desktopml.render.plot import ChartView
    from desktopml.views.chart import Axis, Box, Boxes, Chart, Handle, Points
    from tests.gui.driver import process_events

    rng, view = np.random.default_rng(0), ChartView()
    view.resize(900, 600)
    view.show()

    def cloud(count):
        return tuple(Points(*rng.normal(size=(2, count // 2)), np.arange(count // 2), colour=code) for code in (0, 1))

    def frames(name, marks_at):
        spent = []
        for step in range(15):
            chart = Chart(name, Axis("x", (-4, 4)), Axis("y", (-4, 4)), marks_at(step / 10))
            started = time.thread_time()
            view.show_chart(chart)
            process_events()
            process_events()
            spent.append(time.thread_time() - started)
        print(f"One frame, {name}: {1000 * statistics.median(spent):.1f} ms")

    for count in (5000, 100_000):
        frames(f"dragging over {count:,} points", lambda x, still=cloud(count): (*still, Handle(x, 0, "query")))  # noqa: B008
        frames(f"{count:,} new points", lambda x, count=count: cloud(count))
    cards = tuple(Box(x, y, 0.15, 0.15, ("x ≤ 1", "9 rows"), 0, (1, 2)) for x, y in rng.uniform(-4, 4, (2000, 2)))
    frames("2,000 new boxes", lambda x: (Boxes(cards, 0.05),))
    view.close()


def main():
    from tests.gui.driver import Driver

    start_once()
    seconds, megabytes = zip(*(start_once() for _ in range(STARTS)), strict=True)
    print(f"Warm start, until the window is painted: {statistics.median(seconds):.2f} s (median of {STARTS})")
    print(f"Resident memory when idle, with SciPy and scikit-learn loaded: {max(megabytes):.0f} MB")
    with Driver.start() as driver:
        measure_responsiveness(driver)
        measure_drawing()


if __name__ == "__main__":
    main()
