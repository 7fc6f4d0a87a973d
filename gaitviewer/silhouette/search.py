"""The search for a clip's walks, with the source of masks that suits it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.corrections.entries import MarkedWalk
from gaitviewer.detection.frame_store import WORKING_AREA, FrameStore
from gaitviewer.detection.motion_detector import MotionDetector
from gaitviewer.detection.passes import FEWEST_FRAMES
from gaitviewer.detection.refusals import Refusal, choose_refusal, find_lasting_tracks
from gaitviewer.errors import GaitviewerError
from gaitviewer.settings import DEFAULTS, MASK_SOURCES, Settings
from gaitviewer.silhouette.assembly import WalkProposal, assemble_walk
from gaitviewer.silhouette.crop_path import CropPath
from gaitviewer.silhouette.landmarks import LandmarkSource, keep_landmarks
from gaitviewer.silhouette.model_file import network_installed, network_supported
from gaitviewer.silhouette.quality import (
    SMALLEST_PX,
    find_refusal,
    is_clean,
    is_identifiable,
    is_plain,
    is_poor,
    resolve_overlaps,
)
from gaitviewer.silhouette.search_result import SearchResult
from gaitviewer.silhouette.skipped import describe_skipped
from gaitviewer.silhouette.sources.mask_source import MaskSource
from gaitviewer.silhouette.template_tracker import track_mark
from gaitviewer.silhouette.walk import Walk, is_passer_by
from gaitviewer.silhouette.walker_clock import find_natural_times
from gaitviewer.video.clip import Clip
from gaitviewer.video.folder_clip import read_picture

_BRIEFEST_S = 0.4
_CONVINCING_STEPS = 3
_COARSEST = 0.7  # of a crop's resolution; a walker with fewer pixels is looked at again in a larger picture
_LARGEST_AREA = 1280 * 720
_NEARLY_ALL = 0.8  # of the frames in walks, which a second search must find again
_GREY = 3.0  # mean difference between colour channels
_SAME_WALKER = 0.3  # body heights from a mark
_AIMED_RESOLUTION = 1.2  # of a crop's, in that larger picture
_SAME_BODY, _WORST_FRAMES = 0.7, 0.1  # two sources' masks overlap by this much in all but this share of frames
_POOR_SHARE = 0.25  # of the walks' frames; with more poor masks than this the user is told
_ASPECT_SLACK = 0.02  # by which a picture of the empty scene may differ in shape, as rounding makes it
_FIRST_SEARCH_SHARE, _BACKGROUND_SHARE = 0.9, 0.4  # of the progress bar, and of the first search

_NETWORK_MENDS = (Refusal.ON_THE_SPOT, Refusal.FRONTAL, Refusal.CAMERA_ADVANCES, Refusal.CAMERA_MOVES, Refusal.NO_STEPS)
_POOR_MASKS = "The walker is hard to tell from the background, so the fit may be poor."
_IDENTIFIABLE = "The silhouettes can still be enrolled and identified."
_GET_THE_NETWORK = "The person network would help: `gaitviewer model` gets it."
_USE_THE_NETWORK = "The person network would help: choose `auto` or `network` silhouettes."


class _Search:
    """The search with one source. It can be broken off and taken up again."""

    def __init__(self, name: str, detector: MotionDetector, progress: Progress, finer: "_Search | None" = None) -> None:
        """`finer` is a search whose masks are taken where they are clean, though it could not follow the walk."""
        self.name, self._finer = name, finer
        self.source: MaskSource = resolve_name(MASK_SOURCES[name].class_path)(detector, progress)
        self.refused: list[tuple[range, Refusal]] = []
        self._frontal: list[tuple[int, int, float]] = []  # first frame, last frame and presence
        self._passes = self.source.find_passes()
        self._accepted: list[tuple[Walk, bool]] = []  # and whether its masks are poor
        self.has_clean_masks = False
        self._lost = 0.0  # the presence of what was too poor to judge

    def run(self, while_clean: bool = False) -> bool:
        """Collect walks, and return whether there are some and all that moved had clean masks."""
        store, clean = self.source.store, True
        for found in self._passes:
            crop_path = CropPath.from_pass(found, store)
            if len(crop_path.frames) < FEWEST_FRAMES:
                continue
            proposal = assemble_walk(found.track, crop_path, found.on_the_spot, self.name, store)
            found.track.clear()  # a long walk's masks are not held twice
            refusal, poor = find_refusal(proposal), self.source.subtracts_background and is_poor(proposal)
            if refusal and poor:
                self._lost += proposal.walk.presence
            elif refusal:
                self.refused.append((crop_path.frames, refusal))
                if refusal is Refusal.FRONTAL:
                    self._frontal.append((crop_path.frames[0], crop_path.frames[-1], proposal.walk.presence))
            else:
                proposal = self._refine_masks(proposal)
                self.has_clean_masks |= is_clean(proposal)
                self._accepted.append((proposal.add_pictures(store, self.source.progress), poor))
                clean &= is_clean(proposal) and is_plain(proposal) and found.is_alone
                if while_clean and not clean:
                    break
        return clean and is_passer_by(self._lost, sum(walk.presence for walk in self.walks))

    def _refine_masks(self, proposal: WalkProposal) -> WalkProposal:
        """Return the proposal with the finer source's masks, if they are clean and show the same body."""
        if self._finer is None or not self._finer.has_clean_masks:
            return proposal
        path, walk = proposal.crop_path, proposal.walk
        other = assemble_walk(
            self._finer.source.segment(path), path, proposal.travel is None, self._finer.name, self.source.store
        )
        pairs = zip(walk.masks, other.walk.masks, strict=True)
        overlaps = [np.minimum(*pair).sum() / (np.maximum(*pair).sum() + 1) for pair in pairs]
        if not is_clean(other) or np.quantile(overlaps, _WORST_FRAMES) < _SAME_BODY:
            return proposal
        if other.walk.step_signal == walk.step_signal:  # the steps were counted in the coarser masks
            walk = replace(walk, step_phase=other.walk.step_phase)
        walk = replace(walk, masks=other.walk.masks, source=other.walk.source, interpolated=None)
        return replace(proposal, walk=walk)

    @property
    def walks(self) -> list[Walk]:
        accepted = [(walk, poor) for walk, poor in self._accepted if not self._is_upstaged(walk)]
        if not self.source.detector.camera_advances:
            return [walk for walk, _ in accepted]
        # Such a camera has no one background, and is mostly following someone, so only what is beyond doubt counts.
        main = max((walk.presence for walk, _ in accepted), default=0)
        convincing = (walk for walk, poor in accepted if not poor and np.ptp(walk.step_phase) > _CONVINCING_STEPS)
        return [walk for walk in convincing if not is_passer_by(walk.presence, main)]

    def _is_upstaged(self, walk: Walk) -> bool:
        """Return whether a walk merely crosses far behind someone who is filmed from the front or from behind."""
        middle = (walk.first_frame + walk.last_frame) / 2
        return any(first <= middle <= last and is_passer_by(walk.presence, its) for first, last, its in self._frontal)

    @property
    def poor(self) -> bool:
        frames = [len(walk) * poor for walk, poor in self._accepted]
        return not self.walks or sum(frames) > _POOR_SHARE * sum(len(walk) for walk, _ in self._accepted)


def find_walks(
    clip: Clip,
    settings: Settings = DEFAULTS,
    marked_walks: Sequence[MarkedWalk] = (),
    progress: Progress = silent,
    landmark_source: LandmarkSource = keep_landmarks,
) -> SearchResult:
    """Return the walks that are found, and those that the user marked.

    `settings.silhouettes` chooses who gives the masks, and `landmark_source` who gives each walk's landmarks.
    """
    name = "given" if clip.is_silhouette else "background" if settings.silhouettes == "auto" else settings.silhouettes
    if len(clip) < FEWEST_FRAMES or clip.times_s[-1] < _BRIEFEST_S:
        return SearchResult((), name, ("It is too short to hold one step.",))
    if min(clip.size) < SMALLEST_PX:
        return SearchResult((), name, ("Its pictures are too small.",))
    progress = _make_monotonic(progress)
    may_choose = name == "background" and settings.silhouettes == "auto" and network_installed()
    search = _run_at_natural_pace(name, may_choose, clip, settings, scale_progress(progress, 0, _FIRST_SEARCH_SHARE))
    if area := _choose_larger_area(search.walks, search.source.store):
        search.source.store.release()
        detector = _build_detector(clip, settings, area, search.source.store.times_s)
        closer = _Search(search.name, detector, scale_progress(progress, _FIRST_SEARCH_SHARE, 1))
        closer.run()
        search = closer if closer.walks else search
    found = resolve_overlaps(search.walks)
    walks = sorted(
        [*found, *_build_marked_walks(marked_walks, found, search, progress)], key=lambda walk: walk.first_frame
    )
    walks = [_restore_times(replace(walk, landmarks=landmark_source(walk)), clip) for walk in walks]
    unmeasurable = () if walks else tuple(resolve_overlaps(list(_build_unmeasurable_walks(search))))
    unmeasurable = tuple(_restore_times(walk, clip) for walk in unmeasurable)
    progress(1, "Looking for walkers")
    detector = search.source.detector
    needs_help = search.source.subtracts_background and search.poor and bool(find_lasting_tracks(detector))
    notes = [_POOR_MASKS] if needs_help and found else []
    notes += describe_skipped(walks, search.source.find_lasting_tracks(), search.refused, detector.store)
    if not walks:
        refusal = choose_refusal(
            [refusal for _, refusal in search.refused], detector, search.source.subtracts_background
        )
        notes.append(f"{refusal.value} {_IDENTIFIABLE}" if unmeasurable else refusal.value)
        needs_help &= refusal in _NETWORK_MENDS
    needs_help &= network_supported() and not may_choose
    if needs_help:
        notes.append(_USE_THE_NETWORK if network_installed() else _GET_THE_NETWORK)
    detector.store.release()
    return SearchResult(tuple(walks), search.name, tuple(notes), needs_help and not network_installed(), unmeasurable)


def _run_at_natural_pace(name: str, may_choose: bool, clip: Clip, settings: Settings, progress: Progress) -> _Search:
    """Search by the clip's times, and again by better ones if it turns out to be slowed or sped up."""
    first = _run_best_source(name, may_choose, _build_detector(clip, settings, WORKING_AREA, clip.times_s), progress)
    store = first.source.store
    times_s = find_natural_times(first.walks, first.source.find_lasting_tracks(), store)
    if times_s is None:
        return first
    store.release()
    again = _run_best_source(name, may_choose, _build_detector(clip, settings, WORKING_AREA, times_s), progress)
    frames, earlier = (sum(map(len, search.walks)) for search in (again, first))
    return again if frames > _NEARLY_ALL * earlier else first


def _restore_times(walk: Walk, clip: Clip) -> Walk:
    times_s = clip.times_s[walk.first_frame : walk.last_frame + 1]
    return (
        walk if np.array_equal(times_s, walk.times_s) else replace(walk, times_s=times_s, natural_times_s=walk.times_s)
    )


def _run_best_source(name: str, may_choose: bool, detector: MotionDetector, progress: Progress) -> _Search:
    """Search with a source. Given the choice, the network is used unless background masks are clean or it fails."""
    own = _Search(name, detector, scale_progress(progress, 0, _BACKGROUND_SHARE) if may_choose else progress)
    if may_choose:
        # Without colour, the quality of a walk's masks swings with the light, and walks would be outlined unalike.
        if not _is_grey(detector.store.clip.frame(0, detector.store.size)) and own.run(while_clean=True):
            return own
        network = _Search("network", detector, progress, own)
        network.run()
        if network.walks:
            return network
        own.run()
        return own if own.walks else network
    own.run()
    return own


def _build_unmeasurable_walks(search: _Search) -> Iterator[Walk]:
    source = search.source
    for found in source.find_unmeasurable_passes():
        crop_path = CropPath.from_pass(found, source.store)
        if len(crop_path.frames) >= FEWEST_FRAMES:
            proposal = assemble_walk(source.segment(crop_path), crop_path, found.on_the_spot, search.name, source.store)
            if is_identifiable(proposal.walk):
                yield replace(proposal.add_pictures(source.store, source.progress), is_measurable=False)


def _build_marked_walks(
    marks: Sequence[MarkedWalk], found: list[Walk], search: _Search, progress: Progress
) -> list[Walk]:
    """Return a walk for each mark that is on no walk yet, whatever its masks are like."""
    store = search.source.store
    walks: list[Walk] = []
    for mark in marks:
        if mark.frame >= len(store) or any(w.distance_to(mark) < _SAME_WALKER for w in found + walks):
            continue
        crop_path = track_mark(mark, store, progress)
        if len(crop_path.frames) >= FEWEST_FRAMES:
            on_the_spot = (
                np.ptp(crop_path.origins[:, 0] - store.camera_shifts[crop_path.frames, 0]) < mark.height_px / 2
            )
            proposal = assemble_walk(search.source.segment(crop_path), crop_path, bool(on_the_spot), search.name, store)
            walks.append(proposal.add_pictures(store, progress))
    return walks


def _build_detector(clip: Clip, settings: Settings, area: float, times_s: Floats) -> MotionDetector:
    store = FrameStore(clip, area, times_s)
    if settings.empty_scene is None or clip.is_silhouette:
        return MotionDetector(store, None)
    picture = read_picture(settings.empty_scene)
    if abs(picture.shape[1] / picture.shape[0] * clip.size[1] / clip.size[0] - 1) > _ASPECT_SLACK:
        raise GaitviewerError(f"{settings.empty_scene}: The picture of the empty scene has not the video's shape.")
    return MotionDetector(store, cv2.resize(picture, store.size, interpolation=cv2.INTER_AREA))


def _choose_larger_area(walks: Sequence[Walk], store: FrameStore) -> float | None:
    """Return the area at which to search again, if the walkers are small and the clip has more to show."""
    if not walks or store.size == store.clip.size:
        return None
    resolution = max(float(np.median(walk.scales)) for walk in walks) * store.from_picture[1, 1]
    return min(WORKING_AREA * (_AIMED_RESOLUTION / resolution) ** 2, _LARGEST_AREA) if resolution < _COARSEST else None


def _is_grey(picture: Pixels) -> bool:
    return bool(np.ptp(picture[::4, ::4], axis=2).mean() < _GREY)


def _make_monotonic(progress: Progress) -> Progress:
    furthest = 0.0

    def report(fraction: float, doing: str) -> None:
        nonlocal furthest
        furthest = max(furthest, fraction)
        progress(furthest, doing)

    return report
