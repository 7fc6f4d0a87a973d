import numpy as np
import pytest
from sklearn.decomposition import PCA

from gaitviewer.sopf.space import Space


def distributions(count):
    random = np.random.default_rng(0)
    return (random.dirichlet(np.full(15, 0.5), count) @ random.dirichlet(np.ones(900), 15)).reshape(-1, 30, 30)


@pytest.mark.parametrize("count", [40, 950])
def test_the_space_is_the_pca_of_the_square_roots(count):
    frames = distributions(count)
    space, reference = Space.learn(frames), PCA(10, svd_solver="full").fit(np.sqrt(frames).reshape(count, -1))
    assert space.eigenvalues == pytest.approx(reference.explained_variance_, rel=1e-3)
    assert np.abs(space.eigen_images.reshape(10, -1) @ reference.components_.T) == pytest.approx(np.eye(10), abs=0.01)


def test_distance_in_the_space_follows_the_bhattacharyya_distance():
    frames = distributions(8)
    trace = Space.learn(frames).project(frames)
    bhattacharyya = -np.log(np.sqrt(frames[0] * frames).sum(axis=(1, 2)))
    assert np.square(trace - trace[0]).sum(axis=1) == pytest.approx(2 - 2 * np.exp(-bhattacharyya), abs=1e-5)


def test_too_few_frames_leave_the_last_dimensions_empty():
    frames = distributions(3)
    space = Space.learn(frames)
    assert np.count_nonzero(space.eigenvalues) == 2
    assert space.project(frames).shape == (3, 10)


def test_the_order_of_the_frames_flips_no_axis():
    frames = distributions(40)
    assert Space.learn(frames[::-1]).eigen_images == pytest.approx(Space.learn(frames).eigen_images, abs=1e-3)
