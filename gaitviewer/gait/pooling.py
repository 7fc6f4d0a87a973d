"""The strides of many walks as one set. Walking, running and going backwards are never mixed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from gaitviewer.errors import GaitviewerError
from gaitviewer.gait.measures import Measures
from gaitviewer.gait.quantities import Quantity, select_quantities
from gaitviewer.gait.stride_set import StrideSet


@dataclass(frozen=True, eq=False)
class Pool(StrideSet):
    """Several walks' strides, with the same means and curves as one walk's `Measures`."""

    walks: tuple[Measures, ...]
    others: tuple[Measures, ...]  # of another way of moving
    near_only: bool

    @property
    def has_scale(self) -> bool:
        return all(walk.scale for walk in self.walks)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return select_quantities(self.gait, self.has_scale, any(walk.frontal_share for walk in self.walks))

    @property
    def notes(self) -> tuple[str, ...]:
        notes = ["Only the leg nearer the camera counts."] if self.near_only else []
        if self.others:
            others = Counter(walk.movement for walk in self.others)
            notes.append(f"Not mixed in: {', '.join(f'{count} {name}' for name, count in others.items())}.")
        if len(self.walks) == 1 and not self.near_only:
            return (*self.walks[0].notes, *notes)
        if not self.has_scale and any(walk.scale for walk in self.walks):
            notes.append("Lengths are in body heights, since only some of the walks have a scale.")
        if self.reference and len({walk.age_group for walk in self.walks}) > 1:
            notes.append("The age groups differ, and the reference is that of the commonest.")
        passes = f"{len(self.walks)} passes of {self.movement} are pooled. " if len(self.walks) > 1 else ""
        notes += [
            note if count == len(self.walks) else f"In {count} of the passes: {note}"
            for note, count in Counter(note for walk in self.walks for note in walk.conditions).items()
        ]
        return (passes + self._count(), *self._qualify_asymmetry(), *notes)


def choose_movement(walks: Iterable[Measures]) -> str:
    """Return "walking" if any such stride counts, and else the way of moving that has the most strides."""
    strides = Counter[str]()
    for walk in walks:
        strides[walk.movement] += len(walk.counted())
    return "walking" if strides["walking"] else max(strides, key=strides.__getitem__, default="walking")


def pool_walks(walks: Iterable[Measures], near_only: bool = False, movement: str | None = None) -> Pool:
    """Return the strides of the walks that move in one way.

    Args:
        walks: Each walk's `measures`.
        near_only: Keep only the strides of the leg nearer the camera, which is seen best.
        movement: "walking", "running" or "walking backwards". By default walking, if there is any.
    """
    walks = tuple(walks)
    movement = movement or choose_movement(walks)
    alike = tuple(walk for walk in walks if walk.movement == movement)
    if not alike:
        raise GaitviewerError(f"There is no {movement} to pool.")
    strides = tuple(stride for walk in alike for stride in walk.strides if stride.is_near or not near_only)
    ((age_group, _),) = Counter(walk.age_group for walk in alike).most_common(1)
    others = tuple(walk for walk in walks if walk.movement != movement)
    pace = alike[0].pace if len(alike) == 1 else {}
    return Pool(alike[0].gait, alike[0].backwards, strides, age_group, alike, others, near_only, pace=pace)
