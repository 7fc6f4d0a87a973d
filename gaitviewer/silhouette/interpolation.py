"""Masks and landmarks for the frames between those that the person network is run on.

Landmarks follow a spline. Each neighbour's mask is bent with its legs into that pose, and the two are blended.
"""

from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

import numpy as np
from scipy.interpolate import CubicSpline

from gaitviewer.common.arrays import Bools, Floats, Ints, Pixels
from gaitviewer.common.kernels import kernel
from gaitviewer.detection.thread_pool import map_in_threads
from gaitviewer.detection.tracks import Bearing, Detection, Track
from gaitviewer.silhouette.walk import LANDMARKS

NETWORK_HZ = 15  # about; at 12 or 10 the knee's error grows by a tenth
_STEADY_FROM_PX = 140  # a smaller person's masks are so noisy that identifying them takes every frame

_EXCHANGED = np.arange(len(LANDMARKS)) ^ 1
_LEGS = slice(LANDMARKS.index("left_knee"), None)
_SAME_NAMES = 0.15  # body heights, in all, by which the other naming of the legs must continue their motion better
# From the shoulders to the hips, then each leg's thigh, shank and foot: the landmarks at either end.
_BONES = np.array([(0, 2), (2, 4), (4, 6), (6, 10), (3, 5), (5, 7), (7, 11)])
_RADII = np.array([0.09, 0.05, 0.035, 0.025, 0.05, 0.035, 0.025])  # body heights
_GROWTH = 0.2  # body heights by which a mask may outgrow its neighbours


def choose_frames(times_s: Floats, height_px: float) -> Ints:
    """Return the frames that the network is run on for someone so tall, with the first and the last."""
    may_skip = height_px >= _STEADY_FROM_PX and len(times_s) > 1
    spacing = max(round(1 / (NETWORK_HZ * np.median(np.diff(times_s)))), 1) if may_skip else 1
    return np.union1d(np.arange(0, len(times_s), spacing), [len(times_s) - 1])


def interpolate_track(track: Track, times_s: Floats, chosen: Ints) -> Track:
    """Return the track with the frames between detections in successive `chosen` frames. Other gaps stay."""
    gaps = (1 + np.flatnonzero(np.diff(np.searchsorted(chosen, [each.frame for each in track])) > 1)).tolist()
    runs = (track[start:stop] for start, stop in pairwise([0, *gaps, len(track)]))
    return [detection for run in runs if run for detection in _interpolate_run(run, times_s)]


def _interpolate_run(run: Track, times_s: Floats) -> Track:
    known = np.array([each.frame for each in run])
    frames = np.setdiff1d(np.arange(known[0], known[-1]), known)
    if not len(frames):
        return run
    points = np.array([each.landmarks for each in run], float)
    exchanged = _find_exchanges(points[:, _LEGS, :2] / np.median([each.height for each in run]))
    points[exchanged] = points[exchanged][:, _EXCHANGED]
    forwards, feet = np.array([each.bearing for each in run]).T
    forwards, feet = (np.interp(frames, known, part) for part in (forwards, np.where(exchanged, -feet, feet)))
    poses = CubicSpline(times_s[known], points, bc_type="natural")(times_s[frames])
    poses[..., 2] = poses[..., 2].clip(0, 1)
    known_bones, bones = _build_bones(points), _build_bones(poses)

    def build(index: int) -> Detection | None:
        frame = int(frames[index])
        row, share = divmod(float(np.interp(frame, known, np.arange(len(known)))), 1)
        around = slice(int(row), int(row) + 2)
        found = _blend_masks(frame, run[around], known_bones[around], bones[index], share)
        # The legs keep the names that the nearer neighbour gives them.
        order, sign = (_EXCHANGED, -1) if exchanged[int(row) + (share > 0.5)] else (slice(None), 1)
        landmarks, bearing = poses[index, order].astype(np.float32), Bearing(forwards[index], sign * feet[index])
        return found and replace(found, landmarks=landmarks, bearing=bearing, is_interpolated=True)

    return sorted([*run, *filter(None, map_in_threads(build, range(len(frames))))], key=attrgetter("frame"))


def _find_exchanges(legs: Floats) -> Bools:
    """Return where the network names the legs the other way round than at first, by how smoothly they then move."""
    exchanged, followed = np.zeros(len(legs), bool), legs.copy()
    for row in range(1, len(legs)):
        expected = 2 * followed[row - 1] - followed[max(row - 2, 0)]
        options = np.array([legs[row], legs[row, _EXCHANGED[: legs.shape[1]]]])
        misses = np.linalg.norm(options - expected, axis=2).sum(axis=1)
        misses[int(exchanged[row - 1])] -= _SAME_NAMES
        exchanged[row], followed[row] = misses.argmin(), options[misses.argmin()]
    return exchanged


def _build_bones(points: Floats) -> Floats:
    """Return (..., bone, end) as complex numbers. The trunk lies midway between the two sides."""
    places = points[..., 0] + 1j * points[..., 1]
    bones = places[..., _BONES]
    bones[..., 0, :] = (bones[..., 0, :] + places[..., _BONES[0] + 1]) / 2
    return np.ascontiguousarray(bones)


def _blend_masks(frame: int, neighbours: Track, known: Floats, bones: Floats, share: float) -> Detection | None:
    before, after = neighbours
    step, height = before.step, before.height
    left, right = min(before.left, after.left) - _GROWTH * height, max(before.right, after.right) + _GROWTH * height
    top, bottom = min(before.top, after.top) - _GROWTH * height, max(before.bottom, after.bottom) + _GROWTH * height
    total = np.zeros((int((bottom - top) / step), int((right - left) / step)), np.float32)
    for each, own, weight in zip(neighbours, known, (1 - share, share), strict=True):
        source, target = (own - complex(*each.corner)) / each.step, (bones - complex(left, top)) / step
        _add_bent_mask(each.mask, source, target, _RADII * height / each.step, each.step / step, weight, total)
    return Detection.from_mask(frame, total.astype(np.uint8), (left, top), step)


@kernel
def _add_bent_mask(
    mask: Pixels, source: Floats, target: Floats, radii: Floats, scale: float, weight: float, total: Floats
) -> None:
    """Add a mask whose bones have moved from `source` to `target`, by linear blend skinning.

    Each leg takes its own copy of the trunk, and of the pixels in which the legs overlap.
    """
    height, width = total.shape
    layers, turns = np.zeros((2, height, width), np.float32), np.empty(len(source), np.complex128)
    distances, moved = np.empty(len(source)), np.empty(len(source), np.complex128)
    for bone in range(len(source)):
        turn = (target[bone, 1] - target[bone, 0]) * (source[bone, 1] - source[bone, 0]).conjugate() + 1e-9
        turns[bone] = scale * turn / abs(turn)
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            if not mask[y, x]:
                continue
            for bone in range(len(source)):
                along, off = source[bone, 1] - source[bone, 0], complex(x + 0.5, y + 0.5) - source[bone, 0]
                share = (off.real * along.real + off.imag * along.imag) / (along.real**2 + along.imag**2 + 1e-9)
                share = min(max(share, 0.0), 1.0)
                off -= share * along
                distances[bone] = (off.real**2 + off.imag**2) / radii[bone] ** 2 + 0.01
                moved[bone] = target[bone, 0] + share * (target[bone, 1] - target[bone, 0]) + turns[bone] * off
            for side in range(2):
                own, other = 1 + 3 * side, 4 - 3 * side
                nearest = min(distances[0], distances[own], distances[own + 1], distances[own + 2])
                if nearest > max(1.0, min(distances[other], distances[other + 1], distances[other + 2])):
                    continue
                place, pulls = 0j, 0.0
                for bone in (0, own, own + 1, own + 2):
                    pull = (nearest / distances[bone]) ** 2
                    place, pulls = place + pull * moved[bone], pulls + pull
                u, v = place.real / pulls - 0.5, place.imag / pulls - 0.5
                if 0 <= u < width - 1 and 0 <= v < height - 1:
                    column, row, value = int(u), int(v), mask[y, x] * scale**2
                    u, v = u - column, v - row
                    layers[side, row, column] += value * (1 - u) * (1 - v)
                    layers[side, row, column + 1] += value * u * (1 - v)
                    layers[side, row + 1, column] += value * (1 - u) * v
                    layers[side, row + 1, column + 1] += value * u * v
    for y in range(height):
        for x in range(width):
            total[y, x] += weight * min(max(layers[0, y, x], layers[1, y, x]), 255)
