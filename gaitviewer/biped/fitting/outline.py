"""The body's parts as one span on each band of the crop, which is all that the energy needs of a drawing."""

import math

import numpy as np
from numba import njit

from gaitviewer.biped import body
from gaitviewer.biped.fitting.bands import BAND_Y, find_band
from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.silhouette.walk import CROP_WIDTH

# Nearest the camera first.
NEAR_THIGH, NEAR_SHANK, NEAR_FOOT, TRUNK, HEAD, FAR_THIGH, FAR_SHANK, FAR_FOOT = range(8)
PART_COUNT = 8

TABLE_OF_PART = (0, 0, 1, 0, 0, 0, 0, 1)  # shoes have their own colour table

_CAP_REACH, _CAP_WIDTH = 0.87, 0.5  # half a hexagon stands in for a round end


@njit(nogil=True, fastmath=True, inline="always")
def draw_part(part: int, joints: Floats, shape: Floats, spans: Floats, bands: Ints, corners: Floats) -> None:
    """Write the part's left and right edge into `spans` (band, 2), and its first and end band into `bands`."""
    leg = body.NEAR_LEG if part < TRUNK else body.FAR_LEG
    shift, drop, start_cap, end_cap = 0.0, 0.0, 1.0, 1.0
    if part == TRUNK:
        start, end, start_px, end_px = body.NECK, body.HIP, shape[body.TRUNK_TOP], shape[body.TRUNK_BOTTOM]
        shift, drop, start_cap, end_cap = shape[body.PELVIS_FORWARD], shape[body.PELVIS_DOWN], 0.5, 0.6
    elif part == HEAD:
        start, end, start_px, end_px = body.HEAD, body.NECK, 1.8 * shape[body.HEAD_RADIUS], shape[body.HEAD_RADIUS]
        start_cap, end_cap = 1.25, 0.1
    elif part in (NEAR_THIGH, FAR_THIGH):
        start, end, start_px, end_px = leg, leg + body.KNEE, shape[body.THIGH_TOP], shape[body.THIGH_BOTTOM]
    elif part in (NEAR_SHANK, FAR_SHANK):
        start, end = leg + body.KNEE, leg + body.ANKLE
        start_px, end_px, start_cap, end_cap = shape[body.SHANK_TOP], shape[body.SHANK_BOTTOM], 0.3, 0.3
    else:
        start, end, start_px, end_px = leg + body.HEEL, leg + body.TOE, shape[body.HEEL_DEPTH], shape[body.TOE_DEPTH]
        start_cap, end_cap = 0.3, 0.3
    x0, y0, x1, y1 = joints[start, 0], joints[start, 1], joints[end, 0] + shift, joints[end, 1] + drop
    per_length = 1 / math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2 + 1e-9)
    along_x, along_y = (x1 - x0) * per_length, (y1 - y0) * per_length
    _round_end(corners, 0, x0, y0, -along_x * start_px / 2, -along_y * start_px / 2, start_cap)
    _round_end(corners, 4, x1, y1, along_x * end_px / 2, along_y * end_px / 2, end_cap)
    _scan(corners, spans, bands)


@njit(nogil=True, fastmath=True, inline="always")
def _round_end(corners: Floats, first: int, x: float, y: float, out_x: float, out_y: float, cap: float) -> None:
    """Four corners, clockwise in the picture: a base of the trapezoid and the cap that closes a bent joint."""
    tip_x, tip_y = x + cap * _CAP_REACH * out_x, y + cap * _CAP_REACH * out_y
    corners[first, 0], corners[first, 1] = x + out_y, y - out_x
    corners[first + 1, 0], corners[first + 1, 1] = tip_x + _CAP_WIDTH * out_y, tip_y - _CAP_WIDTH * out_x
    corners[first + 2, 0], corners[first + 2, 1] = tip_x - _CAP_WIDTH * out_y, tip_y + _CAP_WIDTH * out_x
    corners[first + 3, 0], corners[first + 3, 1] = x - out_y, y + out_x


@njit(nogil=True, fastmath=True, inline="always")
def _scan(corners: Floats, spans: Floats, bands: Ints) -> None:
    """Going clockwise, edges that descend are on the right."""
    x0, y0 = corners[7, 0], corners[7, 1]
    top = bottom = band0 = find_band(y0)
    for corner in range(8):
        x1, y1 = corners[corner, 0], corners[corner, 1]
        band1 = find_band(y1)
        if band0 != band1:
            slope = (x1 - x0) / (y1 - y0)
            edge = np.uint64(band1 > band0)
            for band in range(min(band0, band1), max(band0, band1)):
                spans[band, edge] = min(max(x0 + (BAND_Y[band] - y0) * slope, 0.0), CROP_WIDTH)
        top, bottom = min(top, band1), max(bottom, band1)
        x0, y0, band0 = x1, y1, band1
    bands[0], bands[1] = top, bottom
