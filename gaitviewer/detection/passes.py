"""The parts of a track in which the person keeps going one way."""

import itertools
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.smoothing import average, fit_local_line, fit_locally
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.refusals import is_approaching
from gaitviewer.detection.tracks import Detection, Track, is_long_bodied
from gaitviewer.detection.view_angle import follow_bend_deg

FEWEST_FRAMES = 5

_PACE_S, _SIZE_S = 0.2, 1.0
_SLOWEST = 0.04  # body heights a second: a walk in eightfold slow motion is twice this
_SLOWING = 0.3  # of the person's own pace; below it they are stopping or turning
_SLOWEST_LEGS = 0.1  # the same for the legs of someone on the spot
_JITTER_S = 0.05
_STEP_S = 0.4
_LITTLE_S = 0.7
_SHINS, _FEET = (0.84, 0.92), (0.95, 1.0)  # of the height, from the top
_SHORTEST = 0.3  # body heights: about one step
_OWN_PACE_QUANTILE = 0.75  # above the starts and stops


@dataclass(frozen=True, eq=False)
class Pass:
    """A part of a track that is one walk."""

    track: Track
    facing: int  # the sign of picture x that is forwards
    room: range  # the frames that it may grow into, short of the same person's other passes
    on_the_spot: bool = False
    changes_distance: bool = False  # it is no straight path across the picture
    is_alone: bool = True  # the track has little else: no turn, pause or other pass

    @classmethod
    def of_whole(cls, track: Track, store: FrameStore) -> "Pass":
        """Return all of a track as one pass, whichever way it goes."""
        across, room = track[-1].x - track[0].x, range(track[0].frame, track[-1].frame + 1)
        stays = abs(across) < _SHORTEST * track[0].height and not is_approaching(track, store)
        return cls(track, 1 if across >= 0 else -1, room, on_the_spot=stays, changes_distance=not stays)


def find_passes(track: Track, store: FrameStore) -> list[Pass]:
    """Return a track's passes across the picture; standing and turning lie between them."""
    if len(track) < FEWEST_FRAMES or is_long_bodied(track):
        return []
    path, speed = measure_path(track, store)
    runs = [(a, b, facing) for a, b, facing in find_runs(speed, _SLOWEST) if abs(path[b - 1] - path[a]) > _SHORTEST]
    return [
        replace(found, changes_distance=find_bend_deg(found.track, store) is not None)
        for found, _ in build_passes(track, runs, store)
    ]


def find_bend_deg(track: Track, store: FrameStore) -> Floats | None:
    """Return the heading at each detection if a track plainly bends, and otherwise None."""
    frames = [detection.frame for detection in track]
    x, heights = store.remove_zoom(frames, *np.array([(detection.x, detection.height) for detection in track]).T)
    return follow_bend_deg(store.times_s[frames], x, heights, store.camera_shifts[frames], store.clip.size)


def measure_path(track: Track, store: FrameStore) -> tuple[Floats, Floats]:
    """Return a track's smooth way to the right, in body heights, and its speed."""
    frames = np.array([detection.frame for detection in track])
    times_s, ones = store.times_s[frames], np.ones(len(track))
    heights = np.array([detection.height for detection in track])
    x = np.array([detection.x for detection in track]) - store.camera_shifts[frames, 0]
    size = np.maximum(fit_local_line(times_s, heights, ones, _SIZE_S)[0], np.median(heights) / 2)
    path, speed = fit_local_line(times_s, x, ones, _PACE_S)
    return np.cumsum(np.diff(path, prepend=path[0]) / size), speed / size


def find_stationary_passes(track: Track, store: FrameStore) -> list[Pass]:
    """Return the parts in which a whole silhouette's legs keep moving, as on a treadmill or in centred crops."""
    if len(track) < FEWEST_FRAMES:
        return []
    times_s = store.times_s[[detection.frame for detection in track]]
    spread, toes = np.array([_measure_legs(detection) for detection in track]).T
    pace = np.sign(toes.mean()) * _measure_pace(times_s, 2 * spread)
    return [replace(found, on_the_spot=True) for found, _ in build_passes(track, find_runs(pace, _SLOWEST_LEGS), store)]


def _measure_legs(detection: Detection) -> tuple[float, float]:
    """Return the deviation of x over the shins, and how far the feet lie to the right of them; in body heights."""
    height = len(detection.mask)
    shins, feet = (cv2.moments(detection.mask[int(top * height) : int(end * height)]) for top, end in (_SHINS, _FEET))
    if not shins["m00"] or not feet["m00"]:
        return 0.0, 0.0
    ahead = feet["m10"] / feet["m00"] - shins["m10"] / shins["m00"]
    return (shins["mu20"] / shins["m00"]) ** 0.5 / height, ahead / height


def build_passes(track: Track, runs: list[tuple[int, int, int]], store: FrameStore) -> list[tuple[Pass, slice]]:
    """Return a pass for each start, stop and facing that is long enough, with its rows of the track."""
    runs = [(start, stop, facing) for start, stop, facing in runs if stop - start >= FEWEST_FRAMES]
    found, times_s = [], store.times_s[[detection.frame for detection in track]]
    for number, (start, stop, facing) in enumerate(runs):
        first = track[start].frame if number else 0
        last = track[stop - 1].frame if number < len(runs) - 1 else len(store) - 1
        rest_s = float(np.ptp(times_s) - np.ptp(times_s[start:stop]))
        found.append(
            (Pass(track[start:stop], facing, range(first, last + 1), is_alone=rest_s < _LITTLE_S), slice(start, stop))
        )
    return found


def _measure_pace(times_s: Floats, ankles_apart: Floats) -> Floats:
    """Return the speed, in body heights a second, at which such steps would carry someone."""
    ones = np.ones(len(times_s))
    line = np.column_stack([ones, times_s - times_s.mean()])
    return average(times_s, np.abs(fit_locally(times_s, line, ankles_apart, ones, _JITTER_S)[:, 1]) / 2, _STEP_S)


def find_runs(pace: Floats, slowest: float) -> list[tuple[int, int, int]]:
    """Return start, stop and sign of each run of a signed pace that is near the person's own."""
    brisk = np.abs(pace)[np.abs(pace) > slowest]
    if not len(brisk):
        return []
    signs = np.sign(pace) * (np.abs(pace) > max(slowest, _SLOWING * np.quantile(brisk, _OWN_PACE_QUANTILE)))
    edges = [0, *(np.flatnonzero(np.diff(signs)) + 1).tolist(), len(signs)]
    return [(a, b, int(signs[a])) for a, b in itertools.pairwise(edges) if signs[a]]
