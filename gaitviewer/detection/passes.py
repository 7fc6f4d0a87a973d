"""The parts of a track in which the person keeps going one way."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.smoothing import fit_local_line, fit_locally
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.tracks import Detection, Track

FEWEST_FRAMES = 5

_PACE_S = 0.2
_SLOWEST = 0.04  # body heights a second: a walk in eightfold slow motion is twice this
_SLOWING = 0.3  # of the person's own pace; below it they are stopping or turning
_SLOWEST_LEGS = 0.1  # the same for landmarks, which tremble
_SLIPPING = 0.35  # of the legs' pace; someone who advances more slowly is on a treadmill or followed by the camera
_LANDMARK_JITTER_S = 0.05
_STEP_S = 0.4
_SHINS, _FEET = (0.84, 0.92), (0.95, 1.0)  # of the height, from the top
_SHORTEST = 0.3  # body heights: about one step
_OWN_PACE_QUANTILE = 0.75  # above the starts and stops


@dataclass(frozen=True, eq=False)
class Pass:
    """A part of a track that goes one way."""

    track: Track
    facing: int  # the sign of picture x that is forwards
    room: range  # the frames that it may grow into, short of the same person's other passes
    on_the_spot: bool


class Feet(NamedTuple):
    """Picture pixels, for each detection of a track."""

    toes_right: Floats  # of the heels
    ankles_apart: Floats


def find_passes(track: Track, store: FrameStore, feet: Feet | None = None) -> list[Pass]:
    """Return a track's passes; standing and turning lie between them. With `feet`, those on the spot too."""
    if len(track) < FEWEST_FRAMES:
        return []
    frames = np.array([detection.frame for detection in track])
    times_s = store.times_s[frames]
    heights = np.array([detection.height for detection in track])
    x = np.array([detection.x for detection in track]) - store.camera_shifts[frames, 0]
    size = np.maximum(fit_local_line(times_s, heights, np.ones(len(x)), 1.0)[0], 0.5 * np.median(heights))
    path, speed = fit_local_line(times_s, x, np.ones(len(x)), _PACE_S)
    if feet is not None:
        facings = np.sign(_average(times_s, feet.toes_right / size))
        leg_pace = _measure_pace(times_s, feet.ankles_apart / size)
        busy = leg_pace > _SLOWEST_LEGS
        if busy.any() and np.median(np.abs(speed / size)[busy] / leg_pace[busy]) < _SLIPPING:
            return _build_passes(track, _find_runs(facings * leg_pace, _SLOWEST_LEGS), store, on_the_spot=True)
    runs = _find_runs(speed / size, _SLOWEST)
    far = [(a, b, facing) for a, b, facing in runs if abs(path[b - 1] - path[a]) > _SHORTEST * size[a:b].mean()]
    return _build_passes(track, far, store, on_the_spot=False)


def find_stationary_passes(track: Track, store: FrameStore) -> list[Pass]:
    """Return the parts in which a whole silhouette's legs keep moving, as on a treadmill or in centred crops."""
    if len(track) < FEWEST_FRAMES:
        return []
    times_s = store.times_s[[detection.frame for detection in track]]
    spread, toes = np.array([_measure_legs(detection) for detection in track]).T
    pace = np.sign(toes.mean()) * _measure_pace(times_s, 2 * spread)
    return _build_passes(track, _find_runs(pace, _SLOWEST_LEGS), store, on_the_spot=True)


def _measure_legs(detection: Detection) -> tuple[float, float]:
    """Return the deviation of x over the shins, and how far the feet lie to the right of them; in body heights."""
    height = len(detection.mask)
    shins, feet = (cv2.moments(detection.mask[int(top * height) : int(end * height)]) for top, end in (_SHINS, _FEET))
    if not shins["m00"] or not feet["m00"]:
        return 0.0, 0.0
    ahead = feet["m10"] / feet["m00"] - shins["m10"] / shins["m00"]
    return (shins["mu20"] / shins["m00"]) ** 0.5 / height, ahead / height


def _build_passes(track: Track, runs: list[tuple[int, int, int]], store: FrameStore, on_the_spot: bool) -> list[Pass]:
    runs = [(start, stop, facing) for start, stop, facing in runs if stop - start >= FEWEST_FRAMES]
    found = []
    for number, (start, stop, facing) in enumerate(runs):
        first = track[start].frame if number else 0
        last = track[stop - 1].frame if number < len(runs) - 1 else len(store) - 1
        found.append(Pass(track[start:stop], facing, range(first, last + 1), on_the_spot))
    return found


def _measure_pace(times_s: Floats, ankles_apart: Floats) -> Floats:
    """Return the speed, in body heights a second, at which such steps would carry someone."""
    ones = np.ones(len(times_s))
    line = np.column_stack([ones, times_s - times_s.mean()])
    return _average(times_s, np.abs(fit_locally(times_s, line, ankles_apart, ones, _LANDMARK_JITTER_S)[:, 1]) / 2)


def _average(times_s: Floats, values: Floats) -> Floats:
    return fit_locally(times_s, np.ones((len(values), 1)), values, np.ones(len(values)), _STEP_S)[:, 0]


def _find_runs(pace: Floats, slowest: float) -> list[tuple[int, int, int]]:
    """Return start, stop and sign of each run of a signed pace that is near the person's own."""
    brisk = np.abs(pace)[np.abs(pace) > slowest]
    if not len(brisk):
        return []
    signs = np.sign(pace) * (np.abs(pace) > max(slowest, _SLOWING * np.quantile(brisk, _OWN_PACE_QUANTILE)))
    edges = [0, *(np.flatnonzero(np.diff(signs)) + 1).tolist(), len(signs)]
    return [(a, b, int(signs[a])) for a, b in itertools.pairwise(edges) if signs[a]]
