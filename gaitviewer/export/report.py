"""The report of a walk, a clip or several: labels, key frames, cycle curves, measures and how they were obtained."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from gaitviewer.charts.figures import use_style
from gaitviewer.charts.walk import chart_strides
from gaitviewer.common.arrays import Pixels
from gaitviewer.common.progress import Progress
from gaitviewer.export.annotated_frames import write_annotated_frames
from gaitviewer.export.drawing import draw_annotations, draw_body, reopen
from gaitviewer.export.record import collect_settings, count_corrections
from gaitviewer.export.sheet import LEFT, RIGHT, SMALL_PT, Sheet
from gaitviewer.export.study_report import describe_labels, describe_reference, write_comments
from gaitviewer.gait.accuracy import describe_errors
from gaitviewer.gait.pooling import Pool, pool_walks
from gaitviewer.gait.stride_set import Spread, StrideSet
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.settings import label_source
from gaitviewer.skeleton import SIDES
from gaitviewer.study.measured_clip import MeasuredClip

_KEY_FRAMES = 6
_KEY_FRAME_PX = (300, 360)
_KEY_FRAME_HEIGHTS = 1.2
_KEY_FRAME_STRIP, _CAPTION = 0.116, 0.011  # of the page's height
_EDGES = (0.43, 0.555, 0.68, 0.805, RIGHT)


def write(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    """Write the first walk's report."""
    write_pooled(analysis, path, progress, pool_walks([analysis.walks[0].measures]), [MeasuredClip.of(analysis)])


@use_style()
def write_pooled(
    analysis: ClipAnalysis, path: Path, progress: Progress, pool: Pool | None = None, clips: Sequence[MeasuredClip] = ()
) -> None:
    """Write the report of all the clip's passes, or of a `pool` from these `clips` with key frames from this one."""
    clips = clips or [MeasuredClip.of(analysis)]
    if pool is None and clips[0].is_crowded:  # their strides must not be mixed, so it is of the longest walk
        analysis = replace(analysis, walks=(max(analysis.walks, key=lambda walk: len(walk.fit)),))
    pool = pool or pool_walks(walk.measures for walk in analysis.walks)
    for clip in clips if len(pool.walks) > 1 else ():
        clip.require_one_walker()
    walks = [walk for walk in analysis.walks if walk.measures.movement == pool.movement] or list(analysis.walks)
    shown, sheet = max(walks, key=lambda walk: len(walk.measures.counted())), Sheet()
    sheet.write_title(analysis.path.absolute().name if len(clips) == 1 else f"{len(clips)} clips, pooled")
    sheet.write_paragraphs([describe_labels(clips, always=True), _describe_extent(pool, shown)])
    _draw_key_frames(sheet, analysis, shown)
    progress(0.5, "Writing the report")
    sheet.draw_charts(chart_strides(pool))
    sheet.write_table(_tabulate(pool), _EDGES, SIDES)
    write_comments(sheet, clips)
    sheet.write_section("How this was obtained", _describe_method(analysis, walks, pool))
    if len(clips) > 1:
        sheet.write_section("Clips", [", ".join(clip.path.name for clip in clips)])
    write_annotated_frames(sheet, analysis)
    sheet.save(path)


def _describe_extent(pool: Pool, shown: WalkAnalysis) -> str:
    span = f"{shown.times_s[0]:.2f} to {shown.times_s[-1]:.2f} s (frames {shown.first_frame} to {shown.last_frame})"
    passes = f", {len(pool.walks)} passes. The one pictured is" if len(pool.walks) > 1 else ","
    return f"{pool.movement.capitalize()}{passes} facing {shown.direction}, {span}"


def _draw_key_frames(sheet: Sheet, analysis: ClipAnalysis, walk: WalkAnalysis) -> None:
    """Draw frames through the middle stride that counts, or through the whole walk if none does."""
    strides = walk.measures.counted()
    stride = strides[len(strides) // 2] if strides else None
    first, last = (stride.start.moment, stride.end.moment) if stride else (walk.walk.first_frame, walk.walk.last_frame)
    frames = np.linspace(first, last, _KEY_FRAMES, endpoint=stride is None).round().astype(int).tolist()
    pitch, bottom = (RIGHT - LEFT + 0.006) / _KEY_FRAMES, sheet.take(_KEY_FRAME_STRIP + 2 * _CAPTION)
    with reopen(analysis) as clip:
        for number, frame in enumerate(frames):
            axes = sheet.page.add_axes((LEFT + number * pitch, bottom + _CAPTION, pitch - 0.006, _KEY_FRAME_STRIP))
            axes.imshow(_crop_walker(clip.frame(frame), analysis, walk, frame), interpolation="none")
            axes.set_axis_off()
            caption = f"{analysis.times_s[frame]:.2f} s"
            if stride:
                caption += f", {100 * (frame - first) / (last - first):.0f}%" if number else f", {stride.side} strike"
            sheet.put(LEFT + (number + 0.5) * pitch - 0.003, bottom, caption, SMALL_PT, "muted", ha="center")


def _crop_walker(picture: Pixels, analysis: ClipAnalysis, walk: WalkAnalysis, frame: int) -> Pixels:
    height_px = _KEY_FRAME_HEIGHTS * walk.fit.stature_px[frame - walk.walk.first_frame]
    width, height = _KEY_FRAME_PX
    size = (round(height_px * width / height), round(height_px))
    left, top = (round(middle - side / 2) for middle, side in zip(walk.walk.middle(frame), size, strict=True))
    shift = np.array([[1.0, 0, -left], [0, 1, -top]])
    around = cv2.warpAffine(picture, shift, size, borderValue=(235, 235, 235))
    zoom = height / size[1]
    close = cv2.resize(around, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    draw_body(close, walk, frame, zoom, (left, top))
    draw_annotations(close, analysis, analysis.corrections.annotations_in(frame, frame), zoom, (left, top))
    return close


def _tabulate(strides: StrideSet) -> list[list[str]]:
    legs, usual = (*SIDES, None), strides.reference.list_values() if strides.reference else {}
    counts = [f"{(side or 'both').title()} ({len(strides.counted(side))})" for side in legs]
    rows = [["Mean ± SD over strides", *counts, "Left − right", "Reference"]]
    for q in strides.quantities:
        spreads = [strides.spread(q.key, side).text(q) for side in legs]
        reference = Spread(*usual[q.key], 0).text(q) if q.key in usual else ""
        rows.append([q.title, *spreads, strides.describe_sides(q), reference])
    return [*rows, ["First contact", *map(strides.describe_first_contact, legs), "", "heel" if usual else ""]]


def _describe_method(analysis: ClipAnalysis, walks: Sequence[WalkAnalysis], pool: Pool) -> list[str]:
    used = collect_settings(analysis)
    used["empty_scene"] = used["empty_scene"] and "given"
    settings = ", ".join(f"{name} = {value}" for name, value in used.items() if value)
    sources = " and the ".join(dict.fromkeys(label_source(walk.walk.source) for walk in walks))
    return [
        f"In the pictured clip a body was fitted to masks from the {sources}, seen up to "
        f"{max(abs(walk.walk.view_deg) for walk in walks):.0f}° from the side. Doubtful frames: "
        f"{sum(walk.fit.doubtful.sum() for walk in walks)} of {sum(len(walk.fit) for walk in walks)}. "
        f"Corrections by hand: {sum(count_corrections(walk.corrections) for walk in walks)}. Settings: {settings}.",
        " ".join((*pool.notes, *analysis.notes)),
        f"{describe_reference(pool.reference)} In the table, hip flexion is against the trunk.",
        f"{describe_errors()} “Within error” is a difference that this could explain.",
    ]
