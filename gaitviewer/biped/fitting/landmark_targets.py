"""A network's landmarks as targets for the joints. It often exchanges the legs, so each frame is paired anew."""

import numpy as np

from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fitting.energy import Prior
from gaitviewer.biped.projection import SAGITTAL_SHARE
from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import LANDMARKS, Walk
from gaitviewer.skeleton import SKELETON, mirror_name

_PULLED = [joint for joint in SKELETON if joint.landmark_pull]
_ROWS = [JOINT[joint.name] for joint in _PULLED]
_NAMED, _EXCHANGED = ([LANDMARKS.index(name(joint.name)) for joint in _PULLED] for name in (str, mirror_name))
_PULLS = np.array([joint.landmark_pull for joint in _PULLED])
_REACH_PX = 12.0  # a landmark further than this from the fit is more likely wrong than the fit is
_USUAL_NAMING_PX = (25.0, 6.0)  # by which the other pairing must be closer in all: from the front, from the side
_UNDECIDED_PX = 50.0


def follow_landmarks(prior: Prior, walk: Walk, views: Floats, joints: Floats, strength: float) -> None:
    """Let the walk's landmarks pull at the legs, which are now at `joints`."""
    if walk.landmarks is None:
        return
    marks = _pair(walk, views, joints)
    distance = np.linalg.norm(marks[..., :2] - joints[:, _ROWS, :2], axis=2)
    pulls = _PULLS * marks[..., 2] / (1 + (distance / _REACH_PX) ** 2)
    if (
        walk.source != "network"
    ):  # masks were taken from elsewhere because they are finer, and from the side they will do
        pulls *= 1 - views[:, [SAGITTAL_SHARE]]
    prior.targets[:, _ROWS] = np.nan_to_num(marks[..., :2])
    prior.pulls[:, _ROWS] = strength**2 * np.nan_to_num(pulls)


def measure_disagreement_px(walk: Walk, views: Floats, joints: Floats) -> Floats:
    """Return how far the landmarks are from the joints in each frame; NaN without any."""
    if walk.landmarks is None:
        return np.full(len(walk), np.nan)
    distance = np.linalg.norm(_pair(walk, views, joints)[..., :2] - joints[:, _ROWS, :2], axis=2)
    return distance @ _PULLS / _PULLS.sum()


def vote_on_sides(walk: Walk, joints: Floats) -> float:
    """Return from 1, if the landmarks name the legs as `joints` do, to -1; 0 without landmarks."""
    if walk.landmarks is None:
        return 0.0
    preference = _compare_pairings(walk, joints)[2]
    return float(preference.sum() / (np.abs(preference).sum() + _UNDECIDED_PX))


def measure_naming_cost_px(walk: Walk, joints: Floats) -> float:
    """Return how far the landmarks, as they are named, are from these joints; 0 without landmarks."""
    if walk.landmarks is None:
        return 0.0
    return float(np.nanmean(np.linalg.norm(_compare_pairings(walk, joints)[0][..., :2] - joints[:, _ROWS, :2], axis=2)))


def _pair(walk: Walk, views: Floats, joints: Floats) -> Floats:
    named, exchanged, preference = _compare_pairings(walk, joints)
    as_named = (
        preference + np.interp(views[:, SAGITTAL_SHARE], (0, 1), _USUAL_NAMING_PX) * np.sign(preference.sum()) >= 0
    )
    return np.where(as_named[:, None, None], named, exchanged)


def _compare_pairings(walk: Walk, joints: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the landmarks as named and as exchanged, and by how many pixels the first are closer in each frame."""
    assert walk.landmarks is not None
    options = [walk.landmarks[:, rows] for rows in ((_EXCHANGED, _NAMED) if walk.is_mirrored else (_NAMED, _EXCHANGED))]
    named, exchanged = (np.linalg.norm(marks[..., :2] - joints[:, _ROWS, :2], axis=2).sum(axis=1) for marks in options)
    return options[0], options[1], np.nan_to_num(exchanged - named)
