"""Five models in the real window: the time left that it states against the truth, and how soon Cancel acts.

Takes a table with its reading options and --target. With no display, run it under xvfb-run.
"""

import argparse
import time
from dataclasses import replace

from desktopml.cli.reading import add_reading_options, load_project
from desktopml.engine.modelling.learners.registry import models_of
from desktopml.engine.progress import no_tick
from desktopml.engine.spec import Chance, Columns, ModelSpec, StudySpec, Task
from desktopml.text import tr
from tests.benchmarks.stalls import Stalls
from tests.gui.driver import Driver

RIVALS = ("knn", "forest", "boosting", "neural-net")
MOMENTS = (0.1, 0.25, 0.5, 0.75)


def timed_run(driver):
    """The seconds taken, and (seconds in, seconds left as stated) along the way."""
    stated, started = [], time.monotonic()

    def finished():
        stated.extend((time.monotonic() - started, job.progress.seconds_left()) for job in driver.session.tasks.jobs())
        return driver.session.tasks.idle

    driver.header.run.click()
    driver.wait_until(finished, 3600)
    return time.monotonic() - started, stated


def cancel_delay(driver, spec, after):
    driver.session.edit_spec("Reseed", spec)
    driver.session.run_study()
    moment = time.monotonic() + after
    driver.wait_until(lambda: time.monotonic() > moment, 3600)
    assert driver.session.studying
    driver.session.tasks.cancel_all()
    driver.wait_until(lambda: driver.session.tasks.idle)
    return time.monotonic() - moment


def measure(driver, project, target, tune):
    task = Task.CLASSIFICATION if target in project.dataset.levels else Task.REGRESSION
    spec = StudySpec(Columns(target), models=(*models_of(StudySpec(), task), *map(ModelSpec, RIVALS)), chance=Chance(0))
    spec = replace(spec, tune=tune)
    driver.session.open_project(replace(project, spec=spec))
    panel, stalls = driver.show("models"), Stalls(driver.window)
    total, stated = timed_run(driver)
    driver.wait()
    print(f"Longest stall: {stalls.take()[0]:.0f} ms")
    print(f"{total:.1f} s: {tr(panel.page.blocks[0].text)}")
    for share in MOMENTS:
        at, left = min(stated, key=lambda sample: abs(sample[0] - share * total))
        print(f"At {share:.0%}: {total - at:.0f} s left, stated as {'unknown' if left is None else f'{left:.0f} s'}")
    for seed, share in enumerate(MOMENTS[:2], 1):
        print(f"Cancel at {share:.0%}: {1000 * cancel_delay(driver, replace(spec, seed=seed), share * total):.0f} ms")
    driver.session.undo_stack.undo()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_reading_options(parser)
    parser.add_argument("--target", required=True)
    parser.add_argument("--tune", action="store_true")
    arguments = parser.parse_args()
    with Driver.start() as driver:
        measure(driver, load_project(arguments, no_tick), arguments.target, arguments.tune)


if __name__ == "__main__":
    main()
