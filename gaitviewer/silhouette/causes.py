"""Why a clip gave no walk, in words that say what to do."""

from collections.abc import Collection
from enum import Enum

import numpy as np

from gaitviewer.common.progress import silent
from gaitviewer.silhouette.footage import Footage
from gaitviewer.silhouette.sighting import Track
from gaitviewer.silhouette.sources.source import Source
from gaitviewer.silhouette.survey import Survey
from gaitviewer.silhouette.viewing import STEEPEST_DEG, path_through_room

_FROM_THE_SIDE = "Film from the side, with the whole body in the picture."
_NOTICED_S = 0.3
_STEADY = 0.04  # how far, as a share, the height of someone who comes straight on strays from its trend
_SHORTEST_APPROACH = 0.7  # body heights


class Cause(Enum):
    """The most telling first."""

    FRONTAL = (
        f"The person walks towards or away from the camera, so their joint angles cannot be seen. {_FROM_THE_SIDE}"
    )
    CAMERA_ADVANCES = (
        "The camera moves forwards or backwards, as when it follows someone from behind, "
        f"so no joint angles can be seen. {_FROM_THE_SIDE}"
    )
    TOO_SMALL = "The person is too small in the picture for their legs to be seen. Film from closer, or zoom in."
    TOO_SHORT = "The person is in view for less than one step. Film from further away, so that several steps fit."
    ON_THE_SPOT = (
        "Nobody walks across the scene. Someone who is on a treadmill, is followed by the camera or comes straight "
        "at it cannot be told from the background. Joint angles need a view from the side."
    )
    NO_STEPS = "Nobody is walking in it: something moves, but takes no steps that can be seen from the side."
    NOBODY = "Nobody is walking in it: nothing moves that is at least a tenth as tall as the picture."


def likeliest_cause(refusals: Collection[Cause], name: str, source: Source) -> Cause:
    """From why the candidates were refused, and from what the survey saw."""
    survey = source.survey
    causes, lasting = {*refusals, Cause.NOBODY}, lasting_tracks(survey)
    if any(_approaches(track, survey.footage) for track in lasting) or source.face_on:
        causes.add(Cause.FRONTAL)
    if survey.camera_advances:
        causes.add(Cause.CAMERA_ADVANCES)
    if lasting:
        causes.add(Cause.ON_THE_SPOT if name == "background" else Cause.NO_STEPS)
    return next(cause for cause in Cause if cause in causes)


def lasting_tracks(survey: Survey) -> list[Track]:
    fewest = max(_NOTICED_S * survey.footage.rate_hz / survey.spacing, 3)
    return [track for track in survey.tracks(silent) if len(track) > fewest]


def _approaches(track: Track, footage: Footage) -> bool:
    """Whether something grows or shrinks steadily, and hardly moves across."""
    frames = [seen.frame for seen in track]
    x, heights = np.array([(seen.x, seen.height) for seen in track]).T
    times_s = footage.times_s[frames]
    trend = np.polynomial.Polynomial.fit(times_s, 1 / heights, 1)(times_s)
    if trend.min() <= 0 or np.quantile(np.abs(trend * heights - 1), 0.7) > _STEADY:
        return False
    across, closer = path_through_room(x, 1 / trend, footage.camera_shifts[frames], footage.clip.size)
    return abs(closer) > max(_SHORTEST_APPROACH, np.tan(np.radians(STEEPEST_DEG)) * abs(across))
