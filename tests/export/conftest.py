"""A clip whose two walks are worked out on paper, so that what a file should hold is known without any fitting."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.settings import Settings
from gaitviewer.silhouette.search_result import SearchResult
from gaitviewer.video.opening import open_clip
from gaitviewer.video.writer import write_video
from tests.gait.walker import FIRST_FRAME, walker


@pytest.fixture(scope="session")
def green_video(tmp_path_factory):
    """100 frames at 30 a second, with a pause of half a second before the last."""
    path = tmp_path_factory.mktemp("green") / "green.mp4"
    times_s = np.arange(100) / 30 + 0.5 * (np.arange(100) == 99)
    write_video(path, [np.full((300, 800, 3), (40, 160, 40), np.uint8)] * 100, times_s, preset="ultrafast")
    return path


@pytest.fixture
def analysed(green_video, tmp_path, monkeypatch):
    """`analysed(name, height_m, second_from)`: a walk in frames 10 to 88, and another if `second_from` is given."""
    monkeypatch.setattr(WalkAnalysis, "cleaned", property(lambda self: self.walk))  # there is no tracking to clean with

    def make(name="green.mp4", height_m=1.8, second_from=None):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        pairs, settings = [walker(2.6)], Settings(height_m=height_m)
        if second_from is not None:
            walk, fit = walker(0.3, direction="left")
            times_s = walk.times_s + (second_from - FIRST_FRAME) / 30
            pairs.append(
                (replace(walk, first_frame=second_from, times_s=times_s), replace(fit, first_frame=second_from))
            )
        walks = tuple(WalkAnalysis(SimpleNamespace(walk=walk), fit, NO_CORRECTIONS, settings) for walk, fit in pairs)
        with open_clip(shutil.copy(green_video, path)) as clip:
            finding = SearchResult(tuple(walk for walk, _ in pairs), "background")
            return ClipAnalysis(
                path, clip.fingerprint, clip.size, clip.times_s, settings, NO_CORRECTIONS, finding, walks
            )

    return make


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def table():
    def read(path):
        with Path(path).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return read
