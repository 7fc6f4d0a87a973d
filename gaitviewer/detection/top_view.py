"""A track as seen from above, from a network's 3-D landmarks: which way it faces, and which foot leads."""

from typing import NamedTuple, Self

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.smoothing import fit_locally
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.tracks import Track
from gaitviewer.detection.view_angle import assume_focal_px

_HEADING_S = 0.3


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
        return cls(times_s, forwards, headings, (feet * np.exp(-1j * headings)).real)


def average(times_s: Floats, values: Floats, sigma_s: float) -> Floats:
    """Return a Gaussian mean around each of some uneven times."""
    return fit_locally(times_s, np.ones((len(values), 1)), values, np.ones(len(values)), sigma_s)[:, 0]
