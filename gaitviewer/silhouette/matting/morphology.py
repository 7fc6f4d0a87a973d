"""Morphology that takes from a mask what no body has: specks, thin lines, and streaks along the ground."""

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y

_SHIN_ROWS = slice(round(GROUND_Y - 0.17 * BODY_PX), round(GROUND_Y - 0.08 * BODY_PX))
_LEG_ROWS = slice(round(GROUND_Y - 0.3 * BODY_PX), _SHIN_ROWS.stop)
_WIDEST_PX, _STREAK_PX = round(0.42 * BODY_PX), 8  # a row with more than two legs could fill crosses a streak this thin
_FLOOR_ROWS = slice(_SHIN_ROWS.stop, None)
_HEEL_PX, _TOE_PX = round(0.04 * BODY_PX), round(0.14 * BODY_PX)  # how far a foot reaches from its shin
_GAP_PX = 7  # down a limb, where clothes match the scene
_SURELY_NOT = -2.5
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_LEAST_BELIEF = 0.6  # the prior summed over a piece; with less it is a speck, or lies where no body reaches


def clean_up_mask(odds: Floats, body_prior: Floats) -> Pixels:
    """Return a mask of 0 and 1, from the log odds of the walker and the chance that a pixel is part of any body."""
    bridged: Pixels = cv2.morphologyEx((odds > 0).view(np.uint8), cv2.MORPH_CLOSE, np.ones((_GAP_PX, 1), np.uint8))
    solid: Pixels = bridged & (odds > _SURELY_NOT)
    solid = solid & cv2.dilate(cv2.erode(solid, _CROSS), np.ones((3, 3), np.uint8), iterations=2)
    wide = _LEG_ROWS.start + np.flatnonzero(solid[_LEG_ROWS].sum(axis=1) > _WIDEST_PX)
    if len(wide):
        solid[wide] = cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones((_STREAK_PX, 1), np.uint8))[wide]
    shins = (solid[_SHIN_ROWS].sum(axis=0, dtype=np.uint8, keepdims=True) > 2).view(np.uint8)
    if shins.any():
        solid[_FLOOR_ROWS] &= cv2.dilate(shins, np.ones((1, _HEEL_PX + _TOE_PX + 1), np.uint8), anchor=(_TOE_PX, 0))
    count, labels = cv2.connectedComponents(solid)
    if count <= 2:
        return solid
    inside = np.flatnonzero(solid.view(bool))
    pieces = labels.ravel()[inside]
    belief = np.bincount(pieces, body_prior.ravel()[inside], count)
    solid.ravel()[inside] = (belief > _LEAST_BELIEF)[pieces]
    return solid
