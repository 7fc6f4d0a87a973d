"""A clip's true times, from what its file and its user say, and the times by which it is searched.

The search does not see a rate that is stated for the whole clip, so that no angle or length depends on it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.errors import GaitviewerError
from gaitviewer.settings import RateRange
from gaitviewer.silhouette.walk import RateSource, Walk
from gaitviewer.video.clip import Clip
from gaitviewer.video.opening import measure_frame_rate

_DECIMALS = 9  # of a second, so that rounding errors do not make the same clip a new one to the cache


class Timing(NamedTuple):
    times_s: Floats
    search_times_s: Floats
    rate_from: RateSource
    ranges: Sequence[RateRange]

    @classmethod
    def of(cls, clip: Clip, ranges: Sequence[RateRange]) -> Self:
        """Return the timing of a clip, in parts of which the user may have stated other rates. The last said holds."""
        times_s = clip.times_s
        if rates := [part for part in ranges if part.fps]:
            intervals_s, usual_fps = np.diff(times_s), measure_frame_rate(clip)
            fps = np.full(len(intervals_s), usual_fps)
            for first, last, stated in rates:
                if first >= len(clip):
                    raise GaitviewerError(f"{clip.path}: A rate is given from frame {first}, but it has {len(clip)}.")
                fps[first : last + 1] = stated
            times_s = np.concatenate([[0], np.cumsum(intervals_s * usual_fps / fps)])
        return cls(times_s, np.round(times_s / clip.stretch, _DECIMALS), clip.rate_from, ranges)

    def apply(self, walk: Walk) -> Walk:
        """Return a walk with its true times, whichever clock it was found by."""
        frames = np.arange(walk.first_frame, walk.last_frame + 1)
        stated = np.any([(first <= frames) & (frames <= last) for first, last, _ in self.ranges], axis=0)
        return replace(walk, times_s=self.times_s[frames], rate_from="range" if stated.all() else self.rate_from)
