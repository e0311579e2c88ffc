"""The test against chance for a split by date."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import detrend, lfilter

from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.modelling.study.series import detrended, filtered, lag_coefficients, season_terms, steps_of
from desktopml.engine.spec import Chance, ModelSpec
from desktopml.engine.tables.data.roles.batch import BATCH
from tests.studies import in_time, request, table_of

# A test at 5% exceeds this share of 30 tables once in a thousand times.
MOST_BY_CHANCE = 0.2
STEPS = np.arange(120)[:, None]
ONE_SERIES = np.zeros(120, dtype=np.int64)
DRIFTS = {
    "none": lambda noise: noise,
    "runs": lambda noise: lfilter([1], [1, -0.9], noise, axis=0),
    "walks": lambda noise: noise.cumsum(axis=0),
    "trends": lambda noise: noise + (STEPS / 40) ** 2,
    "weekends": lambda noise: noise + 3 * (STEPS % 7 > 4),
    "moons": lambda noise: noise + 2 * np.sin(2 * np.pi * STEPS / 29.5),
}


def noise(seed=0, rows=120):
    return np.random.default_rng(seed).normal(size=(rows, 3))


def study(values, labels, days=STEPS[:, 0], spec=None, earlier=(), **more):
    spec = spec or request("ridge", permutations=39, group="subject" if "subject" in more else None)
    if "site" in more:
        spec = replace(spec, columns=BATCH.given_to("site", spec.columns))
    dataset = table_of(values, labels, day=days * 1.0, **{name: cells * 1.0 for name, cells in more.items()})
    return run_study(dataset, in_time(spec), earlier=earlier)


def discoveries(tables, effect=0.0, **more):
    return np.mean(
        [study(each[:, 1:], each[:, 0] + effect * each[:, 1], **more).permutation.p <= 0.05 for each in tables]
    )


@pytest.mark.parametrize("drift", DRIFTS.values(), ids=DRIFTS)
def test_unrelated_series_are_no_discovery_and_a_real_effect_is(drift):
    tables = [drift(noise(seed)) for seed in range(30)]
    assert discoveries(tables) <= MOST_BY_CHANCE
    assert discoveries(tables[:10], effect=2.0) >= 0.9


@pytest.mark.parametrize("cuts", [[0], [-1, 1]])
def test_classes_are_tested_alike(cuts):
    def p(seed, effect):
        values = noise(seed) + 1.5 * (STEPS % 7 > 4) - 0.5
        classes = np.searchsorted(cuts, values[:, 0] + effect * values[:, 1])
        return study(values[:, 1:], classes, spec=request("lda", permutations=39)).permutation.p

    assert np.mean([p(seed, 0) <= 0.05 for seed in range(30)]) <= MOST_BY_CHANCE
    assert sum(p(seed, 3) <= 0.05 for seed in range(10)) >= 7


@pytest.mark.parametrize("shared", ["day", "subject"])
def test_rows_that_share_a_date_or_a_subject_are_not_counted_as_independent(shared):
    owners = np.repeat(np.arange(120), 4)
    more = {"days": owners} if shared == "day" else {"days": np.arange(480), "subject": owners}
    tables = [noise(seed)[owners] + noise(seed + 99, 480) / 10 for seed in range(30)]
    assert discoveries(tables, **more) <= MOST_BY_CHANCE
    assert discoveries(tables[:10], effect=1.5, **more) >= 0.9


def test_an_effect_shows_within_a_few_dates_and_a_site_earns_nothing():
    tables, sites = [noise(seed) for seed in range(20)], np.arange(120) % 3
    assert discoveries(tables[:5], effect=1.5, days=STEPS[:, 0] // 40) == 1
    assert (
        discoveries([each + 3 * sites[:, None] for each in tables], days=STEPS[:, 0] // 3, site=sites) <= MOST_BY_CHANCE
    )


def test_pairs_of_one_date_are_swapped_in_every_way():
    pairs, classes = np.arange(20) // 2, np.arange(20) % 2
    values = noise(rows=20) / 10 + classes[:, None]
    test = study(values, classes, pairs, request("lda", permutations=999, group="subject"), subject=pairs).permutation
    assert test.exact
    assert test.p == pytest.approx(1 / 2**3)


def test_series_that_time_explains_wholly_are_no_discovery():
    assert study(STEPS * [1.0, 3.0], 2.0 * STEPS[:, 0]).permutation.p == 1


def test_the_order_of_the_file_and_the_units_change_nothing():
    values, order = DRIFTS["walks"](noise()), np.random.default_rng(0).permutation(120)
    first = study(values[:, 1:], values[:, 0]).permutation
    second = study(values[order, 1:], 1e-9 * values[order, 0], 7 * order + 20_000).permutation
    np.testing.assert_allclose(first.null(first.statistic), second.null(first.statistic), atol=1e-6)
    assert first.p == second.p


def test_any_model_is_tested_unasked_and_the_best_of_several_pays_for_the_pick():
    values, spec = noise(), replace(request("ridge"), chance=Chance())
    alone = [replace(spec, models=(ModelSpec(key),)) for key in ("ridge", "tree")]
    both = replace(spec, models=(ModelSpec("ridge"), ModelSpec("tree")), chance=Chance(best_of_models=True))
    *nulls, best = (
        study(values[:, 1:], values[:, 0], spec=each).permutation.null("partial_correlation") for each in (*alone, both)
    )
    np.testing.assert_allclose(best, np.maximum(*nulls))


def test_another_statistic_is_accepted_with_a_note():
    result = study(noise()[:, 1:], noise()[:, 0], spec=request("ridge", permutations=19, statistic="mae"))
    assert result.permutation.statistic == "partial_correlation"
    assert "statistic-in-time" in [finding.code for finding in result.findings]


def test_only_a_test_of_the_same_kind_is_continued():
    table, key = (noise()[:, 1:], noise()[:, 0]), "partial_correlation"
    short, whole = study(*table, spec=request("ridge", permutations=19)), study(*table).permutation.null(key)
    for statistic, start in ((key, np.full(19, 0.5)), ("rmse", whole[:19])):
        scores = {"observed_reruns": {statistic: np.ones(1)}, "null_reruns": {statistic: np.full((19, 1), 0.5)}}
        earlier = replace(short, permutation=replace(short.permutation, statistic=statistic, **scores))
        np.testing.assert_allclose(study(*table, earlier=[earlier]).permutation.null(key), [*start, *whole[19:]])


def test_the_filters_agree_with_scipy():
    values = noise()
    expected = detrend(values, axis=0, bp=[50])
    np.testing.assert_allclose(detrended(values, STEPS[:, 0] >= 50, STEPS[:, 0] * 1.0), expected, atol=1e-12)
    expected = lfilter([1, -0.5, 0.2], [1], values, axis=0)
    np.testing.assert_allclose(filtered(values, ONE_SERIES, np.array([0.5, -0.2]))[2:], expected[2:])
    long = lfilter([1], [1, -0.5, 0.2], noise(rows=5000), axis=0)
    np.testing.assert_allclose(lag_coefficients(long, np.zeros(5000, dtype=np.int64))[:2], [0.5, -0.2], atol=0.03)


def test_a_season_is_found_across_gaps_and_months_are_equal_steps():
    months = np.arange("2001-01", "2004-01", dtype="datetime64[M]").astype("datetime64[D]").astype(float)
    assert steps_of(np.delete(months, 5)).tolist() == [*range(5), *range(6, 36)]
    days = np.sort(np.random.default_rng(0).choice(300, 120, replace=False))
    season = np.array([0, 3, -2, 4, 0, -3, -2.0])[days % 7, None]
    terms = season_terms(season + noise()[:, :1], ONE_SERIES, days, np.ones((120, 1)), 120)
    np.testing.assert_allclose(terms @ np.linalg.lstsq(terms, season)[0], season, atol=1e-8)
