"""Ready-made silhouettes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from gaitviewer.detection.passes import FEWEST_FRAMES, Pass, find_passes, find_stationary_passes
from gaitviewer.detection.tracks import Detection, Track
from gaitviewer.silhouette.crop_path import CropPath
from gaitviewer.silhouette.pathless import faces_left
from gaitviewer.silhouette.sources.mask_source import MaskSource

_FULL_HEIGHT, _OFF_CENTRE = 0.95, 0.15  # of the picture's height
_CENTRED_SHARE = 0.8  # of the frames


class GivenMasks(MaskSource):
    def find_passes(self) -> Iterator[Pass]:
        if track := self._centred_track:
            found = Pass(track.copy(), 1, range(len(self.store)), on_the_spot=True)
            crop_path = CropPath.from_pass(found, self.store)
            crops = np.array([crop_path.crop(self.store, frame)[..., 0] for frame in crop_path.frames])
            yield replace(found, facing=-1 if faces_left(crops) else 1)
            return
        for track in self.detector.find_tracks(self.progress):
            yield from find_passes(track, self.store) or find_stationary_passes(track, self.store)

    def find_lasting_tracks(self) -> list[Track]:
        return [self._centred_track] if self._centred_track else super().find_lasting_tracks()

    def find_unmeasurable_passes(self) -> Iterator[Pass]:
        """Yield every track whole, since a ready-made silhouette is known to be a person's."""
        if self._centred_track:
            return self.find_passes()
        return (Pass.of_whole(track, self.store) for track in self.find_lasting_tracks())

    def segment(self, crop_path: CropPath) -> Track:
        crops = ((frame, crop_path.crop(self.store, frame)) for frame in crop_path.frames)
        return [detection for frame, crop in crops if (detection := crop_path.measure_mask(frame, crop[..., 0]))]

    @cached_property
    def _centred_track(self) -> Track:
        """Every frame whole, if each is cut to one person as data sets publish them; otherwise nothing."""
        store, (width, height), track, strays = self.store, self.store.clip.size, [], 0
        for frame, picture in enumerate(picture for chunk in store.chunks for picture in store.read(chunk)):
            self.progress(frame / len(store), "Reading silhouettes")
            found = Detection.from_mask(frame, picture[..., 0].copy(), (0, 0), height / store.size[1])
            track += [found] if found else []
            strays += (
                not found or found.height < _FULL_HEIGHT * height or abs(found.x - width / 2) > _OFF_CENTRE * height
            )
            if strays > (1 - _CENTRED_SHARE) * len(store):
                return []
        return track if len(track) >= FEWEST_FRAMES else []
