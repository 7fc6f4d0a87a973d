"""Data association: the blobs of successive frames as one track for each person."""

from statistics import median

import numpy as np
from scipy.optimize import linear_sum_assignment

from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.tracks import Detection, Track

LONGEST_GAP_S = 1.0  # behind a post or another person

_RECENT_S = 0.6  # from which speed and size are taken
_ESTABLISHED_S = 0.25
_GATE = 0.3  # body heights from where the person should be
_TOP_SPEED = 4.0  # body heights a second, for someone whose speed is not known yet
_STACKED = 0.7  # the most that one of two people, one above the other, has of their joint height
_TOUCHING = 0.3  # body heights between two trunks
_DRIFT = 0.3  # body heights a second by which the gate widens for someone whose speed is known
_MISSED_INTERVALS = 2.5  # even a new track outlives one missed frame
_LEAST_OVERLAP = 0.25  # of the height, between a blob and where the person should be
_NEWCOMER_COST = 0.5  # so that an established track wins a blob from one that may be noise
_STACKED_OVERLAP, _HEADROOM = 0.2, 0.04  # of the lower one's height: most shared with the upper; left above the head
_ALIKE_HEIGHT = 0.6  # of the taller; someone shorter hardly changes a merged blob, which then goes to the taller


class Linker:
    """Links blobs by constant speed and size, which keeps each person's identity through a crossing."""

    def __init__(self, store: FrameStore, spacing: int) -> None:
        self._store = store
        self._interval_s = spacing / store.rate_hz  # between the frames that it is given
        self._open: list[Track] = []

    def add(self, frame: int, blobs: list[Detection]) -> list[Track]:
        """Take the next frame's blobs, and return the tracks that have ended."""
        times_s = self._store.times_s
        ended = [
            track for track in self._open if times_s[frame] - times_s[track[-1].frame] > self._measure_patience_s(track)
        ]
        self._open = [track for track in self._open if all(track is not other for other in ended)]
        if blobs:
            self._assign(frame, blobs)
        return ended

    def finish(self) -> list[Track]:
        return self._open

    def _measure_age_s(self, track: Track) -> float:
        return float(self._store.times_s[track[-1].frame] - self._store.times_s[track[0].frame])

    def _measure_patience_s(self, track: Track) -> float:
        return min(LONGEST_GAP_S, 2 * self._measure_age_s(track) + _MISSED_INTERVALS * self._interval_s)

    def _assign(self, frame: int, blobs: list[Detection]) -> None:
        expected = [self._predict(track, frame) for track in self._open]
        blobs = [part for blob in blobs for part in self._split_stacked(blob, expected)]
        costs = np.full((len(self._open), len(blobs)), np.inf)
        established = np.array([self._measure_age_s(track) >= _ESTABLISHED_S for track in self._open], bool)
        for row, (track, (x, top, bottom)) in enumerate(zip(self._open, expected, strict=True)):
            waited_s = self._store.times_s[frame] - self._store.times_s[track[-1].frame]
            gate = _GATE + waited_s * (_DRIFT if established[row] else _TOP_SPEED)
            for column, blob in enumerate(blobs):
                height = max(bottom - top, blob.height)
                overlap = (min(bottom, blob.bottom) - max(top, blob.top)) / height
                if abs(blob.x - x) < gate * height and overlap > _LEAST_OVERLAP:
                    costs[row, column] = (
                        abs(blob.x - x) / height + 1 - overlap + _NEWCOMER_COST * (not established[row])
                    )
        unclaimed = set(range(len(blobs)))
        for column in self._find_merged(costs, established, expected):
            costs[:, column] = np.inf
            unclaimed.remove(column)
        affinities = np.exp(-costs)  # 0 outside the gate, so that a track may go without a blob
        for row, column in zip(*linear_sum_assignment(affinities, maximize=True), strict=True):
            if affinities[row, column]:
                self._open[row].append(blobs[column])
                unclaimed.remove(column)
        self._open += [[blobs[column]] for column in sorted(unclaimed)]

    def _predict(self, track: Track, frame: int) -> tuple[float, float, float]:
        """Return trunk x, top and bottom in the picture if the person goes on as lately."""
        recent = track[-max(round(_RECENT_S / self._interval_s), 2) :]
        shifts, times_s = self._store.camera_shifts, self._store.times_s
        first, last = recent[0], recent[-1]
        travel = last.x - shifts[last.frame, 0] - first.x + shifts[first.frame, 0]
        speed = travel / (times_s[last.frame] - times_s[first.frame]) if len(recent) > 1 else 0.0
        dx, dy = shifts[frame] - shifts[last.frame]
        top, bottom = median(detection.top for detection in recent), median(detection.bottom for detection in recent)
        return last.x + dx + speed * (times_s[frame] - times_s[last.frame]), top + dy, bottom + dy

    def _split_stacked(self, blob: Detection, expected: list[tuple[float, float, float]]) -> list[Detection]:
        """Return the blob, or its two parts where someone passes below another and has made one blob with them."""
        inside = [
            (top, bottom, track)
            for (x, top, bottom), track in zip(expected, self._open, strict=True)
            if self._measure_age_s(track) >= _ESTABLISHED_S and bottom - top < _STACKED * blob.height
            if blob.left < x < blob.right and blob.top < (top + bottom) / 2 < blob.bottom
        ]
        if len(inside) != 2:
            return [blob]
        (_, upper_end, upper), (lower_start, lower_end, lower) = sorted(inside, key=lambda place: place[0])
        if upper_end - lower_start > _STACKED_OVERLAP * (lower_end - lower_start) or not _have_separated(upper, lower):
            return [blob]
        return blob.split_at(lower_start - _HEADROOM * (lower_end - lower_start))

    def _find_merged(
        self, costs: np.ndarray, established: np.ndarray, expected: list[tuple[float, float, float]]
    ) -> list[int]:
        """Return the blobs in which two people have merged. They go to neither."""
        merged = []
        for column in range(costs.shape[1]):
            wanting = np.flatnonzero(established & (costs.argmin(axis=1) == column) & np.isfinite(costs[:, column]))
            if len(wanting) > 1:
                heights = sorted(expected[row][2] - expected[row][1] for row in wanting)
                tracks = sorted((self._open[row] for row in wanting), key=lambda track: track[-1].frame)
                together_s = self._store.times_s[tracks[-1][-1].frame] - self._store.times_s[tracks[-2][-1].frame]
                if (
                    heights[-2] > _ALIKE_HEIGHT * heights[-1]
                    and together_s < _ESTABLISHED_S
                    and _have_separated(*tracks[-2:])
                ):
                    merged.append(column)
        return merged


def _have_separated(one: Track, other: Track) -> bool:
    """Return whether two tracks are of two people, and not of two pieces of one or of a person and their shadow."""
    both = min(len(one), len(other))
    pairs = ((one[-back], other[-back]) for back in range(1, both + 1, both // 50 + 1))
    apart = [(a.x - b.x) / max(a.height, b.height) for a, b in pairs]
    return max(apart) - min(apart) > _TOUCHING
