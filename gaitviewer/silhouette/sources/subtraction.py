"""Silhouettes as what differs from the background. It needs no download and is the fast way."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.silhouette.framing import Framing
from gaitviewer.silhouette.matte import Crop, Matte
from gaitviewer.silhouette.passes import FEWEST_FRAMES, Pass, on_the_spot, passes
from gaitviewer.silhouette.sharing import shared
from gaitviewer.silhouette.sighting import Sighting, Track
from gaitviewer.silhouette.sources.source import Source
from gaitviewer.silhouette.walk import CROP_SIZE
from gaitviewer.silhouette.warping import clear_outside, resample

_LEARNT_TOGETHER = 300  # frames
_EXAMPLES = 12  # of them
_TRIES = 3
_ERRATIC = 0.045  # body heights; such a track hops between swinging limbs or patches of leaves
_FRAMED_WELL = 0.05  # body heights between the rough and the exact head, trunk or ground


class Subtraction(Source):
    def passes(self) -> Iterator[Pass]:
        for track in self.survey.tracks(self.progress):
            found = passes(track, self.footage)
            # Someone who stays on one spot is part of any background that is learnt from the clip itself.
            if not found and self.survey.empty_scene is not None:
                found = on_the_spot(track, self.footage)
            for rough in found:
                framing = Framing.of(rough, self.footage)
                exact = self.outline(framing) if framing.wobble(rough.track) < _ERRATIC else []
                if len(exact) >= FEWEST_FRAMES:
                    yield replace(rough, track=exact)

    def outline(self, framing: Framing) -> Track:
        frames = range(framing.frames.start, min(framing.frames.stop, self.survey.surveyed))
        pieces = np.array_split(frames, -(-len(frames) // _LEARNT_TOGETHER)) if frames else []
        return [seen for piece in pieces for seen in self._outline_piece(piece.tolist(), framing)]

    def _outline_piece(self, frames: list[int], framing: Framing) -> Iterator[Sighting]:
        """A shadow or a lost head misplaces the first crops; the outlines found in a few of them place the rest."""
        whole = [frame for frame in frames if framing.has_room(frame, self.footage.clip.size[0])] or frames
        examples = sorted({whole[int(i)] for i in np.linspace(0, len(whole) - 1, _EXAMPLES)})
        for tries_left in reversed(range(_TRIES)):
            crops = [self._crop(frame, self.footage[frame], framing) for frame in examples]
            matte = Matte(crops)
            cut = {frame: framing.sighting(frame, *matte.cut(c)) for frame, c in zip(examples, crops, strict=True)}
            if not any(cut.values()):
                return
            better, change = framing.centred_on([seen for seen in cut.values() if seen])
            if change < _FRAMED_WELL or not tries_left:
                break
            framing = better

        def outlined(shot: tuple[int, Pixels]) -> Sighting | None:
            return cut.get(shot[0]) or framing.sighting(shot[0], *matte.cut(self._crop(*shot, framing)))

        for seen in shared(outlined, ((frame, self.footage[frame]) for frame in frames)):
            self.progress(self.survey.surveyed / len(self.footage), "Outlining the walker")
            if seen:
                yield seen

    def _crop(self, frame: int, picture: Pixels, framing: Framing) -> Crop:
        to_footage = self.footage.from_picture @ framing.to_picture(frame)
        backdrop = self.survey.backdrop(frame)
        plate, noise = backdrop.behind(frame, to_footage, CROP_SIZE)
        picture = resample(picture, to_footage, CROP_SIZE, repeat_edge=True)
        clear_outside(noise, to_footage, self.footage.size, backdrop.rim_px)
        return Crop.of(picture, plate, noise)
