"""The report's section of annotated frames: each as a whole picture, and what is on it as text."""

from collections.abc import Sequence

import cv2

from gaitviewer.charts.sketch import describe_annotation
from gaitviewer.common.arrays import Pixels
from gaitviewer.corrections.entries import Annotation
from gaitviewer.export.drawing import draw_annotations, draw_body, reopen
from gaitviewer.export.sheet import LEFT, RIGHT, SMALL_PT, Sheet
from gaitviewer.pipeline.analysis import ClipAnalysis

_ACROSS = 2
_PICTURE_PX = (960, 540)  # at most
_PICTURE, _CAPTION, _GAP = 0.168, 0.011, 0.006  # parts of the page


def write_annotated_frames(sheet: Sheet, analysis: ClipAnalysis) -> None:
    annotations = sorted(_select_annotations(analysis), key=lambda each: each.first_frame)
    frames, pitch = sorted({each.first_frame for each in annotations}), (RIGHT - LEFT + _GAP) / _ACROSS
    if not frames:
        return
    sheet.write_section("Annotations", [_describe(each, analysis) for each in annotations], "text")
    with reopen(analysis) as clip:
        for number, frame in enumerate(frames):
            if number % _ACROSS == 0:
                bottom = sheet.take(_PICTURE + 2 * _CAPTION)
            left = LEFT + number % _ACROSS * pitch
            axes = sheet.page.add_axes((left, bottom + _CAPTION, pitch - _GAP, _PICTURE))
            axes.imshow(_draw_frame(clip.frame(frame), analysis, frame), interpolation="none")
            axes.set_axis_off()
            caption = f"{analysis.times_s[frame]:.2f} s, frame {frame}"
            sheet.put(left + (pitch - _GAP) / 2, bottom, caption, SMALL_PT, "muted", ha="center")


def _select_annotations(analysis: ClipAnalysis) -> list[Annotation]:
    """Return all but those that show only during walks which this report is not about."""
    corrections, spans = analysis.corrections, [(walk.first_frame, walk.last_frame) for walk in analysis.walks]

    def find_during(ranges: Sequence[tuple[int, int]]) -> set[Annotation]:
        return {each for first, last in ranges for each in corrections.annotations_in(first, last)}

    found = [(walk.first_frame, walk.last_frame) for walk in analysis.search.walks]
    others = [(start, end) for start, end in found if not any(start <= last and first <= end for first, last in spans)]
    unwanted = find_during(others) - find_during(spans)
    return [each for each in corrections.annotations_in(0, len(analysis.times_s) - 1) if each not in unwanted]


def _describe(annotation: Annotation, analysis: ClipAnalysis) -> str:
    first, last = annotation.first_frame, annotation.last_frame
    value = describe_annotation(annotation, analysis.corrections, analysis.walks)
    where = f"Frames {first} to {last}" if last > first else f"Frame {first}"
    return f"{where}, {annotation.kind}{f': {value}' if value else ''}"


def _draw_frame(picture: Pixels, analysis: ClipAnalysis, frame: int) -> Pixels:
    zoom = min(most / side for most, side in zip(_PICTURE_PX, analysis.size, strict=True))
    canvas = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    for walk in analysis.walks:
        if walk.first_frame <= frame <= walk.last_frame:
            draw_body(canvas, walk, frame, zoom)
    draw_annotations(canvas, analysis, analysis.corrections.annotations_in(frame, frame), zoom)
    return canvas
