"""The direction of a path through the room, which gives the view angle."""

import numpy as np
from numpy.polynomial import Polynomial

from gaitviewer.common.arrays import Floats
from gaitviewer.video.clip import Size

STEEPEST_DEG = 60.0  # 45° is promised, and the angle rests on an assumed lens

_WHOLE_FROM, _FEWEST_PLACES = 0.25, 10  # body heights from the picture's edge; detections
_BEND_DEGREE, _LEAST_BEND_DEG = 3, 40.0
_PLAINLY = 2.5  # times better than a straight path must a bent one explain the heights
_FOCAL = 1.0  # of the picture's longer side: 53° across, between a phone's main camera and a camcorder


def assume_focal_px(size: Size) -> float:
    return _FOCAL * max(size)


def measure_displacement(x: Floats, heights: Floats, camera_shifts: Floats, size: Size) -> tuple[float, float]:
    """Return the body heights gone to the right and towards the camera by someone at these places in the picture."""
    across, closer = _locate(x, heights, camera_shifts, size)
    return float(across[-1] - across[0]), float(closer[-1] - closer[0])


def follow_bend_deg(times_s: Floats, x: Floats, heights: Floats, shifts: Floats, size: Size) -> Floats | None:
    """Return the heading at each place if the path plainly bends, and otherwise None."""
    whole = np.minimum(x, size[0] - x) > _WHOLE_FROM * heights
    if whole.sum() < _FEWEST_PLACES:
        return None
    places = _locate(x, heights, shifts, size)
    across, closer = (Polynomial.fit(times_s[whole], values[whole], _BEND_DEGREE) for values in places)
    headings = np.degrees(np.unwrap(np.arctan2(closer.deriv()(times_s), across.deriv()(times_s))))
    straight = Polynomial.fit(places[0][whole], places[1][whole], 1)(places[0])
    bent_miss, straight_miss = (np.abs(places[1] - fitted)[whole].mean() for fitted in (closer(times_s), straight))
    return headings if np.ptp(headings[whole]) > _LEAST_BEND_DEG and _PLAINLY * bent_miss < straight_miss else None


def _locate(x: Floats, heights: Floats, camera_shifts: Floats, size: Size) -> tuple[Floats, Floats]:
    focal_px = assume_focal_px(size)
    distances = focal_px / heights
    pan = (camera_shifts[:, 0] - camera_shifts[:, 0].mean()) / focal_px
    aside = (x - size[0] / 2) / focal_px
    return distances * (aside * np.cos(pan) - np.sin(pan)), -distances * (np.cos(pan) + aside * np.sin(pan))
