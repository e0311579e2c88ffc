from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit, logit
from sklearn import metrics

from desktopml.engine.analyses.decisions.assessment import assess_risks
from desktopml.engine.analyses.decisions.calibration import calibration_of
from desktopml.engine.analyses.decisions.delong import delong_auroc, delong_test
from desktopml.engine.analyses.decisions.findings import calibration_findings
from desktopml.engine.analyses.decisions.pixel_columns import mosaic, pixel_positions
from desktopml.engine.analyses.decisions.risk_histogram import spread_of
from desktopml.engine.analyses.decisions.sweep import event_sweep, thinned_steps
from desktopml.engine.analyses.decisions.usefulness import Standing, standing_at, useful_range
from desktopml.engine.modelling.scores.intervals import Z
from desktopml.engine.spec import Preparation
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.data.samples import sample
from tests.peers import logistic_peer
from tests.risks import calibrated, from_risks


def calibration(predictions):
    return calibration_of(event_sweep(predictions))


@pytest.mark.parametrize(
    ("stretch", "shift", "words"),
    [(1, 0, None), (1.1, 0, None), (2, 1, "too extreme"), (0.5, -0.5, "too cautious"), (1, 1.5, "are off")],
)
def test_only_risks_that_are_clearly_wrong_get_a_warning(stretch, shift, words):
    for seed in range(5):
        true = calibrated(2000, seed=seed)
        assessment = assess_risks(from_risks(true.truth, expit(stretch * logit(true.risks) + shift)), fixed=True)
        found = [str(finding.message) for finding in calibration_findings(assessment, Preparation(), fixed=True)]
        assert [words in message for message in found] == [True] * bool(words)


def test_weighted_curves_with_ties_match_scikit_learn():
    true, weights = calibrated(400), np.random.default_rng(0).uniform(0.1, 1, 400)
    predictions = replace(from_risks(true.truth, true.risks.round(2)), weights=weights)
    sweep, pair = event_sweep(predictions), (predictions.truth, predictions.risks)
    false_alarms, found, _ = metrics.roc_curve(*pair, sample_weight=weights, drop_intermediate=False)
    assert sweep.false_alarm_rate[::-1] == pytest.approx(false_alarms)
    assert sweep.sensitivity[::-1] == pytest.approx(found)
    assert sweep.average_precision == pytest.approx(metrics.average_precision_score(*pair, sample_weight=weights))


def test_a_thinned_curve_keeps_its_area():
    predictions = calibrated(20_000)
    sweep = event_sweep(predictions)
    steps = thinned_steps(sweep.false_alarm_rate, sweep.sensitivity)
    area = metrics.auc(sweep.false_alarm_rate[steps], sweep.sensitivity[steps])
    assert len(steps) <= 401
    assert area == pytest.approx(metrics.roc_auc_score(predictions.truth, predictions.risks), abs=2e-4)


def test_net_benefit_on_worked_numbers():
    sweep = event_sweep(from_risks([1, 1, 0, 0, 0], [0.9, 0.1, 0.2, 0.3, 0.05]))
    assert sweep.net_benefit(np.array([0.2])) == pytest.approx(1 / 5 - 2 / 5 * 0.25)
    assert sweep.net_benefit_of_all(np.array([0.2])) == pytest.approx(2 / 5 - 3 / 5 * 0.25)


def test_standing_agrees_with_the_decision_curve():
    sweep, thresholds = event_sweep(calibrated(150)), np.arange(1, 100) / 100
    ahead = sweep.net_benefit(thresholds) > np.maximum(0, sweep.net_benefit_of_all(thresholds)) + 1e-12
    standings = [standing_at(sweep, *sweep.counts_at(at), at, 1.0) for at in thresholds]
    assert [standing > Standing.NO_BETTER for standing in standings] == ahead.tolist()


def test_noise_is_rarely_useful_and_true_risks_are():
    rng = np.random.default_rng(0)
    noise = [from_risks(rng.random(300) < 0.25, rng.beta(1, 3, 300)) for _ in range(200)]
    assert np.mean([useful_range(event_sweep(each), 1.0) is not None for each in noise]) <= 0.05
    low, high = useful_range(event_sweep(calibrated(300)), 1.0)
    assert low < 0.25 < high


def test_delong_matches_the_definition_by_pairs():
    true, rng = calibrated(80), np.random.default_rng(1)
    scores = [true.risks.round(1), (true.risks + rng.random(80)).round(1) / 2]
    events = true.truth == 1
    wins = np.array([(1 + np.sign(each[events, None] - each[~events])) / 2 for each in scores])
    covariance = np.cov(wins.mean(axis=2)) / events.sum() + np.cov(wins.mean(axis=1)) / (~events).sum()
    first, second = (from_risks(events, each) for each in scores)
    estimate = delong_auroc(first)
    assert estimate.value == pytest.approx(metrics.roc_auc_score(events, scores[0]))
    assert estimate.low == pytest.approx(estimate.value - Z * covariance[0, 0] ** 0.5)
    z = (wins[0].mean() - wins[1].mean()) / np.sqrt([1, -1] @ covariance @ [1, -1])
    assert delong_test(first, second).p == pytest.approx(2 * stats.norm.sf(abs(z)))
    assert delong_test(first, first).p == 1


def test_copies_of_a_row_in_one_group_add_no_certainty():
    once = calibrated(200)
    copied = from_risks(once.truth.repeat(5), once.risks.repeat(5), groups=np.arange(200).repeat(5))
    alone, grouped = assess_risks(once, True), assess_risks(copied, True)
    for key in ("auroc", "calibration_slope", "observed_over_expected"):
        assert grouped.scores[key].low == pytest.approx(alone.scores[key].low)
    assert grouped.useful_range == alone.useful_range


def test_a_perfect_ranking_of_six_rows_is_not_certain():
    estimate = delong_auroc(from_risks([0, 0, 0, 1, 1, 1], [0.1, 0.2, 0.3, 0.7, 0.8, 0.9]))
    assert estimate.value == 1
    assert estimate.low < 0.6


def test_intercept_and_slope_match_independent_fits():
    true = calibrated(2000)
    log_odds = 1.6 * logit(true.risks) + 0.7
    found = calibration(from_risks(true.truth, expit(log_odds)))
    peer = logistic_peer(C=1e12, tol=1e-10).fit(log_odds[:, None], true.truth)
    shift = optimize.brentq(lambda shift: np.sum(true.truth - expit(log_odds + shift)), -5, 5)
    assert found.slope.value == pytest.approx(peer.coef_[0, 0], rel=1e-5)
    assert found.slope.low < 1 / 1.6 < found.slope.high
    assert found.intercept.value == pytest.approx(shift)
    assert found.observed_over_expected.value == pytest.approx(true.truth.sum() / expit(log_odds).sum())


@pytest.mark.parametrize("seed", range(3))
def test_calibrated_rare_risks_draw_on_the_diagonal(seed):
    predictions = calibrated(200_000, 0.5, 25, seed)
    found = calibration(predictions)
    assert found.curve.risks.max() > np.quantile(predictions.risks, 0.995)
    for drawn in (found.curve, found.groups):
        assert np.abs(drawn.shares - drawn.risks).max() < 0.02


def test_the_curve_follows_a_bend_that_no_slope_describes():
    rng = np.random.default_rng(0)
    risks = rng.uniform(0.02, 0.98, 30_000)

    def true_risk(stated):
        return 0.1 + 2.4 * stated * (1 - stated)

    curve = calibration(from_risks(rng.random(len(risks)) < true_risk(risks), risks)).curve
    assert np.abs(curve.shares - true_risk(curve.risks)).max() < 0.04


@pytest.mark.parametrize(
    ("risks", "undefined"),
    [
        ([0.1, 0.2, 0.3, 0.7, 0.8, 0.9], {"slope"}),
        ([0.4] * 6, {"slope"}),
        ([0, 0, 1, 0, 1, 1], {"slope", "intercept"}),
        ([0] * 6, {"slope", "intercept", "observed_over_expected"}),
        ([0, 0.2, 1, 0, 0.8, 1], set()),
    ],
)
def test_degenerate_risks_leave_scores_undefined_without_failing(risks, undefined):
    found = calibration(from_risks([0, 0, 0, 1, 1, 1], risks))
    names = ("slope", "intercept", "observed_over_expected")
    assert {name for name in names if np.isnan(getattr(found, name).value)} == undefined
    assert np.isfinite(found.curve.shares).all()


def test_rare_events_are_spread_over_many_bars():
    rng = np.random.default_rng(0)
    risks = expit(rng.normal(-7, 2, 50_000))
    spread = spread_of(event_sweep(from_risks(rng.random(len(risks)) < risks, risks)), True)
    for shares in (spread.of_events, spread.of_others):
        assert shares.sum() == pytest.approx(1)
        assert shares.max() < 0.2


def test_pixels_are_told_from_genes_and_spectra():
    digits = sample("digits").load()
    pixels = pixel_positions(digits)
    picture = mosaic(digits, pixels, np.array([3, 7, 9]), 2, 1)
    assert picture[9:17, :8].ravel().tolist() == digits.values[9, pixels.ravel()].tolist()
    noise = np.random.default_rng(0).normal(size=(100, 100))
    for values in (noise, noise + 3 * noise[:, :1], noise.cumsum(axis=1)):
        assert pixel_positions(Dataset.from_columns({f"x{at}": values[:, at] for at in range(100)})) is None
