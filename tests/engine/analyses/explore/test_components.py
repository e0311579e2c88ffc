import numpy as np
import pytest
from sklearn.decomposition import PCA

from desktopml.engine.analyses.explore.components import noise_level, principal_components
from desktopml.engine.analyses.explore.space import make_space
from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.text import UserError
from tests.clouds import NOISES, cloud_space


def standing_out(values):
    space = cloud_space(values)
    return noise_level(space, principal_components(space.terms)).standing_out


@pytest.mark.parametrize("shape", [(40, 5), (12, 300)])
def test_components_match_scikit_learn(shape):
    values = np.random.default_rng(1).normal(5, 1, shape) * np.linspace(1, 4, shape[1])
    own, peer = principal_components(values), PCA(min(shape[0] - 1, shape[1]), svd_solver="full").fit(values)
    assert own.proportion == pytest.approx(peer.explained_variance_ratio_)
    assert own.loadings == pytest.approx(peer.components_, abs=1e-8)
    assert own.scores == pytest.approx(peer.transform(values), abs=1e-7)


@pytest.mark.parametrize("noise", ["gaussian", "skewed", "categories"])
def test_unrelated_columns_seldom_give_a_component(noise):
    tables = (NOISES[noise](np.random.default_rng(seed), (40, 8)) for seed in range(40))
    assert sum(standing_out(table) > 0 for table in tables) <= 6


def test_two_hidden_factors_give_two_components():
    random = np.random.default_rng(0)
    assert standing_out(random.normal(size=(80, 2)) @ random.normal(size=(2, 30)) + random.normal(size=(80, 30))) == 2


def test_labels_beside_measurements_stay_out_unless_asked_for():
    table = Dataset.from_columns({"a": [1.0, 2, np.nan, 9], "b": [4.0, 1, 3, 2], "kind": list("xyzx")})
    space = make_space(table, Columns(), scale=False)
    assert space.terms[:, 0].tolist() == [1, 2, 2, 9]
    assert [finding.code for finding in space.findings] == ["categories-left-out", "cells-filled"]
    assert make_space(table, Columns(), categories=True).terms.shape == (4, 5)
    assert make_space(table, Columns(features=("a", "kind"))).terms.shape == (4, 4)


def test_a_column_that_drowns_the_rest_is_named():
    values = np.random.default_rng(0).normal(size=(30, 3)) * [1, 100, 1]
    assert [finding.subjects for finding in cloud_space(values, scale=False).findings] == [("c1",)]
    assert not cloud_space(values).findings


def test_rows_that_are_all_alike_are_refused():
    with pytest.raises(UserError, match="All rows are alike"):
        cloud_space(np.ones((5, 2)))
