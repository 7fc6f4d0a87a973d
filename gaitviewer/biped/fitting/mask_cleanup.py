"""Taking out of a silhouette what is too far from the fitted body to be the person: shadows and the like."""

from dataclasses import replace

import cv2
import numpy as np

from gaitviewer.biped.fitting.bands import BAND_DEPTH, BAND_Y
from gaitviewer.biped.fitting.sampler import render_parts
from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y, Walk

_AT_ONCE = 256  # frames, which bounds the memory for a long walk
_KNEE_BAND = int(np.searchsorted(BAND_Y, GROUND_Y - 0.25 * BODY_PX))
# In columns and bands. Arms, coats and bags reach far from the trunk; trousers and shoes stay near the legs.
_ABOVE_KNEES = cv2.getStructuringElement(cv2.MORPH_RECT, (2 * round(0.3 * BODY_PX) + 1, 9))
_BELOW_KNEES = cv2.getStructuringElement(cv2.MORPH_RECT, (2 * round(0.08 * BODY_PX) + 1, 7))


def compute_reach(views: Floats, shape: Floats, poses: Floats) -> Pixels:
    """Return (n, band, column): 1 where something that belongs to this body can be."""
    reach = (render_parts(views, shape, poses) > 0).view(np.uint8)
    for frame in reach:
        upper, lower = cv2.dilate(frame, _ABOVE_KNEES), cv2.dilate(frame, _BELOW_KNEES)
        frame[:_KNEE_BAND], frame[_KNEE_BAND:] = upper[:_KNEE_BAND], lower[_KNEE_BAND:]
    return reach


def clean_masks(walk: Walk, views: Floats, shape: Floats, poses: Floats) -> Walk:
    """Return the walk with masks cut down to the body's reach. The network's and ready-made ones hold no shadows."""
    if not needs_cleaning(walk):
        return walk
    masks = walk.masks.copy()
    for rows in (slice(start, start + _AT_ONCE) for start in range(0, len(walk), _AT_ONCE)):
        masks[rows] *= np.repeat(compute_reach(views[rows], shape, poses[rows]), BAND_DEPTH.astype(int), axis=1)
    return replace(walk, masks=masks)


def needs_cleaning(walk: Walk) -> bool:
    return walk.source == "background"
