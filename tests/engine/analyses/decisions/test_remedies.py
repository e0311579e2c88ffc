from dataclasses import replace

import numpy as np
import pytest

from desktopml.engine.analyses.decisions.assessment import assess_risks
from desktopml.engine.analyses.decisions.imbalance_comparison import (
    compare_remedies,
    needs_no_remedy,
    remedy_specs,
    run_remedies,
)
from desktopml.engine.analyses.decisions.rule import decision_from_costs
from desktopml.engine.modelling.pipeline.imbalance import balanced_weights, resampled
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.spec import Computing, Decision, Imbalance, Preparation, Validation
from tests.peers import logistic_peer
from tests.studies import request, simulated, table_of

CLASSES = ("a", "b")


def study(model, steps=None, **parameters):
    return replace(request(model, steps=steps, **parameters), validation=Validation.by("kfold", folds=3, repeats=1))


def trials_of(table, spec, decision):
    return run_remedies(table, remedy_specs(spec, spec.models[0], decision, CLASSES), computing=Computing(jobs=1))


def scores(table, spec):
    assessment = assess_risks(run_study(table, spec).models[0].predictions, False)
    return {key: estimate.value for key, estimate in assessment.scores.items()}


def test_balanced_weights_for_90_and_10():
    assert balanced_weights(np.array([90, 10])) == pytest.approx([0.555556, 5], abs=1e-6)


@pytest.mark.parametrize(
    ("steps", "peer_weights"),
    [
        (Preparation(imbalance=Imbalance.BALANCED), "balanced"),
        (Preparation(imbalance=Imbalance.CUSTOM, class_weights=(("b", 20.0),)), {0: 1, 1: 20}),
    ],
)
def test_weights_come_from_each_folds_training_rows(steps, peer_weights):
    values, labels = simulated((170, 31), 3, 0.6)
    result = run_study(table_of(values, labels), study("logistic", steps, penalty="none"))
    predictions = result.models[0].predictions
    for fold in range(3):
        train, held = result.plan.train_rows(fold), predictions.blocks == fold
        peer = logistic_peer(C=1e12, class_weight=peer_weights, tol=1e-10).fit(values[train], labels[train])
        assert predictions.risks[held] == pytest.approx(
            peer.predict_proba(values[predictions.rows[held]])[:, 1], abs=1e-4
        )


def test_resampling_evens_the_classes():
    labels = np.repeat([0, 1, 2], [20, 5, 3])
    more, fewer = (
        np.arange(len(labels)).repeat(resampled(way, labels[None], True, labels.max() + 1, 0)[0])
        for way in (Imbalance.OVERSAMPLE, Imbalance.UNDERSAMPLE)
    )
    assert (np.bincount(labels[more]).tolist(), len(set(more))) == ([20, 20, 20], 28)
    assert (np.bincount(labels[fewer]).tolist(), len(set(fewer))) == ([3, 3, 3], 9)


def test_oversampled_copies_never_reach_the_held_out_rows():
    # A nearest neighbour would find a leaked copy every time.
    spec = study("knn", Preparation(imbalance=Imbalance.OVERSAMPLE), k=1)
    assert scores(table_of(*simulated((540, 60), 5)), spec)["auroc"] == pytest.approx(0.5, abs=0.07)


def test_recalibration_undoes_the_inflation_of_weights_and_finds_nothing_in_noise():
    table, balanced = table_of(*simulated((900, 100), 3, 0.6)), Preparation(imbalance=Imbalance.BALANCED)
    mended = replace(balanced, recalibrate=True)
    assert scores(table, study("logistic", balanced))["observed_over_expected"] < 0.35
    assert scores(table, study("logistic", mended))["observed_over_expected"] == pytest.approx(1, abs=0.05)
    on_noise = scores(table_of(*simulated((540, 60), 5)), study("knn", mended, k=1))
    assert on_noise["brier"] == pytest.approx(0.09, abs=0.003)


def test_moving_the_threshold_saves_as_much_as_a_correction_and_keeps_the_risks():
    table, spec = table_of(*simulated((900, 100), 3, 0.6)), study("logistic")
    decision = decision_from_costs(1, 9, CLASSES, 1)
    studies = trials_of(table, spec, decision)
    comparison = compare_remedies(studies, table, decision)
    moved, plain = comparison.moved, comparison.moved.assessment.predictions
    acted, events = plain.risks >= 0.1, plain.truth == 1
    assert moved.total_cost == np.sum(acted & ~events) + 9 * np.sum(~acted & events)
    assert moved.total_cost < 0.75 * comparison.untouched.total_cost
    assert len(comparison.corrections) == 4
    for correction in comparison.corrections:
        assert (correction.ruled.rows == plain.rows).all()
        assert correction.total_cost == pytest.approx(moved.total_cost, rel=0.1)
        assert correction.assessment.scores["brier"].value > 2 * moved.assessment.scores["brier"].value
    assert compare_remedies(studies, table, Decision()).moved.total_cost == pytest.approx(moved.total_cost)


@pytest.mark.parametrize(("fewest", "size"), [(10, 200), (40, 400), (100, None)])
def test_a_long_table_is_sampled_while_its_rarest_class_allows_and_sealed_rows_stay_out(fewest, size, monkeypatch):
    monkeypatch.setattr("desktopml.engine.analyses.decisions.imbalance_comparison.MOST_ROWS", 200)
    monkeypatch.setattr("desktopml.engine.analyses.decisions.imbalance_comparison.FEWEST_OF_RAREST", fewest)
    table = table_of(*simulated((900, 100), 2, 0.6))
    spec = replace(study("lda"), validation=Validation.by("kfold", folds=3, repeats=1, sealed_share=0.2))
    studies = trials_of(table, spec, Decision())
    assert compare_remedies(studies, table, Decision()).sample_size == size
    assert set(studies.row_ids) <= set(run_study(table, spec).row_ids)


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_of_equal_classes_keeps_the_event(seed, monkeypatch):
    monkeypatch.setattr("desktopml.engine.analyses.decisions.imbalance_comparison.MOST_ROWS", 101)
    monkeypatch.setattr("desktopml.engine.analyses.decisions.imbalance_comparison.FEWEST_OF_RAREST", 10)
    table = table_of(*simulated((200, 200), 2, seed=seed))
    assert trials_of(table, study("lda"), Decision()).movable.predictions.positive == 1


def test_equal_classes_need_a_remedy_only_for_unequal_costs():
    even, uneven = (table_of(*simulated(sizes, 2)) for sizes in ((20, 21), (20, 40)))
    assert needs_no_remedy(even, study("lda"), Decision())
    assert not needs_no_remedy(uneven, study("lda"), Decision())
    assert not needs_no_remedy(even, study("lda"), decision_from_costs(1, 9, CLASSES, 1))


def test_a_model_without_probabilities_is_recalibrated_to_move_its_threshold():
    table, spec = table_of(*simulated((180, 20), 3, 0.6)), study("svm", kernel="rbf")
    comparison = compare_remedies(trials_of(table, spec, Decision()), table, Decision())
    assert comparison.moved.ruled.confusion[1, 1] > comparison.untouched.ruled.confusion[1, 1]
