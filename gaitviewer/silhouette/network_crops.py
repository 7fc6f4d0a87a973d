"""The person network run on a walk's own crops, for which it needs no video."""

from dataclasses import replace

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.detection.tracks import Track
from gaitviewer.detection.transforms import resample
from gaitviewer.silhouette.interpolation import choose_frames, interpolate_track
from gaitviewer.silhouette.network import ROI, Query, load_network
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, CROP_SIZE, CROP_WIDTH, GROUND_Y, LANDMARKS, Walk
from gaitviewer.video.pictures import Pictures

_MARGIN_PX = CROP_WIDTH // 2


def segment_with_network(walk: Walk) -> Walk:
    """Return the walk with masks that the network makes from its crops, to compare it with walks that have such."""
    if walk.pictures is None:
        return walk
    masks, interpolated = walk.masks.copy(), np.zeros(len(walk), bool)
    for found in _track_in_crops(walk, walk.pictures):
        masks[found.frame] = resample(found.mask, np.linalg.inv(found.to_picture()), CROP_SIZE)[:, :: walk.facing]
        interpolated[found.frame] = found.is_interpolated
    return replace(walk, masks=masks, source="network", interpolated=interpolated if interpolated.any() else None)


def predict_landmarks(walk: Walk) -> Floats | None:
    """Return the network's landmarks in a walk's crops, whichever source made its masks. It is a `LandmarkSource`."""
    if walk.landmarks is not None or walk.pictures is None:
        return walk.landmarks
    landmarks = np.full((len(walk), len(LANDMARKS), 3), np.nan, np.float32)
    for found in _track_in_crops(walk, walk.pictures):
        landmarks[found.frame] = found.landmarks
    if walk.is_mirrored:
        landmarks[..., 0] = CROP_WIDTH - landmarks[..., 0]
    return None if np.isnan(landmarks).all() else landmarks


def _track_in_crops(walk: Walk, pictures: Pictures) -> Track:
    """Return the person in each crop that shows one, with its row as the frame.

    The network is shown a crop as nearly as it saw the video: the right way round, and with no black frame.
    """
    times_s = walk.times_s if walk.natural_times_s is None else walk.natural_times_s
    rows = choose_frames(times_s, BODY_PX * float(np.median(walk.scales)))
    roi, into_padded = ROI.from_body(CENTRE_X, GROUND_Y, BODY_PX), np.eye(3)
    into_padded[:2, 2] = _MARGIN_PX
    margins = (_MARGIN_PX, _MARGIN_PX, _MARGIN_PX, _MARGIN_PX)
    padded = (cv2.copyMakeBorder(pictures[row][:, :: walk.facing], *margins, cv2.BORDER_REPLICATE) for row in rows)
    queries = (Query(row, crop, into_padded, roi) for row, crop in zip(rows.tolist(), padded, strict=True))
    track = [prediction.detection for prediction in load_network().predict(queries) if prediction]
    return interpolate_track(track, walk.times_s, rows)
