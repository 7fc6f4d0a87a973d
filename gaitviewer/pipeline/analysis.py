"""The pipeline's results: a clip's analysis, and that of each walk in it."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gaitviewer.biped.fit import Fit
from gaitviewer.biped.fitting.correction import apply_corrections
from gaitviewer.biped.fitting.mask_cleanup import clean_masks
from gaitviewer.biped.fitting.tracking import Tracking
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import Corrections, Direction, Gait
from gaitviewer.errors import NoWalkError
from gaitviewer.gait.measures import Measures, measure_walk
from gaitviewer.gait.tables import EVENTS, FRAMES, STRIDES
from gaitviewer.settings import Settings
from gaitviewer.silhouette.search_result import SearchResult
from gaitviewer.silhouette.walk import Walk
from gaitviewer.sopf.distribution import compute_distributions

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class WalkAnalysis:
    """A walk with the body fitted to it."""

    tracking: Tracking  # before pins, so that a new pin costs only its neighbourhood
    fit: Fit
    corrections: Corrections  # those of this walk and of the clip as a whole
    settings: Settings
    # The last result of `with_corrections`. A drag is previewed, and its end then asks for the same again.
    _tried: list[Self] = field(default_factory=list, init=False)

    def __repr__(self) -> str:
        return f"<WalkAnalysis: frames {self.first_frame} to {self.last_frame}, {self.gait}, facing {self.direction}>"

    @property
    def walk(self) -> Walk:
        """The silhouettes and landmarks to which the body was fitted."""
        return self.tracking.walk

    @property
    def times_s(self) -> Floats:
        """Each frame's timestamp in seconds from the clip's first frame, (n,)."""
        return self.walk.times_s

    @property
    def first_frame(self) -> int:
        return self.walk.first_frame

    @property
    def last_frame(self) -> int:
        return self.walk.last_frame

    @property
    def direction(self) -> Direction:
        """The way that the person faces in the picture."""
        return self.walk.direction

    @property
    def gait(self) -> Gait:
        return self.fit.gait

    @property
    def cadence_spm(self) -> float | None:
        """Mean steps a minute, or None if unknown."""
        return self.measures.mean("cadence_spm")

    @property
    def speed_mps(self) -> float | None:
        """Mean metres a second, or None if unknown, as it is without a scale."""
        return self.measures.mean("speed_mps")

    @property
    def stride_length_m(self) -> float | None:
        """Mean metres a stride, or None if unknown, as it is without a scale."""
        return self.measures.mean("stride_length_m")

    @property
    def doubts(self) -> tuple[str, ...]:
        """A few words on each thing that casts doubt on the walk. `measures.notes` says more."""
        doubtful = int(self.fit.doubtful.sum())
        labels = tuple(doubt.label for doubt in self.measures.doubts)
        return (*labels, f"doubtful frames: {doubtful}") if doubtful else labels

    def frame_table(self) -> "DataFrame":
        """Return a row for each frame: joints in pixels and angles in degrees, which are NaN if it is excluded."""
        return FRAMES.to_dataframe([self]).drop(columns="walk")

    def stride_table(self) -> "DataFrame":
        """Return a row for each stride. Those with a reason in `left_out` count in no mean."""
        return STRIDES.to_dataframe([self]).drop(columns="walk")

    def event_table(self) -> "DataFrame":
        """Return a row for each heel strike and toe-off outside the excluded frames."""
        return EVENTS.to_dataframe([self]).drop(columns="walk")

    @cached_property
    def measures(self) -> Measures:
        return measure_walk(self.walk, self.fit, self.corrections, self.settings.height_m)

    @property
    def cleaned(self) -> Walk:
        """The walk without what is too far from the fitted body to be the person."""
        return _clean(self.tracking)

    @property
    def sopf_input(self) -> Walk:
        """The walk in which the SoPF finds edges. The paper fits no body, so its masks stay as they were found."""
        return self.walk if self.settings.preset == "paper" else self.cleaned

    @cached_property
    def distributions(self) -> Floats:
        """Each frame's relational distribution, (n, 30, 30)."""
        return compute_distributions(self.sopf_input, self.settings.preset)

    def with_corrections(self, corrections: Corrections) -> Self:
        """Return the analysis under corrections with the same drawn body, which leave the tracking as it is."""
        if corrections == self.corrections:
            return self
        if tried := [each for each in self._tried if each.corrections == corrections]:
            return tried[0]
        revised = replace(self, fit=apply_corrections(self.tracking, corrections), corrections=corrections)
        self._tried[:] = [revised]
        if "distributions" in vars(self):
            vars(revised)["distributions"] = self.distributions
        return revised


@dataclass(frozen=True, eq=False)
class ClipAnalysis:
    """Every walk of a clip, in order of first frames."""

    path: Path
    fingerprint: str
    size: tuple[int, int]  # width and height in pixels
    times_s: Floats
    settings: Settings
    corrections: Corrections
    search: SearchResult  # before the user's cuts
    walks: tuple[WalkAnalysis, ...]
    unfitted: tuple[Walk, ...] = ()  # silhouettes with no body, which serve only for identification

    def __repr__(self) -> str:
        return f"<ClipAnalysis of {self.path}: {len(self.times_s)} frames, walks {list(self.walks)}>"

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on the footage, such as why it has no walk."""
        return self.search.notes

    def frame_table(self) -> "DataFrame":
        """Return every walk's `frame_table`, with its number from 0 in `walk`: the rows of `NAME.csv`."""
        return FRAMES.to_dataframe(self.walks)

    def stride_table(self) -> "DataFrame":
        """Return every walk's `stride_table`, numbered likewise: the rows of `NAME.strides.csv`."""
        return STRIDES.to_dataframe(self.walks)

    def event_table(self) -> "DataFrame":
        """Return every walk's `event_table`, numbered likewise: the rows of `NAME.events.csv`."""
        return EVENTS.to_dataframe(self.walks)

    def require_walks(self) -> Self:
        """Return this analysis, or raise the cause of its having no walk."""
        if not self.walks:
            cause = "Every walk in it was deleted." if self.search.walks else " ".join(self.notes)
            raise NoWalkError(f"{self.path}: {cause}")
        return self


@lru_cache(maxsize=8)  # enough for everyone in view; keeping all would double a long clip's masks
def _clean(tracking: Tracking) -> Walk:
    return clean_masks(tracking.walk, tracking.views, tracking.shape, tracking.poses)
