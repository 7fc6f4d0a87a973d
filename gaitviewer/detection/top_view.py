"""A track as seen from above, from a network's 3-D landmarks: which way it faces, and which foot leads."""

from typing import NamedTuple, Self

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.smoothing import average
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.tracks import Track
from gaitviewer.detection.view_angle import assume_focal_px

_HEADING_S = 0.3
_TOES = slice(-2, None)  # of the landmarks: left and right
_RISE_TO_DEPTH = 1.5  # half of what a camera at chest height and 4 m gives, since a lifted foot is higher too


class TopView(NamedTuple):
    """One value for each detection. Directions are complex: to the picture's right, and towards the camera."""

    times_s: Floats
    forwards: Floats  # as each frame has it
    headings: Floats  # smoothed, in radians and unwrapped
    lead: Floats  # of the left foot over the right along the heading, in body heights

    @classmethod
    def of(cls, track: Track, store: FrameStore) -> Self:
        times_s, size = store.times_s[[detection.frame for detection in track]], store.clip.size
        # The network takes its own line of sight for the camera's axis.
        sight = np.arctan2(np.array([detection.x for detection in track]) - size[0] / 2, assume_focal_px(size))
        forwards, feet = np.array([detection.bearing for detection in track]).T * np.exp(1j * sight)
        headings = np.unwrap(
            np.angle(average(times_s, forwards.real, _HEADING_S) + 1j * average(times_s, forwards.imag, _HEADING_S))
        )
        lower = _RISE_TO_DEPTH * np.sin(headings) * _measure_drops(track)
        return cls(times_s, forwards, headings, (feet * np.exp(-1j * headings)).real + lower)


def _measure_drops(track: Track) -> Floats:
    """Return how much lower in the picture the left toe is than the right, in body heights.

    The nearer foot is the lower, which shows more surely than a network's depth.
    """
    toes_y = np.array([detection.landmarks[_TOES, 1] for detection in track if detection.landmarks is not None])
    return (toes_y[:, 0] - toes_y[:, 1]) / np.array([detection.height for detection in track])
