"""Making an oblique walk's silhouettes more like those from the side."""

from collections.abc import Iterator

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Ints, Pixels
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, CROP_HEIGHT, CROP_WIDTH, GROUND_Y, Walk

# At these parts of the height (shanks, hips, shoulders, head), how much wider the outline is for each unit of the
# view's squared sine. A trunk is broader than it is deep, a head is nearly round, and a stride is foreshortened.
_HEIGHTS, _WIDENING = (0.19, 0.52, 0.81, 0.94), (-0.4, 0.5, 0.5, 0.1)
_SHARPNESS = 8  # a frame seen 24° from the side counts half, and one at 45° a sixteenth
_LEAST_WEIGHT = 1e-4


def warp_to_side_view(walk: Walk, frames: Ints) -> Iterator[Pixels]:
    """Yield these frames' masks, narrowed or widened row by row to undo the view's angle."""
    y, x = np.indices((CROP_HEIGHT, CROP_WIDTH), np.float32)
    widening = np.interp((GROUND_Y - y) / BODY_PX, _HEIGHTS, _WIDENING) * np.sin(np.radians(walk.view_deg)) ** 2
    seen_at = (x + (x - CENTRE_X) * widening).astype(np.float32)
    return (cv2.remap(walk.masks[frame], seen_at, y, cv2.INTER_LINEAR) for frame in frames)


def weigh_by_view(walk: Walk) -> Floats:
    """Return each frame's weight, highest where the line of sight meets the walker most nearly from the side."""
    sight = np.arctan2(walk.facing * (walk.origins[:, 0] - walk.picture_size[0] / 2), walk.focal_px)
    return np.cos(np.radians(walk.view_deg) - sight) ** _SHARPNESS + _LEAST_WEIGHT
