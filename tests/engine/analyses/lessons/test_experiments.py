import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.stats import ttest_ind
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from desktopml.engine.analyses.lessons import fitting as bench
from desktopml.engine.analyses.lessons import tiny
from desktopml.engine.analyses.lessons.bias_variance import World, decompose, fits_of
from desktopml.engine.analyses.lessons.fitting import MOST_REMEMBERED, TARGET, remembered
from desktopml.engine.analyses.lessons.salaries import LADDERS, YEARS, true_salary
from desktopml.engine.progress import Cancelled, no_pulse
from desktopml.engine.spec import Columns, StudySpec


@pytest.mark.parametrize("family", LADDERS)
@pytest.mark.parametrize("seed", range(2))
def test_squared_bias_variance_and_noise_add_up_to_the_measured_error(family, seed):
    random = np.random.default_rng(seed)
    world = World(int(random.integers(20, 80)), random.uniform(0.2, 2), seed)
    for setting in random.choice(LADDERS[family], 3).tolist():
        for point in (None, 11.0, round(random.uniform(0, 22), 1)):
            fits = fits_of(world, family, setting, 100, point or 0.0, no_pulse)
            parts = decompose(world, fits.curves, point)
            assert parts.total == pytest.approx(parts.squared_bias + parts.variance + parts.noise_variance)
            assert parts.measured == pytest.approx(parts.total, rel=0.015)
            misses = (fits.curves - true_salary(YEARS) if point is None else fits.predictions - fits.truth) ** 2
            assert misses.mean() == pytest.approx(parts.squared_bias + parts.variance)


def natural_spline(years, salaries):
    basis = CubicSpline(np.linspace(0, 22, 6), np.eye(6), bc_type="natural")
    return basis(YEARS) @ np.linalg.lstsq(basis(years), salaries)[0]


def by_library(estimator):
    return lambda years, salaries: estimator.fit(years[:, None], salaries).predict(YEARS[:, None])


@pytest.mark.parametrize(
    ("family", "setting", "reference"),
    [
        ("mean", 0, lambda years, salaries: np.full(len(YEARS), salaries.mean())),
        ("polynomial", 12, lambda years, salaries: np.polynomial.Polynomial.fit(years, salaries, 12)(YEARS)),
        ("spline", 6, natural_spline),
        ("knn", 5, by_library(KNeighborsRegressor(5))),
        ("tree", 5, by_library(DecisionTreeRegressor(max_leaf_nodes=5))),
    ],
)
def test_fits_match_the_libraries(family, setting, reference):
    for samples in (1, 7):
        fits = fits_of(World(30, 0.8, 0), family, setting, samples, 11.0, no_pulse)
        assert fits.curves[-1] == pytest.approx(reference(fits.years, fits.salaries), abs=1e-6)


def test_each_labeling_stands_beside_its_own_score():
    found = tiny.every_labeling(1.0, 3, no_pulse)
    assert len(np.unique(found.ranked, axis=0)) == 20
    for labels, score in list(zip(found.ranked, found.scores, strict=True))[::6]:
        test = tiny.study(found.values, labels, StudySpec(Columns(TARGET)), no_pulse).permutation
        assert test.observed(test.statistic) == pytest.approx(score, abs=1e-6)


def test_the_pooled_p_is_a_t_test_of_the_reruns():
    found = tiny.pooled_reruns(4, 12, 0, no_pulse)
    real, shuffled = found.test.observed_reruns["accuracy"], found.test.null_reruns["accuracy"].ravel()
    assert found.pooled_p == pytest.approx(ttest_ind(real, shuffled, alternative="greater").pvalue)


def test_remembered_work_is_bounded_and_a_cancelled_run_leaves_nothing():
    calls = []

    @remembered
    def work(pulse, number):
        pulse()
        calls.append(number)
        return [number]

    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        work(cancel, 0)
    assert work(no_pulse, 0) is work(cancel, 0)
    for number in (*range(1, MOST_REMEMBERED + 1), 0):
        work(no_pulse, number)
    assert calls.count(0) == 2


def test_the_selection_lesson_scores_as_a_study_does():
    found = tiny.selection_leak(8, 200, 6, 3, no_pulse)
    for number in range(3):
        studied = tiny.study(*tiny.noise_table(8, 200, 3, number), tiny.selection_spec(6), no_pulse)
        assert found.inside_scores[number] == pytest.approx(bench.score(studied.working_models[0][1]))
