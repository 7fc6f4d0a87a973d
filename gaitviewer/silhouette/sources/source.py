"""What a source of silhouettes must do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from gaitviewer.common.progress import Progress
from gaitviewer.silhouette.framing import Framing
from gaitviewer.silhouette.passes import Pass
from gaitviewer.silhouette.sighting import Track
from gaitviewer.silhouette.survey import Survey


class Source(ABC):
    """Masks may have any size and place. Scaling, phase, view and the checks that make a walk are shared."""

    def __init__(self, survey: Survey, progress: Progress) -> None:
        self.survey = survey
        self.footage = survey.footage
        self.progress = progress
        self.face_on: list[Track] = []  # those who mostly showed their chest or their back, if the source can tell

    @abstractmethod
    def passes(self) -> Iterator[Pass]:
        """Everyone who may be walking, each as soon as they are found."""

    @abstractmethod
    def outline(self, framing: Framing) -> Track:
        """The masks of someone whose place is known."""
