"""Upright blobs in a foreground mask."""

from dataclasses import replace

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.detection.tracks import Detection

_SHORTEST = 0.1  # of the picture's shorter side
_SPECK = 0.0003  # of the picture's area
_MOST_PIECES = 40
_WIDEST_GAP = 0.45  # between pieces of one body, one above the other, as a share of their joint height
_REACH = 0.5  # of the height, either side of the trunk: a sprinter's foot
_LEAST_FILL = 0.04  # area over height squared; a person has 0.12 to 0.2
_SLACK = 0.1  # of the joint height: a gap that any piece may have above or below, and a limb to the side
_GAP_PER_HEIGHT = 1.5  # a piece may be further above or below by this much of its own height
_LIMB = 0.6  # of the blob's height; a taller piece beside it is somebody else
_LONG_BODY, _ABOVE_LEGS = (0.15, 0.7), 0.6  # of the height: that block's rows and columns, and how low it may reach
_SOLID = 0.95
_TRUNK = 0.6  # of the tallest column; a second peak this tall is a second person


def detect_blobs(frame: int, mask: Pixels, step: float) -> list[Detection]:
    """Return the upright blobs of a mask.

    Components that lie above one another are one blob, since clothes may match the background at the waist or neck.
    """
    left, top, width, height = cv2.boundingRect(mask)
    shortest = _SHORTEST * min(mask.shape)
    if height < shortest:
        return []
    speck = _SPECK * mask.size
    mask = mask[top : top + height, left : left + width]
    _, labels, stats, _ = cv2.connectedComponentsWithStats((mask > 127).view(np.uint8))
    largest = 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:_MOST_PIECES]
    pieces = {
        int(i): (x, y, x + w, y + h) for i in largest for x, y, w, h, area in [stats[i].tolist()] if area >= speck
    }
    blobs = []
    while pieces:
        members, (x0, y0, x1, y1) = _pop_group(pieces)
        if y1 - y0 < shortest:
            continue
        belongs = np.zeros(len(stats), np.uint8)
        belongs[members] = 255
        own = belongs[labels[y0:y1, x0:x1].astype(np.intp)]
        is_long = _has_long_body(own)
        for column, body in _split_bodies(own):
            blob = Detection.from_mask(frame, body, (step * (left + x0 + column), step * (top + y0)), step)
            if blob and blob.height >= step * shortest and blob.area > _LEAST_FILL * blob.height**2:
                blobs.append(replace(blob, is_long=True) if is_long else blob)
    return blobs


def _has_long_body(blob: Pixels) -> bool:
    """Return whether the upper part holds a solid, level block that two people side by side would not fill."""
    height, width = blob.shape
    rows, columns = (max(round(share * height), 1) for share in _LONG_BODY)
    if columns > width:
        return False
    upper = blob[: max(round(_ABOVE_LEGS * height), 1)]
    return bool(cv2.blur(upper, (columns, rows), borderType=cv2.BORDER_CONSTANT).max() > _SOLID * 255)


def _pop_group(pieces: dict[int, tuple[int, int, int, int]]) -> tuple[list[int], tuple[int, int, int, int]]:
    """Take the first piece, and those that belong with it, out of `pieces`."""
    members = [next(iter(pieces))]
    x0, y0, x1, y1 = pieces.pop(members[0])
    grown = True
    while grown:
        grown = False
        for label, (left, top, right, bottom) in list(pieces.items()):
            joint_height = max(y1, bottom) - min(y0, top)
            beside, above = max(left - x1, x0 - right), max(top - y1, y0 - bottom)
            small = bottom - top < _LIMB * (y1 - y0)
            gap = min(_WIDEST_GAP * joint_height, _SLACK * joint_height + _GAP_PER_HEIGHT * (bottom - top))
            if beside < (_SLACK * joint_height if small else 0) and above < gap:
                members.append(label)
                del pieces[label]
                x0, y0, x1, y1, grown = min(x0, left), min(y0, top), max(x1, right), max(y1, bottom), True
    return members, (x0, y0, x1, y1)


def _split_bodies(blob: Pixels) -> list[tuple[int, Pixels]]:
    """Return the parts around a blob's tall columns, each with its first column. A long shadow has no tall column."""
    from scipy.signal import find_peaks

    height, width = blob.shape
    columns = cv2.blur(blob.sum(axis=0, dtype=np.float32)[None], (max(height // 8, 1), 1), borderType=0)[0]
    reach = int(_REACH * height) + 1
    trunks = (find_peaks(np.pad(columns, 1), _TRUNK * columns.max(), distance=reach)[0] - 1).tolist()
    bodies = []
    for trunk in trunks:
        start = max([trunk - reach, 0] + [(trunk + other) // 2 for other in trunks if other < trunk])
        stop = min([trunk + reach, width] + [(trunk + other) // 2 for other in trunks if other > trunk])
        bodies.append((start, blob[:, start:stop]))
    return bodies
