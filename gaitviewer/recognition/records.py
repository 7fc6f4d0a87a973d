"""Analysed walks made ready for enrolment or identification, in whichever process analysed them."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.errors import GaitviewerError, NoWalkError
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.pipeline.versions import get_mask_version
from gaitviewer.recognition.matcher import Signature
from gaitviewer.recognition.matchers.frames import AnyWalk, get_silhouettes, get_walk, select_seen_frames
from gaitviewer.recognition.methods import (
    DEFAULT_METHOD,
    METHODS,
    VIEW,
    Extractors,
    get_extractors,
    get_signature_key,
    needs_fit,
)
from gaitviewer.recognition.outlines import choose_resegmented, resegment
from gaitviewer.recognition.screening import find_odd_walks
from gaitviewer.silhouette.step_signals import LEG_ROWS, measure_leg_spread
from gaitviewer.silhouette.walk import Walk, is_passer_by
from gaitviewer.storage.gallery_records import EnrolledWalk, WalkLocation, WalkRecord
from gaitviewer.storage.stored_walk import encode_walk
from gaitviewer.video.pictures import compress

_TURN_S = 0.3  # two walks of one person may share this long, where they turn round


class Enrolment(NamedTuple):
    walk: EnrolledWalk
    is_new: bool  # if not, the same footage was there already


class HeldWalk(NamedTuple):
    """A walk that was not enrolled, and waits for the user to decide."""

    person: str
    record: WalkRecord  # `Gallery.add` enrols it after all
    reason: str
    can_be_forced: bool = True  # footage that is enrolled under another name cannot

    def __str__(self) -> str:
        return f"{self.record.clip}, frames {self.record.location.span}: not enrolled as {self.person}. {self.reason}"


class Admission(NamedTuple):
    enrolled: list[Enrolment]
    held: list[HeldWalk]


class HeldBackError(GaitviewerError):
    """Some walks were held back from enrolment. Any others were enrolled."""

    def __init__(self, admission: Admission) -> None:
        super().__init__("\n".join(map(str, admission.held)))
        self.enrolled, self.held = admission


class Probe(NamedTuple):
    """One or more walks of one person in one clip."""

    locations: list[WalkLocation]
    sources: frozenset[str]  # of its masks, before any resegmenting
    signatures: dict[str, list[Signature]]  # by method, one for each walk
    views_deg: list[float]
    passers_by: int  # walks of other people that were left out


def list_walks(clip: ClipAnalysis) -> list[AnyWalk]:
    """Return the clip's walks, with a fitted body or without, or raise the cause of its having none."""
    walks: list[AnyWalk] = [*clip.walks, *clip.unfitted] or [*clip.require_walks().walks]
    return sorted(walks, key=lambda walk: walk.first_frame)


def select_subject_walks(clip: ClipAnalysis, walks: Sequence[AnyWalk] | None) -> Sequence[AnyWalk]:
    """Return these walks of the clip, or all. Of two at once, a passer-by is left out and an equal is refused."""
    chosen = list_walks(clip) if walks is None else walks
    kept: list[Walk] = []
    for walk in sorted(map(get_walk, chosen), key=lambda walk: walk.presence, reverse=True):
        beside = [other for other in kept if _are_simultaneous(walk, other)]
        if not beside:
            kept.append(walk)
        elif not is_passer_by(walk.presence, beside[0].presence):
            frame = max(walk.first_frame, beside[0].first_frame)
            raise GaitviewerError(
                f"{clip.path}: two people walk in it at once, from frame {frame}. "
                "Open it in the window and choose one walk, or delete the other person's."
            )
    return [walk for walk in chosen if get_walk(walk) in kept]


def _are_simultaneous(one: Walk, other: Walk) -> bool:
    together_s = min(one.times_s[-1], other.times_s[-1]) - max(one.times_s[0], other.times_s[0])
    return bool(together_s > _TURN_S)


def build_records(clip: ClipAnalysis, walks: Sequence[AnyWalk] | None = None) -> list[WalkRecord]:
    """Prepare one person's walks for enrolment, passing over any that is almost all hidden or excluded."""
    records, used, cause = [], [], NoWalkError(f"{clip.path}: No walk was chosen.")
    for walk in select_subject_walks(clip, walks):
        try:
            records.append(build_record(clip, walk))
            used.append(get_silhouettes(walk))
        except NoWalkError as error:
            cause = error
    if not records:
        raise cause
    key = get_signature_key(DEFAULT_METHOD, clip.settings.preset)
    odd = find_odd_walks(used, [record.signatures[key] for record in records])
    return [replace(record, is_odd=is_odd) for record, is_odd in zip(records, odd, strict=True)]


def build_record(clip: ClipAnalysis, analysis: AnyWalk) -> WalkRecord:
    walk = get_walk(analysis)
    try:
        crops = encode_walk(walk)
    except ValueError as error:
        raise GaitviewerError(f"{clip.path}: a gallery cannot take this walk: {error}. Try trimming it.") from error
    signatures = extract_signatures(clip, [analysis], get_extractors(METHODS), resegmented=frozenset())[1]
    shown = choose_thumbnail_frame(get_silhouettes(analysis))
    picture = walk.pictures[shown] if walk.pictures else cv2.cvtColor(walk.masks[shown], cv2.COLOR_GRAY2RGB)
    corrections = analysis.corrections if isinstance(analysis, WalkAnalysis) else NO_CORRECTIONS
    return WalkRecord(
        clip=str(clip.path.absolute()),
        direction=walk.direction,
        source=walk.source,
        location=WalkLocation.of(walk, clip.fingerprint),
        crops=crops,
        corrections=corrections.without_labels().model_dump_json(exclude_defaults=True),
        thumbnail=compress(picture),
        signatures={get_signature_key(name, clip.settings.preset): made for name, (made,) in signatures.items()},
        mask_version=get_mask_version(walk.source),
        doubts=analysis.doubts if isinstance(analysis, WalkAnalysis) else (),
    )


def choose_thumbnail_frame(walk: Walk) -> int:
    """Return the index of a frame in full stride, among the half whose head and trunk are most as usual."""
    frames = select_seen_frames(walk)
    frames = frames[walk.whole[frames]] if walk.whole[frames].any() else frames
    upper = walk.masks[frames, : LEG_ROWS.start].astype(np.float32)
    flaws = np.abs(upper - upper.mean(axis=0)).sum(axis=(1, 2))
    sound = frames[flaws <= np.median(flaws)]
    return int(sound[measure_leg_spread(walk.masks[sound]).argmax()])


def build_probe(
    clip: ClipAnalysis, walks: Sequence[AnyWalk] | None, methods: Iterable[str], enrolled_sources: Set[str]
) -> Probe:
    """Return a probe of these walks of the clip, or of all, for a gallery whose masks come from these sources."""
    chosen = select_subject_walks(clip, walks)
    passers_by = len(list_walks(clip) if walks is None else walks) - len(chosen)
    sources = frozenset(get_walk(walk).source for walk in chosen)
    used, signatures = extract_signatures(
        clip, chosen, get_extractors(methods), choose_resegmented(sources | enrolled_sources)
    )
    locations = [WalkLocation.of(get_walk(walk), clip.fingerprint) for walk in used]
    views_deg = [view.item() for view in signatures.pop(VIEW)]
    return Probe(locations, sources, signatures, views_deg, passers_by)


def extract_signatures(
    clip: ClipAnalysis, walks: Sequence[AnyWalk], extractors: Extractors, resegmented: Set[str]
) -> tuple[list[AnyWalk], dict[str, list[Signature]]]:
    """Return the walks that can be used, and their signatures, after outlining again those of some sources."""
    used, described, cause = [], [], "There is no walk in these frames."
    for walk in walks:
        try:
            compared = resegment(walk, needs_fit(extractors)) if get_walk(walk).source in resegmented else walk
            described.append({name: extractor(compared) for name, extractor in extractors.items()})
            used.append(walk)
        except NoWalkError as error:
            cause = str(error)
    if not used:
        raise NoWalkError(f"{clip.path}: {cause}")
    return used, {name: [signatures[name] for signatures in described] for name in extractors}
