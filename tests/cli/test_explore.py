import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from desktopml.cli.main import main
from tests.clouds import blobs

VALUES = blobs(np.random.default_rng(0), 45, 3, 3, 12)


@pytest.fixture
def explore(tmp_path, capsys):
    path = tmp_path / "blobs.csv"
    lines = (",".join([*map(repr, row), "pqr"[place % 3]]) for place, row in enumerate(VALUES.tolist()))
    path.write_text("\n".join(["a,b,c,kind", *lines]))

    def call(method, *words, status=0):
        assert main(["explore", method, str(path), *words]) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in words else printed.out + printed.err

    return call


def test_components(explore):
    result, peer = explore("pca", "--no-scale", "--json"), PCA().fit(VALUES)
    assert result["proportion"] == pytest.approx(peer.explained_variance_ratio_)
    assert np.array(result["loadings"]) == pytest.approx(peer.components_)
    assert "categories-left-out" in [finding["code"] for finding in result["findings"]]
    assert "Heaviest columns" in explore("pca")


def test_clusters(explore):
    result = explore("kmeans", "--max-k", "4", "--json")
    assert (result["suggested_k"], [each["k"] for each in result["solutions"]]) == (3, [2, 3, 4])
    assert result["clusters"] == result["clusters"][:3] * 15
    assert "(adjusted Rand index): 1.00" in explore("kmeans", "--max-k", "4", "--target", "kind")


def test_distances(explore):
    result = explore("distances", "--features", "a", "b", "--no-scale", "--distance", "minkowski", "--p", "4", "--json")
    assert np.array(result["matrix"]) == pytest.approx(cdist(VALUES[:, :2], VALUES[:, :2], "minkowski", p=4))
    assert "Best choice" in explore("distances")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("distances", "--distance", "jaccard"), "yes-or-no"),
        (("distances", "--distance", "minkowski", "--p", "0"), "--p cannot be"),
        (("distances", "--p", "3"), "--distance minkowski"),
        (("kmeans", "--k", "1"), "--k cannot be"),
        (("pca", "--target", "knid"), "Did you mean “kind”"),
    ],
)
def test_refusals(explore, words, cause):
    assert cause in explore(*words, status=2)


def test_a_saved_project_keeps_the_settings(explore, tmp_path, capsys):
    path = str(tmp_path / "kept.dml")
    first = explore("kmeans", "--no-scale", "--max-k", "3", "--ignore", "c", "--save", path, "--json")
    assert main(["explore", "kmeans", path, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == first
