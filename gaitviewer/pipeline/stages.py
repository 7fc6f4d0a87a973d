"""The one pipeline that the window, the commands and Python all call, with its stages in order.

1. `find_walks` detects people and cuts their tracks into walks of masks and landmarks.
2. `_orient` tries a rough body on each walk, which may make room for what is cut off, turn it round
   and recount its steps.
3. `apply_cuts` and `assign_to_walks` give each walk its extent and its own corrections.
4. `track_body` fits the body to every frame, facing as the user has said.
5. `apply_corrections` refits around pins and names the legs.

Stages 1 and 2 are cached together, and so is stage 4. Measures and signatures are computed when asked for.
"""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from gaitviewer.biped.fitting.compilation import compile_fit_meanwhile
from gaitviewer.biped.fitting.correction import apply_corrections
from gaitviewer.biped.fitting.facing import face, resolve_facing
from gaitviewer.biped.fitting.mask_cleanup import needs_cleaning
from gaitviewer.biped.fitting.stature import restore_stature
from gaitviewer.biped.fitting.step_count import recount_steps
from gaitviewer.biped.fitting.tracking import Hints, track_body
from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.corrections.entries import NO_CORRECTIONS, Corrections, Facing, MarkedWalk
from gaitviewer.corrections.ownership import assign_to_walks, belongs_to
from gaitviewer.errors import GaitviewerError
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.pipeline.caching import cache_search, cache_tracking
from gaitviewer.pipeline.cuts import apply_cuts, carry_into, holds_a_step
from gaitviewer.pipeline.timing import Timing
from gaitviewer.settings import DEFAULTS, Settings
from gaitviewer.silhouette.obstruction import find_obstruction, mark_cuts
from gaitviewer.silhouette.search import find_walks
from gaitviewer.silhouette.search_result import SearchResult
from gaitviewer.silhouette.walk import Walk
from gaitviewer.storage.corrections_file import find_corrections
from gaitviewer.video.clip import Clip
from gaitviewer.video.memory_clip import find_in_memory
from gaitviewer.video.opening import open_clip

_SEARCH_SHARE = 0.7  # of the time that an analysis takes


def analyze(
    path: str | PathLike[str],
    settings: Settings = DEFAULTS,
    corrections: Corrections | None = None,
    progress: Progress = silent,
    on_walk: Callable[[WalkAnalysis], None] | None = None,
    fit: bool = True,
) -> ClipAnalysis:
    """Find and fit the walks of a video or a folder of frames.

    Footage with no walk is no error here: `notes` gives the cause, and `require_walks` raises it.

    Args:
        path: The video file or the folder.
        settings: The choices for the analysis.
        corrections: To use in place of those stored with the clip.
        progress: Called with the fraction done and a few words.
        on_walk: Called with each walk as soon as it is fitted.
        fit: If False, walks whose silhouettes a fit would not change are left in `unfitted`.
    """
    path, notes = Path(path), tuple[str, ...]()
    if find_in_memory(path):  # it was filmed on the promise that nothing of it reaches the disk
        settings = replace(settings, use_cache=False)
    with open_clip(path, settings.fps) as clip:
        if corrections is None:
            found = find_corrections(path, clip.fingerprint)
            corrections, notes = found.corrections, found.notes
    with open_clip(path, settings.fps or corrections.fps) as clip:
        scene = settings.empty_scene or (path.parent / corrections.empty_scene if corrections.empty_scene else None)
        share = scale_progress(progress, 0, _SEARCH_SHARE)
        timing = Timing.of(clip, settings.fps_ranges or corrections.fps_ranges)
        search = _search(clip, timing, replace(settings, empty_scene=scene), corrections.marked_walks, share)
        search = replace(search, notes=search.notes + clip.notes + notes)
        searched = ClipAnalysis(path, clip.fingerprint, clip.size, timing.times_s, settings, NO_CORRECTIONS, search, ())
    if not fit and corrections == NO_CORRECTIONS and not any(map(needs_cleaning, search.walks)):
        return replace(searched, unfitted=search.walks + search.unmeasurable)
    return _fit_walks(searched, corrections, scale_progress(progress, _SEARCH_SHARE, 1), on_walk)


def revise(analysis: ClipAnalysis, corrections: Corrections, progress: Progress = silent) -> ClipAnalysis:
    """Return what `analyze` gives with other corrections, computing only what they change.

    Args:
        analysis: An earlier analysis of the clip.
        corrections: All of the clip's corrections, as they now are.
        progress: Called with the fraction done and a few words.
    """
    searched = ("fps", "fps_ranges", "empty_scene", "marked_walks")
    if any(getattr(corrections, name) != getattr(analysis.corrections, name) for name in searched):
        again = analyze(analysis.path, analysis.settings, corrections, progress)
        if again.fingerprint != analysis.fingerprint:
            raise GaitviewerError(f"{analysis.path}: The file has been replaced since it was opened. Open it again.")
        return again
    return _fit_walks(analysis, corrections, progress, None)


def analyze_walk(
    walk: Walk,
    corrections: Corrections = NO_CORRECTIONS,
    settings: Settings = DEFAULTS,
    progress: Progress = silent,
    fingerprint: str | None = None,
) -> WalkAnalysis:
    """Fit one walk, given its own corrections. It needs no video, so it serves a gallery's stored walks too."""
    walk, hints = _apply_facing(walk, corrections), _gather_hints(corrections)
    tracking = cache_tracking(
        lambda: track_body(walk, hints, settings.preset, progress), fingerprint, walk, hints, settings
    )
    return WalkAnalysis(tracking, apply_corrections(tracking, corrections), corrections, settings)


def analyze_range(analysis: ClipAnalysis, first_frame: int | None, last_frame: int | None) -> tuple[WalkAnalysis, ...]:
    """Return the walks in a range of frames, fitted to no frame outside it."""
    first, last = first_frame or 0, len(analysis.times_s) if last_frame is None else last_frame
    inside = []
    for whole in analysis.walks:
        part = whole.walk.section(first, last)
        if len(part) == len(whole.walk):
            inside.append(whole)
        elif holds_a_step(part):
            own = carry_into(part, whole.fit, whole.corrections)
            inside.append(analyze_walk(part, own, analysis.settings, silent, analysis.fingerprint))
    return tuple(inside)


def cut_unfitted(analysis: ClipAnalysis, first_frame: int | None, last_frame: int | None) -> list[Walk]:
    """Return what lies in a range of frames of the walks that have no body."""
    last = len(analysis.times_s) if last_frame is None else last_frame
    parts = (walk.section(first_frame or 0, last) for walk in analysis.unfitted)
    return [part for part in parts if holds_a_step(part) or (len(part) and not part.is_measurable)]


def _search(
    clip: Clip, timing: Timing, settings: Settings, marks: tuple[MarkedWalk, ...], progress: Progress
) -> SearchResult:
    def find_and_orient() -> SearchResult:
        with compile_fit_meanwhile(progress):
            search = find_walks(clip, settings, marks, progress)
        return replace(search, walks=tuple(_orient(walk, marks) for walk in search.walks))

    clip.times_s = timing.search_times_s
    search = cache_search(find_and_orient, clip, settings, marks)
    if not search.walks and clip.stretch != 1:  # it may be too far from a natural pace to be found without that rate
        clip.times_s = timing.times_s
        search = cache_search(find_and_orient, clip, settings, marks)
    walks, unmeasurable = (tuple(map(timing.apply, found)) for found in (search.walks, search.unmeasurable))
    return replace(search, walks=walks, unmeasurable=unmeasurable)


def _orient(walk: Walk, marks: tuple[MarkedWalk, ...]) -> Walk:
    """Return the walk at its body's size and, unless the user has said which, facing its way, with steps recounted."""
    walk = restore_stature(mark_cuts(walk))
    walk = replace(walk, obstruction=find_obstruction(walk))
    marked = any(belongs_to(mark, walk) for mark in marks)
    return recount_steps(walk if marked else resolve_facing(walk))


def _apply_facing(walk: Walk, corrections: Corrections) -> Walk:
    """Return the walk facing as the user has last said, with its steps recounted if that turns it round."""
    said: list[tuple[int, Facing]] = [(mark.frame, mark.direction) for mark in corrections.marked_walks]
    said += [(override.frame, override.facing) for override in corrections.overrides if override.facing]
    faced = face(walk, *said[-1]) if said else walk
    return walk if faced is walk else recount_steps(faced)


def _gather_hints(corrections: Corrections) -> Hints:
    gaits = [override.gait for override in corrections.overrides if override.gait]
    frames = [override.frame for override in corrections.overrides if override.double_stance]
    drawn = corrections.with_mirrored(False).stances[-1] if corrections.stances else None  # tracking sees the picture
    return Hints(drawn, gaits[-1] if gaits else None, frames[-1] if frames else None)


def _fit_walks(
    earlier: ClipAnalysis, corrections: Corrections, progress: Progress, on_walk: Callable[[WalkAnalysis], None] | None
) -> ClipAnalysis:
    corrections = corrections.with_mirrored(corrections.mirrored or earlier.settings.mirrored)
    walks = apply_cuts(earlier.search.walks, corrections)
    known = {analysed.walk.identity: analysed for analysed in earlier.walks}
    done = []
    for number, (walk, own) in enumerate(zip(walks, assign_to_walks(corrections, walks), strict=True)):
        before = known.get(walk.identity)
        if before is None or (before.corrections.stances, before.corrections.overrides) != (own.stances, own.overrides):
            share = scale_progress(progress, number / len(walks), (number + 1) / len(walks))
            done.append(analyze_walk(walk, own, earlier.settings, share, earlier.fingerprint))
        else:
            done.append(before.with_corrections(own))
        if on_walk:
            on_walk(done[-1])
    return replace(earlier, corrections=corrections, walks=tuple(done), unfitted=earlier.search.unmeasurable)
