"""From video to poses and SoPF through Python, against the peer and against decoding alone."""

import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import av
import numpy as np
from joblib import cpu_count

import gaitviewer
from benchmarks.speed.bench import Bench, Figure, Skipped, compile_kernels, time_call
from benchmarks.speed.clips import WALKS
from gaitviewer.settings import Settings
from gaitviewer.silhouette.model_file import network_installed
from gaitviewer.video.opening import is_clip

BACKGROUND = Settings(silhouettes="background", use_cache=False)
NETWORK = Settings(silhouettes="network", use_cache=False)
_RUNS = 5  # of each side, of which the median counts
MOST_GROWTH = 1.25  # of the time for a frame, from a short clip to one ten times as long


def row_background(bench: Bench) -> Iterator[Figure]:
    yield _compare_with_peer(bench, _list_walks(bench), "background model", BACKGROUND, 4)


def row_network(bench: Bench) -> Iterator[Figure]:
    _require_network()
    yield _compare_with_peer(bench, _list_walks(bench), "person network", NETWORK, 2)


def row_real(bench: Bench) -> Iterator[Figure]:
    _require_network()
    if not bench.real:
        raise Skipped("It needs --real.")
    clips = sorted(filter(is_clip, bench.real.iterdir()))
    yield _compare_with_peer(bench, clips, "default settings", Settings(use_cache=False), 2)


def row_large_pictures(bench: Bench) -> Iterator[Figure]:
    compile_kernels(bench)
    for name, kind in (
        ("1080p", "clean 1080p"),
        ("1080p_grainy", "grainy 1080p"),
        ("4k", "clean 4K"),
        ("4k_grainy", "grainy 4K"),
    ):
        yield _compare_with_decoding(f"A {kind} clip, background model", bench.copy_clip(name), 50)


def row_empty(bench: Bench) -> Iterator[Figure]:
    compile_kernels(bench)
    yield _compare_with_decoding(
        "An empty 1080p scene", bench.repeat_clip("empty", 4 if bench.quick else 30), 70, walks=False
    )


def row_distribution(bench: Bench) -> Iterator[Figure]:
    from gaitviewer.sopf.distribution import compute_distribution
    from gaitviewer.sopf.edges import Edges

    around = np.linspace(-np.pi, np.pi, 1000)
    edges = Edges(np.column_stack([20 * np.cos(around), 48 * np.sin(around)]), around)
    taken_s = time_call(lambda: compute_distribution(edges, 96), 201)
    yield Figure("One relational distribution of 1,000 edge pixels", 1000 * taken_s, "ms", at_most=1)


def row_long_clip(bench: Bench) -> Iterator[Figure]:
    compile_kernels(bench)
    yield _measure_growth(bench, "1080p", "passes at 1080p", BACKGROUND)
    yield Figure("Peak memory for the longer of those", measure_peak_memory_mb(), "MB", at_most=1000)


def row_long_walk(bench: Bench) -> Iterator[Figure]:
    _require_network()
    _time_analysis(bench.copy_clip("treadmill"), NETWORK)  # loads the network
    yield _measure_growth(bench, "treadmill", "a treadmill walk at 15 frames/s", NETWORK)
    yield Figure("Peak memory for the longer of those", measure_peak_memory_mb(), "MB", at_most=1000)


def measure_peak_memory_mb() -> float:
    import resource  # not on Windows, where the other rows should still run

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _require_network() -> None:
    if not network_installed():
        raise Skipped("It needs the person network: `gaitviewer model`.")


def _finish(analysis) -> tuple[int, int, int]:
    """Compute what is left until asked for, and count the frames, the frames with a pose, and the walks."""
    posed = sum(len(walk.distributions) for walk in analysis.walks if walk.measures)
    return len(analysis.times_s), posed, len(analysis.walks)


def _time_analysis(clip: Path, settings: Settings) -> tuple[float, int]:
    """Return the frames a second, and the number of walks."""
    started = time.perf_counter()
    frames, _, walks = _finish(gaitviewer.analyze(clip, settings))
    return frames / (time.perf_counter() - started), walks


def _list_walks(bench: Bench) -> list[Path]:
    clips = sorted(bench.data.glob("walk_*.mp4")) if bench.data else [bench.copy_clip(name) for name in WALKS]
    return clips[:2] if bench.quick else clips


def _compare_with_peer(bench: Bench, clips: list[Path], source: str, settings: Settings, target: float) -> Figure:
    def run() -> list:
        return [outcome.result for outcome in gaitviewer.analyze_many(clips, settings, then=_finish)]

    frames, posed, _ = np.sum(run(), axis=0)  # starts every worker
    what = f"{len(clips)} clips to poses and SoPF as one batch, {source}"
    covered = f"a pose in {posed / frames:.0%} of the frames"
    if not bench.peer:
        return Figure(what, frames / time_call(run, _RUNS), "frames/s", note=f"{covered}; no --peer to compare with")
    # By turns, so that both meet the same moods of the computer.
    rate, peer_rate = np.median(
        [(frames / time_call(run), _time_peer(bench.peer, clips)) for _ in range(_RUNS)], axis=0
    )
    note = f"{rate:.0f} against {peer_rate:.0f} frames/s; {covered}"
    return Figure(what, rate / peer_rate, "× MediaPipe", at_least=target, note=note)


def _time_peer(python: Path, clips: list[Path]) -> float:
    """Return MediaPipe's frames a second with one process on each core. Each takes every clip, so none falls idle."""
    run = partial(
        subprocess.run, [python, Path(__file__).with_name("peer.py"), *clips], capture_output=True, check=True
    )
    with ThreadPoolExecutor(cpu_count()) as pool:
        processes = [pool.submit(run) for _ in range(cpu_count())]
    return sum(float(process.result().stdout.split()[-1]) for process in processes)


def _time_decoding(clip: Path) -> float:
    """Return the frames a second on every core, with no conversion to RGB."""
    started = time.perf_counter()
    with av.open(str(clip)) as video:
        video.streams.video[0].thread_type = "AUTO"
        return sum(1 for _ in video.decode(video=0)) / (time.perf_counter() - started)


def _compare_with_decoding(what: str, clip: Path, target: float, walks: bool = True) -> Figure:
    decoding = median(_time_decoding(clip) for _ in range(_RUNS))
    rate, found = sorted(_time_analysis(clip, BACKGROUND) for _ in range(_RUNS))[_RUNS // 2]
    assert bool(found) == walks, f"{found} walks in {clip}"
    with av.open(str(clip)) as video:
        note = f"{rate:.0f} against {decoding:.0f} frames/s, at {video.bit_rate / 1e6:.1f} Mbit/s"
    return Figure(what, 100 * rate / decoding, "% of decoding", at_least=target, note=note)


def _measure_growth(bench: Bench, name: str, footage: str, settings: Settings) -> Figure:
    lengths_s = (8, 24) if bench.quick else (60, 600)
    (short, _), (long, walks) = (_time_analysis(bench.repeat_clip(name, length_s), settings) for length_s in lengths_s)
    assert walks, f"no walk in {name}"
    what = f"Time for a frame in {lengths_s[1]} s of {footage}, against {lengths_s[0]} s"
    return Figure(what, short / long, "×", MOST_GROWTH, note=f"{long:.0f} against {short:.0f} frames/s; walks: {walks}")
