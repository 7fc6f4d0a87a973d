"""Template matching of head and trunk, which follows someone from the place that the user marked."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.common.progress import Progress
from gaitviewer.common.smoothing import fit_local_line
from gaitviewer.corrections.entries import MarkedWalk
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.silhouette.crop_path import CropPath
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, GROUND_Y

_TRUNK = (slice(round(GROUND_Y) - BODY_PX, round(GROUND_Y) - 44), slice(round(CENTRE_X) - 10, round(CENTRE_X) + 10))
_REACH_PX = (16, 4)  # of the crop, from one frame to the next
_ALIKE = 0.45  # normalised correlation
_RENEWAL = 0.1  # of the remembered look in each frame, which wears the scene out of it
_PATIENCE_S = 0.5
_SMOOTHING_S = 0.2
_SPEED_GAIN = 0.2  # the least share of each correction that goes into the speed


def track_mark(mark: MarkedWalk, store: FrameStore, progress: Progress) -> CropPath:
    """Return the path over the marked range, or without one for as long as the template matches."""
    facing = 1 if mark.direction == "right" else -1
    last = len(store) - 1 if mark.last_frame is None else min(mark.last_frame, len(store) - 1)
    before = _follow(mark, range(mark.frame - 1, (mark.first_frame or 0) - 1, -1), mark.first_frame, store, progress)
    after = _follow(mark, range(mark.frame + 1, last + 1), mark.last_frame, store, progress)
    places = np.add([*before[::-1], mark.at, *after], (0, mark.height_px / 2))
    frames = range(mark.frame - len(before), mark.frame + len(after) + 1)
    if len(frames) > 2:
        times_s, ones = store.times_s[frames], np.ones(len(frames))
        places = np.column_stack([fit_local_line(times_s, values, ones, _SMOOTHING_S)[0] for values in places.T])
    return CropPath(frames, facing, places, np.full(len(frames), mark.height_px / BODY_PX))


def _follow(
    mark: MarkedWalk, frames: range, end: int | None, store: FrameStore, progress: Progress
) -> list[tuple[float, float]]:
    scale = mark.height_px / BODY_PX

    def crop(frame: int, x: float, y: float) -> Pixels:
        placed = CropPath(range(frame, frame + 1), 1, np.array([[x, y + mark.height_px / 2]]), np.array([scale]))
        return placed.crop(store, frame).astype(np.float32)

    (x, y), speed, recognised = mark.at, 0.0, 0
    template = crop(mark.frame, x, y)[_TRUNK]
    around = tuple(
        slice(part.start - reach, part.stop + reach) for part, reach in zip(_TRUNK, _REACH_PX[::-1], strict=True)
    )
    places: list[tuple[float, float]] = []
    for frame in frames:
        progress(1, "Following the marked walker")
        x += speed
        if not 0 < x < store.clip.size[0] or (end is None and len(places) - recognised > _PATIENCE_S * store.rate_hz):
            break
        _, correlation, _, best = cv2.minMaxLoc(
            cv2.matchTemplate(crop(frame, x, y)[around], template, cv2.TM_CCOEFF_NORMED)
        )
        if correlation > _ALIKE:
            dx, dy = scale * np.subtract(best, _REACH_PX)
            x, y, speed, recognised = (
                x + dx,
                y + dy,
                speed + dx * max(_SPEED_GAIN, 1 / (len(places) + 1)),
                len(places) + 1,
            )
            template += _RENEWAL * (crop(frame, x, y)[_TRUNK] - template)
        places.append((x, y))
    return places[:recognised] if end is None else places
