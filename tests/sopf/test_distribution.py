import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitviewer.sopf.distribution import BINS, compute_distribution
from gaitviewer.sopf.edges import Edges, find_moving_edges, find_outline_edges


def disc(radius, centre=(56, 60)):
    return cv2.circle(np.zeros((120, 112), np.uint8), centre, radius, 255, -1, cv2.LINE_AA)


def scattered(seed, count):
    random = np.random.default_rng(seed)
    return Edges(random.uniform(0, 90, (count, 2)), random.uniform(-np.pi, np.pi, count))


def test_one_pair_falls_in_the_bin_of_its_distance_and_turn():
    # 50 px apart of 96 is 15.6 bins; 170° and -160° are 30° apart across the wrap, and a little more is in bin 5.
    pair = Edges(np.array([[0.0, 0], [30, 40]]), np.radians([170, -159]))
    assert compute_distribution(pair, 96)[15, 5] == 1


@given(st.integers(0, 1000), st.integers(2, 200))
def test_every_pair_is_counted_as_numpy_counts_it(seed, count):
    edges, (one, other) = scattered(seed, count), np.triu_indices(count, 1)
    apart = np.linalg.norm(edges.points[one] - edges.points[other], axis=1) / 96
    turn = np.abs(np.angle(np.exp(1j * (edges.directions_rad[one] - edges.directions_rad[other]))))
    counts = np.histogram2d(np.minimum(apart, 1), turn, BINS, ((0, 1), (0, np.pi)))[0]
    # Single precision may put a pair on the other side of a bin's edge.
    assert np.abs(compute_distribution(edges, 96) * len(one) - counts).sum() < 2.01


@given(st.floats(-np.pi, np.pi), st.floats(0.3, 3))
def test_turning_moving_and_scaling_the_person_change_nothing(turn, scale):
    edges = scattered(0, 150)
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    moved = Edges(scale * edges.points @ rotation + 17, np.angle(np.exp(1j * (edges.directions_rad + turn))))
    assert np.abs(compute_distribution(moved, 96 * scale) - compute_distribution(edges, 96)).sum() < 0.002


def test_a_circle_gives_the_chord_of_each_angle():
    distribution = compute_distribution(find_outline_edges(disc(40)), 96)
    turns = (np.arange(BINS) + 0.5) * np.pi / BINS
    distances = (np.arange(BINS) + 0.5) * 96 / BINS @ distribution / distribution.sum(axis=0)
    assert distances[2:] == pytest.approx(80 * np.sin(turns[2:] / 2), abs=2.5)


def test_an_empty_mask_gives_zeros():
    assert not compute_distribution(find_outline_edges(np.zeros((120, 112), np.uint8)), 96).any()


def test_moving_edges_include_the_inside_and_leave_out_the_scene():
    picture = np.dstack([disc(30) // 2 + disc(10) // 3] * 3)
    picture[:, 100:] = 200
    radii = np.linalg.norm(find_moving_edges(picture, disc(30)).points - (56.5, 60.5), axis=1)
    on_inner, on_outer = np.abs(radii - 10) < 2, np.abs(radii - 30) < 2
    assert on_inner.sum() > 50 and on_outer.sum() > 150 and (on_inner | on_outer).all()
