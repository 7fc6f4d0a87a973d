"""How far each frame's fit can be believed.

The risk adds up signs of a wrong fit, with weights near those that best predict the joints' error, in percent of the
body's height, on damaged clips.
"""

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.cycle import count_cycle_frames, local_mean
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.residuals import Residuals
from gaitviewer.biped.fitting.sampler import compute_joints
from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import BODY_PX

_LEG_JOINTS = [leg + joint for leg in (body.NEAR_LEG, body.FAR_LEG) for joint in (body.KNEE, body.ANKLE)]
_NEAR_CYCLES, _AROUND_CYCLES = 0.05, 0.2
_HALF_CONFIDENT_RISK = 1.5


def estimate_confidence(
    observed: Observations, shape: Floats, poses: Floats, expected: Floats, phase: Floats
) -> Floats:
    def averaged(values: Floats, cycles: float) -> Floats:
        return local_mean(values, np.ones(len(values)), cycles * count_cycle_frames(phase))

    residuals = Residuals.of(observed, shape, poses, expected)
    damage = 1 - residuals.visibility * residuals.purity
    fitted, usual = (compute_joints(observed.views, shape, these)[:, _LEG_JOINTS, :2] for these in (poses, expected))
    stray = averaged(100 * np.linalg.norm(fitted - usual, axis=2).mean(axis=1) / BODY_PX, _NEAR_CYCLES)
    near = averaged(damage, _NEAR_CYCLES)
    risk = (
        1.5 * averaged(damage, _AROUND_CYCLES)  # the middle of a gap is furthest from anything seen
        + 0.6 * near
        + 0.3 * (1 - residuals.purity)
        + (0.25 + 0.5 * near) * stray  # leaving the cycle is suspect, more so where little is seen
        + 3 * np.median(residuals.missing)  # a walk that fits badly throughout
    )
    return 1 / (1 + (risk / _HALF_CONFIDENT_RISK) ** 3)
