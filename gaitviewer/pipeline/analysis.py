"""The pipeline's results: a clip's analysis, and that of each walk in it."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from gaitviewer.biped.fit import Fit
from gaitviewer.biped.fitting.correction import apply_corrections
from gaitviewer.biped.fitting.mask_cleanup import clean_masks
from gaitviewer.biped.fitting.tracking import Tracking
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import Corrections
from gaitviewer.errors import NoWalkError
from gaitviewer.gait.measures import Measures, measure_walk
from gaitviewer.settings import Settings
from gaitviewer.silhouette.search_result import SearchResult
from gaitviewer.silhouette.walk import Walk
from gaitviewer.sopf.distribution import compute_distributions


@dataclass(frozen=True, eq=False)
class WalkAnalysis:
    """A walk with the body fitted to it."""

    tracking: Tracking = field(repr=False)  # before pins, so that a new pin costs only its neighbourhood
    fit: Fit
    corrections: Corrections  # those of this walk and of the clip as a whole
    settings: Settings

    @property
    def walk(self) -> Walk:
        return self.tracking.walk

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
        revised = replace(self, fit=apply_corrections(self.tracking, corrections), corrections=corrections)
        if "distributions" in vars(self):
            vars(revised)["distributions"] = self.distributions
        return revised


@dataclass(frozen=True, eq=False)
class ClipAnalysis:
    """Every walk of a clip, in order of first frames."""

    path: Path
    fingerprint: str
    size: tuple[int, int]
    times_s: Floats
    settings: Settings
    corrections: Corrections
    search: SearchResult  # before the user's cuts
    walks: tuple[WalkAnalysis, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        return self.search.notes

    def require_walks(self) -> Self:
        """Return this analysis, or raise the cause of its having no walk."""
        if not self.walks:
            cause = "Every walk in it was deleted." if self.search.walks else " ".join(self.notes)
            raise NoWalkError(f"{self.path}: {cause}")
        return self


@lru_cache(maxsize=8)  # enough for everyone in view; keeping all would double a long clip's masks
def _clean(tracking: Tracking) -> Walk:
    return clean_masks(tracking.walk, tracking.views, tracking.shape, tracking.poses)
