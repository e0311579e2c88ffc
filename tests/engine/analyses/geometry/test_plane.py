import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from desktopml.engine.analyses.explore.colouring import colouring_of
from desktopml.engine.analyses.geometry.generators import generate, points_table
from desktopml.engine.analyses.geometry.metric import contour, try_axioms
from desktopml.engine.analyses.geometry.neighbours import neighbourhood
from desktopml.engine.analyses.geometry.plane import column_plane, telling_pair
from desktopml.engine.analyses.geometry.regions import decision_regions
from desktopml.engine.spec import ModelSpec
from desktopml.engine.tables.data.dataset import Dataset

MEASURES = [("euclidean", 2), ("manhattan", 2), ("chebyshev", 2), ("minkowski", 3), ("cosine", 2)]


def plane_of(pattern, scale=True, stretch=1, noise=0.8):
    points, labels = generate(pattern, 120, noise)
    table = points_table(points * (1, stretch), labels)
    return column_plane(table, "x", "y", colouring_of(table, "class"), scale)


@pytest.mark.parametrize(("distance", "p"), MEASURES)
@pytest.mark.parametrize("scale", [True, False])
def test_neighbours_and_votes_match_scikit_learn(distance, p, scale):
    plane = plane_of("blobs", scale, stretch=30)
    scaler = StandardScaler(with_mean=scale, with_std=scale).fit(plane.points)
    peer = KNeighborsClassifier(9, metric=distance, p=p).fit(scaler.transform(plane.points), plane.colouring.values)
    for shares in np.random.default_rng(0).random((5, 2)):
        found, query = (
            neighbourhood(plane, plane.place(shares), 9, distance, p),
            scaler.transform([plane.place(shares)]),
        )
        assert found.rows.tolist() == peer.kneighbors(query)[1][0].tolist()
        assert found.vote == pytest.approx(peer.predict_proba(query)[0])


@pytest.mark.parametrize("p", [0.2, 0.5, 1, 2, 7, 50])
def test_a_contour_keeps_its_distance(p):
    assert np.linalg.norm(contour(np.zeros(2), 2, "minkowski", p, 0), p, axis=1) == pytest.approx(2)


def test_the_triangle_inequality_fails_below_one_and_for_cosine():
    below = try_axioms(np.array([[0.0, 0], [1, 1], [1, 0]]), "minkowski", 0.5)
    assert (below.triangle, below.direct, sum(below.legs)) == (False, pytest.approx(4), pytest.approx(2))
    assert not try_axioms(np.array([[1.0, 0], [0, 1], [1, 1]]), "cosine", 2).triangle
    assert try_axioms(np.array([[1.0, 2], [2, 4], [1, 0]]), "cosine", 2).confused == (0, 1)


@pytest.mark.parametrize(("distance", "p"), MEASURES[:4])
def test_metrics_pass_on_any_three_points(distance, p):
    for points in np.random.default_rng(0).integers(-3, 4, (100, 3, 2)).astype(float):
        axioms = try_axioms(points, distance, p)
        assert (axioms.triangle, axioms.symmetric, axioms.non_negative, axioms.confused) == (True, True, True, None)


@pytest.mark.parametrize("k", [1, 7])
def test_regions_match_a_prediction_at_every_cell(k):
    plane = plane_of("moons", stretch=30)
    predicted = decision_regions(plane, ModelSpec("knn", (("k", k),))).predicted
    x, y = (low + (high - low) * (np.arange(len(predicted)) + 0.5) / len(predicted) for low, high in plane.limits)
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(plane.points, plane.colouring.values)
    assert np.mean(predicted.ravel() == peer.predict(np.dstack(np.meshgrid(x, y)).reshape(-1, 2))) > 0.999


def test_margins_and_support_vectors_are_the_machines_own():
    plane = plane_of("diagonal", scale=False)
    regions, peer = decision_regions(plane, ModelSpec("svm")), SVC(kernel="linear", tol=1e-8)
    peer.fit(plane.points, plane.colouring.values)
    assert sorted(regions.support_rows) == sorted(peer.support_)
    for line, score in ((regions.margins, 1), (regions.boundary, 0)):
        assert np.abs(peer.decision_function(line[~np.isnan(line[:, 0])])) == pytest.approx(score, abs=1e-3)


def test_a_tree_learns_xor_and_a_straight_boundary_cannot():
    plane = plane_of("xor", noise=0)
    assert decision_regions(plane, ModelSpec("logistic")).training_score < 0.8
    assert decision_regions(plane, ModelSpec("tree", (("max_depth", 6), ("prune", 0)))).training_score > 0.9


def test_the_first_axes_are_the_columns_most_related_to_the_target():
    classes, values = np.arange(90) % 3, np.random.default_rng(0).normal(size=(4, 90))
    values[[1, 3]] += 3 * classes
    values[0], values[1, :9] = np.nan, np.nan
    table = Dataset.from_columns(dict(zip("abcd", values, strict=True)) | {"kind": classes.astype(str)})
    assert telling_pair(table, tuple("abcd"), "kind") == ("b", "d")
    assert telling_pair(table, tuple("abcd"), None) == ("a", "b")
