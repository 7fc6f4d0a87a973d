"""Ready-made silhouettes."""

from collections.abc import Iterator

from gaitviewer.detection.passes import Pass, find_passes, find_stationary_passes
from gaitviewer.detection.tracks import Track
from gaitviewer.silhouette.crop_path import CropPath
from gaitviewer.silhouette.sources.mask_source import MaskSource


class GivenMasks(MaskSource):
    def find_passes(self) -> Iterator[Pass]:
        for track in self.detector.find_tracks(self.progress):
            yield from find_passes(track, self.store) or find_stationary_passes(track, self.store)

    def segment(self, crop_path: CropPath) -> Track:
        crops = ((frame, crop_path.crop(self.store, frame)) for frame in crop_path.frames)
        return [detection for frame, crop in crops if (detection := crop_path.measure_mask(frame, crop[..., 0]))]
