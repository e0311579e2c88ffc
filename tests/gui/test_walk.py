"""The short form of the random walk. The long one is `python -m tests.benchmarks.walk`."""

from desktopml.engine.spec import Columns, StudySpec
from tests.gui.extremes import TARGET, shaped
from tests.gui.walk import checks
from tests.gui.walk.walker import walk


def test_a_short_walk_meets_no_fault_and_leaves_nothing_behind(qapp):
    walker = walk(steps=200, seed=0)
    assert not walker.faults, "\n\n".join(walker.faults.values())
    assert walker.taken >= 200
    assert walker.tally["checks for stale results"]


def test_the_checks_notice_a_fault_on_a_worker(driver):
    faults = {}
    with checks.faults_sent_to(faults.__setitem__):
        driver.session.run_task("", lambda tick: 1 / 0, print)
        driver.wait_until(lambda: faults)
    assert "ZeroDivisionError" in next(iter(faults))


def test_the_checks_notice_a_page_that_missed_a_change(driver):
    driver.open_dataset(shaped(30, 2, 2), spec=StudySpec(Columns(TARGET)))
    driver.session.table_state["data column"] = "x1"
    shown = checks.page_contents(driver.window)
    checks.work_pages_out_again(driver.window)
    driver.wait()
    assert checks.page_contents(driver.window) != shown
