"""The upright blobs of each new picture, against a background that is learnt from the last few seconds."""

from collections import deque

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.detection.background import BackgroundModel, BackgroundSample, get_size
from gaitviewer.detection.background_samples import SAMPLE_COUNT
from gaitviewer.detection.blobs import detect_blobs
from gaitviewer.detection.frame_store import shrink_to_area
from gaitviewer.detection.tracks import Detection
from gaitviewer.video.clip import Size

_AREA = 320 * 180  # a walker half as tall as the picture then has about a crop's resolution
_SAMPLE_EVERY_S, _MEMORY_S = 0.1, 6.0
_FIRST_MODEL_S = 0.5  # in less, a walker has not left the place where they were
_RELEARN_SHARE = 0.15  # of the time that the samples span, so a young model is replaced sooner
_NEW_SCENE = 0.5  # of the picture; if more has changed, the camera was moved or the light switched


class ForegroundDetector:
    def __init__(self, picture_size: Size) -> None:
        self._size = shrink_to_area(picture_size, _AREA)
        self._step = picture_size[1] / self._size[1]
        self._samples: deque[tuple[float, Pixels]] = deque(maxlen=round(_MEMORY_S / _SAMPLE_EVERY_S))
        self._model: BackgroundModel | None = None
        self._learnt_s = -np.inf

    def detect(self, time_s: float, picture: Pixels) -> list[Detection]:
        """Return the blobs of an RGB picture of any size, in the pixels of `picture_size`."""
        small = cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)
        self._learn(time_s, small)
        if self._model is None:
            return []
        mask = self._model.detect_foreground(0, small)
        if np.count_nonzero(mask) > _NEW_SCENE * mask.size:
            self._samples.clear()
            self._model = None
            return []
        return detect_blobs(0, mask, self._step)

    def _learn(self, time_s: float, small: Pixels) -> None:
        if not self._samples or time_s - self._samples[-1][0] >= _SAMPLE_EVERY_S:
            self._samples.append((time_s, small))
        span_s = time_s - self._samples[0][0]
        if span_s >= _FIRST_MODEL_S and time_s - self._learnt_s >= _RELEARN_SHARE * span_s:
            chosen = (self._samples[n][1] for n in np.linspace(0, len(self._samples) - 1, SAMPLE_COUNT).astype(int))
            samples = [BackgroundSample(each, each, np.eye(3)) for each in chosen]
            self._model, self._learnt_s = BackgroundModel(range(1), None, samples, get_size(small)), time_s
