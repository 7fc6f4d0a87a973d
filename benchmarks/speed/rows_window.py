"""The window's rows. They drive the real window, on the screen if there is one and off it otherwise."""

import atexit
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.speed.bench import Bench, Figure, Skipped, time_call

if TYPE_CHECKING:
    from benchmarks.speed.driver import Driver

_LAUNCH = """
import os
from gaitviewer.gui import app
def finish():
    app.get_application().processEvents()
    os._exit(0)
app.finish = finish
from gaitviewer.cli import main
main([])
"""
_FIRST_LAUNCH = "from benchmarks.speed.driver import first_launch; first_launch()"


def _choose_screen() -> None:
    from gaitviewer.gui.display import has_display

    if not has_display():
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_LOGGING_RULES="default.warning=false")


def _start_driver() -> "Driver":
    _choose_screen()
    from benchmarks.speed.driver import Driver
    from gaitviewer.gui import app

    atexit.register(app.stop)
    return Driver().settle()


def row_launch(bench: Bench) -> Iterator[Figure]:
    _choose_screen()
    taken_s = time_call(lambda: subprocess.run([sys.executable, "-c", _LAUNCH], check=True, capture_output=True), 3)
    yield Figure("Launch to a usable window", taken_s, "s", at_most=1.5)


def row_first_launch(bench: Bench) -> Iterator[Figure]:
    if bench.quick:
        raise Skipped("it compiles every kernel")
    _choose_screen()
    uncompiled = os.environ | {"NUMBA_CACHE_DIR": str(bench.folder / "kernels")}
    started_s = time.time()
    said = subprocess.check_output([sys.executable, "-c", _FIRST_LAUNCH], env=uncompiled, text=True)
    overlay_s, stall_ms = map(float, said.split())
    yield Figure("First launch with a clip, to its first overlay", overlay_s - started_s, "s", at_most=10)
    yield Figure("First launch: longest stall, loading the libraries included", stall_ms, "ms")


def row_opening(bench: Bench) -> Iterator[Figure]:
    clip, driver = bench.copy_clip("720p"), _start_driver()
    picture_s, overlay_s = driver.open(clip)
    yield Figure("Opening a 5 s 720p clip: first picture", picture_s, "s", at_most=0.3)
    yield Figure("Opening a 5 s 720p clip: overlay", overlay_s, "s", at_most=2)
    driver.settle().document.close_all()
    yield Figure("Opening an analysed clip again", driver.settle().open(clip)[1], "s", at_most=0.5)


def row_handling(bench: Bench) -> Iterator[Figure]:
    clip, driver = bench.copy_clip("1080p"), _start_driver()
    driver.open(clip)
    cold_s = driver.settle().show_frame(driver.document.frame_count - 1)
    yield Figure("Jump to a 1080p clip's end before its previews are made", 1000 * cold_s, "ms")
    driver.settle().wait(lambda: driver.view.feed.previewed == 1)
    yield Figure("Playback at 1080p with overlay and all plots", driver.fastest_playback(), "frames/s", at_least=60)

    last = driver.document.frame_count - 1
    for what, frames in (
        ("Jump anywhere", np.random.default_rng(0).permutation(last)[:30].tolist()),
        ("Step back", range(last, last - 30, -1)),
    ):
        taken_ms = [1000 * driver.show_frame(frame) for frame in frames]
        yield Figure(f"{what} in a 1080p clip of one GOP", max(taken_ms), "ms", at_most=50, note="the worst of 30")

    drags = [driver.drag_knee(frame) for frame in range(last // 2 - 20, last // 2 + 21, 10)]
    yield Figure("Dragging a joint", 1000 * median(move_s for move_s, _ in drags), "ms", at_most=16)
    yield Figure("Refit and plots after release", 1000 * median(refit_s for _, refit_s in drags), "ms", at_most=49)


def row_stalls(bench: Bench) -> Iterator[Figure]:
    from gaitviewer.export.formats import FORMATS

    clip, people = bench.copy_clip("1080p"), {bench.copy_clip(f"walk_{name}"): name for name in "AB"}
    driver = _start_driver()
    window, gallery = driver.window, driver.window.identify.gallery

    def enrol() -> None:
        gallery.enrol_files(lambda: people, then=window.identify.identify)

    def export() -> None:
        window.exporting.export(
            driver.document.clips, [key for key in FORMATS if key not in ("trc", "c3d")], bench.folder / "out"
        )

    for what, begin in (
        ("analysis", lambda: window.files.open_paths([clip])),
        ("enrolment", lambda: gallery.open(bench.folder / "lab.gallery", create=True, then=enrol)),
        ("export", export),
    ):
        yield Figure(f"Longest stall of the window during {what}", driver.longest_stall_ms(begin), "ms", at_most=50)
    assert len(gallery.people) == len(people) and not window.notices.problem.text, window.notices.problem.text


def row_many_clips(bench: Bench) -> Iterator[Figure]:
    statm = Path("/proc/self/statm")
    if not statm.exists():
        raise Skipped("it reads the memory in use from /proc")
    driver, count, used_mb = _start_driver(), 12 if bench.quick else 50, []
    for number in range(count):
        driver.open(bench.repeat_clip("small", 3 + number / 30))
        driver.settle()
        used_mb.append(int(statm.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6)
    growth = 100 * (used_mb[-1] / used_mb[2] - 1)
    yield Figure(
        f"Growth of memory after opening {count} clips",
        growth,
        "%",
        at_most=10,
        note=f"from {used_mb[2]:.0f} MB with three",
    )
