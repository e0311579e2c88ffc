"""Every panel and tab on a very long and a very wide table: the wait, the longest stall, and how soon work stops.

usage: python -m tests.benchmarks.extremes [long] [sealed] [wide] [classes]
"""

import sys
import time

from desktopml.engine.spec import Columns, StudySpec, Validation
from desktopml.gui.app import Housekeeper
from tests.benchmarks.stalls import Stalls
from tests.gui.driver import Driver, process_events
from tests.gui.extremes import TARGET, refusals, shaped, stops

PLAIN = StudySpec(Columns(TARGET))
CASES = {
    "long": ((1_000_000, 19, 2), PLAIN),
    "sealed": ((1_000_000, 19, 0), StudySpec(Columns(TARGET), validation=Validation(sealed_share=0.2))),
    "wide": ((60, 50_000, 2), PLAIN),
    "classes": ((1000, 10, 50), PLAIN),
}
# Work that takes longer is cancelled.
PATIENCE_SECONDS = 90
STUDY_SECONDS = 90


class Silences:
    """The longest that a job went without a tick, which is how long Cancel or closing could wait for it."""

    def __init__(self):
        from desktopml.gui.session.jobs import Progress, _Worker

        self.longest, last = 0.0, {}
        tick, run = Progress.__call__, _Worker.run

        def note(progress):
            now = time.thread_time()
            self.longest, last[progress] = max(self.longest, now - last.get(progress, now)), now

        def ticking(progress, done, total):
            note(progress)
            tick(progress, done, total)

        def running(worker):
            note(worker.job.progress)
            run(worker)
            note(worker.job.progress)
            del last[worker.job.progress]

        Progress.__call__, _Worker.run = ticking, running

    def take(self):
        longest, self.longest = self.longest, 0.0
        return 1000 * longest


def measure(driver, stalls, silences, name, patience=PATIENCE_SECONDS):
    session, started, ending = driver.session, time.perf_counter(), ""
    for _ in range(3):
        driver.wait_until(lambda: session.idle or time.perf_counter() > started + patience)
    if not session.idle:
        ending = "cancelled"
        session.tasks.cancel_all()
        driver.wait_until(lambda: driver.window.current in driver.window.workspace.panels)
        session.previews.cancel_all()
        driver.wait()
    process_events()
    wall, own = stalls.take()
    print(
        f"  {name:<30}{time.perf_counter() - started:6.1f}{wall:8.0f}{own:8.0f}{silences.take():9.0f}  {ending}",
        *refusals(driver),
        flush=True,
    )


def tour(driver, stalls, silences, shape, spec):
    table = shaped(*shape)
    print(f"{table.row_count:,} × {len(table.names):,}".ljust(32), "wait s stall ms  own ms silent ms")
    stalls.take()
    driver.session.open_dataset("table", table, spec=spec)
    measure(driver, stalls, silences, "open")
    driver.session.run_study()
    measure(driver, stalls, silences, "study", STUDY_SECONDS)
    for name in stops(driver):
        measure(driver, stalls, silences, name)


def main(names):
    with Driver.start() as driver:
        Housekeeper(driver.window)
        driver.wait()
        stalls, silences = Stalls(driver.window), Silences()
        for name in names or CASES:
            tour(driver, stalls, silences, *CASES[name])


if __name__ == "__main__":
    main(sys.argv[1:])
