"""Which walk each correction belongs to."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

from gaitviewer.corrections.entries import Corrections, Exclusion, PlacedCorrection

_REACH = 0.6  # body heights; a correction further than this from a walker is not theirs


class Owner(Protocol):
    """A walk, as far as ownership needs to know it."""

    @property
    def first_frame(self) -> int: ...

    def distance_to(self, placed: PlacedCorrection) -> float: ...


def belongs_to(placed: PlacedCorrection, walk: Owner) -> bool:
    return _measure_distance(walk, placed) <= _REACH


def assign_to_walks(corrections: Corrections, walks: Sequence[Owner]) -> list[Corrections]:
    """Return each walk's corrections: the placed ones that it is nearest to, and those of the clip as a whole.

    Annotations go to no walk, so that they refit nothing and enter no gallery.
    """
    if not walks:
        return []
    corrections = corrections.model_copy(update={"annotations": ()})
    nearest = {id(placed): min(walks, key=partial(_measure_distance, placed=placed)) for placed in corrections.placed()}

    def owns(walk: Owner, placed: PlacedCorrection) -> bool:
        return nearest[id(placed)] is walk and belongs_to(placed, walk)

    return [corrections.keeping(partial(owns, walk)) for walk in walks]


def _measure_distance(walk: Owner, placed: PlacedCorrection) -> float:
    if isinstance(placed, Exclusion) and placed.frame < walk.first_frame <= placed.last_frame:
        placed = placed.changed(frame=walk.first_frame)
    return walk.distance_to(placed)
