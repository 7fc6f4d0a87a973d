"""Where the crops of a walk lie in the picture: a smooth path and a smooth scale."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from gaitviewer.common.arrays import Bools, Floats, Pixels
from gaitviewer.common.smoothing import fit_local_line
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.passes import Pass
from gaitviewer.detection.tracks import Detection, Track
from gaitviewer.detection.transforms import resample
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, CROP_SIZE, GROUND_Y, HALF_STRIDE

_PATH_S = 0.25  # follows a change of pace, but not the sway within a step
_SIZE_S = 1.5  # a straight line over an ordinary pass
_PANNING = 0.4  # of the picture's width
_HALF_TRUNK = 0.14  # body heights; nearer the picture's edge the trunk is cut and its middle seems elsewhere
_UPRIGHT = 0.8  # the quantile of the head's and the sole's bobbing at which a person stands tallest on the ground
_VOTE_S, _TRIED = 3.0, 20  # how long a path is taken to be straight, and the detections that lines are drawn through
_BOBBING = 0.035  # of the height
_PIECE_VOTE = 0.25
_PIECE_WEIGHT = 0.1
_LONGEST_REACH_S = 1.0  # how far a path is continued beyond its track
_SCALE_LIMITS = np.array([0.2, 5])  # of the usual height; a line that is continued must not reach zero
_JITTER_QUANTILE = 0.6  # so that a crossing or a post does not count
_LEAST_APPROACH = 0.002  # body heights a frame; someone who nears the picture's edge more slowly is not leaving
_MOST_LIFT = 0.03  # of the height, by which standing tallest may differ from the mean line
_SHORTEST_PIECE = 0.8  # of the usual height; a shorter detection is a piece of someone who is at least this tall


@dataclass(frozen=True, eq=False)
class CropPath:
    """The place and scale of each frame's crop."""

    frames: range
    facing: int
    origins: Floats  # as in Walk
    scales: Floats

    @classmethod
    def from_pass(cls, found: Pass, store: FrameStore) -> Self:
        """Fit a path through a pass. Someone who enters or leaves is kept while their trunk is in the picture."""
        track, width = found.track, store.clip.size[0]
        reach = round(_LONGEST_REACH_S * store.rate_hz)
        frames = np.arange(
            max(track[0].frame - reach, found.room.start), min(track[-1].frame + reach + 1, found.room.stop)
        )
        times_s, shifts = store.times_s[frames], store.camera_shifts[frames]
        rows = np.array([detection.frame for detection in track]) - frames[0]
        x, top, bottom, weights = np.zeros((4, len(frames)))
        x[rows], top[rows], bottom[rows] = np.array(
            [(detection.x, detection.top, detection.bottom) for detection in track]
        ).T
        inliers = _find_inliers(times_s[rows], (bottom - top)[rows])
        height = float(np.median((bottom - top)[rows][inliers]))
        margin = np.minimum(x, width - x)[rows] / np.maximum((bottom - top)[rows], _SHORTEST_PIECE * height)
        weights[rows] = _prefer(margin > _HALF_TRUNK) * np.where(inliers, 1, _PIECE_WEIGHT)
        path = fit_local_line(times_s, x - shifts[:, 0], weights, _PATH_S)[0]
        weights[rows] = _prefer(inliers & (margin > HALF_STRIDE))
        # On a straight path, head and ground are straight lines across the picture, whatever the perspective.
        # To a turning or zooming camera, though, the person swells in passing.
        swelling = found.changes_distance or np.ptp(shifts[:, 0]) > _PANNING * width or np.ptp(store.zooms[frames]) > 0
        along = path / height if np.ptp(path[rows]) > height and not swelling else times_s
        steady_s = _SIZE_S / 3 if swelling else _SIZE_S
        lines = []
        for edge, quantile in ((top, 1 - _UPRIGHT), (bottom, _UPRIGHT)):
            line = fit_local_line(times_s, edge - shifts[:, 1], weights, steady_s, along)[0] + shifts[:, 1]
            lines.append(
                line
                + np.clip(np.quantile((edge - line)[weights > 0], quantile), -_MOST_LIFT * height, _MOST_LIFT * height)
            )
        origins = np.column_stack([path + shifts[:, 0], lines[1]])
        scales = np.clip(lines[1] - lines[0], *_SCALE_LIMITS * height) / BODY_PX
        inside = np.minimum(origins[:, 0], width - origins[:, 0]) / (BODY_PX * scales)
        first, last = _find_end(inside, rows[0], -1), _find_end(inside, rows[-1], 1)
        kept = slice(first, max(first, last) + 1)
        return cls(range(frames[kept][0], frames[kept][-1] + 1), found.facing, origins[kept], scales[kept])

    def centre_on(self, track: Track) -> tuple[Self, float]:
        """Return the path shifted and scaled as a whole to suit a track, and the largest change in body heights."""
        rows = [detection.frame - self.frames.start for detection in track]
        places = (
            np.array([(detection.x, detection.top, detection.bottom) for detection in track])
            - self.origins[rows][:, [0, 1, 1]]
        )
        x, top, bottom = np.median(places / self.scales[rows, None], axis=0)
        grown = float(np.clip((bottom - top) / BODY_PX, 0.5, 2))
        better = replace(self, origins=self.origins + self.scales[:, None] * (x, bottom), scales=grown * self.scales)
        return better, float(np.abs([x, top + BODY_PX, bottom]).max()) / BODY_PX

    def measure_jitter(self, track: Track) -> float:
        """Return how far, in body heights, the trunk commonly is from this path."""
        rows = [
            (detection.frame - self.frames.start, detection.x) for detection in track if detection.frame in self.frames
        ]
        misses = [abs(x - self.origins[row, 0]) / (BODY_PX * self.scales[row]) for row, x in rows]
        return float(np.quantile(misses, _JITTER_QUANTILE)) if misses else np.inf

    def has_room(self, frame: int, width: int) -> bool:
        """Return whether both legs are within a picture so wide."""
        x, scale = self.origins[frame - self.frames.start, 0], self.scales[frame - self.frames.start]
        return bool(min(x, width - x) > HALF_STRIDE * BODY_PX * scale)

    def to_picture(self, frame: int) -> Floats:
        """Return the 3×3 transform from a frame's crop into the picture."""
        (x, y), scale = self.origins[frame - self.frames.start], self.scales[frame - self.frames.start]
        across = self.facing * scale
        return np.array([[across, 0, x - across * CENTRE_X], [0, scale, y - scale * GROUND_Y], [0, 0, 1]])

    def crop(self, store: FrameStore, frame: int) -> Pixels:
        """Return a frame's crop."""
        return resample(store[frame], store.from_picture @ self.to_picture(frame), CROP_SIZE)

    def measure_mask(self, frame: int, mask: Pixels, uncertainty: float = 0.0) -> Detection | None:
        """Measure a mask that is a frame's crop, or its middle columns."""
        (x, y), scale = self.origins[frame - self.frames.start].tolist(), float(self.scales[frame - self.frames.start])
        corner = x - scale * mask.shape[1] / 2, y - scale * GROUND_Y
        return Detection.from_mask(
            frame, mask if self.facing > 0 else cv2.flip(mask, 1), corner, scale, uncertainty=uncertainty
        )


def _find_inliers(times_s: Floats, heights: Floats) -> Bools:
    """Return which detections are of the person alone and whole: those near the height that most agree on.

    On a straight path the inverse of the height is a line in time. All vote on lines through pairs of them.
    """
    inliers = np.zeros(len(heights), bool)
    for part in np.array_split(np.arange(len(heights)), max(min(round(np.ptp(times_s) / _VOTE_S), len(heights)), 1)):
        tried = part[np.linspace(0, len(part) - 1, _TRIED).astype(int)]
        one, other = (tried[side][:, None] for side in np.triu_indices(_TRIED, 3))
        share = (times_s[part] - times_s[one]) / (times_s[other] - times_s[one] + 1e-9)
        excess = heights[part] * ((1 - share) / heights[one] + share / heights[other]) - 1
        # A piece of a body is commoner than a body and more, so one that is too short is some support too.
        votes = np.maximum(np.exp(-0.5 * (excess / _BOBBING) ** 2), _PIECE_VOTE * (excess < 0))
        inliers[part] = np.abs(excess[votes.sum(axis=1).argmax()]) < 3 * _BOBBING
    return inliers


def _prefer(good: Bools) -> Floats:
    return good.astype(float) if good.sum() >= 4 else np.ones(len(good))


def _find_end(inside: Floats, row: int, outwards: int) -> int:
    """Return the row at which the trunk crosses the picture's edge, if the track ends near there."""
    while inside[row] < 0 and 0 <= row - outwards < len(inside):
        row -= outwards
    while 0 <= row + outwards < len(inside) and 0 <= inside[row + outwards] < min(
        inside[row] - _LEAST_APPROACH, HALF_STRIDE
    ):
        row += outwards
    return int(row)
