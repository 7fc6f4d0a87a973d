"""What goes into a gallery's file and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import BODY_PX, Walk

_SAME_PLACE = 0.5  # body heights; two people side by side in a clip are further apart at some point


class EnrolledPerson(NamedTuple):
    name: str
    walks: int
    first_walk: int  # its thumbnail stands for the person


class MaskVersion(NamedTuple):
    """What drew a walk's masks. The defaults describe a walk that was stored without one."""

    number: int = 1
    network: str = ""  # the hash of the network's file, where it is known

    def matches(self, other: "MaskVersion") -> bool:
        """Return whether nothing that is known of both differs."""
        return self.number == other.number and (self.network == other.network or "" in (self.network, other.network))


class SignatureKey(NamedTuple):
    """What a stored signature is. A walk has one for each method, which a new feature version replaces."""

    method: str
    feature_version: str


class WalkLocation(NamedTuple):
    """Which walk of which clip, however the file is named and wherever another search puts the walk's ends."""

    fingerprint: str
    first_frame: int
    last_frame: int
    first_x: float  # of the walker in the picture
    last_x: float
    height_px: float

    @classmethod
    def of(cls, walk: Walk, fingerprint: str) -> Self:
        first_x, last_x = walk.origins[[0, -1], 0].tolist()
        height_px = BODY_PX * float(walk.scales.mean())
        return cls(fingerprint, int(walk.first_frame), int(walk.last_frame), first_x, last_x, height_px)

    @property
    def span(self) -> str:
        return f"{self.first_frame}-{self.last_frame}"

    def shared_frames(self, other: "WalkLocation") -> int:
        """Return how many frames show the same walker in both."""
        first, last = max(self.first_frame, other.first_frame), min(self.last_frame, other.last_frame)
        if self.fingerprint != other.fingerprint or last < first:
            return 0
        ours, theirs = (np.interp((first, last), part[1:3], part[3:5]) for part in (self, other))
        return last - first + 1 if np.abs(ours - theirs).max() < _SAME_PLACE * self.height_px else 0


@dataclass(frozen=True)
class EnrolledWalk:
    id: int
    person: str
    clip: str  # where the video was; the gallery does not need it
    direction: str
    source: str  # what made the masks
    location: WalkLocation
    mask_version: MaskVersion
    doubts: tuple[str, ...] = field(default=(), compare=False)  # as `add` returns it; they are not stored


@dataclass(frozen=True, eq=False)
class WalkRecord:
    """A walk ready to be written. It is small enough to come back from a worker process."""

    clip: str
    direction: str
    source: str
    location: WalkLocation
    crops: bytes  # from `encode_walk`
    corrections: str  # JSON
    thumbnail: bytes  # JPEG
    signatures: Mapping[SignatureKey, Floats]
    mask_version: MaskVersion
    doubts: tuple[str, ...] = ()
    is_odd: bool = False  # unlike the other walks of its clip
