"""Where the walker turns."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import find_objects, label

from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fit import Fit

_TURNING_DEG = 80.0  # for each body height walked: an adult's circle of 1.2 m radius; anything wider is a curve
_SHARPER = 2.5  # than the walk's usual curvature; someone who walks in loops is not turning all the time
_LEAST_TURN_DEG = 40.0
_AT_AN_END_DEG = 20.0  # a walk that starts or ends in a turn has only a part of it
_SWING_PERCENTILES = (5, 95)
_SLOWEST = 0.5  # of the usual pace, so that a pause makes no turn of a little wander


class Turn(NamedTuple):
    first_frame: int
    last_frame: int
    angle_deg: float  # positive to the walker's right


def find_turns(fit: Fit) -> tuple[Turn, ...]:
    """Return the stretches in which the heading changes sharply, in order."""
    pace = np.gradient(fit.phase)
    lead = fit.sagittal[:, JOINT["left_ankle"], 0] - fit.sagittal[:, JOINT["right_ankle"], 0]
    stride = np.ptp(np.percentile(lead, _SWING_PERCENTILES))
    rate_deg = np.gradient(fit.headings_deg) / (stride * np.maximum(pace, _SLOWEST * pace.mean()) + 1e-9)
    turns, least_deg = [], max(_TURNING_DEG, _SHARPER * float(np.median(np.abs(rate_deg))))
    for way in (1, -1):
        for (rows,) in find_objects(label(way * rate_deg > least_deg)[0]):
            angle_deg = float(fit.headings_deg[rows.stop - 1] - fit.headings_deg[rows.start])
            if abs(angle_deg) > (_AT_AN_END_DEG if rows.start == 0 or rows.stop == len(fit) else _LEAST_TURN_DEG):
                turns.append(Turn(fit.first_frame + rows.start, fit.first_frame + rows.stop - 1, angle_deg))
    return tuple(sorted(turns))
