import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, silhouette_score

from desktopml.engine.analyses.explore.colouring import Colouring
from desktopml.engine.analyses.explore.kmeans import kmeans, kmeans_steps
from desktopml.engine.analyses.explore.profiles import cluster_profiles, cross_table
from desktopml.text import UserError
from tests.clouds import NOISES, blobs, cloud_space, clustering


@pytest.mark.parametrize("shape", [(90, 3), (25, 200)])
def test_solutions_are_as_tight_as_scikit_learns_and_score_alike(shape):
    values = blobs(np.random.default_rng(2), *shape, 3, 3)
    for solution in clustering(values, most=4, scale=False).solutions:
        assert solution.within <= KMeans(solution.k, n_init=10, random_state=0).fit(values).inertia_ * (1 + 1e-9)
        assert solution.silhouette == pytest.approx(silhouette_score(values, solution.labels))
        assert solution.calinski_harabasz == pytest.approx(calinski_harabasz_score(values, solution.labels))


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("shape", [(120, 2), (50, 6), (20, 300)])
def test_noise_has_no_clear_clusters(noise, shape):
    assert clustering(NOISES[noise](np.random.default_rng(7), shape), most=5).suggested_k == 1


@pytest.mark.parametrize(
    ("rows", "columns", "k", "apart"), [(150, 2, 3, 7), (24, 2, 3, 12), (80, 2, 2, 8), (100, 6, 5, 9), (30, 400, 3, 20)]
)
def test_separate_blobs_are_counted(rows, columns, k, apart):
    found = clustering(blobs(np.random.default_rng(3), rows, columns, k, apart))
    assert found.suggested_k == k
    assert adjusted_rand_score(np.arange(rows) % k, found.solution(None).labels) == 1


def test_blobs_in_whole_numbers_are_still_found():
    assert clustering(blobs(np.random.default_rng(0), 150, 2, 3, 8).round()).suggested_k == 3


def test_an_outlier_is_not_a_cluster():
    values = np.random.default_rng(0).normal(size=(60, 3))
    values[0] = 40
    found = clustering(values, most=4)
    assert (found.suggested_k, [finding.code for finding in found.findings]) == (1, ["outlier-cluster"])


def test_a_long_table_is_sampled_but_every_row_gets_a_cluster():
    values = blobs(np.random.default_rng(0), 30_000, 2, 3, 12) + 1e6
    found = clustering(values, most=3, scale=False)
    assert found.solution(None).sizes.tolist() == [10_000] * 3
    for each in found.solutions:
        assert each.calinski_harabasz == pytest.approx(calinski_harabasz_score(values, each.labels))
    assert [finding.code for finding in found.findings] == ["rows-sampled"]


def test_k_stops_at_the_number_of_distinct_rows():
    assert [each.k for each in clustering(np.array([[0.0, 1], [5, 2], [9, 9]] * 4)).solutions] == [2, 3]
    with pytest.raises(UserError, match="three rows"):
        clustering(np.eye(2))


@pytest.mark.parametrize("seed", range(4))
def test_steps_only_tighten_and_end_where_scikit_learn_does(seed):
    values = blobs(np.random.default_rng(seed), 100, 2, 4, 4)
    steps = kmeans_steps(values, 4, seed)
    assert (np.diff([step.within for step in steps[1:]]) <= 1e-9).all()
    assert steps[-1].within == pytest.approx(KMeans(4, init=steps[0].centres, n_init=1, tol=0).fit(values).inertia_)
    assert kmeans(values, 4)[1] <= steps[-1].within + 1e-9


def test_profiles_and_cross_tables():
    random = np.random.default_rng(0)
    values = random.normal(size=(60, 3)) + np.outer(np.arange(60) % 2, [0, 50, 0])
    solution = clustering(values, most=2, scale=False).solution(2)
    profiles = cluster_profiles(cloud_space(values), solution)
    assert profiles.terms[0] == 1
    assert profiles.means[0] == pytest.approx([values[solution.labels == label, 1].mean() for label in (0, 1)])
    other = np.append(random.integers(0, 3, 58), [np.nan, np.nan])
    crossed = cross_table(solution, Colouring("other", other, ("a", "b", "c")))
    assert crossed.counts.sum(axis=0).tolist() == [*np.bincount(other[:58].astype(int)), 2]
    assert crossed.agreement == pytest.approx(adjusted_rand_score(other[:58].astype(int), solution.labels[:58]))
    quartered = cross_table(solution, Colouring("number", np.arange(60.0)))
    assert (str(quartered.levels[1]), quartered.counts.sum(axis=0).tolist()) == ("15 to 29", [15] * 4)
