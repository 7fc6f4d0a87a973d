"""Masks by background subtraction, which needs no download and is the fastest source."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.detection.passes import FEWEST_FRAMES, Pass, find_passes, find_stationary_passes
from gaitviewer.detection.thread_pool import map_in_threads
from gaitviewer.detection.tracks import Detection, Track
from gaitviewer.detection.transforms import clear_outside, resample
from gaitviewer.silhouette.crop_path import CropPath
from gaitviewer.silhouette.matting.model import MattingInput, MattingModel
from gaitviewer.silhouette.sources.mask_source import MaskSource
from gaitviewer.silhouette.walk import CROP_HEIGHT, CROP_WIDTH

_LEARNT_TOGETHER = 300  # frames
_EXAMPLES = 12  # of them
_TRIES = 3
_ERRATIC = 0.045  # body heights; such a track hops between swinging limbs or patches of leaves
_MARGIN_PX, _WIDTH_STEP = 4, 8  # of a crop, beyond the furthest that the examples reach
_FRAMED_WELL = 0.05  # body heights between the rough and the exact head, trunk or ground


class BackgroundMasks(MaskSource):
    subtracts_background = True

    def find_passes(self) -> Iterator[Pass]:
        for track in self.detector.find_tracks(self.progress):
            found = find_passes(track, self.store)
            # Someone who stays on one spot is part of any background that is learnt from the clip itself.
            if not found and self.detector.empty_scene is not None:
                found = find_stationary_passes(track, self.store)
            for rough in found:
                crop_path = CropPath.from_pass(rough, self.store)
                exact = self.segment(crop_path) if crop_path.measure_jitter(rough.track) < _ERRATIC else []
                if len(exact) >= FEWEST_FRAMES:
                    yield replace(rough, track=exact)

    def segment(self, crop_path: CropPath) -> Track:
        frames = range(crop_path.frames.start, min(crop_path.frames.stop, self.detector.frames_done))
        pieces = np.array_split(frames, -(-len(frames) // _LEARNT_TOGETHER)) if frames else []
        return [detection for piece in pieces for detection in self._segment_piece(piece.tolist(), crop_path)]

    def _segment_piece(self, frames: list[int], crop_path: CropPath) -> Iterator[Detection]:
        """Yield the frames' masks. A shadow or a lost head misplaces the first crops, so a few masks place the rest."""
        whole = [frame for frame in frames if crop_path.has_room(frame, self.store.clip.size[0])] or frames
        examples = sorted({whole[int(i)] for i in np.linspace(0, len(whole) - 1, _EXAMPLES)})
        for tries_left in reversed(range(_TRIES)):
            crops = [self._crop(frame, self.store[frame], crop_path) for frame in examples]
            model = MattingModel(crops)
            cut = {
                frame: crop_path.measure_mask(frame, *model.segment(c))
                for frame, c in zip(examples, crops, strict=True)
            }
            if not any(cut.values()):
                return
            better, change = crop_path.centre_on([detection for detection in cut.values() if detection])
            if change < _FRAMED_WELL or not tries_left:
                break
            crop_path = better

        width = _choose_width([detection for detection in cut.values() if detection], crop_path)

        def segment_frame(shot: tuple[int, Pixels]) -> Detection | None:
            if known := cut.get(shot[0]):
                return known
            mask, uncertainty = model.segment(self._crop(*shot, crop_path, width))
            if width < CROP_WIDTH and mask[:, :: width - 1].any():
                mask, uncertainty = model.segment(self._crop(*shot, crop_path))
            return crop_path.measure_mask(shot[0], mask, uncertainty)

        for detection in map_in_threads(segment_frame, ((frame, self.store[frame]) for frame in frames)):
            self.progress(self.detector.frames_done / len(self.store), "Segmenting the walker")
            if detection:
                yield detection

    def _crop(self, frame: int, picture: Pixels, crop_path: CropPath, width: int = CROP_WIDTH) -> MattingInput:
        to_frame, size = self.store.from_picture @ crop_path.to_picture(frame), (width, CROP_HEIGHT)
        to_frame[0, 2] += to_frame[0, 0] * (CROP_WIDTH - width) / 2
        background = self.detector.get_plate(frame)
        plate, noise = background.crop(frame, to_frame, size)
        picture = resample(picture, to_frame, size, repeat_edge=True)
        clear_outside(noise, to_frame, self.store.size, background.rim_px)
        return MattingInput.from_rgb(picture, plate, noise)


def _choose_width(examples: Track, crop_path: CropPath) -> int:
    """Return how many of a crop's middle columns hold the walker. The others would cost as much again."""
    rows = [detection.frame - crop_path.frames.start for detection in examples]
    ends = np.array([(detection.left, detection.right) for detection in examples]) - crop_path.origins[rows, :1]
    reach = np.abs(ends / crop_path.scales[rows, None]).max() + _MARGIN_PX
    return min(_WIDTH_STEP * math.ceil(2 * reach / _WIDTH_STEP), CROP_WIDTH)
