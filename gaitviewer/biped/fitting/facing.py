"""Which way the walker faces. Walking backwards looks like a forward walk played in reverse, and is fitted as one."""

from dataclasses import replace

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.start import search_rough_start
from gaitviewer.corrections.entries import Facing
from gaitviewer.silhouette.walk import BODY_PX, CROP_WIDTH, Walk
from gaitviewer.skeleton import other_side
from gaitviewer.video.pictures import Pictures

_CLEARLY_BETTER = 50.0  # pixels a frame; walking backwards is rare, and a wrong turn ruins the fit
_LEAST_TRAVEL = 0.5  # body heights; on the spot, nothing says which way the ground goes
_SHORTEST_STEP = 0.1  # body heights; less is drifting on a treadmill
_HEADINGS_DEG: dict[Facing, float] = {"right": 0, "camera": 90, "left": 180, "away": 270}


def goes_backwards(walk: Walk) -> bool:
    """Return whether the walker travels against their heading. Only a still camera shows them coming closer."""
    heights_px, headings = BODY_PX * walk.scales, np.radians(walk.picture_headings_deg[1:])
    across = np.diff(walk.origins[:, 0] - walk.camera_shifts[:, 0]) / heights_px[1:]
    closer = -np.diff(walk.focal_px / heights_px) * (not walk.camera_shifts.any())
    forwards = across @ np.cos(headings) + closer @ np.sin(headings)
    return bool(forwards < -max(_LEAST_TRAVEL, _SHORTEST_STEP * float(np.ptp(walk.step_phase))))


def reverse_time(walk: Walk) -> Walk:
    """Return the same frames, last first."""
    turned = walk.select(np.arange(len(walk))[::-1])
    return replace(turned, times_s=-turned.times_s, step_phase=-turned.step_phase)


def resolve_facing(walk: Walk) -> Walk:
    """Return the walk facing as its knees and feet say. From masks alone, the search takes people to face their way."""
    if walk.landmarks is not None or not goes_backwards(turned := turn_round(replace(walk, pictures=None))):
        return walk
    forwards, backwards = (search_rough_start(option, body.SHAPE_MEAN)[1] for option in (walk, reverse_time(turned)))
    return turn_round(walk) if backwards < forwards - _CLEARLY_BETTER else walk


def name_facing(heading_deg: float) -> Facing:
    """Return the nearest of the four ways to face, for a heading in the picture."""
    return list(_HEADINGS_DEG)[round(heading_deg / 90) % 4]


def face(walk: Walk, frame: int, facing: Facing) -> Walk:
    """Return the walk, turned round if in this frame it faces more away from `facing` than towards it."""
    miss_deg = walk.picture_headings_deg[frame - walk.first_frame] - _HEADINGS_DEG[facing]
    return turn_round(walk) if np.cos(np.radians(miss_deg)) < 0 else walk


def turn_round(walk: Walk) -> Walk:
    return replace(
        walk,
        direction=other_side(walk.direction),
        headings_deg=-walk.headings_deg,
        masks=np.ascontiguousarray(walk.masks[..., ::-1]),
        pictures=walk.pictures and Pictures.of(np.ascontiguousarray(crop[:, ::-1]) for crop in walk.pictures),
        landmarks=None if walk.landmarks is None else walk.landmarks * (-1, 1, 1) + (CROP_WIDTH, 0, 0),
    )
