"""What the hidden Markov models observe of the fitted body."""

import numpy as np

from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fit import ANGLES, Fit
from gaitviewer.common.arrays import Floats
from gaitviewer.errors import NoWalkError
from gaitviewer.gait.signals import HARMONICS, PAPER_WINDOW, SIGNALS, compute_cycle_features, compute_features
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.recognition.matchers.frames import select_frames
from gaitviewer.skeleton import Side

LEADING_COLUMNS = 2  # of each row of observations: the number of its gait cycle, and its place along the chain, 0 to 1
POSE_COLUMNS = slice(-7, None)  # the leading leg, the trailing one and the trunk
_SLOWEST_HZ = 1e-3  # cycles; a pause must still have a logarithm


def compute_paper_observations(walk: WalkAnalysis) -> Floats:
    """Return the paper's 32 features over a window of 32 frames. The chain spans a gait cycle."""
    cycles = compute_cycle_features(walk.fit, PAPER_WINDOW)
    if not cycles:
        raise NoWalkError("Every gait cycle of the walk has an excluded frame.")
    return np.concatenate(
        [
            np.column_stack([np.full(len(cycle), number), np.arange(len(cycle)) / len(cycle), cycle])
            for number, cycle in enumerate(cycles)
        ]
    )


def compute_observations(walk: WalkAnalysis) -> Floats:
    """Return the spectrum of one measured cycle, with cadence and the frame's own pose. The chain spans a step.

    Phases count from the gait's own, and legs are leading and trailing, so a wrong left and right costs little.
    """
    fit, frames = walk.fit, select_frames(walk)
    magnitudes, phases = np.split(compute_features(fit, None), 2, axis=1)
    orders = np.tile(np.arange(1, HARMONICS + 1), len(SIGNALS))
    # A difference between two legs half a cycle apart has odd harmonics only. The even ones hold the fit's errors.
    spectrum = (magnitudes * np.exp(1j * (phases - 2 * np.pi * fit.phase[:, None] * orders)))[:, orders % 2 == 1]
    left, right = compute_leg_angles_deg(fit, "left"), compute_leg_angles_deg(fit, "right")
    left_leads = fit.phase[:, None] % 1 < 0.5
    hip = walk.walk.to_crop(fit.joints)[:, JOINT["hip"]]
    cadence = np.log(np.maximum(np.gradient(fit.phase, walk.walk.times_s), _SLOWEST_HZ))
    pose = [
        np.where(left_leads, left, right),
        np.where(left_leads, right, left),
        fit.angles_deg[:, ANGLES.index("trunk")],
    ]
    observed = np.column_stack([spectrum.real, spectrum.imag, cadence, hip - hip[frames].mean(0), *pose])
    elapsed = fit.phase[frames] - fit.phase[frames[0]]
    # What is left over after the last whole cycle is a cycle of its own only if it holds a step.
    cycles = np.minimum(np.floor(elapsed), max(np.floor(elapsed[-1] - 0.5), 0))
    return np.column_stack([cycles, 2 * fit.phase[frames] % 1, observed[frames]])


def compute_leg_angles_deg(fit: Fit, side: Side) -> Floats:
    """Return (n, 3): the thigh, the shank, and the foot's rise from level."""
    return fit.angles_deg[:, [ANGLES.index(f"{side}_{part}") for part in ("thigh", "shank", "foot")]]
