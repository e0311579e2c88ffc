import numpy as np
import pytest
from scipy.stats import fisher_exact, ks_2samp

from desktopml.engine.analyses.predict.drift import DriftSample, drift_of

LEVELS = tuple("abcdefgh")


def mixed(rng, rows):
    """Normal, skewed, tied, gappy and categorical."""
    gappy = np.where(rng.random(rows) < 0.3, np.nan, rng.normal(size=rows))
    levels = rng.choice(8, rows, p=[0.5, 0.2, 0.1, 0.1, 0.05, 0.03, 0.01, 0.01])
    return np.column_stack([rng.normal(size=rows), rng.lognormal(0, 2, rows), rng.poisson(1, rows), gappy, levels])


def genes(rng, rows, columns=200):
    return rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))


def warns(drift):
    return drift.drifted.any() or drift.shifted_together


@pytest.mark.parametrize(("old", "new"), [(40, 1), (40, 8), (300, 300), (2000, 60)])
def test_one_population_rarely_sets_off_a_warning(old, new):
    rng = np.random.default_rng(old + new)
    alarms = sum(
        warns(drift_of(DriftSample(mixed(rng, old)), DriftSample(mixed(rng, new)), {4: LEVELS})) for _ in range(100)
    )
    assert alarms <= 2


def test_nor_does_it_with_many_correlated_columns_or_with_groups():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(8), 40)

    def subjects():
        return DriftSample(rng.normal(size=(8, 3))[groups] + 0.1 * rng.normal(size=(320, 3)), groups)

    assert sum(warns(drift_of(DriftSample(genes(rng, 12)), DriftSample(genes(rng, 8)), {})) for _ in range(100)) <= 2
    assert sum(warns(drift_of(subjects(), subjects(), {})) for _ in range(100)) <= 2


def test_gaps_and_tests_agree_with_scipy():
    rng = np.random.default_rng(1)
    old, new = mixed(rng, 90), mixed(rng, 50)
    new[:, 4] = np.where(np.arange(50) < 30, 3, new[:, 4])
    drift = drift_of(DriftSample(old), DriftSample(new), {4: LEVELS})
    np.testing.assert_allclose(drift.gaps[:3], [ks_2samp(old[:, each], new[:, each]).statistic for each in range(3)])
    table = [[np.sum(each[:, 4] == 3), np.sum(each[:, 4] != 3)] for each in (new, old)]
    tests = 2 * 5 * len(np.unique(np.concatenate([old, new])[:, 4]))
    assert drift.p_values[4] == pytest.approx(tests * fisher_exact(table, "greater").pvalue, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("column", "change"),
    [
        (0, lambda x: x + 1),
        (0, lambda x: x * 5),
        (1, lambda x: x * 100),
        (2, lambda x: x * np.nan),
        (4, lambda x: x * 0 - 1),
    ],
)
def test_the_changed_column_is_named(column, change):
    rng = np.random.default_rng(2)
    old, new = mixed(rng, 300), mixed(rng, 100)
    new[:, column] = change(new[:, column])
    assert np.flatnonzero(drift_of(DriftSample(old), DriftSample(new), {4: LEVELS}).drifted).tolist() == [column]


def test_a_batch_effect_shows_in_few_samples_of_many_genes():
    rng = np.random.default_rng(3)
    drift = drift_of(
        DriftSample(rng.normal(size=(6, 5000))), DriftSample(rng.normal(size=(6, 5000)) + rng.normal(size=5000)), {}
    )
    assert drift.shifted_together
    assert not drift.drifted.any()


def test_a_certain_but_tiny_shift_is_no_warning_and_few_rows_are_no_comfort():
    rng = np.random.default_rng(4)
    old = DriftSample(rng.normal(size=(50_000, 1)))
    drift = drift_of(old, DriftSample(rng.normal(0.1, size=(50_000, 1))), {})
    assert drift.p_values[0] < 1e-6
    assert not warns(drift)
    assert drift.can_tell
    assert not drift_of(old, DriftSample(np.zeros((2, 1))), {}).can_tell
