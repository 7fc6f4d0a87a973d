"""The reasons why a clip gives no walk, in words that say what to do."""

from collections.abc import Collection
from enum import Enum

import numpy as np

from gaitviewer.common.progress import silent
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.motion_detector import MotionDetector
from gaitviewer.detection.tracks import Track, is_long_bodied
from gaitviewer.detection.view_angle import STEEPEST_DEG, measure_displacement

_NOTICED_S = 0.3
_STEADY = 0.04  # how far, as a share, the height of someone who comes straight on strays from its trend
_SHORTEST_APPROACH = 0.7  # body heights
_STEADY_QUANTILE = 0.7  # of the detections; the rest may be pieces


class Refusal(Enum):
    """A reason for giving no walk. The most informative come first."""

    FRONTAL = "The person walks towards or away from the camera, and from there silhouettes alone show no steps."
    CAMERA_ADVANCES = (
        "The camera moves forwards or backwards, or zooms, so there is no one background to find people by."
    )
    CAMERA_MOVES = "The camera moves, and nobody who walks could be told from the background."
    TOO_SMALL = "The person is too small in the picture for their legs to be seen. Film from closer, or zoom in."
    TOO_SHORT = "The person is in view for less than one step. Film from further away, so that several steps fit."
    RIDING = "The person sits and pedals, and their feet carry no weight. Only walking and running are measured."
    NOT_UPRIGHT = "What moves is longer than it is tall, like an animal or a vehicle. Only people on foot are measured."
    ON_THE_SPOT = (
        "Nobody walks across the scene. Someone who is on a treadmill, is followed by the camera or comes straight "
        "at it cannot be told from the background."
    )
    NO_STEPS = (
        "Nobody is walking in it: something moves, but takes no steps that can be seen. If it is much slowed or sped "
        "up, set its true frame rate."
    )
    NOBODY = "Nobody is walking in it: nothing moves that is at least a tenth as tall as the picture."


def choose_refusal(refusals: Collection[Refusal], detector: MotionDetector, needs_travel: bool) -> Refusal:
    """Return the most informative reason, from the proposals' refusals and from what moved.

    `needs_travel` says that the source of masks cannot see someone who stays on the spot.
    """
    if Refusal.FRONTAL in refusals:  # none says more, so there is no need to look at what moved
        return Refusal.FRONTAL
    reasons, lasting = {*refusals, Refusal.NOBODY}, find_lasting_tracks(detector)
    if not detector.store.camera_shifts.any():
        if any(is_approaching(track, detector.store) for track in lasting):
            reasons.add(Refusal.FRONTAL)
        if lasting and is_long_bodied(max(lasting, key=lambda track: sum(detection.area for detection in track))):
            reasons.add(Refusal.NOT_UPRIGHT)
    elif (
        needs_travel and lasting
    ):  # what differs from a moving background is mostly parallax, whose shape and growth say nothing
        reasons = {Refusal.CAMERA_MOVES}
    if detector.camera_advances:
        reasons.add(Refusal.CAMERA_ADVANCES)
    if lasting:
        reasons.add(Refusal.ON_THE_SPOT if needs_travel else Refusal.NO_STEPS)
    return next(refusal for refusal in Refusal if refusal in reasons)


def find_lasting_tracks(detector: MotionDetector) -> list[Track]:
    """Return the tracks that last too long to be noise."""
    fewest = max(_NOTICED_S * detector.store.rate_hz / detector.spacing, 3)
    return [track for track in detector.find_tracks(silent) if len(track) > fewest]


def is_approaching(track: Track, store: FrameStore) -> bool:
    """Return whether something grows or shrinks steadily, and hardly moves across."""
    frames = [detection.frame for detection in track]
    x, heights = store.remove_zoom(frames, *np.array([(detection.x, detection.height) for detection in track]).T)
    times_s = store.times_s[frames]
    trend = np.polynomial.Polynomial.fit(times_s, 1 / heights, 1)(times_s)
    if trend.min() <= 0 or np.quantile(np.abs(trend * heights - 1), _STEADY_QUANTILE) > _STEADY:
        return False
    across, closer = measure_displacement(x, 1 / trend, store.camera_shifts[frames], store.clip.size)
    return abs(closer) > max(_SHORTEST_APPROACH, np.tan(np.radians(STEEPEST_DEG)) * abs(across))
