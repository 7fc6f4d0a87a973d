"""Whether a walk's times can be true, judged against the walk itself.

A leg swings like a pendulum, so long steps are never very slow, and nobody's legs change their tempo at a stroke.
"""

from typing import Literal

import numpy as np

from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fit import Fit
from gaitviewer.common.smoothing import smooth
from gaitviewer.silhouette.walk import Walk

TimeFault = Literal["slow", "fast", "uneven"]

# Strides in body heights, and the fewest steps a minute at which people walk with them.
_SLOWEST_WALK = (0.35, 0.5, 0.65, 0.8, 1.0), (35, 45, 58, 66, 72)
_FASTEST_WALK = (0.3, 0.5), (260, 205)  # a hastening shuffle, and a toddler
_FASTEST_ADULT_SPM, _ADULT_M = 170, 1.75  # a leg's natural rate goes with the root of its length
_RUN_SPM = (115, 300)
_STRIDE_PER_SWING = 2.07  # the ankle's swing about the hip is about one step
_SWING_QUANTILES = (0.05, 0.95)
_LEAST_CYCLES = 0.5
_JITTER_CYCLES = 0.03
# The fastest stride's tempo against the slowest's: where the search saw the speed change at a stroke, and elsewhere.
_UNEVEN, _UNEVEN_ALONE = 1.7, 3.0
_FULL_SWING = 0.8  # of the widest stride's; starting, stopping and turning shorten the steps
_MOST_UNSEEN = 0.2  # of a stride's frames


def find_time_fault(walk: Walk, fit: Fit, height_m: float | None) -> TimeFault | None:
    """Return what is wrong with the times, or None if someone could move like that."""
    if np.ptp(fit.phase) < _LEAST_CYCLES or fit.doubtful.all():  # such a fit gives no figure, and cannot judge the clip
        return None
    if _is_uneven(walk, fit):
        return "uneven"
    # The median over the cycle, in which a pause counts for little.
    marks = np.linspace(fit.phase[0], fit.phase[-1], max(round(2 * np.ptp(fit.phase)), 1) + 1)
    cadence_spm = 120 * float(np.median(np.diff(marks) / np.diff(np.interp(marks, fit.phase, walk.times_s))))
    least, most = _RUN_SPM if fit.gait == "run" else _find_walking_range_spm(fit, height_m)
    return "slow" if cadence_spm < least else "fast" if cadence_spm > most else None


def _find_walking_range_spm(fit: Fit, height_m: float | None) -> tuple[float, float]:
    if not fit.shows_sagittal.any():
        return min(_SLOWEST_WALK[1]), max(_FASTEST_WALK[1])
    ankles = fit.sagittal[fit.shows_sagittal][:, [JOINT["left_ankle"], JOINT["right_ankle"]], 0]
    stride = _STRIDE_PER_SWING * np.ptp(np.quantile(ankles, _SWING_QUANTILES, axis=0), axis=0).mean()
    shuffling, striding = _FASTEST_WALK[1]
    if height_m:
        striding = _FASTEST_ADULT_SPM * (_ADULT_M / height_m) ** 0.5
    return float(np.interp(stride, *_SLOWEST_WALK)), float(np.interp(stride, _FASTEST_WALK[0], (shuffling, striding)))


def _is_uneven(walk: Walk, fit: Fit) -> bool:
    """Return whether strides of one length differ widely in how fast the legs pass. A pause does not do that."""
    lead = fit.sagittal[:, JOINT["left_ankle"], 0] - fit.sagittal[:, JOINT["right_ankle"], 0]
    moves = np.abs(np.diff(smooth(lead, _JITTER_CYCLES * len(fit) / float(np.ptp(fit.phase)))))
    speeds, unsure = moves / np.diff(walk.times_s), ~walk.seen | fit.excluded | ~fit.shows_sagittal
    swings, tempos = [], []
    for start in np.arange(fit.phase[0], fit.phase[-1] - 1, 0.25):
        rows = slice(*np.searchsorted(fit.phase, [start, start + 1]))
        if moves[rows].any() and unsure[rows].mean() <= _MOST_UNSEEN:
            swings.append(np.ptp(lead[rows]))
            tempos.append(np.quantile(speeds[rows], 0.5, weights=moves[rows], method="inverted_cdf") / swings[-1])
    full = [tempo for swing, tempo in zip(swings, tempos, strict=True) if swing > _FULL_SWING * max(swings)]
    most = _UNEVEN_ALONE if walk.natural_times_s is None else _UNEVEN
    return bool(full) and bool(max(full) > most * min(full))
