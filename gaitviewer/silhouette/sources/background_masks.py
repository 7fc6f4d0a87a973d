"""Masks by background subtraction, which needs no download and is the fastest source."""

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
from gaitviewer.silhouette.walk import CROP_SIZE

_LEARNT_TOGETHER = 300  # frames
_EXAMPLES = 12  # of them
_TRIES = 3
_ERRATIC = 0.045  # body heights; such a track hops between swinging limbs or patches of leaves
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

        def segment_frame(shot: tuple[int, Pixels]) -> Detection | None:
            return cut.get(shot[0]) or crop_path.measure_mask(shot[0], *model.segment(self._crop(*shot, crop_path)))

        for detection in map_in_threads(segment_frame, ((frame, self.store[frame]) for frame in frames)):
            self.progress(self.detector.frames_done / len(self.store), "Segmenting the walker")
            if detection:
                yield detection

    def _crop(self, frame: int, picture: Pixels, crop_path: CropPath) -> MattingInput:
        to_frame = self.store.from_picture @ crop_path.to_picture(frame)
        background = self.detector.get_plate(frame)
        plate, noise = background.crop(frame, to_frame, CROP_SIZE)
        picture = resample(picture, to_frame, CROP_SIZE, repeat_edge=True)
        clear_outside(noise, to_frame, self.store.size, background.rim_px)
        return MattingInput.from_rgb(picture, plate, noise)
