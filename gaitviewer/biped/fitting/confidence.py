"""How far each frame's fit can be believed, from how much silhouette, landmarks and neighbouring frames disagree."""

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.cycle import count_cycle_frames
from gaitviewer.biped.fitting.landmark_targets import measure_disagreement_px
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.residuals import Residuals
from gaitviewer.biped.fitting.sampler import compute_joints
from gaitviewer.common.arrays import Floats
from gaitviewer.common.smoothing import smooth

# What each sign adds to the risk. `python -m benchmarks.confidence` fits them to clips whose angles are known.
WEIGHTS = {"damage": 0.56, "departure": 3.2, "pace": 1.8, "landmarks": 0.052, "misfit": 1.2}
SIGNS = (*WEIGHTS, "hidden", "spike")  # each of the last two makes a frame doubtful by itself, from 1 on

_NEAR_CYCLES, _AROUND_CYCLES, _STRIDE_CYCLES = 0.05, 0.2, 1.0
_HIDDEN = 1.0, 0.5  # for damage around a frame, since the middle of a gap is furthest from anything seen, and in it
_SPIKE = np.radians(10)  # from the neighbours' mean, in a thigh or a shank


def to_confidence(signs: Floats) -> Floats:
    """Return 0 to 1 for each row of signs: a half where the risk is 1."""
    risk = np.maximum(signs[:, : len(WEIGHTS)] @ list(WEIGHTS.values()), signs[:, len(WEIGHTS) :].max(axis=1))
    return 1 / (1 + risk**3)


def measure_signs(
    observed: Observations, shape: Floats, sampled: Floats, poses: Floats, expected: Floats, phase: Floats
) -> Floats:
    """Return (n, len(SIGNS)). `sampled` are the poses that the pictures gave, and `poses` those that are reported."""
    cycle, residuals = count_cycle_frames(phase), Residuals.of(observed, shape, sampled, expected)
    times_s = observed.walk.times_s if observed.walk.natural_times_s is None else observed.walk.natural_times_s
    damage, pace = 1 - residuals.visibility * residuals.purity, np.gradient(phase) / np.gradient(times_s)
    around, near = (smooth(damage, cycles * cycle) for cycles in (_AROUND_CYCLES, _NEAR_CYCLES))
    strayed, kept = ((these - expected)[:, body.LEGS[:, :2].ravel()] for these in (sampled, poses))
    joints = compute_joints(observed.views, shape, poses)
    signs = {
        "damage": around,
        "departure": smooth(np.abs(strayed).max(axis=1), _AROUND_CYCLES * cycle),
        "pace": smooth(np.abs(pace / (smooth(pace, _STRIDE_CYCLES * cycle) + 1e-9) - 1), _AROUND_CYCLES * cycle),
        "landmarks": smooth(
            np.nan_to_num(measure_disagreement_px(observed.walk, observed.views, joints)), _NEAR_CYCLES * cycle
        ),
        "misfit": np.full(len(poses), np.median(residuals.missing)),
        "hidden": np.dot(_HIDDEN, (around, near)),
        "spike": np.abs(kept - smooth(kept, max(_NEAR_CYCLES * cycle, 1))).max(axis=1) / _SPIKE,
    }
    return np.column_stack([signs[name] for name in SIGNS])
