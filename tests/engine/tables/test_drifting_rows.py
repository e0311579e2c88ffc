"""Finding the column of dates along which rows drift."""

import numpy as np
import pytest
from scipy.signal import lfilter

from desktopml.engine.progress import no_tick
from desktopml.engine.spec import Columns, roles_of
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.health.doubts.drift import DRIFT


def doubts(values, target, dates=None, name="when", kind=Kind.DATE, columns=None, **more):
    """The rows are shuffled, since a file need not be in order of date."""
    cells = {f"x{place}": column for place, column in enumerate(values.T)} | {"y": target} | more
    cells[name] = np.arange(len(target)) if dates is None else dates
    dataset = Dataset.from_columns(cells, {name: kind}).take_rows(np.random.default_rng(1).permutation(len(target)))
    return list(DRIFT.find(dataset, columns or Columns("y"), no_tick))


def noise(rows=120, width=4, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, width))


def runs(rows=120, width=4):
    return lfilter([1], [1, -0.9], noise(rows, width), axis=0)


STEPS = np.arange(120)[:, None]
SERIES = {
    "runs": runs(),
    "walks": noise().cumsum(axis=0),
    "trends": noise() + STEPS / 25,
    "weeks": noise() + 2 * np.sin(2 * np.pi * STEPS / 7),
    "long": runs(30_000),
    "wide": runs(width=500),
}


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("key", SERIES)
def test_drift_is_found_in_numbers_and_in_classes(key, classes):
    target = SERIES[key][:, 0]
    (doubt,) = doubts(SERIES[key][:, 1:], np.where(target > np.median(target), "a", "b") if classes else target)
    assert doubt.column == "when"
    assert doubt.clear or classes


def test_one_drifting_predictor_among_many_is_named():
    values = noise(width=300, seed=2)
    values[:, 17] = runs()[:, 1]
    assert "“x17”" in str(doubts(values, runs()[:, 0])[0].message)


def test_a_slight_drift_in_every_column_is_found():
    assert doubts(noise(width=1000, seed=2) + STEPS / 300, SERIES["trends"][:, 0])


def test_independent_rows_raise_no_doubt_although_their_predictors_are_real():
    tables = (noise(60, seed=seed) for seed in range(300))
    assert sum(bool(doubts(each[:, 1:] + 2 * each[:, :1], each[:, 0])) for each in tables) <= 2


def test_a_target_that_drifts_alone_is_doubted_only_where_time_is_a_predictor():
    assert not doubts(noise(seed=2), runs()[:, 0])
    (doubt,) = doubts(noise(seed=2), runs()[:, 0], name="day", kind=Kind.NUMERIC)
    assert not doubt.clear


@pytest.mark.parametrize(
    ("name", "kind", "found"),
    [
        ("Semana epidemiológica", Kind.NUMERIC, True),
        ("YearSold", Kind.NUMERIC, True),
        ("time", Kind.NUMERIC, True),
        ("year_built", Kind.NUMERIC, False),
        ("age", Kind.NUMERIC, False),
        ("Data de nascimento", Kind.DATE, False),
        ("DOB", Kind.DATE, False),
    ],
)
def test_the_name_says_whether_a_column_dates_the_rows(name, kind, found):
    assert bool(doubts(runs()[:, 1:], runs()[:, 0], name=name, kind=kind)) == found


def test_a_duration_dates_nothing():
    durations = np.sort(np.random.default_rng(0).exponential(300, 120).round())
    assert not doubts(runs()[:, 1:], runs()[:, 0], durations, "time", Kind.NUMERIC)


def test_tied_dates_drift_only_if_neighbouring_dates_are_alike():
    days = np.repeat(np.arange(120), 4)
    for daily, found in ((runs(), True), (noise(), False)):
        values = daily[days] + noise(480, seed=3) / 2
        assert bool(doubts(values[:, 1:], values[:, 0], days)) == found
    assert not doubts(SERIES["trends"][:, 1:], SERIES["trends"][:, 0], np.arange(120) // 24)


def test_the_visits_of_one_subject_are_no_drift():
    subjects = np.repeat(np.arange(30), 4)
    values, grouped = noise(30)[subjects], Columns("y", roles=roles_of(group="subject"))
    assert not doubts(values[:, 1:], values[:, 0], columns=grouped, subject=subjects)


def test_a_split_that_would_fail_or_lose_rows_is_not_assumed():
    values = SERIES["trends"][:, 1:]
    assert not doubts(values, np.repeat(["early", "late"], 60))[0].clear
    assert not doubts(values, SERIES["trends"][:, 0], np.where(STEPS % 4, STEPS, np.nan)[:, 0])[0].clear


def test_a_split_by_date_meets_the_doubt():
    assert not doubts(runs()[:, 1:], runs()[:, 0], columns=Columns("y", roles=roles_of(order="when")))
