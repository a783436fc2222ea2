import numpy as np
import pytest
from pyod.models.abod import ABOD
from pyod.models.knn import KNN
from pyod.models.lof import LOF
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances

from hearthwatch.methods.outliers import find_outliers
from hearthwatch.methods.outliers_scores import METHODS, abod, dbscan, kmeans, knn, lof
from hearthwatch.model.errors import NotEnoughError

every_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(params=range(4))
def points(request):
    rng = np.random.default_rng(request.param)
    columns = 2 + 3 * request.param
    return rng.normal(size=(30, columns)), rng.normal(0, 2, (12, columns))


@pytest.mark.parametrize(("ours", "theirs"), [(knn, KNN), (lof, LOF)])
def test_neighbour_scores_agree_with_pyod(ours, theirs, points):
    known, new = points
    np.testing.assert_allclose(ours(known, new, 5).scores, theirs(n_neighbors=5).fit(known).decision_function(new))


def test_abod_agrees_with_pyod(points):
    known, new = points
    expected = ABOD(n_neighbors=10).fit(known).decision_function(new)
    np.testing.assert_allclose(-(abod(known, new, 5).scores ** -4), expected, rtol=1e-6)


def test_kmeans_agrees_with_scikit_learn(points):
    known, new = points
    known[::2] += 10
    model = KMeans(2, random_state=0).fit(known)
    expected = model.transform(new).min(axis=1) / model.transform(known).min(axis=1).max()
    np.testing.assert_allclose(kmeans(known, new, 5).scores, expected)


def test_dbscan_calls_noise_what_no_core_point_reaches(points):
    known, new = points
    radius = knn(known, new, 5).limit
    cores = known[(pairwise_distances(known) <= radius).sum(axis=1) > 5]
    noise = (pairwise_distances(new, cores) > radius).all(axis=1)
    assert (dbscan(known, new, 5).scores > 1).tolist() == noise.tolist()


@every_method
def test_a_far_value_is_flagged_with_the_same_score_alone_and_in_a_batch(method):
    rng = np.random.default_rng(0)
    known, batch = rng.normal(size=(100, 1)), np.vstack([[1000.0], rng.normal(size=(20, 1)), [999.0]])
    alone, together = find_outliers(method, known, batch[:1]), find_outliers(method, known, batch)
    assert alone.flagged[0] and together.flagged[0]
    assert alone.scores[0] == pytest.approx(together.scores[0], rel=1e-12)


@every_method
@pytest.mark.parametrize("constant", [0.0, 0.1])
def test_a_constant_baseline_gives_finite_scores(method, constant):
    found = find_outliers(method, np.full((100, 2), constant), np.array([[constant, constant], [constant, 1000]]))
    assert np.isfinite([*found.scores, found.limit]).all()
    assert found.flagged.tolist() == [False, True]
    assert found.reasons(1) == [1]


@every_method
def test_the_reasons_are_the_columns_that_moved_whatever_their_units(method):
    known = np.random.default_rng(1).normal(size=(40, 5)) * [1000, 1, 0.01, 1, 1]
    known[::9, 1] = known[5:, 4] = np.nan
    found = find_outliers(method, known, np.array([[500, np.nan, -0.12, 9, 99]]))
    assert found.flagged[0]
    assert found.reasons(0) == [2, 3]
    assert found.departures[0, 2] < 0 < found.departures[0, 3]


@every_method
def test_a_known_outlier_does_not_excuse_the_next(method):
    known = np.random.default_rng(2).normal(size=(40, 3))
    known[0] = 30
    assert find_outliers(method, known, np.full((1, 3), 31.0)).flagged[0]


@pytest.mark.parametrize("known", [np.ones((5, 2)), np.full((20, 2), np.nan)])
def test_too_little_is_said_to_be_so(known):
    with pytest.raises(NotEnoughError):
        find_outliers("knn", known, np.ones((1, 2)))
