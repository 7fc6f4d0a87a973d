"""A walk's SoPF trace, the same in the window and in every export."""

import numpy as np

from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.sopf.space import Space

_MOST_LEARNT = 600  # frames; many cycles, and a long treadmill walk adds nothing new
_FEWEST_TRACED = 10


def learn_space(*walks: WalkAnalysis) -> Space:
    """Learnt from these walks alone, so it needs no gallery."""
    frames = []
    for walk in walks:
        kept = np.flatnonzero(_traceable(walk))
        frames.append(walk.distributions[kept[:: len(kept) // _MOST_LEARNT + 1]])
    return Space.learn(np.concatenate(frames))


def compute_trace(walk: WalkAnalysis, space: Space) -> Floats:
    """(n, dimensions); NaN in the frames that are left out."""
    return np.where(_traceable(walk)[:, None], space.project(walk.distributions), np.nan)


def _traceable(walk: WalkAnalysis) -> Bools:
    """One frame of half a person at the picture's edge would take the first axis for itself."""
    wanted = ~walk.fit.excluded
    return next(
        (frames for frames in (wanted & walk.walk.whole, wanted) if frames.sum() >= _FEWEST_TRACED), wanted | True
    )
