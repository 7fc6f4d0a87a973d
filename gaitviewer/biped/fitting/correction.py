"""From the tracked walk and the user's pins, names and exclusions to the fit that everything else sees."""

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.figure import JOINT, Figure
from gaitviewer.biped.fit import Fit
from gaitviewer.biped.fitting.double_stance import refine_body, solve_drawn_body
from gaitviewer.biped.fitting.pins import refit_around
from gaitviewer.biped.fitting.priors import JointTargets, measure_size, near_side_of, to_crop_targets
from gaitviewer.biped.fitting.sampler import compute_joints
from gaitviewer.biped.fitting.sides import at_each_others_depth
from gaitviewer.biped.fitting.tracking import Tracking
from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.corrections.entries import SIDES, WIDTHS, Corrections, DrawnBody, Pin, other_side
from gaitviewer.silhouette.walk import BODY_PX

_SNAP_BOLDNESS = 0.3  # cooler than the automatic fit: the user has already found the right hollow
_STATURE_PX = 0.985 * BODY_PX  # the outline is taller than the person, since perspective lowers the nearer foot


def apply_corrections(tracking: Tracking, corrections: Corrections) -> Fit:
    """A pure function of its arguments, whatever the order in which the corrections were made."""
    walk, near_side = tracking.walk, near_side_of(tracking.walk)
    renamed = _renamed(tracking, corrections)
    held: dict[int, JointTargets] = {}
    by_hand: list[DrawnBody | Pin] = [*corrections.stances[-1:], *corrections.pins]
    for placed in by_hand:
        row = placed.frame - walk.first_frame
        side = other_side(near_side) if renamed[row] else near_side
        held[row] = {**held.get(row, {}), **to_crop_targets(walk, placed.frame, placed.joints, side)}
    joints, confidence = refit_around(tracking, held, {pin.frame - walk.first_frame for pin in corrections.pins})

    joints[renamed] = at_each_others_depth(joints[renamed], tracking.views[renamed], tracking.shape)
    left_is_far = renamed ^ (near_side == "right")
    joints = np.where(left_is_far[:, None, None], joints[:, body.JOINTS_EXCHANGED], joints)
    half_cycles = left_is_far[0] + np.concatenate([[0], np.cumsum(np.diff(renamed))])
    frames = np.arange(walk.first_frame, walk.last_frame + 1)
    excluded = np.zeros(len(walk), bool)
    for exclusion in corrections.exclusions:
        excluded |= (exclusion.frame <= frames) & (frames <= exclusion.last_frame)
    stature = _STATURE_PX * measure_size(tracking.shape)
    sagittal = (joints[..., 2:] - joints[:, [body.HIP], 2:]) * (1, -1) / stature
    return Fit(
        first_frame=walk.first_frame,
        gait=tracking.gait,
        near_side=near_side,
        stance_frame=tracking.stance_frame,
        widths=tracking.shape[body.SHAPE_WIDTHS] / stature,
        joints=walk.to_picture(joints[..., :2]),
        sagittal=sagittal,
        angles_deg=_elevations_deg(sagittal),
        stature_px=stature * walk.scales,
        phase=tracking.phase + half_cycles / 2,
        confidence=confidence,
        excluded=excluded,
    )


def snap_to_silhouette(tracking: Tracking, stance: DrawnBody) -> Figure:
    """A body placed by hand, after the double-stance sampler has run from there."""
    walk = tracking.walk
    row, shape, pose, _ = refine_body(
        walk, tracking.views, solve_drawn_body(walk, tracking.views, stance), _SNAP_BOLDNESS
    )
    joints = compute_joints(tracking.views[row : row + 1], shape, pose[None])[0, :, :2]
    left_first = joints[body.JOINTS_EXCHANGED] if near_side_of(walk) == "right" else joints
    widths_px = dict(zip(WIDTHS, (shape[body.SHAPE_WIDTHS] * walk.scales[row]).tolist(), strict=True))
    return Figure(walk.to_picture(left_first, row), widths_px, near_side_of(walk))


def _renamed(tracking: Tracking, corrections: Corrections) -> Bools:
    """The frames in which the user calls the legs the other way round."""
    walk, renamed = tracking.walk, np.zeros(len(tracking.walk), bool)
    for said in sorted(corrections.leading_legs, key=lambda said: said.from_frame or 0):
        row = slice(said.frame - walk.first_frame, said.frame - walk.first_frame + 1)
        forwards = compute_joints(tracking.views[row], tracking.shape, tracking.poses[row])[0, :, 2]
        near_leads = forwards[body.NEAR_LEG + body.ANKLE] > forwards[body.FAR_LEG + body.ANKLE]
        renamed[max((said.from_frame or 0) - walk.first_frame, 0) :] = near_leads != (said.side == near_side_of(walk))
    return renamed


def _elevations_deg(sagittal: Floats) -> Floats:
    """In the order of `fit.ANGLES`."""
    trunk = sagittal[:, JOINT["neck"]] - sagittal[:, JOINT["hip"]]
    limbs = [
        (sagittal[:, JOINT[f"{side}_{lower}"]] - sagittal[:, JOINT[f"{side}_{upper}"]]) * (1, -1)
        for side in SIDES
        for upper, lower in (("hip", "knee"), ("knee", "ankle"))
    ]
    return np.degrees(np.column_stack([np.arctan2(*link.T) for link in (trunk, *limbs)]))
