"""Walking backwards. It looks like a forward walk played in reverse, and is fitted as one."""

from dataclasses import replace
from typing import Any

import numpy as np

from gaitviewer.biped.body import SHAPE_MEAN
from gaitviewer.biped.fitting.start import search_rough_start
from gaitviewer.corrections.entries import SIDES, other_side
from gaitviewer.silhouette.walk import BODY_PX, CROP_WIDTH, LANDMARKS, Walk
from gaitviewer.video.pictures import Pictures

_CLEARLY_BETTER = 50.0  # pixels a frame; walking backwards is rare, and a wrong turn ruins the fit
_HEELS, _TOES = ([LANDMARKS.index(f"{side}_{joint}") for side in SIDES] for joint in ("heel", "toe"))
_LEAST_TRAVEL = 0.5  # body heights; on the spot, nothing says which way the ground goes
_SHORTEST_STEP = 0.1  # body heights; less is drifting on a treadmill


def goes_backwards(walk: Walk) -> bool:
    path = walk.origins[:, 0] - walk.camera_shifts[:, 0]
    least = max(_LEAST_TRAVEL, _SHORTEST_STEP * float(np.ptp(walk.step_phase)))
    return bool(walk.facing * (path[-1] - path[0]) < -least * BODY_PX * walk.scales.mean())


def reverse_time(walk: Walk) -> Walk:
    """The same frames, last first."""
    order: dict[str, Any] = {
        name: np.ascontiguousarray(values[::-1])
        for name in ("masks", "origins", "scales", "camera_shifts", "seen", "landmarks")
        if (values := getattr(walk, name)) is not None
    }
    pictures = walk.pictures and Pictures(walk.pictures.compressed[::-1])
    return replace(walk, times_s=-walk.times_s[::-1], step_phase=-walk.step_phase[::-1], pictures=pictures, **order)


def resolve_facing(walk: Walk) -> Walk:
    """The search takes people to face where they go. Their knees and feet may say otherwise."""
    turned = _turn_round(replace(walk, pictures=None))
    if not goes_backwards(turned):
        return walk
    if walk.landmarks is not None:
        return (
            _turn_round(walk) if np.nanmedian(walk.landmarks[:, _TOES, 0] - walk.landmarks[:, _HEELS, 0]) < 0 else walk
        )
    forwards, backwards = (search_rough_start(option, SHAPE_MEAN)[1] for option in (walk, reverse_time(turned)))
    return _turn_round(walk) if backwards < forwards - _CLEARLY_BETTER else walk


def _turn_round(walk: Walk) -> Walk:
    return replace(
        walk,
        direction=other_side(walk.direction),
        view_deg=-walk.view_deg,
        masks=np.ascontiguousarray(walk.masks[..., ::-1]),
        pictures=walk.pictures and Pictures.of(np.ascontiguousarray(crop[:, ::-1]) for crop in walk.pictures),
        landmarks=None if walk.landmarks is None else walk.landmarks * (-1, 1, 1) + (CROP_WIDTH, 0, 0),
    )
