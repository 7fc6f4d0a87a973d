"""The clock by which walks are sought. Every filter of the search expects a natural pace, so it is given one."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import find_objects, label

from gaitviewer.common.arrays import Floats
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.passes import FEWEST_FRAMES, measure_path
from gaitviewer.detection.tracks import Track
from gaitviewer.silhouette.walk import Walk

_NATURAL_STEPS_HZ, _USUAL_STEPS_HZ = (0.9, 3.8), 1.7
_MOVING = 0.03  # body heights a second
_SLOWED = 1.8  # times; the least slow motion halves the speed
_PLATEAU = 0.25  # the spread between the quartiles of a steady speed, against its median
_SPEED_QUANTILES = (0.15, 0.92)
_SHORTEST_SLOWED, _SHORTEST_PLAIN = 0.6, 0.3  # body heights of travel
_ONE_WAY = 0.9  # of a track's detections


def find_natural_times(walks: Sequence[Walk], tracks: Sequence[Track], store: FrameStore) -> Floats | None:
    """Return times at which people would move at a natural pace; None if they do by the store's own."""
    slowing = np.ones(len(store))
    for track in tracks:
        if slowed := _find_slowed_part(track, store):
            slowing[slowed[0]] = slowed[1]
    if (slowing == 1).all() and walks:
        rates_hz = np.array([np.ptp(walk.step_phase) / np.ptp(walk.times_s) for walk in walks])
        odd = (rates_hz < _NATURAL_STEPS_HZ[0]) | (rates_hz > _NATURAL_STEPS_HZ[1])
        frames = np.arange(len(store))
        outside = [np.maximum(walk.first_frame - frames, frames - walk.last_frame) for walk in walks]
        slowing = np.where(odd, _USUAL_STEPS_HZ / rates_hz, 1)[np.argmin(outside, axis=0)]
    return None if (slowing == 1).all() else np.concatenate([[0], np.cumsum(np.diff(store.times_s) / slowing[:-1])])


def _find_slowed_part(track: Track, store: FrameStore) -> tuple[slice, float] | None:
    """Return the frames in which a track goes steadily at a fraction of its other steady speed, and by what factor."""
    if len(track) < 4 * FEWEST_FRAMES:
        return None
    path, speed = measure_path(track, store)
    speed = speed * np.sign(np.median(speed))
    if np.mean(speed > _MOVING) < _ONE_WAY:
        return None
    is_slow = speed < np.quantile(speed, _SPEED_QUANTILES).mean()
    if is_slow.all() or not is_slow.any():
        return None
    (rows,) = max(find_objects(label(is_slow)[0]), key=lambda rows: rows[0].stop - rows[0].start)
    slow, plain = np.quantile(speed[rows], [0.25, 0.5, 0.75]), np.quantile(speed[~is_slow], [0.25, 0.5, 0.75])
    is_steady = all(np.ptp(quartiles) < _PLATEAU * quartiles[1] for quartiles in (slow, plain))
    is_long = np.ptp(path[rows]) > _SHORTEST_SLOWED and np.abs(np.gradient(path)[~is_slow].sum()) > _SHORTEST_PLAIN
    if not (is_steady and is_long and plain[1] > _SLOWED * slow[1]):
        return None
    return slice(track[rows.start].frame, track[rows.stop - 1].frame + 1), float(plain[1] / slow[1])
