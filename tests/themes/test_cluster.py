import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from baobian.themes.cluster import average_linkage, means, nearest, representatives
from baobian.themes.space import NONE, pack, unit


@pytest.mark.parametrize("threshold", [0.0, 0.3, 0.7])
def test_average_linkage_agrees_with_scipy(threshold):
    vectors = unit(np.random.default_rng(0).normal(size=(200, 6)))
    labels = fcluster(linkage(vectors, "average", "cosine"), 1 - threshold, "distance")
    clusters = average_linkage(vectors, threshold)
    assert {tuple(each) for each in clusters} == {tuple(np.flatnonzero(labels == label)) for label in labels}
    assert list(map(len, clusters)) == sorted(map(len, clusters), reverse=True)


def test_copies_and_nothing_are_clustered():
    vectors = np.eye(3, dtype=np.float32)[[0, 1, 0, 0, 1, 2]]
    assert [each.tolist() for each in average_linkage(vectors, 0.5)] == [[0, 2, 3], [1, 4], [5]]
    assert average_linkage(vectors[:0], 0.5) == []


def test_a_vector_that_is_near_no_cluster_is_left_out():
    vectors = unit(np.array([[1, 0, 0], [0, 1, 0], [1, 3, 0], [1, 0, 4]])).__getitem__
    centres = means(vectors, [np.array([0]), np.array([1])])
    assert nearest(vectors, np.arange(4), centres, 0.5).tolist() == [0, 1, 1, NONE]


def test_representatives_do_not_repeat_one_another():
    assert representatives(np.eye(2, dtype=np.float32)[[0, 1, 1, 1, 0]], 5) == [1, 0]


def test_packing_keeps_the_cosines():
    about = np.random.default_rng(0).normal(size=(50, 224))
    exact = np.hstack([unit(about[:, :96]), unit(about[:, 96:])])
    packed = unit(pack(about))
    assert np.abs(unit(packed[:, :96]) @ unit(packed[:, :96]).T - exact[:, :96] @ exact[:, :96].T).max() < 0.02
