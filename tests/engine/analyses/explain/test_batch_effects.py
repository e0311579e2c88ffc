import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from desktopml.engine.analyses.explain.coefficients import coefficients
from desktopml.engine.analyses.explain.importance import permutation_importance
from desktopml.engine.analyses.explain.refit import Refit
from desktopml.engine.modelling.design.design import study_design
from desktopml.engine.modelling.pipeline.setup import set_up
from desktopml.engine.progress import no_tick
from tests.batches import batched_spec, batched_table
from tests.peers import logistic_peer
from tests.studies import table_of

PLAIN = "logistic:penalty=none"


def fitted(table, model):
    spec = batched_spec(model)
    design = study_design(table, spec)
    return design, coefficients(design, spec)


def with_indicators(design):
    return np.column_stack([design.values, np.eye(design.batches.max() + 1)[design.batches]])


def reference(matrix, labels):
    return logistic_peer(C=1e12, fit_intercept=False, tol=1e-10, max_iter=5000).fit(matrix, labels).coef_


def codes(found):
    return {finding.code for finding in found.findings}


def test_odds_ratios_equal_those_of_a_fit_with_an_intercept_for_each_batch():
    design, found = fitted(batched_table(), PLAIN)
    matrix = with_indicators(design)
    weights = reference(matrix, design.labels == design.positive)[0]
    risks = expit(matrix @ weights)
    errors = np.sqrt(np.diag(np.linalg.inv(matrix.T * (risks * (1 - risks)) @ matrix)))
    intercept, *terms = found.terms
    assert [term.estimate for term in terms] == pytest.approx(weights[:3], abs=1e-5)
    assert [term.se for term in terms] == pytest.approx(errors[:3], rel=1e-4)
    assert intercept.estimate == pytest.approx(weights[3:][design.batches].mean(), abs=1e-5)
    assert terms[0].p > 0.05 > terms[1].p


def test_three_classes_are_adjusted_too():
    design, found = fitted(batched_table(classes=3), PLAIN)
    weights = reference(with_indicators(design), design.labels)[:, :3]
    own = [term.estimate for term in found.terms if term.name.startswith("x")]
    assert own == pytest.approx((weights[1:] - weights[0]).ravel(), abs=1e-4)


def test_slopes_lose_a_degree_of_freedom_for_each_batch_however_small():
    design, found = fitted(batched_table((2,) * 30, classes=0), "linear")
    matrix = with_indicators(design)
    weights, (squares,), *_ = np.linalg.lstsq(matrix, design.labels)
    errors = np.sqrt(np.diag(np.linalg.inv(matrix.T @ matrix)) * squares / 27)
    assert [term.p for term in found.terms[1:]] == pytest.approx(2 * stats.t.sf(abs(weights / errors), 27)[:3])


def test_a_batch_of_one_class_changes_no_estimate():
    whole, _ = fitted(batched_table(), PLAIN)
    labels, others = np.where(whole.batches == 0, 0, whole.labels), whole.batches > 0
    sites = np.array(list("pqr"))[whole.batches]
    _, found = fitted(table_of(whole.values, labels, site=sites), PLAIN)
    _, without = fitted(table_of(whole.values[others], labels[others], site=sites[others]), PLAIN)
    for term, other in zip(found.terms[1:], without.terms[1:], strict=True):
        assert (abs(term.estimate), term.se) == pytest.approx((abs(other.estimate), other.se), rel=1e-5)
    assert "separation" not in codes(found)


def test_a_column_that_only_repeats_the_batch_gets_no_estimate():
    _, found = fitted(batched_table(altitude=batched_table().column("site") * 310.5), PLAIN)
    assert [term.name for term in found.terms if np.isnan(term.estimate)] == ["altitude"]


@pytest.mark.parametrize(("sizes", "model"), [((4,) * 40, PLAIN), ((60, 60), "logistic")])
def test_coefficients_that_cannot_allow_for_the_batch_say_so_and_have_no_p(sizes, model):
    _, found = fitted(batched_table(sizes), model)
    assert np.isnan([term.p for term in found.terms]).all()
    assert codes(found) == {"no-inference", "batch-not-adjusted"}


def test_a_column_gains_no_importance_by_telling_the_batches_apart():
    found = permutation_importance(Refit(set_up(batched_table((200, 200)), batched_spec("logistic"))), no_tick)
    losses = dict(zip(found.names, found.mean, strict=True))
    assert losses["x1"] > 0.03 > 0.01 > abs(losses["x0"])
