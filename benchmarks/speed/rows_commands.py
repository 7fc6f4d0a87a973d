"""The commands as a user runs them, start-up included, and each export through Python."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from joblib import cpu_count

import gaitviewer
from benchmarks.speed.bench import Bench, Figure, Skipped, time_call
from benchmarks.speed.clips import WALKS
from gaitviewer.export.formats import FORMATS
from gaitviewer.synthetic import sample


def _time_command(*words: object, repeats: int = 1, **variables: str) -> float:
    command = [sys.executable, "-m", "gaitviewer", *map(str, words)]
    return time_call(
        lambda: subprocess.run(command, check=True, capture_output=True, env=os.environ | variables), repeats
    )


def row_help(bench: Bench) -> Iterator[Figure]:
    yield Figure("`gaitviewer --help`", _time_command("--help", repeats=5), "s", at_most=0.3)


def row_analyze(bench: Bench) -> Iterator[Figure]:
    words = ("--out", bench.folder / "out", "--silhouettes", "background")
    clip = bench.copy_clip("720p")
    yield Figure("`analyze` on a 5 s 720p clip", _time_command("analyze", clip, *words), "s")
    clips = [bench.repeat_clip(name, length_s) for name in WALKS[: 2 if bench.quick else None] for length_s in (3, 6)]
    alone_s = _time_command("analyze", *clips, *words, "--no-cache", LOKY_MAX_CPU_COUNT="1")
    note = f"on {cpu_count()} cores; {alone_s:.1f} s one at a time"
    yield Figure(f"`analyze` on {len(clips)} 720p clips", _time_command("analyze", *clips, *words), "s", note=note)
    yield Figure("The same again, from the cache", _time_command("analyze", *clips, *words), "s")


def row_first_analyze(bench: Bench) -> Iterator[Figure]:
    if bench.quick:
        raise Skipped("it compiles every kernel")
    words = ("analyze", sample.PROBE, "--out", bench.folder / "out", "--no-cache")
    first_s, second_s = (_time_command(*words, NUMBA_CACHE_DIR=str(bench.folder / "kernels")) for _ in range(2))
    note = f"{first_s:.1f} against {second_s:.1f} s"
    yield Figure("The first `analyze` after an installation, against the second", first_s / second_s, "×", 6, note=note)


def row_recognize(bench: Bench) -> Iterator[Figure]:
    gallery = bench.folder / "lab.gallery"
    enrolled = _time_command("enroll", gallery, sample.PROBE_PERSON, *sample.gallery_clips()[sample.PROBE_PERSON])
    yield Figure("`enroll` two sample clips", enrolled, "s")
    yield Figure("`identify` a sample clip", _time_command("identify", gallery, sample.PROBE), "s")
    one_s, all_s = (_time_command("evaluate", sample.MANIFEST, "--no-cache", "--method", m) for m in ("gei", "all"))
    yield Figure("`evaluate` the sample by every method", all_s, "s", note=f"{one_s:.1f} s by `gei` alone")


def row_exports(bench: Bench) -> Iterator[Figure]:
    analysis = gaitviewer.analyze(bench.copy_clip("720p"), gaitviewer.Settings(height_m=1.75))
    taken_s = {key: time_call(partial(gaitviewer.export_results, analysis, [key], bench.folder)) for key in FORMATS}
    slowest = ", ".join(f"{key} {taken_s[key]:.2f}" for key in sorted(taken_s, key=taken_s.get, reverse=True)[:5])
    yield Figure(f"All {len(FORMATS)} exports of a 5 s 720p clip", sum(taken_s.values()), "s", note=slowest)
