"""Several series on the same dates: finding their drift, and testing a model on them."""

from dataclasses import replace

import numpy as np
import pytest

from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.modelling.study.safe_design import with_safe_design
from desktopml.engine.progress import no_tick
from desktopml.engine.spec import Columns, roles_of
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.data.panels import series_of
from desktopml.engine.tables.health.doubts.drift import DRIFT
from tests.studies import request


def noise(seed, series=3, dates=40):
    return np.random.default_rng(seed).normal(size=(series, dates, 5))


def panel(values, name="country", effect=0.0, **more):
    series, dates = np.indices(values.shape[:2]).reshape(2, -1)
    target, *others = values.reshape(len(dates), -1).T
    cells = {f"x{place}": column for place, column in enumerate(others)} | {"y": target + effect * others[0]}
    cells |= {"date": dates * 1.0, name: [chr(65 + each) for each in series]} | more
    return Dataset.from_columns(cells, {"date": Kind.DATE})


def spec_of(**roles):
    return replace(request("ridge", permutations=39), columns=Columns("y", roles=roles_of(**roles)))


def drifts(table, **roles):
    return bool(DRIFT.find(table, spec_of(**roles).columns, no_tick))


def discoveries(tables, **roles):
    return np.mean([run_study(table, spec_of(order="date", **roles)).permutation.p <= 0.05 for table in tables])


@pytest.mark.parametrize("roles", [{}, {"batch": "country"}, {"group": "country"}])
def test_drifts_that_cancel_out_are_found_and_independent_rows_are_left_alone(roles):
    walks = noise(0).cumsum(axis=1)
    assert drifts(panel(walks - walks.mean(axis=0)), **roles)
    levels = 3 * noise(0, dates=1)
    assert sum(drifts(panel(noise(seed) + levels, effect=2), **roles) for seed in range(150)) <= 1


def test_a_shock_that_the_series_share_for_a_day_is_no_drift():
    assert sum(drifts(panel(noise(seed) + 3 * noise(seed + 999, 1))) for seed in range(150)) <= 1


def test_two_columns_may_name_the_series():
    shops, products, _ = np.indices((2, 3, 40)).reshape(3, -1) * 1.0
    table = panel(noise(0, 6), shop=shops, product=products, country=np.zeros(240))
    assert np.array_equal(series_of(table, Columns("y"), "date", np.arange(240)), np.repeat(np.arange(6), 40))


def test_a_panel_is_split_by_date_unasked():
    assert with_safe_design(panel(noise(0).cumsum(axis=1)), spec_of()).columns.order == "date"


@pytest.mark.parametrize("shared", [0, 3])
@pytest.mark.parametrize("roles", [{}, {"batch": "country"}])
def test_unrelated_walks_are_no_discovery_and_a_real_effect_is(shared, roles):
    walks = [(noise(seed, 6) + shared * noise(seed + 999, 1)).cumsum(axis=1) for seed in range(40)]
    assert discoveries(map(panel, walks), **roles) <= 0.15
    assert discoveries((panel(each, effect=2) for each in walks[:10]), **roles) >= 0.8


def test_the_arms_of_a_daily_experiment_keep_their_effect():
    shift = np.zeros((2, 1, 5))
    shift[0, 0, 0] = 2
    assert discoveries(panel(noise(seed, 2) + shift, "arm") for seed in range(10)) >= 0.8


def test_a_few_shared_visits_are_batches_within_which_subjects_are_compared():
    table = panel(noise(0, 20, 6) + np.arange(6)[:, None], "patient")
    spec = with_safe_design(table, spec_of(group="patient"))
    assert spec.columns.batch == "date"
    assert run_study(table, spec).outlook.floor() < 0.001


def test_the_doubt_stays_open_where_all_subjects_begin_on_one_date():
    table = panel(noise(0, 10, 20).cumsum(axis=1), "patient")
    spec = with_safe_design(table, spec_of(group="patient"))
    assert spec.columns.order is None
    assert DRIFT.code in {finding.code for finding in run_study(table, spec).findings}
