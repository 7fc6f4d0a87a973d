"""Walking or running, from how the body moves. Cadence has no say: a small child's is a runner's."""

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fitting.typical_cycle import HARMONICS, LEG_LAGS
from gaitviewer.common.arrays import Floats
from gaitviewer.common.harmonics import build_basis, list_orders, solve_ridge
from gaitviewer.corrections.entries import Gait
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y, Walk
from gaitviewer.skeleton import SIDES

_HEAD_ROWS = slice(0, round(GROUND_Y - 0.86 * BODY_PX))
_HALF_HEAD_PX = 0.05 * BODY_PX
_CUT_OFF_WEIGHT = 0.01
_RUNNERS_RISE_PX = 0.7
_LEAST_RUNNING_SWING = 0.18  # body heights; in a shuffle the votes are all noise
_RIDGE = 0.01
# Between walkers and runners, and the step that makes one vote: the head's rise, the share of the cycle in which an
# ankle goes backwards, and how far it lifts.
_BORDERS, _VOTE_STEPS = np.array([0.0, 0.575, 0.115 * BODY_PX]), np.array([1.5, -0.04, 0.04 * BODY_PX])


def guess_gait(walk: Walk) -> Gait:
    """Return the gait to start the fit from."""
    return "run" if _measure_rise_px(walk) > _RUNNERS_RISE_PX else "walk"


def classify_gait(walk: Walk, joints: Floats, phase: Floats) -> Gait:
    """Return the gait of a fitted body. A runner bounces up in the stride, pushes briefly and lifts the heels."""
    ankles = np.concatenate([joints[:, JOINT[f"{side}_ankle"], body.AHEAD : body.BELOW + 1] for side in SIDES])
    basis = build_basis((phase + LEG_LAGS[:, None]).ravel(), HARMONICS)
    series = solve_ridge(basis, ankles, np.ones(len(basis)), _RIDGE * list_orders(HARMONICS) ** 2)
    ahead, below = (build_basis(np.arange(100) / 100, HARMONICS) @ series).T
    if np.ptp(ahead) < _LEAST_RUNNING_SWING * BODY_PX:
        return "walk"
    signs = (_measure_rise_px(walk), (ahead.argmin() - ahead.argmax()) / len(ahead) % 1, np.ptp(below))
    return "run" if ((signs - _BORDERS) / _VOTE_STEPS).sum() > 0 else "walk"


def _measure_rise_px(walk: Walk) -> float:
    """Return how much higher the head is at the widest stride. A walker is lowest then, and a runner in the air."""
    widths = walk.masks[:, _HEAD_ROWS].sum(axis=2, dtype=np.uint16) / 255
    crown = np.minimum(widths / _HALF_HEAD_PX, 1).sum(axis=1)
    weights = walk.whole + _CUT_OFF_WEIGHT * walk.seen
    design = np.column_stack([build_basis(walk.step_phase, 1), walk.step_phase])
    return float(np.linalg.lstsq(design * weights[:, None], crown * weights, rcond=None)[0][1])
