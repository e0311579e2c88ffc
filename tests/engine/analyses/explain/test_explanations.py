"""Importance, partial dependence, the learning curve and the sealed part, on tables whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from desktopml.engine.analyses.explain.dependence import partial_dependence
from desktopml.engine.analyses.explain.importance import permutation_importance
from desktopml.engine.analyses.explain.learning_curve import Trend, learning_curve
from desktopml.engine.analyses.explain.refit import Refit
from desktopml.engine.analyses.explain.sealed import sealed_predictions
from desktopml.engine.modelling.pipeline.setup import set_up
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.progress import Cancelled, no_tick
from desktopml.engine.spec import Chance, Computing, Decision, Validation
from desktopml.text import UserError
from tests.studies import in_time, request, simulated, table_of


def subject_of(dataset, *model, **more):
    spec = request(*model, **more)
    return Refit(set_up(dataset, spec))


@pytest.fixture(scope="module")
def known():
    """y = 3·x0 + 2·(ward is r) + noise of variance 1."""
    rng = np.random.default_rng(0)
    values, ward = rng.normal(size=(900, 3)), rng.choice(list("pqr"), 900)
    return table_of(values, 3 * values[:, 0] + 2 * (ward == "r") + rng.normal(size=900), ward=ward)


def test_importance_after_a_tuned_study_is_the_same_without_tuning_again(known):
    table = known.take_rows(np.arange(150))
    spec = replace(request("knn"), validation=Validation.by("kfold", folds=3, repeats=1), chance=Chance(0), tune=True)
    afresh = Refit(set_up(table, spec))
    informed = replace(afresh, tuning=run_study(table, spec).models[0].tuning)
    assert afresh.pipeline_in(0).grid
    assert not informed.pipeline_in(0).grid
    assert permutation_importance(informed, no_tick).mean == pytest.approx(permutation_importance(afresh, no_tick).mean)


@pytest.mark.parametrize("scheme", ["auto", "holdout", "loo"])
def test_importance_is_the_loss_that_theory_gives_under_the_columns_own_name(known, scheme):
    found = permutation_importance(subject_of(known, "linear", scheme), no_tick)
    assert found.names[:2] == ("x0", "ward")
    assert found.model_works
    assert found.clear >= 2
    # Shuffling a term adds twice its variance to the squared error.
    np.testing.assert_allclose(found.mean[:2], np.sqrt([1 + 2 * 9, 1 + 2 * 4 * 2 / 9]) - 1, rtol=0.15)
    assert np.abs(found.mean[2:]).max() < 0.02


def test_the_ranking_of_wide_noise_is_marked_as_noise():
    found = permutation_importance(subject_of(table_of(*simulated((20, 20), 400))), no_tick)
    assert found.screened
    assert not found.model_works


def test_one_lucky_split_or_three_lucky_pairs_do_not_vouch_for_a_model():
    def works(sizes, effect, scheme, seed=0):
        subject = subject_of(table_of(*simulated(sizes, 3, effect, seed)), scheme=scheme)
        return permutation_importance(subject, no_tick).model_works

    assert not works((3, 3), 9.0, "pair")
    assert sum(works((30, 30), 0.0, "holdout", seed) for seed in range(10)) <= 1
    assert works((30, 30), 2.0, "holdout")


def test_partial_dependence_recovers_the_effects(known):
    subject = subject_of(known, "linear")
    line, levels = (partial_dependence(subject, name, no_tick) for name in ("x0", "ward"))
    np.testing.assert_allclose(np.diff(line.means[:, 0]) / np.diff(line.grid), 3, atol=0.1)
    assert levels.levels == ("p", "q", "r")
    np.testing.assert_allclose(levels.means[:, 0] - levels.means[0, 0], [0, 0, 2], atol=0.2)


def test_the_learning_curve_gives_a_plain_answer(known):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(150, 60))
    hungry = table_of(values, values.sum(axis=1) + 3 * rng.normal(size=150))
    curves = [
        learning_curve(subject_of(each, "ridge"), no_tick) for each in (known, hungry, table_of(*simulated(100, 5)))
    ]
    assert [curve.trend for curve in curves] == [Trend.LEVEL, Trend.RISING, Trend.NO_SIGNAL]
    assert curves[0].rows.tolist() == [90, 180, 360, 540, 720]
    assert curves[1].training[0].mean() > curves[1].held_out[0].mean()


def test_the_learning_curve_skips_sizes_too_small_for_the_users_settings_and_refuses_a_handful():
    curve = learning_curve(subject_of(table_of(*simulated((25, 25), 3, 1.0)), "knn", k=15), no_tick)
    assert curve.rows.tolist() == [20, 30, 40]
    with pytest.raises(UserError, match="too few samples"):
        learning_curve(subject_of(table_of(*simulated((3, 3), 3))), no_tick)


@pytest.mark.parametrize("explain", [permutation_importance, learning_curve])
def test_explanations_can_be_cancelled(known, explain):
    def tick(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        explain(subject_of(known, "linear"), tick)


def test_the_sealed_part_is_the_latest_rows_and_no_fit_sees_it():
    values, labels = simulated(50, 2, 1.0)
    spec = in_time(replace(request("linear"), validation=Validation(sealed_share=0.2)))
    dataset = table_of(values, labels, day=np.arange(50.0))
    predictions, row_ids = sealed_predictions(dataset, spec, Decision(), Computing(), no_tick)
    assert row_ids.tolist() == list(range(40, 50))
    np.testing.assert_allclose(
        predictions.values, LinearRegression().fit(values[:40], labels[:40]).predict(values[40:])
    )
