"""How far the person has gone, in body heights, and how many metres one of those is."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fit import Fit
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import Corrections
from gaitviewer.gait.events import Contact
from gaitviewer.silhouette.walk import Walk
from gaitviewer.skeleton import SIDES

_STILL_CAMERA = 0.15  # of the walker's way through the picture; parallax makes a larger shift of the scene unreliable
_OVER_GROUND = 0.6  # of what the feet covered; someone who gets less far in the picture is on a belt or followed
_USUAL_STRIDE = 0.75  # body heights; only to tell a belt from the ground when no foot was seen flat
_FLAT = 0.3  # of the ankle's swing, either side of the hip; further out a foot rolls on its heel or its toes
_STRAIGHT_DEG = 10.0
_SWING_PERCENTILES = (2, 98)
_EVEN_STEPS = 5  # over which a belt or a camera is taken to keep its speed


class MetricScale(NamedTuple):
    height_m: float
    source: Literal["height", "line"]


class Travel(NamedTuple):
    heights: Floats  # (n,) of the hip from the first frame, positive the way the person faces; NaN if unknown
    source: Literal["picture", "stance_foot"]


def find_scale(fit: Fit, corrections: Corrections, height_m: float | None = None) -> MetricScale | None:
    """Return the scale from the height given here, or else the clip's drawn line, or else its stored height."""
    line = corrections.scale_line
    if height_m is None and line and line.start != line.end:
        hips = fit.joints[:, JOINT["hip"]]
        passing = np.argmin(np.abs(hips[:, 0] - (line.start[0] + line.end[0]) / 2))
        line_px = np.hypot(*np.subtract(line.end, line.start))
        return MetricScale(float(line.length_m * fit.stature_px[passing] / line_px), "line")
    height_m = height_m or corrections.height_m
    return MetricScale(height_m, "height") if height_m else None


def find_travel(walk: Walk, fit: Fit, contacts: Sequence[Contact]) -> Travel:
    """Return the way gone across the picture if only the person moves, and otherwise over the planted foot."""
    on_foot = _travel_over_stance_foot(walk, fit, contacts)
    if _camera_is_still(walk, fit):
        in_picture = _travel_across_picture(walk, fit)
        covered = np.nan_to_num(on_foot[-1], nan=_USUAL_STRIDE * float(np.ptp(fit.phase)))
        if abs(in_picture[-1]) >= _OVER_GROUND * abs(covered):
            return Travel(in_picture, "picture")
    return Travel(on_foot, "stance_foot")


def _camera_is_still(walk: Walk, fit: Fit) -> bool:
    """Return whether the scene is known to have hardly moved in the picture."""
    return bool(np.ptp(walk.camera_shifts[:, 0]) <= _STILL_CAMERA * np.ptp(fit.joints[:, JOINT["hip"], 0]))


def _travel_across_picture(walk: Walk, fit: Fit) -> Floats:
    """Return the hip's way through space, by the pinhole model.

    A straight walk follows the line that fits it best, which is the level path however the camera is tilted or turned.
    """
    from_centre = fit.joints[:, JOINT["hip"]] - walk.camera_shifts - np.divide(walk.picture_size, 2)
    zooms = np.ones(len(fit)) if walk.zooms is None else walk.zooms
    places = np.column_stack([from_centre, walk.focal_px * zooms]) / fit.stature_px[:, None]
    if np.ptp(fit.headings_deg) > _STRAIGHT_DEG:
        headings = np.radians(fit.headings_deg[1:])
        across, _, further = np.diff(places, axis=0).T
        return _accumulate(across * np.cos(headings) - further * np.sin(headings))
    path = np.linalg.svd(places - places.mean(axis=0), full_matrices=False)[2][0]
    along = (places - places[0]) @ path
    return along * np.sign(path[0]) * walk.facing


def _travel_over_stance_foot(walk: Walk, fit: Fit, contacts: Sequence[Contact]) -> Floats:
    """Return the hip's way through the picture, less the ground's, which each foot shows while it lies flat.

    Belts and cameras move evenly, so the ground's speed is interpolated in between. The hip's would not bear that:
    it is slowest just when a foot is flat.
    """
    times_s, frames = walk.times_s, walk.first_frame + np.arange(len(walk))
    # The scene's shift is not the ground's, which is nearer; but without it the camera's jerks would be left in.
    moved_px = np.diff(fit.joints[:, JOINT["hip"], 0]) - np.nan_to_num(np.diff(walk.camera_shifts[:, 0]))
    hip = _accumulate(np.cos(np.radians(fit.headings_deg[1:])) * moved_px / fit.stature_px[1:])
    ankles = {side: fit.sagittal[:, JOINT[f"{side}_ankle"], 0] for side in SIDES}
    reach = _FLAT * np.ptp(np.percentile(list(ankles.values()), _SWING_PERCENTILES))
    flat_s, speeds = [], []
    for side, first, last in contacts:
        down = np.arange(*np.searchsorted(frames, [first, last]))
        flat = down[np.abs(ankles[side][down]) < reach]
        if len(flat) > 1 and flat[0] > 0 and flat[-1] < len(walk) - 2:
            sole = fit.sagittal[flat][:, [JOINT[f"{side}_heel"], JOINT[f"{side}_toe"]], 0].mean(axis=1)
            flat_s.append(times_s[flat].mean())
            speeds.append(np.polyfit(times_s[flat] - flat_s[-1], hip[flat] + sole, 1)[0])
    if not speeds:
        return np.full(len(walk), np.nan)
    return hip - _accumulate(np.interp(times_s[1:], flat_s, _even_out(np.array(speeds))) * np.diff(times_s))


def _even_out(speeds: Floats) -> Floats:
    """Average the feet, since the nearer seems faster; then take a running median, against a misplaced foot."""
    paired = np.convolve(np.pad(speeds, 1, "reflect"), [0.25, 0.5, 0.25], "valid")
    return np.median(sliding_window_view(np.pad(paired, _EVEN_STEPS // 2, "reflect"), _EVEN_STEPS), axis=1)


def _accumulate(gains: Floats) -> Floats:
    return np.concatenate([[0], np.cumsum(gains)])
