"""Masks from the person network, which tracks each person both ways from where they are first detected."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from gaitviewer.common.arrays import Ints
from gaitviewer.common.progress import Progress, scale_progress
from gaitviewer.detection.leg_passes import find_leg_passes
from gaitviewer.detection.linker import LONGEST_GAP_S
from gaitviewer.detection.motion_detector import MotionDetector
from gaitviewer.detection.passes import FEWEST_FRAMES, Pass, find_passes
from gaitviewer.detection.tracks import Detection, Track
from gaitviewer.silhouette.crop_path import CropPath
from gaitviewer.silhouette.interpolation import choose_frames, interpolate_track
from gaitviewer.silhouette.network import BATCH_SIZE, ROI, Prediction, Query, load_network
from gaitviewer.silhouette.sources.mask_source import MaskSource
from gaitviewer.silhouette.walk import BODY_PX

_DETECTION_SHARE = 0.15  # of the time that all this takes
_FEW_CHUNKS = 4
_SEEDS_EVERY_S = 0.4
_DETECT_EVERY_S = 1.0
_RECENT_S = 0.5
_FORESIGHT_S = 0.17  # how far ahead an ROI can be placed, which lets several frames run at once
_SAME_PLACE = 0.2  # body heights
_LEAST_FILL = 0.045  # a mask's area over the height squared; half of a slim person
_OTHER_CLOTHES = 45.0  # distance in RGB
_COLOUR_SLACK, _COLOUR_SLACK_LOST = 2.2, 2.5  # times that for someone just where expected, less this for each gate off
_MOST_RESIZING = 0.3  # logarithm of the ROI's side against the expected one
_WHOLE_QUANTILE = 0.6  # of a track's heights, since blobs are oftener too short than too tall
_SEED_MARGIN = 0.3  # body heights from the picture's edge, so that the network starts on a whole body
_CONVERGED = 0.08  # of the ROI's side
_LEAST_HEIGHT = 0.6  # of the height that the ROI implies; a shorter mask is of no standing body


class NetworkMasks(MaskSource):
    def __init__(self, detector: MotionDetector, progress: Progress) -> None:
        super().__init__(detector, progress)
        self._network = load_network()
        self._followed: defaultdict[int, list[ROI]] = defaultdict(list)
        self._reached = 0
        self._starts = choose_frames(self.store.times_s, np.inf)  # the frames that are chosen for everyone

    def find_passes(self) -> Iterator[Pass]:
        rough = list(self.detector.find_tracks(scale_progress(self.progress, 0, _DETECTION_SHARE)))
        if len(self.store.chunks) > _FEW_CHUNKS:
            self.store.release()  # what is in memory is the end of the clip, and the work starts at its beginning
        for frame, roi in self._propose_seeds(rough):
            seed = None if self._is_followed(frame, roi) else self._refine_seed(frame, roi)
            if seed and not self._is_followed(frame, seed.roi):
                yield from self._find_passes_of(seed)

    def _find_passes_of(self, seed: Prediction) -> list[Pass]:
        chosen = choose_frames(self.store.times_s, seed.detection.height)
        predictions = self._follow(self._follow([seed], chosen, 1)[::-1], chosen, -1)[::-1]
        self._note_followed(predictions)
        return find_leg_passes(self._interpolate(predictions, chosen), self.store)

    def segment(self, crop_path: CropPath) -> Track:
        rows = choose_frames(self.store.times_s[crop_path.frames], BODY_PX * float(np.median(crop_path.scales)))
        frames, heights = crop_path.frames.start + rows, BODY_PX * crop_path.scales[rows]
        targets = list(zip(frames.tolist(), map(ROI.from_body, *crop_path.origins[rows].T, heights), strict=True))
        batches = (self._predict(targets[start : start + BATCH_SIZE]) for start in range(0, len(targets), BATCH_SIZE))
        return self._interpolate([prediction for batch in batches for prediction in batch if prediction], frames)

    def _interpolate(self, predictions: list[Prediction], chosen: Ints) -> Track:
        track = [prediction.detection for prediction in predictions]
        return interpolate_track(track, self.store.times_s, chosen)

    def _propose_seeds(self, rough: list[Track]) -> Iterator[tuple[int, ROI]]:
        """Yield where to start: on whatever crosses the scene, then wherever someone is detected near movement."""
        store = self.store
        width, height = store.clip.size
        spacing = max(round(_SEEDS_EVERY_S * store.rate_hz / self.detector.spacing), 1)
        for found in sorted((found for track in rough for found in find_passes(track, store)), key=_get_first_frame):
            tall = float(np.quantile([detection.height for detection in found.track], _WHOLE_QUANTILE))
            inside = [
                detection for detection in found.track if min(detection.x, width - detection.x) > _SEED_MARGIN * tall
            ] or found.track
            for detection in inside[min(spacing, len(inside)) // 2 :: spacing]:
                yield (
                    self._find_nearest(detection.frame),
                    ROI.from_body(detection.x, detection.bottom, max(detection.height, tall)),
                )
        spacing = max(round(_DETECT_EVERY_S * store.rate_hz), 1)
        moving: defaultdict[int, list[Detection]] = defaultdict(list)
        for track in (track for track in rough if len(track) >= FEWEST_FRAMES):
            for interval, detection in {detection.frame // spacing: detection for detection in track}.items():
                moving[self._find_nearest(interval * spacing + spacing // 2)].append(detection)
        for frame, blobs in sorted(moving.items()):
            if any(
                all(abs(detection.x - known.x) > known.side / 2 for known in self._followed[frame])
                for detection in blobs
            ):
                self._report(frame)
                everything = ROI(width / 2, height / 2, max(width, height))
                for roi in self._network.detect(store[frame], store.from_picture, everything):
                    if any(abs(detection.x - roi.x) < roi.side / 2 for detection in blobs):
                        yield frame, roi

    def _find_nearest(self, frame: int) -> int:
        return int(self._starts[np.searchsorted(self._starts[:-1], frame)])

    def _note_followed(self, predictions: list[Prediction]) -> None:
        """Note where someone is, also in frames that were missed, lest they be followed again from one of those."""
        known = [prediction.detection.frame for prediction in predictions]
        frames = np.arange(known[0], known[-1] + 1)
        places = (np.interp(frames, known, values) for values in np.array([each.roi for each in predictions]).T)
        for frame, *roi in zip(frames.tolist(), *places, strict=True):
            self._followed[frame].append(ROI(*roi))

    def _is_followed(self, frame: int, roi: ROI) -> bool:
        return any(
            abs(roi.x - known.x) < _SAME_PLACE * known.body_height and abs(roi.y - known.y) < known.side / 3
            for known in self._followed[frame]
        )

    def _refine_seed(self, frame: int, roi: ROI) -> Prediction | None:
        """Predict again in the ROI that the network proposes, until it agrees with itself."""
        for _ in range(4):
            (prediction,) = self._predict([(frame, roi)])
            if prediction is None:
                return None
            if np.abs(np.subtract(prediction.roi, roi)).max() < _CONVERGED * roi.side:
                return prediction if _is_a_body(prediction) else None
            roi = prediction.roi
        return None

    def _follow(self, predictions: list[Prediction], chosen: Ints, way: int) -> list[Prediction]:
        """Extend the predictions forwards or backwards through the chosen frames, until the person has gone."""
        store, rate_hz = self.store, self.store.rate_hz * len(chosen) / len(self.store)
        frame, recent = predictions[-1].detection.frame, max(round(_RECENT_S * rate_hz), 2)
        while True:
            latest = predictions[-recent:]
            ahead = int(np.clip(min(_FORESIGHT_S * rate_hz, len(latest) / 2), 1, BATCH_SIZE))
            frames = chosen[np.searchsorted(chosen, frame) :: way][1 : 1 + ahead].tolist()
            patience_s = min(LONGEST_GAP_S, (1 + len(predictions)) / rate_hz)
            if not frames or abs(store.times_s[frame] - store.times_s[latest[-1].detection.frame]) > patience_s:
                return predictions
            targets = [(later, self._extrapolate(latest, later)) for later in frames]
            targets = [(later, roi) for later, roi in targets if 0 < roi.x < store.clip.size[0]]
            if not targets:
                return predictions
            for (_, roi), prediction in zip(targets, self._predict(targets), strict=True):
                if prediction and _is_a_body(prediction) and _is_expected(prediction, roi, latest):
                    predictions.append(prediction)
            frame = frames[-1]
            if all(self._is_followed(*query) for query in targets) and self._has_merged(predictions[-2 * recent :]):
                return predictions

    def _has_merged(self, predictions: list[Prediction]) -> bool:
        """Return whether this has become someone who was followed before, rather than someone who crosses them."""
        return all(self._is_followed(prediction.detection.frame, prediction.roi) for prediction in predictions)

    def _extrapolate(self, latest: list[Prediction], frame: int) -> ROI:
        frames = [prediction.detection.frame for prediction in latest]
        shifts, times_s = self.store.camera_shifts, self.store.times_s
        rois = np.array([prediction.roi for prediction in latest])
        rois[:, :2] += shifts[frame] - shifts[frames]
        ago_s = times_s[frames] - times_s[frames].mean()
        speed = ago_s @ rois[:, 0] / (ago_s @ ago_s + 1e-9)
        x = np.mean((rois[:, 0] + speed * (times_s[frame] - times_s[frames]))[-BATCH_SIZE:])
        return ROI(float(x), *np.median(rois[len(latest) // 3 :, 1:], axis=0).tolist())

    def _predict(self, targets: list[tuple[int, ROI]]) -> list[Prediction | None]:
        self._report(targets[0][0])
        store = self.store
        return self._network.predict([Query(f, store[f], store.from_picture, roi) for f, roi in targets])

    def _report(self, frame: int) -> None:
        self._reached = max(self._reached, frame)
        scale_progress(self.progress, _DETECTION_SHARE, 1)(
            self._reached / len(self.store), "Segmenting with the person network"
        )


def _get_first_frame(found: Pass) -> int:
    return found.track[0].frame


def _is_a_body(prediction: Prediction) -> bool:
    height = prediction.roi.body_height
    return prediction.detection.area > _LEAST_FILL * height**2 and prediction.detection.height > _LEAST_HEIGHT * height


def _is_expected(prediction: Prediction, roi: ROI, latest: list[Prediction]) -> bool:
    """Return whether place, size and colours are the same person's. At a crossing the network may take the other."""
    miss = np.hypot(prediction.roi.x - roi.x, prediction.roi.y - roi.y) / roi.body_height
    miss /= _SAME_PLACE * (1 + 1 / len(latest))
    resized = abs(np.log(prediction.roi.side / roi.side))
    clothes = np.array([known.colours for known in latest])
    changed = np.linalg.norm(prediction.colours - [np.median(clothes, axis=0), clothes[-1]], axis=2).max(axis=1).min()
    # A coat that swings open changes the colours too, so someone who is just where they should be is let off more.
    allowed = _OTHER_CLOTHES * max(_COLOUR_SLACK - _COLOUR_SLACK_LOST * miss, 1)
    return bool(miss < 1 and resized < _MOST_RESIZING and changed < allowed)
