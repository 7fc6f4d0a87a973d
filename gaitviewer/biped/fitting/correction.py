"""From the tracked walk and the user's pins, names and exclusions to the fit that everything else sees."""

import numpy as np
from scipy.ndimage import median_filter

from gaitviewer.biped import body
from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fit import Fit, measure_elevations_deg
from gaitviewer.biped.fitting.cycle import count_cycle_frames
from gaitviewer.biped.fitting.outline import project_widths
from gaitviewer.biped.fitting.pins import refit_around
from gaitviewer.biped.fitting.priors import (
    JointTargets,
    measure_size,
    to_crop_targets,
)
from gaitviewer.biped.fitting.sampler import compute_joints
from gaitviewer.biped.fitting.tracking import Tracking
from gaitviewer.biped.projection import (
    FRONTAL_FROM_DEG,
    SAGITTAL_WITHIN_DEG,
    measure_obliquity_deg,
)
from gaitviewer.biped.visibility import find_hidden_segments
from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.corrections.entries import Corrections, DrawnBody, Pin
from gaitviewer.silhouette.walk import BODY_PX
from gaitviewer.skeleton import other_side

_STATURE_PX = 0.985 * BODY_PX  # the outline is taller than the person, since perspective lowers the nearer foot


def apply_corrections(tracking: Tracking, corrections: Corrections) -> Fit:
    """Return the fit. It is a pure function of its arguments, whatever the order in which corrections were made."""
    walk, renamed = tracking.walk, _find_renamed(tracking, corrections)
    held: dict[int, JointTargets] = {}
    by_hand: list[DrawnBody | Pin] = [*corrections.stances[-1:], *corrections.pins]
    for placed in by_hand:
        row = placed.frame - walk.first_frame
        held[row] = {**held.get(row, {}), **to_crop_targets(walk, placed.frame, placed.joints, bool(renamed[row]))}
    pinned = {pin.frame - walk.first_frame for pin in corrections.pins}
    joints, confidence = refit_around(tracking, held, pinned)

    exchanged = renamed ^ walk.is_mirrored
    joints = np.where(exchanged[:, None, None], joints[:, body.JOINTS_EXCHANGED], joints)
    frames = np.arange(walk.first_frame, walk.last_frame + 1)
    excluded, mended = np.zeros(len(walk), bool), np.diff(renamed, prepend=renamed[0])
    mended[list(pinned)] = True
    for exclusion in corrections.exclusions:
        excluded |= (exclusion.frame <= frames) & (frames <= exclusion.last_frame)
    stature = _STATURE_PX * measure_size(tracking.shape)
    from_hip = (joints - joints[:, [JOINT["hip"]]]) / stature
    sagittal, obliquity_deg = from_hip[..., [body.AHEAD, body.BELOW]] * (1, -1), measure_obliquity_deg(tracking.views)
    return Fit(
        first_frame=walk.first_frame,
        gait=tracking.gait,
        near_side=other_side(walk.direction) if corrections.mirrored else walk.direction,
        stance_frame=tracking.stance_frame,
        widths_px=project_widths(tracking.views, tracking.shape) * walk.scales[:, None],
        joints=walk.to_picture(joints[..., :2]),
        sagittal=sagittal,
        lateral=from_hip[..., body.RIGHTWARD] * walk.facing * (1 if corrections.mirrored else -1),
        angles_deg=measure_elevations_deg(sagittal),
        headings_deg=walk.picture_headings_deg,
        shows_sagittal=obliquity_deg <= SAGITTAL_WITHIN_DEG,
        shows_frontal=obliquity_deg >= FRONTAL_FROM_DEG,
        stature_px=stature * walk.scales,
        phase=_to_left_phase(tracking.phase, exchanged),
        confidence=confidence,
        mended=mended,
        excluded=excluded,
        hidden=find_hidden_segments(walk, pinned),
        mirrored=corrections.mirrored,
    )


def _find_renamed(tracking: Tracking, corrections: Corrections) -> Bools:
    """Return the frames in which the user calls the legs the other way round."""
    walk, renamed = tracking.walk, np.full(len(tracking.walk), corrections.mirrored)
    for said in sorted(corrections.leading_legs, key=lambda said: said.from_frame or 0):
        row = slice(said.frame - walk.first_frame, said.frame - walk.first_frame + 1)
        ahead = compute_joints(tracking.views[row], tracking.shape, tracking.poses[row])[0, :, body.AHEAD]
        left_leads = (ahead[JOINT["left_ankle"]] > ahead[JOINT["right_ankle"]]) != walk.is_mirrored
        renamed[max((said.from_frame or 0) - walk.first_frame, 0) :] = left_leads != (said.side == "left")
    return renamed


def _to_left_phase(phase: Floats, exchanged: Bools) -> Floats:
    """Return the phase of the walker's left leg. An exchange for under half a cycle mends a slip, and adds no step."""
    lasting = (
        median_filter(exchanged, 2 * int(count_cycle_frames(phase) / 2) + 1, mode="nearest")
        if exchanged.any() != exchanged.all()
        else exchanged
    )
    return phase + (~lasting[0] + np.concatenate([[0], np.cumsum(np.diff(lasting))])) / 2
