"""Analysed walks made ready for enrolment or identification, in whichever process analysed them."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.errors import GaitviewerError, NoWalkError
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.recognition.matcher import Signature
from gaitviewer.recognition.methods import METHODS, Describers, describers_for, recipe
from gaitviewer.recognition.outlines import redrawn, should_redraw
from gaitviewer.silhouette.walk import Walk
from gaitviewer.storage.gallery_records import EnrolledWalk, WalkLocation, WalkRecord
from gaitviewer.storage.stored_walk import encode_walk
from gaitviewer.video.pictures import compress

_PASSER_BY = 0.5  # of the main walker's area in the picture, summed over frames
_TURN_S = 0.3  # two walks of one person may share this long, where they turn round


class Enrolment(NamedTuple):
    walk: EnrolledWalk
    is_new: bool  # if not, the same footage was there already, as `walk.person`


class Probe(NamedTuple):
    """One or more walks of one person in one clip."""

    footage: list[WalkLocation]
    sources: frozenset[str]  # of its masks, before any redrawing
    signatures: dict[str, list[Signature]]  # by method, one for each walk
    passers_by: int  # walks of other people that were left out


def signatures_of(walk: WalkAnalysis, describers: Describers, redraw: bool) -> dict[str, Signature]:
    walk = redrawn(walk) if redraw else walk
    return {name: describer(walk) for name, describer in describers.items()}


def one_persons(clip: ClipAnalysis, walks: Sequence[WalkAnalysis] | None) -> Sequence[WalkAnalysis]:
    """These walks of the clip, or all. Of two people at once, a passer-by is left out and an equal is refused."""
    chosen = clip.require_walks().walks if walks is None else walks
    presence = {analysis: float(np.sum(analysis.walk.scales**2)) for analysis in chosen}
    kept: list[WalkAnalysis] = []
    for analysis in sorted(chosen, key=presence.__getitem__, reverse=True):
        beside = [other for other in kept if _at_once(analysis.walk, other.walk)]
        if not beside:
            kept.append(analysis)
        elif presence[analysis] > _PASSER_BY * presence[beside[0]]:
            frame = max(analysis.walk.first_frame, beside[0].walk.first_frame)
            raise GaitviewerError(
                f"{clip.path}: two people walk in it at once, from frame {frame}. "
                "Open it in the window and choose one walk, or delete the other person's."
            )
    return [analysis for analysis in chosen if analysis in kept]


def _at_once(one: Walk, other: Walk) -> bool:
    together_s = min(one.times_s[-1], other.times_s[-1]) - max(one.times_s[0], other.times_s[0])
    return bool(together_s > _TURN_S)


def records_of(clip: ClipAnalysis, walks: Sequence[WalkAnalysis] | None = None) -> list[WalkRecord]:
    """Of one person's walks. One that is almost all hidden or excluded is passed over, unless there is no other."""
    records, cause = [], NoWalkError(f"{clip.path}: No walk was chosen.")
    for walk in one_persons(clip, walks):
        try:
            records.append(record_of(clip, walk))
        except NoWalkError as error:
            cause = error
    if not records:
        raise cause
    return records


def record_of(clip: ClipAnalysis, analysis: WalkAnalysis) -> WalkRecord:
    walk = analysis.walk
    try:
        crops = encode_walk(walk)
    except ValueError as error:
        raise GaitviewerError(f"{clip.path}: a gallery cannot take this walk: {error}. Try trimming it.") from error
    signatures = describe(clip, [analysis], describers_for(METHODS), redraw=False)[1]
    shown = int(np.clip(analysis.fit.stance_frame - walk.first_frame, 0, len(walk) - 1))
    picture = walk.pictures[shown] if walk.pictures else cv2.cvtColor(walk.masks[shown], cv2.COLOR_GRAY2RGB)
    return WalkRecord(
        clip=str(clip.path.absolute()),
        direction=walk.direction,
        source=walk.source,
        footage=WalkLocation.of(walk, clip.fingerprint),
        crops=crops,
        corrections=analysis.corrections.model_dump_json(exclude_defaults=True),
        thumbnail=compress(picture),
        signatures={(method, recipe(analysis.settings)): made for method, (made,) in signatures.items()},
    )


def probe_of(
    clip: ClipAnalysis, walks: Sequence[WalkAnalysis] | None, methods: Iterable[str], enrolled_sources: Set[str]
) -> Probe:
    """From these walks of the clip, or all of them, for a gallery whose masks come from these sources."""
    chosen = one_persons(clip, walks)
    passers_by = len(clip.walks if walks is None else walks) - len(chosen)
    sources = frozenset(walk.walk.source for walk in chosen)
    used, signatures = describe(clip, chosen, describers_for(methods), should_redraw(sources | enrolled_sources))
    return Probe([WalkLocation.of(walk.walk, clip.fingerprint) for walk in used], sources, signatures, passers_by)


def describe(
    clip: ClipAnalysis, walks: Sequence[WalkAnalysis], describers: Describers, redraw: bool
) -> tuple[list[WalkAnalysis], dict[str, list[Signature]]]:
    """The walks that can be used, and each describer's signatures of them."""
    used, described, cause = [], [], "There is no walk in these frames."
    for walk in walks:
        try:
            described.append(signatures_of(walk, describers, redraw))
            used.append(walk)
        except NoWalkError as error:
            cause = str(error)
    if not used:
        raise NoWalkError(f"{clip.path}: {cause}")
    return used, {name: [signatures[name] for signatures in described] for name in describers}
