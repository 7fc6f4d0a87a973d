"""The double-stance fit: the body's shape, from the frame in which the legs are furthest apart."""

from collections.abc import Iterable, Iterator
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
_SWEEPS = (  # how many over the pose and over the shape are done, after each sweep at one temperature
    *((done + 1, 0) for done in range(_POSE_REPEATS)),
    *((_POSE_REPEATS, done + 1) for done in range(_SHAPE_REPEATS)),
)
_SHAPE_PRIOR_WEIGHT = 4.0
_ONLY_FRAME = np.zeros(1, np.int64)
_ONE_FRAME_CANNOT_TELL = [*body.SHAPE_SIGNED, *body.SHAPE_CAMERA]

_ON_THE_BEAT = 0.15  # steps from the widest stride
_ENOUGH_ROOM = 0.4  # body heights from the picture's edge
# What counts against a frame, and its weight.
FAULTS = {"Off the beat": 3, "Unusual area": 2, "Off centre": 0.5, "At the edge": 5, "Hidden": 2, "Not side on": 2}


class BodyEstimate(NamedTuple):
    """A body in one frame."""

    row: int  # of the frame in its walk
    shape: Floats
    pose: Floats
    ceiling: float = 0.0  # the row above which a hand has shown that the outline is not the person


class Region(NamedTuple):
    """One of the three parts of a silhouette from which the rough estimate is made."""

    rows: slice  # of the crop
    columns: slice
    centre: tuple[float, float] | None  # None if it is empty
    axis: float  # its elevation in radians, positive when the lower end is to the right


class SamplerState(NamedTuple):
    """Where the sampler is after a sweep over its proposals."""

    estimate: BodyEstimate
    energy: float
    temperature: float
    is_candidate: bool  # the last at its temperature; the best of these is the result


def fit_double_stance(walk: Walk, views: Floats, as_published: bool = False, row: int | None = None) -> BodyEstimate:
    """Return the body in the frame of this row, or else in the one that is best for it."""
    rough = estimate_rough_body(walk, views, choose_frame(walk, views) if row is None else row)
    return refine_body(walk, views, rough, as_published=as_published)


def choose_frame(walk: Walk, views: Floats) -> int:
    """Return the double stance whose silhouette is whole, ordinary, side on and furthest from the picture's edges."""
    return int(np.argmin(weigh_faults(walk, views).sum(axis=0)))


def weigh_faults(walk: Walk, views: Floats) -> Floats:
    """Return how much each of `FAULTS` counts against each frame, (len(FAULTS), n)."""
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
    return np.array(list(FAULTS.values()))[:, None] * np.array(faults, float)


def split_regions(mask: Pixels) -> tuple[Region, Region, Region]:
    """Return the upper body, and the legs to the left and to the right of the silhouette's middle."""
    columns = np.nonzero(mask > 127)[1]
    middle = int(np.median(columns)) if len(columns) else CROP_WIDTH // 2
    return (
        _measure_region(mask, slice(0, HIP_ROW), slice(0, CROP_WIDTH), 0.0),
        _measure_region(mask, _LEG_ROWS, slice(0, middle), -_USUAL_SPLAY),
        _measure_region(mask, _LEG_ROWS, slice(middle, CROP_WIDTH), _USUAL_SPLAY),
    )


def estimate_rough_body(walk: Walk, views: Floats, row: int) -> BodyEstimate:
    """Return an ordinary body posed by three regions: the main axis of the upper body, and of each straight leg."""
    upper, *legs = split_regions(walk.masks[row])
    middle, forward, pose = legs[0].columns.stop, views[row, FORWARD], np.zeros(body.POSE_SIZE)
    pose[[body.X, body.Y]] = middle + 0.5 if abs(middle - CENTRE_X) < BODY_PX / 4 else CENTRE_X, HIP_ROW
    pose[body.TRUNK] = forward * upper.axis
    for angles, leg in zip(body.LEGS, legs, strict=True):
        pose[angles] = forward * leg.axis
    return BodyEstimate(row, body.SHAPE_MEAN if legs_show_apart(walk, views) else FLAT_SHAPE, pose)


def _measure_region(mask: Pixels, rows: slice, columns: slice, axis_if_empty: float) -> Region:
    """Return this part of the mask with its centroid and its axis of least second moment."""
    moments = cv2.moments(np.ascontiguousarray(mask[rows, columns]))
    if not (area := moments["m00"]):
        return Region(rows, columns, None, axis_if_empty)
    centre = columns.start + moments["m10"] / area + 0.5, rows.start + moments["m01"] / area + 0.5
    axis = np.arctan2(2 * moments["mu11"], moments["mu02"] - moments["mu20"]) / 2
    return Region(rows, columns, centre, float(np.clip(axis, -_STEEPEST_AXIS, _STEEPEST_AXIS)))


def refine_body(
    walk: Walk,
    views: Floats,
    start: BodyEstimate,
    heat: float = 1.0,
    held: JointTargets | None = None,
    as_published: bool = False,
) -> BodyEstimate:
    """Return the best body that the sampler finds from this start."""
    return select_best(anneal_body(walk, views, start, heat, held, as_published)).estimate


def select_best(states: Iterable[SamplerState]) -> SamplerState:
    return min((state for state in states if state.is_candidate), key=lambda state: state.energy)


def anneal_body(
    walk: Walk,
    views: Floats,
    start: BodyEstimate,
    heat: float = 1.0,
    held: JointTargets | None = None,
    as_published: bool = False,
    every_sweep: bool = False,
) -> Iterator[SamplerState]:
    """Yield the states of Metropolis-Hastings on contour distance and area, over pose and shape in turn, as it cools.

    They are the start and the last at each temperature, or else those after every sweep of the same chain.
    With joints held, only what a hand cannot set is fitted.
    """
    observed = Observations(walk, views, slice(start.row, start.row + 1), start.ceiling)
    likelihood = observed.build_contour_likelihood(saturating=not as_published)
    shape, prior = start.shape, build_flat_prior(1)
    hold_joints(prior, 0, held or {})
    # What the view hides stays near where it starts.
    prior.expected[0] = start.pose
    prior.spread[body.TRUNK : body.TRUNK_TILT] = _USUAL_SPLAY / max(1 - views[start.row, SAGITTAL_SHARE], 1e-3) ** 2
    shape_prior = build_shape_prior(shape, measure_size(shape), 1 if held else _SHAPE_PRIOR_WEIGHT)
    shape_prior[0, SET_BY_HAND + SHAPE_BREADTHS] = shape[SET_BY_HAND + SHAPE_BREADTHS]
    steps = select_steps(_ONE_FRAME_CANNOT_TELL + (SET_BY_HAND if held else []))

    def score(estimate: BodyEstimate) -> float:
        energy = score_poses(likelihood, prior, estimate.shape, estimate.pose[None], _ONLY_FRAME)[0]
        return float(energy + shape_prior[1] @ (estimate.shape - shape_prior[0]) ** 2)

    def run(before: BodyEstimate, temperature: float, seed: int, of_pose: int, of_shape: int) -> BodyEstimate:
        shape, poses = before.shape.copy(), before.pose[None].copy()
        schedule = np.array([[temperature, np.polyval(_STEP_SIZES, np.sqrt(temperature))]])
        sample_poses(likelihood, prior, shape, poses, _ONLY_FRAME, schedule, of_pose, seed)
        if of_shape:
            sample_shape(likelihood, prior, shape, poses, _ONLY_FRAME, shape_prior, steps, of_shape, temperature, seed)
        return before._replace(shape=shape, pose=poses[0])

    now, temperatures = start._replace(shape=shape.copy(), pose=start.pose.copy()), (heat * _TEMPERATURES).tolist()
    yield SamplerState(now, score(now), temperatures[0], False)
    for seed, temperature in enumerate(temperatures):
        before = now
        # The kernels cannot pause, but a shorter run from the same seed is the beginning of the longer one.
        for sweeps in _SWEEPS if every_sweep else _SWEEPS[-1:]:
            now = run(before, temperature, seed, *sweeps)
            yield SamplerState(now, score(now), temperature, sweeps == _SWEEPS[-1])
