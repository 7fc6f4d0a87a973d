"""The size of a body that runs out of sight. The search scales what shows to a whole body's height."""

from dataclasses import replace

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.start import search_rough_start
from gaitviewer.detection.transforms import resample, transform_points
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, CROP_SIZE, GROUND_Y, Walk
from gaitviewer.video.pictures import Pictures

_HIDDEN_SHARES = np.arange(0.02, 0.53, 0.04)  # of the body, that are tried at an end that is cut
_TRIED_FRAMES = 120
_LANDMARKS_HOLD = 0.3  # with more of the body hidden, the network takes what shows for other parts


def restore_stature(walk: Walk) -> Walk:
    """Return the walk in crops that have room for what is cut off, as far as a rough body best explains the rest."""
    cut = walk.is_cut.mean(axis=0) > 0.5
    if not cut.any():
        return walk
    first = walk.first_frame + max((len(walk) - _TRIED_FRAMES) // 2, 0)
    tried = replace(walk.section(first, first + _TRIED_FRAMES - 1), pictures=None)

    def measure_cost(hidden: tuple[float, float]) -> float:
        return search_rough_start(_make_room(tried, *hidden), body.SHAPE_MEAN)[1] / (1 - sum(hidden)) ** 2

    above, below = (_HIDDEN_SHARES[:: cut.sum()] if end else [0.0] for end in cut)
    options = [(a, b) for a in above for b in below if a + b <= _HIDDEN_SHARES[-1]]
    return _make_room(walk, *min(options, key=measure_cost))


def _make_room(walk: Walk, above: float, below: float) -> Walk:
    """Return the walk shrunk in its crops, so that these shares of a body's height are free above and below."""
    assert walk.in_sight is not None
    grown = 1 / (1 - above - below)
    ground_y = GROUND_Y + below * grown * BODY_PX  # in the old crops
    to_old = np.array([[grown, 0, CENTRE_X * (1 - grown)], [0, grown, ground_y - grown * GROUND_Y], [0, 0, 1]])
    landmarks = None
    if walk.landmarks is not None and above + below < _LANDMARKS_HOLD:
        landmarks, down = walk.landmarks.copy(), walk.landmarks[..., 1]
        landmarks[(down < walk.in_sight[:, :1]) | (down > walk.in_sight[:, 1:]), 2] = 0
        places = transform_points(landmarks[..., :2].reshape(-1, 2), np.linalg.inv(to_old))
        landmarks[..., :2] = places.reshape(len(walk), -1, 2)
    return replace(
        walk,
        masks=np.array([resample(mask, to_old, CROP_SIZE) for mask in walk.masks]),
        pictures=walk.pictures and Pictures.of(resample(crop, to_old, CROP_SIZE, True) for crop in walk.pictures),
        origins=walk.origins + np.outer(walk.scales, (0, ground_y - GROUND_Y)),
        scales=grown * walk.scales,
        landmarks=landmarks,
        in_sight=np.where(walk.is_cut, (walk.in_sight - to_old[1, 2]) / grown, walk.in_sight),
    )
