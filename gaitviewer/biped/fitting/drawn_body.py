"""The 3-D body behind one that a user has drawn in the picture."""

import numpy as np
from scipy.optimize import least_squares

from gaitviewer.biped import body
from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fitting.double_stance import HIP_ROW, BodyEstimate
from gaitviewer.biped.fitting.outline import SHAPE_BREADTHS, project_widths
from gaitviewer.biped.fitting.priors import measure_size, to_crop_targets
from gaitviewer.biped.fitting.sampler import compute_joints
from gaitviewer.biped.projection import SAGITTAL_SHARE, TILTS_SHOW_BELOW
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import DrawnBody
from gaitviewer.silhouette.walk import BODY_PX, Walk
from gaitviewer.skeleton import WIDTHS

# What the drawing leaves open is settled by these, each in pixels of misplacement.
_PER_RADIAN, _PER_HIDDEN_TILT = 0.5, 100.0
_PER_LENGTH_PX = 0.02, 0.5  # from the side and from the front, where a bent limb looks like a short one
_SHORTEST_PX = 2.0


def solve_drawn_body(walk: Walk, views: Floats, drawn: DrawnBody) -> BodyEstimate:
    """Return the pose, lengths and widths that project onto the drawing, with an ordinary head and feet."""
    row, targets = drawn.frame - walk.first_frame, to_crop_targets(walk, drawn.frame, drawn.joints)
    view, points, share = views[row : row + 1], np.array(list(targets.values())), views[row, SAGITTAL_SHARE]
    shape, usual = body.SHAPE_MEAN.copy(), np.zeros(body.POSE_SIZE + len(body.SHAPE_LENGTHS))
    usual[[body.X, body.Y]], usual[body.POSE_SIZE :] = targets[JOINT["hip"]], shape[body.SHAPE_LENGTHS]
    stiffness = np.full(len(usual), _PER_RADIAN)
    stiffness[body.TRUNK_TILT :] = _PER_RADIAN if share < TILTS_SHOW_BELOW else _PER_HIDDEN_TILT
    stiffness[body.POSE_SIZE :] = np.interp(1 - share, (0, 1), _PER_LENGTH_PX)

    def misses(values: Floats) -> Floats:
        shape[body.SHAPE_LENGTHS] = np.clip(values[body.POSE_SIZE :], _SHORTEST_PX, BODY_PX)
        placed = compute_joints(view, shape, values[None, : body.POSE_SIZE].copy())[0, list(targets), :2]
        return np.concatenate([(placed - points).ravel(), stiffness * (values - usual)])

    solved = least_squares(misses, usual, method="lm").x
    misses(solved)
    pose = solved[: body.POSE_SIZE]
    if JOINT["left_toe"] not in targets:
        pose[body.FEET] = pose[body.SHANKS]
    shape[np.setdiff1d(np.arange(len(shape)), body.SHAPE_LENGTHS)] *= measure_size(shape)
    drawn_px = np.array([drawn.widths_px[width] for width in WIDTHS]) / walk.scales[row]
    wider = drawn_px / project_widths(view, shape)[0]
    shape[body.SHAPE_WIDTHS], shape[SHAPE_BREADTHS] = wider * shape[body.SHAPE_WIDTHS], wider * shape[SHAPE_BREADTHS]
    crown = targets[JOINT["neck"]][1] - shape[body.SHAPE["head_up"]] - shape[body.SHAPE["head_radius"]]
    return BodyEstimate(row, shape, pose, float(np.clip(crown, 0, HIP_ROW)))
