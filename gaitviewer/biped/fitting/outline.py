"""The body's parts as one span on each band of the crop, which is all that the energy needs of a drawing."""

import math

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fitting.bands import BAND_Y, find_band
from gaitviewer.biped.projection import FORWARD, SAGITTAL_SHARE
from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.common.kernels import inlined_kernel
from gaitviewer.silhouette.walk import CROP_WIDTH
from gaitviewer.skeleton import PARTS, WIDTHS

PART_COUNT = len(PARTS)
TABLE_OF_PART = tuple(int(part.kind == "foot") for part in PARTS)  # shoes have their own colour table
# Nearest the camera first: for someone who shows it their right side, then their left.
DEPTH_ORDERS = np.array(
    [
        [index for side in sides for index, part in enumerate(PARTS) if part.side == side]
        for sides in (("right", None, "left"), ("left", None, "right"))
    ]
)

_ENDS = np.array([(JOINT[part.start], JOINT[part.end]) for part in PARTS])
_WIDTH, _WIDTH_FACTOR = body.index_sizes([part.depths + (part.breadths or part.depths) for part in PARTS])
_CAPS = np.array([part.caps for part in PARTS], float)
_HIP, _PELVIS_FORWARD, _PELVIS_DOWN = JOINT["hip"], body.SHAPE["pelvis_forward"], body.SHAPE["pelvis_down"]
_FLAT_SOLE = 0.7  # of the taper is taken off the upper side alone; the toe curves up by the rest
_CAP_REACH, _CAP_WIDTH = 0.87, 0.5  # half a hexagon stands in for a round end
_BREADTH_OF = {d.name: b.name for p in PARTS for d, b in zip(p.depths, p.breadths or p.depths, strict=True)}
SHAPE_BREADTHS = [body.SHAPE[_BREADTH_OF[name]] for name in WIDTHS]


def project_widths(views: Floats, shape: Floats) -> Floats:
    """Return (n, len(WIDTHS)): how wide the links look in these views."""
    return blend_width.py_func(shape[body.SHAPE_WIDTHS], shape[SHAPE_BREADTHS], views[:, [SAGITTAL_SHARE]])


@inlined_kernel
def blend_width(depth: Floats, breadth: Floats, sagittal_share: Floats) -> Floats:
    """Return the width of an ellipse seen from between its side and its front."""
    return np.sqrt(sagittal_share * depth * depth + (1 - sagittal_share) * breadth * breadth)


@inlined_kernel
def _find_radius(part: int, end: int, shape: Floats, view: Floats) -> float:
    depth = _WIDTH_FACTOR[part, end] * shape[_WIDTH[part, end]]
    breadth = _WIDTH_FACTOR[part, end + 2] * shape[_WIDTH[part, end + 2]]
    return blend_width(depth, breadth, view[SAGITTAL_SHARE]) / 2


@inlined_kernel
def draw_part(
    part: int, joints: Floats, shape: Floats, view: Floats, spans: Floats, bands: Ints, corners: Floats
) -> None:
    """Write the part's left and right edge into `spans` (band, 2), and its first and end band into `bands`."""
    start, end = _ENDS[part, 0], _ENDS[part, 1]
    x0, y0, x1, y1 = joints[start, 0], joints[start, 1], joints[end, 0], joints[end, 1]
    if end == _HIP:
        x1, y1 = x1 + shape[_PELVIS_FORWARD] * view[FORWARD], y1 + shape[_PELVIS_DOWN]
    per_length = 1 / math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2 + 1e-9)
    along_x, along_y = (x1 - x0) * per_length, (y1 - y0) * per_length
    start_px, end_px = _find_radius(part, 0, shape, view), _find_radius(part, 1, shape, view)
    if TABLE_OF_PART[part]:  # a shoe tapers from above, and its sole is what lies at the foot's angle
        lower = math.copysign(_FLAT_SOLE * (start_px - end_px), view[FORWARD])
        x1, y1 = x1 - lower * along_y, y1 + lower * along_x
    _round_end(corners, 0, x0, y0, -along_x * start_px, -along_y * start_px, _CAPS[part, 0])
    _round_end(corners, 4, x1, y1, along_x * end_px, along_y * end_px, _CAPS[part, 1])
    _scan(corners, spans, bands)


@inlined_kernel
def _round_end(corners: Floats, first: int, x: float, y: float, out_x: float, out_y: float, cap: float) -> None:
    """Write four corners, clockwise in the picture: a base of the trapezoid and the cap that closes a bent joint."""
    tip_x, tip_y = x + cap * _CAP_REACH * out_x, y + cap * _CAP_REACH * out_y
    corners[first, 0], corners[first, 1] = x + out_y, y - out_x
    corners[first + 1, 0], corners[first + 1, 1] = tip_x + _CAP_WIDTH * out_y, tip_y - _CAP_WIDTH * out_x
    corners[first + 2, 0], corners[first + 2, 1] = tip_x - _CAP_WIDTH * out_y, tip_y + _CAP_WIDTH * out_x
    corners[first + 3, 0], corners[first + 3, 1] = x - out_y, y + out_x


@inlined_kernel
def _scan(corners: Floats, spans: Floats, bands: Ints) -> None:
    """Write the spans of a polygon. Going clockwise, edges that descend are on the right."""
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
