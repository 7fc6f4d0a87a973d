"""Live in the real window, with a generated 720p file at 30 frames/s as the camera: python -m benchmarks.live

Six figures cross in turn, over and over, and five of them are enrolled. It exits with 1 unless every target is reached.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.speed.__main__ import format_line
from benchmarks.speed.bench import Figure
from benchmarks.speed.clips import HD, repeat_clip
from benchmarks.speed.rows_analysis import measure_peak_memory_mb
from gaitviewer.common import paths
from gaitviewer.gui import app, demo, display
from gaitviewer.gui.live.recent_passes import RecentPass
from gaitviewer.gui.main_window import MainWindow
from gaitviewer.pipeline.stages import analyze
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.identification import Identification
from gaitviewer.recognition.records import build_records
from gaitviewer.storage.atomic import atomic_write
from gaitviewer.synthetic import sample
from gaitviewer.synthetic.sample_clips import list_scenes
from gaitviewer.synthetic.scene import RenderedClip
from gaitviewer.video.writer import write_video

FPS = 30
_EMPTY_S = 3  # between two walkers
_STRANGER = "Figure F"


class Paint(NamedTuple):
    at_s: float  # by `time.monotonic`
    filmed_s: float  # the same
    picture_s: float  # in the file
    body_s: float  # the same; NaN if there is no provisional body


class Named(NamedTuple):
    at_s: float
    middle_s: float  # of its walk, in the file
    answer: Identification | None


def film_lecture(folder: Path) -> Path:
    """Return a file of the sample's probes, filmed again at 720p. It is rendered only if it is not in the folder."""
    if not (path := folder / "lecture.mp4").exists():
        scenes = [scene for clip, (_, scene) in list_scenes().items() if clip in sample.probe_clips()]
        clips = [RenderedClip(replace(each, size=HD, fps=FPS, seconds=each.seconds + _EMPTY_S)) for each in scenes]
        pictures = chain.from_iterable(map(clip.frame, range(len(clip))) for clip in clips)
        with atomic_write(path) as draft:
            write_video(draft, pictures, np.arange(sum(map(len, clips))) / FPS)
    return path


def watch(window: MainWindow, video: Path) -> tuple[list[Paint], list[Named], list[float], float]:
    """Return each new picture, each answer, the peak memory at each answer, and the seconds of processor time."""
    live, paints, answers, peaks_mb, started_s = window.live, list[Paint](), list[Named](), list[float](), []

    def note_paint() -> None:
        picture, walker = live.stage.picture, live.stage.walker
        if picture and not (paints and paints[-1].picture_s == picture.time_s):
            started_s[:] = started_s or [time.process_time()]
            body_s = walker.times_s[-1] if walker else np.nan
            paints.append(Paint(time.monotonic(), picture.filmed_s, picture.time_s, body_s))

    def note_answer(recent: RecentPass) -> None:
        assert recent.verdict
        walk, first_s = recent.verdict.walk, recent.filmed.footage.frames[0].time_s
        answers.append(
            Named(time.monotonic(), first_s + walk.times_s.mean() if walk else np.nan, recent.verdict.answer)
        )
        peaks_mb.append(measure_peak_memory_mb())

    live.stage.painted.connect(note_paint)
    live.recent.judged.connect(note_answer)
    live.begin([video])
    while not (live.feed and not live.feed.is_running):
        demo.wait_until_quiet()
    demo.wait_until_quiet()
    return paints, answers, peaks_mb, time.process_time() - started_s[0]


def measure(window: MainWindow, lap: Path, minutes: float, folder: Path) -> Iterator[Figure]:
    gallery = Gallery(folder / "class.gallery", create=True)
    for person, clips in sample.gallery_clips().items():
        for clip in clips if person != _STRANGER else ():
            gallery.add(person, build_records(analyze(clip)))
    window.identify.gallery.open(gallery.path)
    demo.wait_until_quiet()
    paints, answers, peaks_mb, processor_s = watch(window, repeat_clip(lap, 60 * minutes, folder))

    at_s, filmed_s, picture_s, body_s = np.transpose(paints)
    analysis = analyze(lap)
    lap_s = len(analysis.times_s) / FPS
    each_second = np.searchsorted(at_s, at_s + 1) - np.arange(len(at_s))
    yield Figure("Pictures in the worst second", each_second[at_s < at_s[-1] - 1].min(), "frames/s", at_least=25)

    whole = np.concatenate([walk.first_frame + np.flatnonzero(walk.walk.whole) for walk in analysis.walks])
    in_view = np.isin(np.round(picture_s % lap_s * FPS), whole)
    lags_ms = 1000 * (at_s - filmed_s + picture_s - body_s)[in_view]
    note = f"median {np.nanmedian(lags_ms):.0f} ms; in {np.isfinite(lags_ms).mean():.0%} of pictures of a whole walker"
    yield Figure("The provisional body's longest lag", np.nanmax(lags_ms), "ms", at_most=150, note=note)

    waits_s, same, clock_s = [], 0, np.median(filmed_s - picture_s)
    for walk in analysis.walks:
        expected = gallery.identify(analysis, [walk])
        for start_s in np.arange(0, picture_s[-1] - walk.times_s[-1], lap_s):
            named = next((n for n in answers if walk.times_s[0] < n.middle_s - start_s < walk.times_s[-1]), None)
            waits_s.append(named.at_s - clock_s - start_s - walk.times_s[-1] if named else np.inf)
            same += bool(named and named.answer and named.answer.match == expected.match)
    note = f"median {np.median(waits_s):.2f} s; masks from {' and '.join(sorted(gallery.sources()))} in the gallery"
    yield Figure("Longest wait for an answer, from the walk's last frame", max(waits_s), "s", at_most=1.5, note=note)
    note = f"{same} of {len(waits_s)} walks; {len(answers)} passes were seen"
    yield Figure(
        'The name, or "nobody", that the file\'s analysis gives', 100 * same / len(waits_s), "%", None, 100, note
    )

    third = peaks_mb[len(peaks_mb) // 3]
    note = f"from {third:.0f} MB, over {picture_s[-1] / 60:.1f} minutes in all"
    yield Figure("Growth of peak memory after the first third", 100 * (peaks_mb[-1] / third - 1), "%", 5, note=note)
    yield Figure("Processor time for each second of video", processor_s / picture_s[-1], "s")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.live", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="rounded up to whole rounds of 39 s")
    parser.add_argument("--inputs", type=Path, metavar="FOLDER", default=paths.cache_folder() / "benchmark-clips")
    options = parser.parse_args()
    lap = film_lecture(options.inputs)
    if not display.has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GAITVIEWER_HOME"] = str(Path(scratch, "home"))
        window = app.start()
        lines = [format_line("live", figure) for figure in measure(window, lap, options.minutes, Path(scratch))]
        window.close()
        app.stop()
    print("| Row | What | Measured | Target | Note |\n|---|---|---|---|---|", *(line for line, _ in lines), sep="\n")
    sys.exit(0 if all(holds for _, holds in lines) else 1)


if __name__ == "__main__":
    main()
