"""What a source of masks must do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from gaitviewer.common.progress import Progress
from gaitviewer.detection.motion_detector import MotionDetector
from gaitviewer.detection.passes import Pass
from gaitviewer.detection.refusals import find_lasting_tracks, is_approaching
from gaitviewer.detection.tracks import Track
from gaitviewer.silhouette.crop_path import CropPath


class MaskSource(ABC):
    """Finds people and segments them. Masks may have any size and place; scaling, phase, view and checks are shared."""

    # Whether it sees only what differs from the background, and so misses someone on the spot and may be ragged.
    subtracts_background: ClassVar[bool] = False

    def __init__(self, detector: MotionDetector, progress: Progress) -> None:
        self.detector = detector
        self.store = detector.store
        self.progress = progress

    @abstractmethod
    def find_passes(self) -> Iterator[Pass]:
        """Yield the pass of everyone who may be walking, each as soon as it is found. Its track is the caller's."""

    def find_lasting_tracks(self) -> list[Track]:
        """Return the tracks of all that moves for long enough to matter."""
        return find_lasting_tracks(self.detector)

    def find_unmeasurable_passes(self) -> Iterator[Pass]:
        """Yield what may be identified in a clip with no walk to measure: whoever comes closer or goes away."""
        tracks = [] if self.store.camera_shifts.any() else self.find_lasting_tracks()
        return (Pass.of_whole(track, self.store) for track in tracks if is_approaching(track, self.store))

    @abstractmethod
    def segment(self, crop_path: CropPath) -> Track:
        """Return the masks of someone whose place is known."""
