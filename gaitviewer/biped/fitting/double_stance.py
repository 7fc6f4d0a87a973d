"""The double-stance fit: the body's shape, from the frame in which the legs are furthest apart."""

from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.outline import SHAPE_BREADTHS
from gaitviewer.biped.fitting.priors import JointTargets, build_flat_prior, build_shape_prior, hold_joints, measure_size
from gaitviewer.biped.fitting.proposals import select_steps
from gaitviewer.biped.fitting.sampler import sample_poses, sample_shape, score_poses
from gaitviewer.biped.fitting.sides import FLAT_SHAPE, legs_show_apart
from gaitviewer.biped.projection import FORWARD, SAGITTAL_SHARE
from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, CROP_WIDTH, GROUND_Y, Walk

HIP_ROW = round(GROUND_Y - 0.52 * BODY_PX)
SET_BY_HAND = sorted({*body.SHAPE_LENGTHS, *body.SHAPE_WIDTHS})

_LEG_ROWS = slice(round(GROUND_Y - 0.42 * BODY_PX), round(GROUND_Y - 0.05 * BODY_PX))
_USUAL_SPLAY, _STEEPEST_AXIS = 0.3, 0.7  # radians
_TEMPERATURES = np.geomspace(12, 0.3, 6)
_STEP_SIZES = 0.6, 0.5  # for the temperature's square root, and at no temperature
_POSE_REPEATS, _SHAPE_REPEATS = 14, 3
_SHAPE_PRIOR_WEIGHT = 4.0
_ONLY_FRAME = np.zeros(1, np.int64)
_ONE_FRAME_CANNOT_TELL = [*body.SHAPE_SIGNED, *body.SHAPE_CAMERA]

_ON_THE_BEAT = 0.15  # steps from the widest stride
_ENOUGH_ROOM = 0.4  # body heights from the picture's edge
# What counts against a frame: off the beat, an unusual area, off centre, too little room, hidden, and not side on.
_FAULT_WEIGHTS = (3, 2, 0.5, 5, 2, 2)


class BodyEstimate(NamedTuple):
    """A body in one frame."""

    row: int  # of the frame in its walk
    shape: Floats
    pose: Floats
    ceiling: float = 0.0  # the row above which a hand has shown that the outline is not the person


def fit_double_stance(walk: Walk, views: Floats, as_published: bool = False) -> BodyEstimate:
    row = choose_frame(walk, views)
    shape = body.SHAPE_MEAN if legs_show_apart(walk, views) else FLAT_SHAPE
    rough = BodyEstimate(row, shape, estimate_rough_pose(walk.masks[row], views[row, FORWARD]))
    return refine_body(walk, views, rough, as_published=as_published)


def choose_frame(walk: Walk, views: Floats) -> int:
    """Return the double stance whose silhouette is whole, ordinary, side on and furthest from the picture's edges."""
    off_beat = np.abs(walk.step_phase - np.round(walk.step_phase))
    areas = walk.masks[:, ::2, ::2].sum(axis=(1, 2), dtype=np.uint32)
    usual_area = np.median(areas[off_beat <= max(off_beat.min(), _ON_THE_BEAT)]) + 1
    room = np.minimum(walk.origins[:, 0], walk.picture_size[0] - walk.origins[:, 0]) / (BODY_PX * walk.scales)
    faults = (
        off_beat,
        np.abs(areas / usual_area - 1),
        np.abs(walk.origins[:, 0] / walk.picture_size[0] - 0.5),
        np.maximum(_ENOUGH_ROOM - room, 0),
        ~walk.seen,
        1 - views[:, SAGITTAL_SHARE],
    )
    return int(np.argmin(np.dot(_FAULT_WEIGHTS, faults)))


def estimate_rough_pose(mask: Pixels, forward: float) -> Floats:
    """Return a pose from three regions: the main axis of the upper body, and of each leg taken as straight.

    `forward` is the crop's x for a unit forwards.
    """
    columns = np.nonzero(mask > 127)[1]
    middle = int(np.median(columns)) if len(columns) else CROP_WIDTH // 2
    pose = np.zeros(body.POSE_SIZE)
    pose[[body.X, body.Y]] = middle + 0.5 if abs(middle - CENTRE_X) < BODY_PX / 4 else CENTRE_X, HIP_ROW
    pose[body.TRUNK] = forward * _find_axis(mask[:HIP_ROW], 0.0)
    pose[body.LEGS[0]] = forward * _find_axis(mask[_LEG_ROWS, :middle], -_USUAL_SPLAY)
    pose[body.LEGS[1]] = forward * _find_axis(mask[_LEG_ROWS, middle:], _USUAL_SPLAY)
    return pose


def _find_axis(region: Pixels, if_empty: float) -> float:
    """Return the elevation of the axis of least second moment, positive when its lower end is to the right."""
    moments = cv2.moments(np.ascontiguousarray(region))
    if not moments["m00"]:
        return if_empty
    axis = np.arctan2(2 * moments["mu11"], moments["mu02"] - moments["mu20"]) / 2
    return float(np.clip(axis, -_STEEPEST_AXIS, _STEEPEST_AXIS))


def refine_body(
    walk: Walk,
    views: Floats,
    start: BodyEstimate,
    heat: float = 1.0,
    held: JointTargets | None = None,
    as_published: bool = False,
) -> BodyEstimate:
    """Return the best body that Metropolis-Hastings finds on contour distance and area, over shape and pose in turn.

    With joints held, only what a hand cannot set is fitted.
    """
    observed = Observations(walk, views, slice(start.row, start.row + 1), start.ceiling)
    likelihood = observed.build_contour_likelihood(saturating=not as_published)
    shape, poses, prior = start.shape.copy(), start.pose[None].copy(), build_flat_prior(1)
    hold_joints(prior, 0, held or {})
    # What the view hides stays near where it starts.
    prior.expected[0] = start.pose
    prior.spread[body.TRUNK : body.TRUNK_TILT] = _USUAL_SPLAY / max(1 - views[start.row, SAGITTAL_SHARE], 1e-3) ** 2
    shape_prior = build_shape_prior(shape, measure_size(shape), 1 if held else _SHAPE_PRIOR_WEIGHT)
    shape_prior[0, SET_BY_HAND + SHAPE_BREADTHS] = shape[SET_BY_HAND + SHAPE_BREADTHS]
    steps = select_steps(_ONE_FRAME_CANNOT_TELL + (SET_BY_HAND if held else []))
    best, least = start, np.inf
    for seed, temperature in enumerate(heat * _TEMPERATURES):
        schedule = np.array([[temperature, np.polyval(_STEP_SIZES, np.sqrt(temperature))]])
        sample_poses(likelihood, prior, shape, poses, _ONLY_FRAME, schedule, _POSE_REPEATS, seed)
        sample_shape(
            likelihood, prior, shape, poses, _ONLY_FRAME, shape_prior, steps, _SHAPE_REPEATS, temperature, seed
        )
        energy = score_poses(likelihood, prior, shape, poses, _ONLY_FRAME)[0]
        energy += shape_prior[1] @ (shape - shape_prior[0]) ** 2
        if energy < least:
            best, least = start._replace(shape=shape.copy(), pose=poses[0].copy()), energy
    return best
