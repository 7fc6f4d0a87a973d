"""The double-stance fit: the body's shape, from the frame in which the legs are furthest apart."""

from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.priors import (
    JointTargets,
    build_flat_prior,
    build_shape_prior,
    hold_joints,
    measure_size,
    near_side_of,
    to_crop_targets,
)
from gaitviewer.biped.fitting.proposals import SHAPE_STEPS, select_steps
from gaitviewer.biped.fitting.sampler import compute_joints, sample_poses, sample_shape, score_poses
from gaitviewer.biped.fitting.sides import FLAT_SHAPE
from gaitviewer.biped.projection import FORWARD
from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.corrections.entries import WIDTHS, DrawnBody
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, CROP_WIDTH, GROUND_Y, Walk

_HIP_ROW = round(GROUND_Y - 0.52 * BODY_PX)
_LEG_ROWS = slice(round(GROUND_Y - 0.42 * BODY_PX), round(GROUND_Y - 0.05 * BODY_PX))
_TEMPERATURES = np.geomspace(12, 0.3, 6)
_SHAPE_PRIOR_WEIGHT = 4.0
_ONLY_FRAME = np.zeros(1, np.int64)
_ONE_FRAME_CANNOT_TELL = (body.HALF_BREADTH, body.NEAR_FOOT_DROP, body.NEAR_LEG_FORWARD)

SET_BY_HAND = (body.TRUNK, body.THIGH, body.SHANK, *range(body.TRUNK_TOP, body.SHANK_BOTTOM + 1))


class BodyEstimate(NamedTuple):
    """A body in one frame."""

    row: int  # of the frame in its walk
    shape: Floats
    pose: Floats
    ceiling: float = 0.0  # the row above which a hand has shown that the outline is not the person


def choose_frame(walk: Walk) -> int:
    """Of the double stances, the one whose silhouette is whole, ordinary and furthest from the picture's edges."""
    off_beat = np.abs(walk.step_phase - np.round(walk.step_phase))
    areas = walk.masks[:, ::2, ::2].sum(axis=(1, 2), dtype=np.uint32)
    usual_area = np.median(areas[off_beat <= max(off_beat.min(), 0.15)]) + 1
    room = np.minimum(walk.origins[:, 0], walk.picture_size[0] - walk.origins[:, 0]) / (BODY_PX * walk.scales)
    off_centre = np.abs(walk.origins[:, 0] / walk.picture_size[0] - 0.5)
    faults = 3 * off_beat + 2 * np.abs(areas / usual_area - 1) + 0.5 * off_centre + 5 * np.maximum(0.4 - room, 0)
    return int(np.argmin(faults + 2 * ~walk.seen))


def estimate_rough_pose(mask: Pixels) -> Floats:
    """From three regions: the main axis of the upper body, and of each leg taken as straight."""
    columns = np.nonzero(mask > 127)[1]
    middle = int(np.median(columns)) if len(columns) else CROP_WIDTH // 2
    lean = -_find_axis(mask[:_HIP_ROW], 0.0)
    front, back = _find_axis(mask[_LEG_ROWS, middle:], 0.3), _find_axis(mask[_LEG_ROWS, :middle], -0.3)
    x = middle + 0.5 if abs(middle - CENTRE_X) < BODY_PX / 4 else CENTRE_X
    return np.array([x, _HIP_ROW, lean, front, front, front, back, back, back])


def _find_axis(region: Pixels, if_empty: float) -> float:
    """Elevation of the axis of least second moment, positive when its lower end leads."""
    moments = cv2.moments(np.ascontiguousarray(region))
    if not moments["m00"]:
        return if_empty
    return float(np.clip(0.5 * np.arctan2(2 * moments["mu11"], moments["mu02"] - moments["mu20"]), -0.7, 0.7))


def fit_double_stance(walk: Walk, views: Floats) -> BodyEstimate:
    index = choose_frame(walk)
    return refine_body(walk, views, BodyEstimate(index, FLAT_SHAPE, estimate_rough_pose(walk.masks[index])))


def refine_body(
    walk: Walk, views: Floats, start: BodyEstimate, boldness: float = 1.0, held: JointTargets | None = None
) -> BodyEstimate:
    """Metropolis-Hastings on contour distance and area, over shape and pose in turn.

    With joints held, only what a hand cannot set is fitted.
    """
    likelihood = Observations(walk, views, slice(start.row, start.row + 1), start.ceiling).build_contour_likelihood()
    shape, poses, prior = start.shape.copy(), start.pose[None].copy(), build_flat_prior(1)
    hold_joints(prior, 0, held or {})
    shape_prior = build_shape_prior(shape, measure_size(shape), 1 if held else _SHAPE_PRIOR_WEIGHT)
    steps = select_steps(SHAPE_STEPS, _ONE_FRAME_CANNOT_TELL + (SET_BY_HAND if held else ()))
    shape_prior[0, list(SET_BY_HAND)] = shape[list(SET_BY_HAND)]
    best, least = start, np.inf
    for seed, temperature in enumerate(boldness * _TEMPERATURES):
        schedule = np.array([[temperature, 0.6 * np.sqrt(temperature) + 0.5]])
        sample_poses(likelihood, prior, shape, poses, _ONLY_FRAME, schedule, 14, seed)
        sample_shape(likelihood, prior, shape, poses, _ONLY_FRAME, shape_prior, steps, 3, temperature, seed)
        energy = (
            score_poses(likelihood, prior, shape, poses, _ONLY_FRAME)[0]
            + shape_prior[1] @ (shape - shape_prior[0]) ** 2
        )
        if energy < least:
            best, least = start._replace(shape=shape.copy(), pose=poses[0].copy()), energy
    return best


def solve_drawn_body(walk: Walk, views: Floats, stance: DrawnBody) -> BodyEstimate:
    """The body that a user has drawn, with an ordinary head and feet."""
    index = stance.frame - walk.first_frame
    joints = to_crop_targets(walk, stance.frame, stance.joints, near_side_of(walk))
    shape, pose = body.SHAPE_MEAN.copy(), np.array([*joints[body.HIP], *np.zeros(body.POSE_SIZE - 2)])
    shape[body.SHAPE_WIDTHS] = np.array([stance.widths_px[width] for width in WIDTHS]) / walk.scales[index]
    thighs, shanks = [body.NEAR_THIGH, body.FAR_THIGH], [body.NEAR_SHANK, body.FAR_SHANK]
    knees, ankles = ([body.NEAR_LEG + joint, body.FAR_LEG + joint] for joint in (body.KNEE, body.ANKLE))
    # Perspective is undone by correcting the sagittal joints by their error in the crop, a few times over.
    for _ in range(6):
        now = compute_joints(views[index : index + 1], shape, pose[None])[0]
        for joint, point in joints.items():
            now[joint, 2:] += (point - now[joint, :2]) / (views[index, FORWARD], 1)
        flat = now[:, 2:]
        trunk, thigh, shank = (
            -flat[body.NECK],
            flat[knees] - flat[[body.NEAR_LEG, body.FAR_LEG]],
            flat[ankles] - flat[knees],
        )
        lengths = [np.linalg.norm(link, axis=-1).mean() for link in (trunk, thigh, shank)]
        shape[[body.TRUNK, body.THIGH, body.SHANK]] = np.clip(lengths, 2, BODY_PX)
        pose[body.LEAN], pose[thighs], pose[shanks] = -np.arctan2(*trunk), np.arctan2(*thigh.T), np.arctan2(*shank.T)
    pose[[body.NEAR_FOOT, body.FAR_FOOT]] = pose[shanks]
    shape[body.HEAD_UP :] *= measure_size(shape)
    crown = joints[body.NECK][1] - shape[body.HEAD_UP] - shape[body.HEAD_RADIUS]
    return BodyEstimate(index, shape, pose, float(np.clip(crown, 0, _HIP_ROW)))
