"""The paired and corrected t tests, Holm's adjustment, and the simple rival."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from desktopml.engine.modelling.scores.metrics import metrics_for
from desktopml.engine.modelling.study.comparison import comparisons, corrected_t, holm, paired_test, simple_rival
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.spec import ModelSpec, Validation
from tests.studies import request, simulated, table_of

FOLDS = Validation.by("kfold", folds=5, repeats=2)


def compared(dataset, *keys, validation=FOLDS):
    return run_study(dataset, replace(request(), models=tuple(map(ModelSpec, keys)), validation=validation))


def test_corrected_t_is_the_plain_t_with_a_wider_error():
    differences = np.random.default_rng(0).normal(0.03, 0.05, 20)
    widening = math.sqrt(1 + 20 / 4)
    found, plain = corrected_t(differences, 1 / 4), stats.ttest_1samp(differences, 0)
    assert found.p == pytest.approx(2 * stats.t.sf(plain.statistic / widening, 19))
    assert found.high - found.low == pytest.approx(np.ptp(plain.confidence_interval()) * widening)


def test_differences_that_never_vary_prove_nothing():
    assert corrected_t(np.zeros(5), 0.25).p == 1
    assert math.isnan(corrected_t(np.full(5, 0.1), 0.25).p)


def test_holm_by_hand():
    np.testing.assert_allclose(holm(np.array([0.01, 0.04, np.nan, 0.03, 0.6])), [0.04, 0.09, np.nan, 0.09, 0.6])


def test_unrelated_errors_widen_the_paired_t_by_the_whole_allowance():
    first, second = np.array([[1.0, -1, 1, -1], [1, 1, -1, -1]])
    plain = stats.ttest_1samp(first - second + 2, 0)
    found = paired_test(2.0, first[None] / 4, second[None] / 4)
    assert found.p == pytest.approx(2 * stats.t.sf(plain.statistic / math.sqrt(2.2), 3))
    assert paired_test(2.0, np.tile(first / 4, (5, 1)), np.tile(second / 4, (5, 1))).p == pytest.approx(found.p)
    assert paired_test(0.0, first[None], first[None]).p == 1


@pytest.mark.parametrize(("sizes", "linear"), [((30, 30), "logistic"), ((15, 15, 15), "logistic"), (60, "ridge")])
def test_every_score_is_compared_by_the_difference_that_the_table_shows(sizes, linear):
    result = compared(table_of(*simulated(sizes, 5, 0.5)), linear, "knn", "tree")
    first, second, _ = (each for _, each in result.working_models)
    for metric in metrics_for(len(result.classes), True):
        pairs = comparisons(result, metric.key).pairs
        assert [(pair.a, pair.b) for pair in pairs] == [(0, 1), (0, 2), (1, 2)]
        assert pairs[0].difference == pytest.approx(metric.compute(first) - metric.compute(second))
        assert pairs[0].low < pairs[0].difference < pairs[0].high
        assert min(pair.adjusted_p for pair in pairs) == pytest.approx(min(1, 3 * min(pair.p for pair in pairs)))


def test_five_folds_find_a_modest_difference_and_seldom_a_false_one():
    once, pairs = Validation.by("kfold", folds=5, repeats=1), []
    for seed in range(40):
        result = compared(table_of(*simulated((200, 200), 4, 0.5, seed=seed)), "logistic", "knn", validation=once)
        pairs += comparisons(result).pairs
    truth = np.mean([pair.difference for pair in pairs])
    assert sum(pair.low <= truth <= pair.high for pair in pairs) >= 36
    assert sum(pair.p <= 0.05 for pair in pairs) >= 24


@pytest.mark.parametrize("scheme", ["loo", "pair", "holdout"])
def test_says_where_the_test_does_not_apply(scheme):
    found = comparisons(
        compared(table_of(*simulated((7, 7), 3, 1.0)), "logistic", "knn", validation=Validation(scheme))
    )
    assert "cross-validation" in str(found.refusal)
    assert math.isnan(found.pairs[0].p)
    assert math.isfinite(found.pairs[0].difference)


def test_a_simple_model_is_within_noise_only_when_it_is():
    values, labels = simulated(300, 2, 2.0)
    straight = compared(table_of(values, labels), "ridge", "linear")
    worse = int(np.argmin([np.square(each.values - each.truth).mean() for _, each in straight.working_models]) == 0)
    rival = simple_rival(straight, [3 - 2 * (index == worse) for index in range(2)])
    assert rival.within_noise
    assert rival.share == pytest.approx(1, abs=0.01)
    curved = simple_rival(compared(table_of(values, np.abs(labels)), "ridge", "knn"), [1, 3])
    assert (curved.simple, curved.best, curved.within_noise) == (0, 1, False)
    assert curved.share < 0.1


def test_no_share_of_a_gain_that_is_noise():
    result = compared(table_of(*simulated((30, 30), 5)), "logistic", "knn")
    assert simple_rival(result, [1, 3]) is None
    assert simple_rival(result, [3, 1]) is None


@pytest.mark.parametrize("scheme", ["kfold", "pair", "loo", "holdout"])
def test_a_model_predicts_the_same_alone_and_in_company(scheme):
    dataset, validation = table_of(*simulated((6, 5), 3, 1.0)), Validation.by(scheme, folds=3, repeats=2)
    for model, predictions in compared(dataset, "knn", "lasso", validation=validation).working_models:
        alone = compared(dataset, model.spec.learner, validation=validation).working_models[0][1]
        np.testing.assert_array_equal(predictions.outputs, alone.outputs)
