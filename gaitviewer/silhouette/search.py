"""Finding the walks of a clip, with the source of silhouettes that suits it."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.corrections.entries import MarkedWalk
from gaitviewer.errors import GaitviewerError
from gaitviewer.settings import DEFAULTS, Settings
from gaitviewer.silhouette.assembly import assemble
from gaitviewer.silhouette.causes import Cause, lasting_tracks, likeliest_cause
from gaitviewer.silhouette.footage import WORKING_AREA, Footage
from gaitviewer.silhouette.framing import Framing
from gaitviewer.silhouette.judging import SMALLEST_PX, is_poor, is_spotless, refusal, untangled
from gaitviewer.silhouette.marking import marked_framing
from gaitviewer.silhouette.model_file import network_installed, network_supported
from gaitviewer.silhouette.passes import FEWEST_FRAMES
from gaitviewer.silhouette.search_result import SearchResult
from gaitviewer.silhouette.sources.following import Following
from gaitviewer.silhouette.sources.given import Given
from gaitviewer.silhouette.sources.source import Source
from gaitviewer.silhouette.sources.subtraction import Subtraction
from gaitviewer.silhouette.survey import Survey
from gaitviewer.silhouette.walk import BODY_PX, Walk
from gaitviewer.video.clip import Clip
from gaitviewer.video.folder_clip import read_picture

SOURCES: dict[str, type[Source]] = {"given": Given, "background": Subtraction, "network": Following}

_BRIEFEST_S = 0.4
_CONVINCING_STEPS = 3
_COARSEST = 0.7  # of a crop's resolution; a walker with fewer pixels is looked at again in a larger picture
_LARGEST_AREA = 1280 * 720
_GREY = 3.0  # mean difference between colour channels
_SAME_WALKER = 0.3  # body heights from a mark
_PASSER_BY = 0.3  # of the main person's presence

_POOR_MASKS = "The walker is hard to tell from the background, so the fit may be poor."
_GET_THE_NETWORK = "The person network would help: `gaitviewer model` gets it."
_USE_THE_NETWORK = "The person network would help: choose `auto` or `network` silhouettes."


class _Attempt:
    """The search with one source. It can be broken off and taken up again."""

    def __init__(self, name: str, survey: Survey, progress: Progress) -> None:
        self.name = name
        self.source = SOURCES[name](survey, progress)
        self.refused: set[Cause] = set()
        self._frontal: list[tuple[int, int, float]] = []  # first frame, last frame and presence
        self._passes = self.source.passes()
        self._accepted: list[tuple[Walk, bool]] = []  # and whether its masks are poor
        self._lost = 0.0  # the presence of what was too poor to judge

    def run(self, while_spotless: bool = False) -> bool:
        """Whether there are walks, and all that moved had spotless masks."""
        footage, spotless = self.source.footage, True
        for found in self._passes:
            framing = Framing.of(found, footage)
            if len(framing.frames) < FEWEST_FRAMES:
                continue
            candidate = assemble(found.track, framing, found.on_the_spot, self.name, footage)
            cause, poor = refusal(candidate), self.name == "background" and is_poor(candidate)
            if cause and poor:
                self._lost += _presence(candidate.walk)
            elif cause:
                self.refused.add(cause)
                if cause is Cause.FRONTAL:
                    self._frontal.append((framing.frames[0], framing.frames[-1], _presence(candidate.walk)))
            else:
                self._accepted.append((candidate.with_pictures(footage, self.source.progress), poor))
                spotless &= is_spotless(candidate)
                if while_spotless and not spotless:
                    break
        return spotless and self._lost < _PASSER_BY * sum(map(_presence, self.walks))

    @property
    def walks(self) -> list[Walk]:
        accepted = [(walk, poor) for walk, poor in self._accepted if not self._is_passer_by(walk)]
        if not self.source.survey.camera_advances:
            return [walk for walk, _ in accepted]
        # Such a camera has no one background, and is mostly following someone, so only what is beyond doubt counts.
        followed = (sum((seen.height / BODY_PX) ** 2 for seen in track) for track in self.source.face_on)
        least = _PASSER_BY * max(followed, default=0)
        convincing = (walk for walk, poor in accepted if not poor and np.ptp(walk.step_phase) > _CONVINCING_STEPS)
        return [walk for walk in convincing if _presence(walk) > least]

    def _is_passer_by(self, walk: Walk) -> bool:
        """While someone is filmed from the front or from behind, those who cross far off are not what it is about."""
        middle = (walk.first_frame + walk.last_frame) / 2
        return any(first <= middle <= last and _presence(walk) < _PASSER_BY * its for first, last, its in self._frontal)

    @property
    def poor(self) -> bool:
        frames = [len(walk) * poor for walk, poor in self._accepted]
        return not self.walks or sum(frames) > 0.25 * sum(len(walk) for walk, _ in self._accepted)


def find_walks(
    clip: Clip, settings: Settings = DEFAULTS, marked_walks: Sequence[MarkedWalk] = (), progress: Progress = silent
) -> SearchResult:
    """The walks that are found, and those that the user marked."""
    name = "given" if clip.is_silhouette else "background" if settings.silhouettes == "auto" else settings.silhouettes
    if len(clip) < FEWEST_FRAMES or clip.times_s[-1] < _BRIEFEST_S:
        return SearchResult((), name, ("It is too short to hold one step.",))
    if min(clip.size) < SMALLEST_PX:
        return SearchResult((), name, ("Its pictures are too small.",))
    progress = _never_back(progress)
    may_choose = name == "background" and settings.silhouettes == "auto" and network_installed()
    attempt = _first_look(name, may_choose, _survey(clip, settings, WORKING_AREA), scale_progress(progress, 0, 0.9))
    if area := _better_area(attempt.walks, attempt.source.footage):
        attempt.source.footage.forget()
        closer = _Attempt(attempt.name, _survey(clip, settings, area), scale_progress(progress, 0.9, 1))
        closer.run()
        attempt = closer if closer.walks else attempt
    found = untangled(attempt.walks)
    walks = sorted([*found, *_marked(marked_walks, found, attempt, progress)], key=lambda walk: walk.first_frame)
    progress(1, "Looking for walkers")
    survey = attempt.source.survey
    needs_help = attempt.name == "background" and attempt.poor and bool(lasting_tracks(survey))
    notes = [_POOR_MASKS] if needs_help and found else []
    if not walks:
        cause = likeliest_cause(attempt.refused, attempt.name, attempt.source)
        notes.append(cause.value)
        needs_help &= cause is Cause.ON_THE_SPOT
    needs_help &= network_supported() and not may_choose
    if needs_help:
        notes.append(_USE_THE_NETWORK if network_installed() else _GET_THE_NETWORK)
    survey.footage.forget()
    return SearchResult(tuple(walks), attempt.name, tuple(notes), needs_help and not network_installed())


def _first_look(name: str, may_choose: bool, survey: Survey, progress: Progress) -> _Attempt:
    """Given the choice, the background model is kept only if its masks are spotless, or the network finds nobody."""
    own = _Attempt(name, survey, scale_progress(progress, 0, 0.4) if may_choose else progress)
    if may_choose:
        # Without colour, the quality of a walk's masks swings with the light, and walks would be outlined unalike.
        if not _is_grey(survey.footage.clip.frame(0, survey.footage.size)) and own.run(while_spotless=True):
            return own
        network = _Attempt("network", survey, progress)
        network.run()
        if network.walks or Cause.FRONTAL in network.refused:
            return network
        own.run()
        return own if own.walks else network
    own.run()
    return own


def _presence(walk: Walk) -> float:
    return float(np.sum(walk.scales**2))


def _marked(marks: Sequence[MarkedWalk], found: list[Walk], attempt: _Attempt, progress: Progress) -> list[Walk]:
    """The user's word counts: what they mark is a walk, whatever its masks are like."""
    footage = attempt.source.footage
    walks: list[Walk] = []
    for mark in marks:
        if mark.frame >= len(footage) or any(w.distance_to(mark) < _SAME_WALKER for w in found + walks):
            continue
        framing = marked_framing(mark, footage, progress)
        if len(framing.frames) >= FEWEST_FRAMES:
            on_the_spot = np.ptp(framing.origins[:, 0] - footage.camera_shifts[framing.frames, 0]) < mark.height_px / 2
            candidate = assemble(attempt.source.outline(framing), framing, bool(on_the_spot), attempt.name, footage)
            walks.append(candidate.with_pictures(footage, progress))
    return walks


def _survey(clip: Clip, settings: Settings, area: float) -> Survey:
    footage = Footage(clip, area)
    if settings.empty_scene is None or clip.is_silhouette:
        return Survey(footage, None)
    picture = read_picture(settings.empty_scene)
    if abs(picture.shape[1] / picture.shape[0] * clip.size[1] / clip.size[0] - 1) > 0.02:
        raise GaitviewerError(f"{settings.empty_scene}: The picture of the empty scene has not the video's shape.")
    return Survey(footage, cv2.resize(picture, footage.size, interpolation=cv2.INTER_AREA))


def _better_area(walks: Sequence[Walk], footage: Footage) -> float | None:
    """The size at which to search again, if the walkers are small and the clip has more to show."""
    if not walks or footage.size == footage.clip.size:
        return None
    resolution = max(float(np.median(walk.scales)) for walk in walks) * footage.from_picture[1, 1]
    return min(WORKING_AREA * (1.2 / resolution) ** 2, _LARGEST_AREA) if resolution < _COARSEST else None


def _is_grey(picture: Pixels) -> bool:
    return bool(np.ptp(picture[::4, ::4], axis=2).mean() < _GREY)


def _never_back(progress: Progress) -> Progress:
    furthest = 0.0

    def report(fraction: float, doing: str) -> None:
        nonlocal furthest
        furthest = max(furthest, fraction)
        progress(furthest, doing)

    return report
