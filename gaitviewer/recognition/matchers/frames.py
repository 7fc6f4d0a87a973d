"""Which frames of a walk count in a signature."""

from dataclasses import replace

import numpy as np

from gaitviewer.common.arrays import Bools, Floats, Ints
from gaitviewer.errors import NoWalkError
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.silhouette.walk import CROP_HEIGHT, CROP_WIDTH, Walk

_FEWEST_FRAMES = 5
_MOST_STEPS = 60  # more says nothing new about a person, and only costs time
_ENOUGH_A_STEP = 12  # frames; slow motion is thinned to between this and twice this
_MOST_OF_A_STEP = 0.8
_AT_THE_BORDER_PX = 1.0


AnyWalk = WalkAnalysis | Walk  # with a fitted body, or without


def get_walk(walk: AnyWalk) -> Walk:
    return walk if isinstance(walk, Walk) else walk.walk


def get_silhouettes(walk: AnyWalk) -> Walk:
    """Return the walk with its masks cleaned and its excluded frames unseen, as far as a fit tells of either."""
    return walk if isinstance(walk, Walk) else replace(walk.cleaned, seen=walk.walk.seen & ~walk.fit.excluded)


def select_frames(analysis: WalkAnalysis) -> Ints:
    """Return the indices of the frames that show the whole person and that the user has not excluded."""
    return _select(analysis.walk, analysis.walk.seen & ~analysis.fit.excluded, frames_per_step(analysis.walk))


def select_seen_frames(walk: Walk) -> Ints:
    """Return the indices of the frames that show the whole person, whether or not the steps could be counted."""
    return _select(walk, walk.seen, frames_per_step(walk) if walk.is_measurable else _ENOUGH_A_STEP)


def _select(walk: Walk, wanted: Bools, step_frames: float) -> Ints:
    if wanted.sum() < _FEWEST_FRAMES:
        raise NoWalkError(
            f"The walk in frames {walk.first_frame} to {walk.last_frame} is almost all hidden or excluded, "
            "so it cannot identify anyone."
        )
    whole = wanted & ~_is_cut_by_border(walk)
    # Someone who fills the picture is cut in every frame, and is better judged so than not at all.
    usable = np.flatnonzero(whole if whole.sum() >= max(step_frames, _FEWEST_FRAMES) else wanted)
    usable = usable[np.arange(len(usable)) < _MOST_STEPS * step_frames]
    return usable[:: max(int(step_frames / _ENOUGH_A_STEP), 1)]


def split_steps(step_phase: Floats) -> list[Ints]:
    """Group frames with these phases into steps, from the first. A step with much missing is dropped."""
    steps = np.split(np.arange(len(step_phase)), np.flatnonzero(np.diff(np.floor(step_phase - step_phase[0]))) + 1)
    usual = min(1 / float(np.median(np.diff(step_phase))), max(len(step) for step in steps))
    return [step for step in steps if len(step) >= _MOST_OF_A_STEP * usual]


def frames_per_step(walk: Walk) -> float:
    return (len(walk) - 1) / float(walk.step_phase[-1] - walk.step_phase[0])


def _is_cut_by_border(walk: Walk) -> Bools:
    """Return which frames touch the picture's left or right edge, where people come and go."""
    columns = walk.masks.max(axis=1) > 127
    ends = np.stack([columns.argmax(axis=1), CROP_WIDTH - columns[:, ::-1].argmax(axis=1)], axis=1)
    x = walk.to_picture(np.stack([ends, np.full_like(ends, CROP_HEIGHT // 2)], axis=-1).astype(float))[..., 0]
    margin = _AT_THE_BORDER_PX * np.maximum(walk.scales, 1)
    return (x.min(axis=1) <= margin) | (x.max(axis=1) >= walk.picture_size[0] - margin)
