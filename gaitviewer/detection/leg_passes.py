"""The passes of a track with 3-D landmarks, which may curve, pause, or stay on the spot."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import find_objects, label

from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.common.smoothing import average
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.passes import FEWEST_FRAMES, Pass, build_passes, find_runs, measure_path
from gaitviewer.detection.top_view import TopView
from gaitviewer.detection.tracks import Track

_JITTER_S, _STEP_S = 0.05, 0.4
_SLOWEST_LEGS, _SLOWEST_TRAVEL = 0.06, 0.04  # body heights a second; landmarks tremble by nearly the first
_SLIPPING = 0.35  # of the legs' pace; someone who advances more slowly is on a treadmill or followed by the camera
_LONGEST_PAUSE_S, _LONGEST_LEAD_IN_S = 4.0, 0.7
_ABOUT_TURN = np.radians(145)
_PIVOT_HEIGHTS = 0.6  # of walking; a reversal within this distance ends a pass, and a wider one is a curve
_TURN_TIMES_S = (1, 1.5, 2, 3, 4, 6)
_STRAIGHT_S, _STRAIGHT = 1.5, np.radians(35)  # either side of an about-turn, and from straight across the picture
_STRAIGHT_ON = np.radians(25)
_OBLIQUE_SHARE = 0.3  # of a pass, from which the walker's distance is taken to change
_SHORTEST_RETREAT = 0.7  # body heights of walking backwards; less is a sway or a jerk of the camera


def find_leg_passes(track: Track, store: FrameStore) -> list[Pass]:
    """Return the parts in which someone keeps stepping, cut in each about-turn and where they start to go backwards."""
    if len(track) < FEWEST_FRAMES:
        return []
    top, speed = TopView.of(track, store), measure_path(track, store)[1]
    times_s, across = top.times_s, np.cos(top.headings)
    leg_pace = average(times_s, np.abs(np.gradient(average(times_s, top.lead, _JITTER_S), times_s)) / 2, _STEP_S)
    cuts = {*_find_pivots(top, leg_pace), *_find_reversals(times_s, speed * across)}
    runs = [
        (start, stop, 1 if across[start:stop].mean() >= 0 else -1)
        for rows in _find_stretches(_find_moving(times_s, leg_pace, speed, not store.camera_shifts.any()))
        for start, stop in pairwise([rows.start, *sorted(c for c in cuts if rows.start < c < rows.stop), rows.stop])
    ]
    passes = []
    for found, rows in build_passes(track, runs, store):
        on_the_spot = np.median(np.abs(speed[rows])) < _SLIPPING * np.median((leg_pace * np.abs(across))[rows])
        oblique = np.mean(np.abs(across[rows]) < np.cos(_STRAIGHT)) > _OBLIQUE_SHARE
        passes.append(replace(found, on_the_spot=bool(on_the_spot), changes_distance=bool(oblique)))
    return passes


def _find_stretches(flags: Bools) -> list[slice]:
    return [rows for (rows,) in find_objects(label(flags)[0])]


def _find_moving(times_s: Floats, leg_pace: Floats, speed: Floats, on_tripod: bool) -> Bools:
    """Return where the legs or the body move, with the pauses in between."""
    moving = (np.abs(speed) > _SLOWEST_TRAVEL) & on_tripod  # a moving camera makes anyone seem to creep
    for start, stop, _ in find_runs(leg_pace, _SLOWEST_LEGS) + find_runs(speed, _SLOWEST_TRAVEL):
        moving[start:stop] = True
    for rest in _find_stretches(~moving) if moving.any() else ():
        is_pause = rest.start > 0 and rest.stop < len(moving)
        moving[rest] = np.ptp(times_s[rest]) < (_LONGEST_PAUSE_S if is_pause else _LONGEST_LEAD_IN_S * on_tripod)
    return moving


def _find_pivots(top: TopView, leg_pace: Floats) -> list[int]:
    """Return the middle row of each about-turn between two straight stretches."""
    times_s, headings = top.times_s, top.headings
    walked, halfway = np.cumsum(leg_pace * np.gradient(times_s)), np.full(len(times_s), np.nan)
    for turn_s in _TURN_TIMES_S:
        ends_s = times_s + np.array([[-1], [1]]) * turn_s / 2
        before, after = ends = np.interp(ends_s, times_s, headings)
        beyond = np.interp(ends_s + np.array([[-1], [1]]) * _STRAIGHT_S, times_s, headings)
        pivots = (np.abs(after - before) > _ABOUT_TURN) & (np.abs(beyond - ends).sum(axis=0) < _STRAIGHT_ON)
        pivots &= np.ptp(np.interp(ends_s, times_s, walked), axis=0) < _PIVOT_HEIGHTS
        halfway[pivots] = ((before + after) / 2)[pivots]
    middles = []
    for rows in _find_stretches(np.isfinite(halfway)):
        near = np.flatnonzero(np.abs(times_s - times_s[rows].mean()) < _STRAIGHT_S)
        middles.append(int(near[np.argmin(np.abs(headings[near] - halfway[rows].mean()))]))
    return middles


def _find_reversals(times_s: Floats, forwards: Floats) -> list[int]:
    """Return the rows between going forwards and going backwards, from the speed along the heading."""
    gone = np.concatenate([[0], np.cumsum(forwards * np.gradient(times_s))])
    runs = [run for run in find_runs(forwards, _SLOWEST_TRAVEL) if abs(gone[run[1]] - gone[run[0]]) > _SHORTEST_RETREAT]
    return [(one[1] + other[0]) // 2 for one, other in pairwise(runs) if one[2] != other[2]]
