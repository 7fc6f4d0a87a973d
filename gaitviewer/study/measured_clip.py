"""What a study keeps of a clip: its labels and its walks' measures, without any picture."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

from gaitviewer.errors import GaitviewerError
from gaitviewer.study.label_text import KEYS, fold, parse_date

if TYPE_CHECKING:
    from gaitviewer.corrections.entries import Labels
    from gaitviewer.gait.measures import Measures
    from gaitviewer.pipeline.analysis import ClipAnalysis

_MOST_SHARED = 0.25  # of the shorter walk's frames; passes there and back may share a few in the turn


class _Extent(Protocol):
    @property
    def first_frame(self) -> int: ...
    @property
    def last_frame(self) -> int: ...


@dataclass(frozen=True, eq=False)
class MeasuredClip:
    """A clip's labels and measures. It is small, so that a study of thousands fits in memory."""

    path: Path
    labels: "Labels"
    walks: "tuple[Measures, ...]"
    is_crowded: bool = False  # people walk in it at the same time

    @classmethod
    def of(cls, analysis: "ClipAnalysis | Self") -> Self:
        """Return what a study needs of an analysis."""
        if isinstance(analysis, MeasuredClip):
            return analysis
        walks = tuple(walk.measures for walk in analysis.walks)
        return cls(analysis.path, analysis.corrections.labels, walks, walk_at_once(analysis.walks))

    def require_one_walker(self) -> Self:
        if self.is_crowded:
            raise GaitviewerError(f"{self.path}: Several people walk in it at once. Delete the others' walks.")
        return self


def walk_at_once(walks: Sequence[_Extent]) -> bool:
    """Return whether any two walks share so many frames that they must be two people's."""
    return any(
        min(a.last_frame, b.last_frame) - max(a.first_frame, b.first_frame)
        > _MOST_SHARED * min(a.last_frame - a.first_frame, b.last_frame - b.first_frame)
        for a, b in combinations(walks, 2)
    )


def select_clips(clips: Iterable[MeasuredClip], **wanted: object) -> list[MeasuredClip]:
    """Return the clips with these labels, whatever their case.

    Args:
        clips: To choose from.
        wanted: `person`, `date` or `condition`: a value, or a list of which any will do.
    """
    chosen = list(clips)
    for key, given in wanted.items():
        if key not in KEYS:
            raise GaitviewerError(f"Clips are chosen by {', '.join(KEYS)}, not by “{key}”.")
        values = given if isinstance(given, list | tuple | set) else [given]
        folded = {fold(parse_date(value) if key == "date" and isinstance(value, str) else value) for value in values}
        chosen = [clip for clip in chosen if fold(getattr(clip.labels, key)) in folded]
    return chosen


def list_labels(clips: Iterable[MeasuredClip], key: str) -> list[str]:
    """Return each value of a label once, in order, without the empty one."""
    values = {fold(value): str(value) for clip in clips if (value := getattr(clip.labels, key))}
    return [values[folded] for folded in sorted(values)]
