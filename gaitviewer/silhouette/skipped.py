"""The stretches of a clip in which someone crosses the scene, but no walk was found."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import find_objects, label

from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.passes import find_passes
from gaitviewer.detection.refusals import Refusal
from gaitviewer.detection.tracks import Track
from gaitviewer.silhouette.walk import BODY_PX, Walk

_LEAST_SIZE = 0.6  # of the walkers' height; what is smaller is in the distance, or no person
_LEAST_TRAVEL = 0.8  # body heights: about a stride
_MOST_LISTED = 5
_CAUSES = {
    Refusal.FRONTAL: "seen from the front or back",
    Refusal.TOO_SMALL: "too small",
    Refusal.TOO_SHORT: "less than a step",
    Refusal.RIDING: "riding",
}


def describe_skipped(
    walks: Sequence[Walk], tracks: Sequence[Track], refused: Sequence[tuple[range, Refusal]], store: FrameStore
) -> list[str]:
    """Return a note that lists those stretches, if the clip has some and walks too."""
    listed = []
    for rows in _find_skipped(walks, tracks, store) if walks else ():
        middle = (rows.start + rows.stop) // 2
        causes = (_CAUSES[refusal] for frames, refusal in refused if middle in frames and refusal in _CAUSES)
        listed.append(f"{rows.start}-{rows.stop - 1} ({next(causes, 'no steps made out')})")
    if not listed:
        return []
    more = f" and {len(listed) - _MOST_LISTED} more stretches" if len(listed) > _MOST_LISTED else ""
    return [
        f"Something crosses the scene unmeasured in frames {', '.join(listed[:_MOST_LISTED])}{more}. "
        "If it is a walker, mark them there in the window."
    ]


def _find_skipped(walks: Sequence[Walk], tracks: Sequence[Track], store: FrameStore) -> Iterator[slice]:
    measured, skipped = np.zeros((2, len(store)), bool)
    for walk in walks:
        measured[walk.first_frame : walk.last_frame + 1] = True
    usual_px = BODY_PX * np.median(np.concatenate([walk.scales for walk in walks]))
    for track in (track for track in tracks if not all(measured[detection.frame] for detection in track)):
        for found in find_passes(track, store):
            frames, x, heights = np.array([(d.frame, d.x, d.height) for d in found.track]).T
            frames, height = frames.astype(int), np.median(heights)
            for (rows,) in find_objects(label(~measured[frames])[0]) if height > _LEAST_SIZE * usual_px else ():
                if np.ptp((x - store.camera_shifts[frames, 0])[rows]) > _LEAST_TRAVEL * height:
                    skipped[frames[rows][0] : frames[rows][-1] + 1] = True
    return (rows for (rows,) in find_objects(label(skipped & ~measured)[0]))
