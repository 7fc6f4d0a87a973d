import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitviewer.biped import body
from gaitviewer.biped.figure import JOINT, Figure
from gaitviewer.biped.fitting import outline
from gaitviewer.biped.fitting.bands import BAND_COUNT, BAND_DEPTH
from gaitviewer.biped.fitting.energy import COST_UNIT, Likelihood
from gaitviewer.biped.fitting.priors import build_flat_prior
from gaitviewer.biped.fitting.sampler import compute_joints, render_parts, score_poses
from gaitviewer.silhouette.walk import CROP_WIDTH
from gaitviewer.skeleton import HANDLES, SIDES

FROM_THE_SIDE = np.array([[1.0, 0, 0, 1, 0, 0, 0, 1]])
FROM_THE_FRONT = np.array([[0.0, -1, 1, 0, 0, 0, 0, 0]])
poses = st.tuples(st.floats(50, 62), st.floats(52, 60), *[st.floats(-0.7, 0.7)] * 7, *[st.just(0.0)] * 7).map(
    lambda pose: np.array([pose])
)
points = st.tuples(st.floats(-200, 600), st.floats(-200, 600))


def links(figure):
    pairs = [
        ("hip", "neck"),
        *((f"{s}_{a}", f"{s}_{b}") for s in SIDES for a, b in (("hip", "knee"), ("knee", "ankle"))),
    ]
    return [np.linalg.norm(np.subtract(figure.point(a), figure.point(b))) for a, b in pairs]


def test_a_level_thigh_and_a_hanging_shank():
    pose = np.zeros((1, body.POSE_SIZE))
    pose[0, [body.X, body.Y, body.POSE["right_thigh"]]] = 56, 55, np.pi / 2
    thigh, shank = body.SHAPE_MEAN[[body.THIGH_LENGTH, body.SHANK_LENGTH]]
    side, front = (compute_joints(view, body.SHAPE_MEAN, pose)[0, :, :2] for view in (FROM_THE_SIDE, FROM_THE_FRONT))
    assert side[JOINT["right_ankle"]] == pytest.approx((56 + thigh, 55 + shank))
    assert side[JOINT["left_ankle"]] == pytest.approx((56, 55 + thigh + shank))
    # From the front the level thigh has no length, and the walker's right is the picture's left.
    hips_px = body.SHAPE_MEAN[body.HALF_BREADTH]
    assert front[JOINT["right_knee"]] == pytest.approx((56 - 0.85 * hips_px, 55))
    assert front[JOINT["left_hip"]] == pytest.approx((56 + hips_px, 55))


@given(poses)
def test_overlapping_parts_pay_for_each_pixel_once(pose):
    """With every pixel costing 1, the energy is the area of the painted body."""
    sums = np.minimum(np.arange(CROP_WIDTH + 2), CROP_WIDTH) * COST_UNIT
    covering = np.tile(sums, (1, BAND_COUNT, 2, 1)).astype(np.int16)
    contour, weights = np.zeros((1, BAND_COUNT, CROP_WIDTH + 2), np.int16), np.zeros(outline.PART_COUNT)
    evidence = Likelihood(covering, contour, weights, np.zeros(1), 0.0, np.ones(1), FROM_THE_SIDE)
    area = (render_parts(FROM_THE_SIDE, body.SHAPE_MEAN.copy(), pose)[0] > 0).sum(axis=1) @ BAND_DEPTH
    energy = score_poses(evidence, build_flat_prior(1), body.SHAPE_MEAN.copy(), pose, np.zeros(1, np.int64))[0]
    assert energy == pytest.approx(area, rel=0.04)


@given(st.lists(st.tuples(st.sampled_from(HANDLES), points), min_size=1, max_size=4), st.sampled_from(SIDES))
def test_a_dragged_joint_arrives_and_limbs_keep_their_lengths(drags, direction):
    figure = start = Figure.striding((200, 200), 300, direction)
    for handle, to in drags:
        figure = figure.dragged(handle, to, keep_lengths=True)
        assert figure.point(handle) == pytest.approx(to, abs=1e-3)
    assert links(figure) == pytest.approx(links(start), abs=1e-3)


@pytest.mark.parametrize("direction", SIDES)
def test_a_lifted_ankle_bends_the_knee_forwards(direction):
    figure = Figure.striding((200, 200), 300, direction).dragged("left_ankle", (200, 280), keep_lengths=True)
    assert (figure.joints[JOINT["left_knee"], 0] - 200) * (1 if direction == "right" else -1) > 30
