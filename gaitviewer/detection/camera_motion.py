"""The motion of a shaking or panning camera, from corners tracked between frames."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitviewer.common.arrays import Array, Floats, Pixels
from gaitviewer.detection.transforms import convert_from_opencv, transform_points

_CORNERS = 140
_FEWEST_CORNERS = 12
_FAINTEST_CORNER = 6e-5  # smaller eigenvalue as OpenCV scales it; below this a "corner" is noise on a bare wall
_WINDOW_PX = 13
_AGREEMENT_PX = 0.6
_NARROWEST_SUPPORT = 0.35  # of the width; corners that agree only within a narrower band are on a person
_STILL_PX = 0.2
_TRIPOD_CHECKS = 8  # frames tried before all are
_PERSPECTIVE_FROM = 0.03  # of the width; a smaller movement is a shift and a turn, which fewer corners can tell
_CLEARLY_MORE = 1.4  # corners; on a bare wall, perspective gains a few by following noise
_NEW_KEY_AT = 0.12  # of the width
_NEW_KEY_BELOW = 0.4  # of the keyframe's corners that are still inliers
_PROBES = np.array([[0.2, 0.2], [0.8, 0.2], [0.2, 0.8], [0.8, 0.8]])  # where shifts are measured; the rim is unsure
_CORNER_SPACING = 0.7  # of an even grid's, so that corners cannot all gather on one person
_CORNER_QUALITY = 1e-3  # of the best corner; so low that only `_FAINTEST_CORNER` decides
_FLOW_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)  # iterations, and pixels
_SUPPORT_QUANTILES = (0.1, 0.9)  # so that a few stray inliers do not widen the band


def is_static(pictures: Sequence[Pixels]) -> bool:
    """Return whether the scene stays put, or is too bare to show that it does not."""
    checked = np.unique(np.linspace(0, len(pictures) - 1, _TRIPOD_CHECKS + 1).astype(int))
    first = _Keyframe(pictures[0])
    trials = (first.register(_extract_texture(pictures[index]), np.eye(3)) for index in checked[1:])
    return not first.usable or all(found is not None and first.measure_shift(found) < _STILL_PX for found, _ in trials)


def estimate_camera_path(pictures: Sequence[Pixels]) -> Floats:
    """Return for each picture the 3×3 transform of its points into the first."""
    path = np.tile(np.eye(3), (len(pictures), 1, 1))
    key = _Keyframe(pictures[0])
    key_path, latest, change = path[:1].repeat(3, axis=0)
    for index in range(1, len(pictures)):
        found, support = key.register(_extract_texture(pictures[index]), change @ latest)
        change = np.eye(3) if found is None else found @ np.linalg.inv(latest)
        latest = latest if found is None else found
        path[index] = key_path @ np.linalg.inv(latest)
        if support < _NEW_KEY_BELOW or key.measure_shift(latest) > _NEW_KEY_AT * key.width:
            key, key_path, latest = _Keyframe(pictures[index]), path[index], np.eye(3)
    return path / path[:, 2:, 2:]


def _extract_texture(picture: Pixels) -> Pixels:
    """Return grey detail without the brightness, which exposure changes."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    return cv2.addWeighted(grey, 2, cv2.blur(grey, (15, 15)), -2, 128)


class _Keyframe:
    """A frame against which later ones are measured, so that errors do not add up from frame to frame."""

    def __init__(self, picture: Pixels) -> None:
        self.texture = _extract_texture(picture)
        height, self.width = self.texture.shape
        self.probes = _PROBES * (self.width, height)
        spacing = (self.width * height / _CORNERS) ** 0.5 * _CORNER_SPACING
        strong = (cv2.cornerMinEigenVal(self.texture, 5) > _FAINTEST_CORNER).astype(np.uint8)
        corners = cv2.goodFeaturesToTrack(self.texture, _CORNERS, _CORNER_QUALITY, spacing, mask=strong, blockSize=5)
        self.corners = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        self.usable = len(self.corners) >= _FEWEST_CORNERS

    def measure_shift(self, transform: Floats) -> float:
        return float(np.linalg.norm(transform_points(self.probes, transform) - self.probes, axis=1).max())

    def register(self, texture: Pixels, guess: Floats) -> tuple[Floats | None, float]:
        """Return the transform from this frame to another, and the share of the corners that are its inliers."""
        if not self.usable:
            return None, 0
        expected = (transform_points(self.corners + 0.5, guess) - 0.5).astype(np.float32)
        found, followed, _ = cv2.calcOpticalFlowPyrLK(
            self.texture,
            texture,
            self.corners,
            expected,
            winSize=(_WINDOW_PX, _WINDOW_PX),
            maxLevel=2,
            criteria=_FLOW_CRITERIA,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        before, after = self.corners[followed.ravel() == 1], found.reshape(-1, 2)[followed.ravel() == 1]
        if len(before) < _FEWEST_CORNERS:
            return None, 0
        matrix, inliers = _fit_simplest_motion(
            before, after, self.measure_shift(guess) > _PERSPECTIVE_FROM * self.width
        )
        if matrix is None or inliers.sum() < _FEWEST_CORNERS:
            return None, 0
        left, right = np.quantile(before[inliers.ravel() == 1, 0], _SUPPORT_QUANTILES)
        transform = convert_from_opencv(np.vstack([matrix, [0, 0, 1]])[:3])
        if right - left < _NARROWEST_SUPPORT * self.width or not 0.5 < np.linalg.det(transform) < 2:
            return None, 0
        return transform, inliers.sum() / len(self.corners)


def _fit_simplest_motion(before: Floats, after: Floats, far: bool) -> tuple[Array | None, Pixels]:
    """Return a similarity, or a homography where that explains clearly more corners; and the inliers."""
    rigid, inliers = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=_AGREEMENT_PX)
    if rigid is not None and not far and inliers.mean() * _CLEARLY_MORE > 1:
        return rigid, inliers
    perspective, more = cv2.findHomography(before, after, cv2.RANSAC, _AGREEMENT_PX, maxIters=200)
    if rigid is None or (perspective is not None and (far or more.sum() > _CLEARLY_MORE * inliers.sum())):
        return perspective, more
    return rigid, inliers
