"""From which side a walk is seen, and making an oblique one's silhouettes more like those from the side."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Ints, Pixels
from gaitviewer.silhouette.pathless import estimate_pathless_view_deg, is_pathless
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, GROUND_Y, Walk

SIZE_PX = 64  # of the square that a warped silhouette fills from top to bottom

# At these parts of the height (shanks, hips, shoulders, head), how much wider the outline is for each unit of the
# view's squared sine. A trunk is broader than it is deep, a head is nearly round, and a stride is foreshortened.
_HEIGHTS, _WIDENING = (0.19, 0.52, 0.81, 0.94), (-0.4, 0.5, 0.5, 0.1)
_SHARPNESS = 8  # a frame seen 24° from the side counts half, and one at 45° a sixteenth
_STEEP_DEG = 60  # beyond it, all frames count and are warped alike
_FACE_ON_DEG = 78  # beyond it, left and right are chance, so the picture's own are kept


def estimate_view_deg(walk: Walk) -> float:
    """Return how far from the side the walk is mostly seen, 0 to 90. Front and back have the same silhouette."""
    if is_pathless(walk):
        return estimate_pathless_view_deg(walk.masks[walk.seen])
    return float(np.degrees(np.average(_fold(np.radians(walk.headings_deg)), weights=weigh_by_view(walk))))


def warp_to_side_view(walk: Walk, frames: Ints) -> Pixels:
    """Return these frames' masks as squares that face right, narrowed or widened row by row to undo the view's angle.

    The view of a walk with no path is too rough a guess to warp by.
    """
    view_deg = 0 if is_pathless(walk) else estimate_view_deg(walk)
    y, x = (np.indices((SIZE_PX, SIZE_PX)) + 0.5) / SIZE_PX
    widening = np.interp(1 - y, _HEIGHTS, _WIDENING) * np.sin(np.radians(min(view_deg, _STEEP_DEG))) ** 2
    aside, rows = BODY_PX * (x - 0.5) * (1 + widening), (GROUND_Y - BODY_PX * (1 - y) - 0.5).astype(np.float32)
    columns = [(CENTRE_X - 0.5 + sign * aside).astype(np.float32) for sign in (1, -1)]
    turned = np.cos(np.radians(walk.headings_deg)) < 0
    if view_deg > _FACE_ON_DEG:
        turned[:] = walk.is_mirrored
    return np.array([cv2.remap(walk.masks[n], columns[int(turned[n])], rows, cv2.INTER_LINEAR) for n in frames])


def weigh_by_view(walk: Walk) -> Floats:
    """Return each frame's weight, highest where the line of sight meets the walker most nearly from the side."""
    sight = np.arctan2(walk.facing * (walk.origins[:, 0] - walk.picture_size[0] / 2), walk.focal_px)
    return np.cos(np.minimum(_fold(np.radians(walk.headings_deg) - sight), np.radians(_STEEP_DEG))) ** _SHARPNESS


def _fold(headings: Floats) -> Floats:
    return np.arcsin(np.abs(np.sin(headings)))
