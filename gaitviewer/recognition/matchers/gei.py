"""The field's baseline: the gait energy image, which is the mean aligned silhouette, and its nearest neighbour."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitviewer.common.arrays import Array, Floats, Ints, Pixels
from gaitviewer.recognition.matcher import Scores, Signature, SilhouetteMatcher
from gaitviewer.recognition.matchers.frames import select_seen_frames, split_steps
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import Walk

SIZE = (44, 64)  # width and height, as in OpenGait


class GeiMatcher(SilhouetteMatcher):
    label = "GEI"
    description = "The gait energy image, or mean silhouette: the field's baseline."
    version = 1

    def __init__(self, signatures: Sequence[Signature], people: Ints, preset: Preset) -> None:
        super().__init__(signatures, people, preset)
        self._images = np.reshape(signatures, (len(signatures), -1))

    @staticmethod
    def describe(walk: Walk) -> Signature:
        """Return the mean over a whole number of steps, where they are counted, so that no pose counts more."""
        frames = select_seen_frames(walk)
        if walk.is_measurable:
            frames = frames[np.concatenate(split_steps(walk.step_phase[frames]))]
        return np.mean([align_silhouette(mask) for mask in walk.masks[frames]], axis=0)

    def score(self, probe: Sequence[Signature]) -> Scores:
        return self.nearest(-np.linalg.norm(self._images - np.mean(probe, axis=0).ravel(), axis=1))

    def locate(self, walks: Sequence[Signature]) -> Floats:
        return np.reshape(walks, (len(walks), -1))


def align_silhouette(mask: Pixels) -> Floats:
    """Return the silhouette at one height, 0 to 1, with the centre of its upper half in the middle."""
    body: Array = (mask > 127).astype(np.float32)
    rows = np.flatnonzero(body.any(axis=1))
    if not len(rows):
        return np.zeros(SIZE[::-1], np.float32)
    width, height = SIZE
    body = body[rows[0] : rows[-1] + 1]
    body = cv2.resize(body, (round(body.shape[1] * height / len(body)), height), interpolation=cv2.INTER_AREA)
    upper = body[: height // 2].sum(axis=0)
    centre = round(float(upper @ np.arange(len(upper)) / upper.sum())) if upper.any() else 0
    return np.pad(body, ((0, 0), (width // 2, width // 2)))[:, centre : centre + width].astype(np.float32)
