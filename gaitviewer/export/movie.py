"""The overlay as an H.264 MP4 that ordinary players open, each frame at its true time."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.common.progress import Progress
from gaitviewer.export.drawing import draw_annotations, draw_body, draw_silhouette, reopen
from gaitviewer.pipeline.analysis import ClipAnalysis
from gaitviewer.video.writer import write_video

_SHORTEST_SIDE_PX = 360  # smaller footage is enlarged, or the outlines would hide the legs


def write(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    with reopen(analysis) as clip:
        _encode(analysis, clip.frames(), path, progress, with_masks=False)


def write_masks(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    """Write the overlay on silhouettes against black, with no pixel of the footage and no note: one may hold a name."""
    black = np.zeros((*analysis.size[::-1], 3), np.uint8)
    _encode(analysis, (black for _ in analysis.times_s), path, progress, with_masks=True)


def _encode(
    analysis: ClipAnalysis, pictures: Iterable[Pixels], path: Path, progress: Progress, with_masks: bool
) -> None:
    zoom = math.ceil(_SHORTEST_SIDE_PX / min(analysis.size))

    def paint_frames() -> Iterator[Pixels]:
        for frame, picture in enumerate(pictures):
            progress(frame / len(analysis.times_s), "Writing the video")
            canvas = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
            in_view = [walk for walk in analysis.walks if walk.first_frame <= frame <= walk.last_frame]
            for walk in in_view if with_masks else ():
                draw_silhouette(canvas, walk.cleaned, frame, zoom)
            for walk in in_view:
                if not walk.fit.excluded[frame - walk.first_frame]:
                    draw_body(canvas, walk, frame, zoom)
            here = analysis.corrections.annotations_in(frame, frame)
            draw_annotations(canvas, analysis, [each for each in here if not (with_masks and each.text)], zoom)
            yield canvas

    write_video(path, paint_frames(), analysis.times_s)
