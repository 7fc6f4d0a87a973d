"""Who is crossing the picture now, and when each pass begins and ends. It decides only what the pipeline is given."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from gaitviewer.detection.tracks import Detection
from gaitviewer.video.clip import Size

LONGEST_S = 10.0  # a longer pass is cut in two
SETTING_OFF_S = 1.5

# Distances are in body heights.
_SETTING_OFF = 0.25  # within SETTING_OFF_S; someone who only sways or gestures goes less far
_ADVANCE, _PATIENCE_S = 0.04, 0.4  # with no advance for so long, the walker is hidden, has stopped or has turned round
_GONE_S = 0.08  # unseen at the edge for which they were heading
_SHORTEST = 0.8  # about two steps
_REACH = 0.5  # between one person's blobs in two pictures
_LIKE_SIZE = 1.7  # the ratio of their heights
_RECENT = 9  # blobs that give the height and the ground
_SMALLEST = 0.15  # of the picture's height


class Crossing:
    """One blob through time. It has a direction once it has set off."""

    def __init__(self, time_s: float, blob: Detection) -> None:
        self.times_s, self.blobs = [time_s], [blob]
        self.facing = 0  # the sign of picture x that is forwards
        self.advanced_s, self._furthest_x = time_s, blob.x
        self.height, self.ground = blob.height, blob.bottom

    @property
    def travel(self) -> float:
        """The body heights gone so far."""
        return self.facing * (self._furthest_x - self.blobs[0].x) / float(np.median([b.height for b in self.blobs]))

    def measure_distance(self, blob: Detection) -> float:
        """Return the body heights to a blob, or infinity if it cannot be the same person."""
        distance = abs(blob.x - self.blobs[-1].x) / self.height
        return distance if distance < _REACH and 1 / _LIKE_SIZE < blob.height / self.height < _LIKE_SIZE else np.inf

    def extend(self, time_s: float, blob: Detection) -> None:
        self.times_s.append(time_s)
        self.blobs.append(blob)
        self.height, self.ground = np.median([(b.height, b.bottom) for b in self.blobs[-_RECENT:]], axis=0).tolist()
        if not self.facing:
            while time_s - self.times_s[0] > SETTING_OFF_S:
                del self.times_s[0], self.blobs[0]
            if abs(shift := blob.x - self.blobs[0].x) > _SETTING_OFF * self.height:
                self.facing = 1 if shift > 0 else -1
        if not self.facing or self.facing * (blob.x - self._furthest_x) > _ADVANCE * self.height:
            self.advanced_s, self._furthest_x = time_s, blob.x

    def goes_with(self, other: "Crossing") -> bool:
        """Return whether both are pieces of one person, whose clothes match the background here and there."""
        apart_px = abs(self._furthest_x - np.interp(self.advanced_s, other.times_s, [blob.x for blob in other.blobs]))
        return bool(self.facing * other.facing > 0 and apart_px < _REACH * max(self.height, other.height))

    def absorb(self, piece: "Crossing") -> None:
        earlier = bisect_left(piece.times_s, self.times_s[0])
        self.times_s[:0], self.blobs[:0] = piece.times_s[:earlier], piece.blobs[:earlier]

    def is_over(self, time_s: float, picture_width: int) -> bool:
        last = self.blobs[-1]
        is_leaving = (picture_width - last.right if self.facing > 0 else last.left) < _ADVANCE * self.height
        if self.facing and is_leaving and time_s - self.times_s[-1] > _GONE_S:
            return True
        return time_s - self.advanced_s > _PATIENCE_S or time_s - self.times_s[0] > LONGEST_S


class CrossingTracker:
    def __init__(self, picture_size: Size) -> None:
        self.crossings: list[Crossing] = []
        self._width, self._smallest_px = picture_size[0], _SMALLEST * picture_size[1]

    @property
    def walker(self) -> Crossing | None:
        """Of those who have set off, the one who has come furthest."""
        moving = (crossing for crossing in self.crossings if crossing.facing)
        return max(moving, key=lambda crossing: crossing.travel * crossing.height, default=None)

    def add(self, time_s: float, blobs: Sequence[Detection]) -> list[Crossing]:
        """Take a picture's blobs, and return the passes that have ended."""
        free = [blob for blob in blobs if blob.height >= self._smallest_px]
        for crossing in sorted(self.crossings, key=lambda crossing: -len(crossing.blobs) * abs(crossing.facing)):
            blob = min(free, key=crossing.measure_distance, default=None)
            if blob and np.isfinite(crossing.measure_distance(blob)):
                free.remove(blob)
                crossing.extend(time_s, blob)
        self.crossings += [Crossing(time_s, blob) for blob in free]
        return self._end([crossing for crossing in self.crossings if crossing.is_over(time_s, self._width)])

    def finish(self) -> list[Crossing]:
        """Return the passes that were under way when the pictures stopped."""
        return self._end(self.crossings)

    def _end(self, over: Sequence[Crossing]) -> list[Crossing]:
        passes = []
        for crossing in over:
            self.crossings = [other for other in self.crossings if other is not crossing]
            if whole := next(filter(crossing.goes_with, self.crossings), None):
                whole.absorb(crossing)
            elif crossing.travel >= _SHORTEST:
                passes.append(crossing)
        return passes
