"""Analysed walks made ready for enrolment or identification, in whichever process analysed them."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.errors import GaitviewerError, NoWalkError
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.pipeline.versions import get_mask_version
from gaitviewer.recognition.matcher import Signature
from gaitviewer.recognition.methods import METHODS, Extractors, get_extractors, get_signature_key
from gaitviewer.recognition.outlines import choose_resegmented, resegment
from gaitviewer.silhouette.walk import Walk, is_passer_by
from gaitviewer.storage.gallery_records import EnrolledWalk, WalkLocation, WalkRecord
from gaitviewer.storage.stored_walk import encode_walk
from gaitviewer.video.pictures import compress

_TURN_S = 0.3  # two walks of one person may share this long, where they turn round


class Enrolment(NamedTuple):
    walk: EnrolledWalk
    is_new: bool  # if not, the same footage was there already, as `walk.person`


class Probe(NamedTuple):
    """One or more walks of one person in one clip."""

    locations: list[WalkLocation]
    sources: frozenset[str]  # of its masks, before any resegmenting
    signatures: dict[str, list[Signature]]  # by method, one for each walk
    passers_by: int  # walks of other people that were left out


def select_subject_walks(clip: ClipAnalysis, walks: Sequence[WalkAnalysis] | None) -> Sequence[WalkAnalysis]:
    """Return these walks of the clip, or all. Of two at once, a passer-by is left out and an equal is refused."""
    chosen = clip.require_walks().walks if walks is None else walks
    kept: list[WalkAnalysis] = []
    for analysis in sorted(chosen, key=lambda analysis: analysis.walk.presence, reverse=True):
        beside = [other for other in kept if _are_simultaneous(analysis.walk, other.walk)]
        if not beside:
            kept.append(analysis)
        elif not is_passer_by(analysis.walk.presence, beside[0].walk.presence):
            frame = max(analysis.walk.first_frame, beside[0].walk.first_frame)
            raise GaitviewerError(
                f"{clip.path}: two people walk in it at once, from frame {frame}. "
                "Open it in the window and choose one walk, or delete the other person's."
            )
    return [analysis for analysis in chosen if analysis in kept]


def _are_simultaneous(one: Walk, other: Walk) -> bool:
    together_s = min(one.times_s[-1], other.times_s[-1]) - max(one.times_s[0], other.times_s[0])
    return bool(together_s > _TURN_S)


def build_records(clip: ClipAnalysis, walks: Sequence[WalkAnalysis] | None = None) -> list[WalkRecord]:
    """Prepare one person's walks for enrolment, passing over any that is almost all hidden or excluded."""
    records, cause = [], NoWalkError(f"{clip.path}: No walk was chosen.")
    for walk in select_subject_walks(clip, walks):
        try:
            records.append(build_record(clip, walk))
        except NoWalkError as error:
            cause = error
    if not records:
        raise cause
    return records


def build_record(clip: ClipAnalysis, analysis: WalkAnalysis) -> WalkRecord:
    walk = analysis.walk
    try:
        crops = encode_walk(walk)
    except ValueError as error:
        raise GaitviewerError(f"{clip.path}: a gallery cannot take this walk: {error}. Try trimming it.") from error
    signatures = extract_signatures(clip, [analysis], get_extractors(METHODS), resegmented=frozenset())[1]
    shown = int(np.clip(analysis.fit.stance_frame - walk.first_frame, 0, len(walk) - 1))
    picture = walk.pictures[shown] if walk.pictures else cv2.cvtColor(walk.masks[shown], cv2.COLOR_GRAY2RGB)
    return WalkRecord(
        clip=str(clip.path.absolute()),
        direction=walk.direction,
        source=walk.source,
        location=WalkLocation.of(walk, clip.fingerprint),
        crops=crops,
        corrections=analysis.corrections.without_labels().model_dump_json(exclude_defaults=True),
        thumbnail=compress(picture),
        signatures={get_signature_key(name, analysis.settings.preset): made for name, (made,) in signatures.items()},
        mask_version=get_mask_version(walk.source),
        doubts=analysis.doubts,
    )


def build_probe(
    clip: ClipAnalysis, walks: Sequence[WalkAnalysis] | None, methods: Iterable[str], enrolled_sources: Set[str]
) -> Probe:
    """Return a probe of these walks of the clip, or of all, for a gallery whose masks come from these sources."""
    chosen = select_subject_walks(clip, walks)
    passers_by = len(clip.walks if walks is None else walks) - len(chosen)
    sources = frozenset(walk.walk.source for walk in chosen)
    used, signatures = extract_signatures(
        clip, chosen, get_extractors(methods), choose_resegmented(sources | enrolled_sources)
    )
    return Probe([WalkLocation.of(walk.walk, clip.fingerprint) for walk in used], sources, signatures, passers_by)


def extract_signatures(
    clip: ClipAnalysis, walks: Sequence[WalkAnalysis], extractors: Extractors, resegmented: Set[str]
) -> tuple[list[WalkAnalysis], dict[str, list[Signature]]]:
    """Return the walks that can be used, and their signatures, after outlining again those of some sources."""
    used, described, cause = [], [], "There is no walk in these frames."
    for walk in walks:
        try:
            compared = resegment(walk) if walk.walk.source in resegmented else walk
            described.append({name: extractor(compared) for name, extractor in extractors.items()})
            used.append(walk)
        except NoWalkError as error:
            cause = str(error)
    if not used:
        raise NoWalkError(f"{clip.path}: {cause}")
    return used, {name: [signatures[name] for signatures in described] for name in extractors}
