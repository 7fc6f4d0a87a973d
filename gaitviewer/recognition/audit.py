"""Checking a gallery for one person under two names, and for walks under the wrong name."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np

from gaitviewer.common.progress import Progress
from gaitviewer.recognition.identification import FEWEST_TO_CALIBRATE, Identification, Identifier
from gaitviewer.recognition.matcher import Signature
from gaitviewer.storage.gallery_records import EnrolledWalk

FEWEST_TO_CHECK = FEWEST_TO_CALIBRATE + 1  # names, as each is left out in turn

_SUSPICIOUS = 0.002  # a stranger's chance; stricter than a match, since every enrolled walk is tried
_ONE_AT_A_TIME = 12  # people; more are left out in groups


class Finding(NamedTuple):
    """Walks under one name that look like another person's."""

    person: str
    other: str
    walk: EnrolledWalk | None  # the one that seems misfiled, or None if the two names seem to be one person

    def __str__(self) -> str:
        if self.walk is None:
            return f"{self.person} and {self.other} seem to be one person."
        where = f"{PureWindowsPath(self.walk.clip).name}, frames {self.walk.location.span}"
        return f"Walk {self.walk.id} of {self.person} ({where}) looks like {self.other}."


def find_lookalike(answer: Identification) -> str | None:
    """Return the person whom a walk resembles too much to be somebody else's."""
    return answer.match if answer.stranger_chance is not None and answer.stranger_chance < _SUSPICIOUS else None


def audit(
    walks: Sequence[EnrolledWalk],
    signatures: Sequence[Signature],
    views_deg: Sequence[float],
    build: Callable[[list[int]], Identifier],
    progress: Progress,
) -> list[Finding]:
    """Identify each walk in a gallery without its own person. `build` makes that gallery from indices of `walks`."""
    groups, found = list(_group(sorted({walk.person for walk in walks}))), {}
    for number, group in enumerate(groups):
        progress(number / len(groups), "Checking the gallery")
        others = build([index for index, walk in enumerate(walks) if walk.person not in group])
        for walk, signature, view_deg in zip(walks, signatures, views_deg, strict=True):
            if walk.person in group and (other := find_lookalike(others.identify([signature], [view_deg]))):
                found[walk] = other
    counts, alike = Counter(walk.person for walk in walks), defaultdict(list)
    for walk, other in found.items():
        alike[walk.person, other].append(walk)
    share = {pair: len(own) / counts[pair[0]] for pair, own in alike.items()}
    findings = []
    for (person, other), own in sorted(alike.items()):
        # A misfiled walk also draws its true owner's walks to the wrong name, but is only a part of that name's.
        ours, theirs = share[person, other], share.get((other, person), 0)
        if ours > 1 / 2 and (theirs > 1 / 2 or not theirs):
            findings += [Finding(person, other, None)] if person < other or not theirs else []
        elif ours <= 1 / 2:
            findings += [Finding(person, other, walk) for walk in own]
    return findings


def _group(names: Sequence[str]) -> Iterator[set[str]]:
    """Yield groups of names to leave out, such that any two are parted at least once: a square's rows and columns."""
    if len(names) <= _ONE_AT_A_TIME:
        yield from ({name} for name in names)
        return
    side = math.ceil(math.sqrt(len(names)))
    for places in np.divmod(np.arange(len(names)), side):
        yield from ({names[n] for n in np.flatnonzero(places == place).tolist()} for place in np.unique(places))
