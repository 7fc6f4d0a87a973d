"""Finding the walks of one clip that show somebody else, with no gallery to judge by."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.recognition.identification import NEAR_DEG
from gaitviewer.recognition.matcher import Signature, sample_evenly
from gaitviewer.recognition.matchers.cues import PARTS, ROWS, STATISTICS
from gaitviewer.recognition.matchers.frames import select_seen_frames
from gaitviewer.recognition.matchers.side_view import estimate_view_deg
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y, Walk

# Each of these alone makes two walks unlike, and so do parts of them together. The outline must differ both in
# itself and against how much each walk varies from its start to its end.
_OTHER_CLOTHES = 22  # grey levels, on average from the shoulders to the shanks
_OTHER_OUTLINE, _OTHER_THAN_NOISE = 0.09, 2.6
_SAMPLED_FRAMES = 12
_SOLID = 200  # of a mask; fainter pixels are partly background
_TINY = 1e-12


class _Look(NamedTuple):
    cues: Signature
    colours: Floats | None  # (strips, 3); within one clip, a person keeps their clothes
    view_deg: float


def find_odd_walks(walks: Sequence[Walk], signatures: Sequence[Signature]) -> list[bool]:
    """Return which walks are unlike the largest group of the others; of equal groups, the first is the subject's."""
    if len(walks) < 2:
        return [False] * len(walks)
    from scipy.sparse.csgraph import connected_components

    looks = [_Look(cues, _measure_colours(w), estimate_view_deg(w)) for w, cues in zip(walks, signatures, strict=True)]
    groups = connected_components(np.array([[_measure_difference(a, b) < 1 for a in looks] for b in looks]))[1]
    return (groups != np.bincount(groups).argmax()).tolist()


def _measure_colours(walk: Walk) -> Floats | None:
    if not walk.pictures:
        return None
    frames = select_seen_frames(walk)
    frames = frames[sample_evenly(len(frames), _SAMPLED_FRAMES)]
    pictures, solid = np.array([walk.pictures[frame] for frame in frames]), walk.masks[frames] > _SOLID
    strips = np.split(np.arange(round(GROUND_Y) - BODY_PX, round(GROUND_Y)), len(PARTS))[1:-1]
    pixels = [pictures[:, rows][solid[:, rows]] for rows in strips]
    return np.array([np.median(own, axis=0) for own in pixels]) if all(map(len, pixels)) else None


def _measure_difference(one: _Look, other: _Look) -> float:
    clothes = outline = 0.0
    if one.colours is not None and other.colours is not None:
        clothes = np.abs(one.colours - other.colours).mean() / _OTHER_CLOTHES
    if abs(one.view_deg - other.view_deg) < NEAR_DEG / 2:
        change, noise = one.cues[0] - other.cues[0], np.hypot(one.cues[1], other.cues[1])
        of_means = np.sqrt(np.square(change.reshape(ROWS, STATISTICS, -1)[:, 0]).mean())
        against_noise = np.linalg.norm(change) / (np.linalg.norm(noise) + _TINY)
        outline = min(of_means / _OTHER_OUTLINE, against_noise / _OTHER_THAN_NOISE)
    return float(np.hypot(clothes, outline))
