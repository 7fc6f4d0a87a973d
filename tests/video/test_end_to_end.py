import csv
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from gaitviewer.export.formats import export_results
from gaitviewer.pipeline.stages import analyze
from gaitviewer.video.browser import Browser
from tests.video.numbered import Recipe, number_of, picture

LABEL = slice(0, 36), slice(0, 108)  # above the walker's head


def test_view_fit_and_export_agree_on_a_rotated_clip_of_uneven_rate_and_wide_pixels(walk_footage, tmp_path):
    filmed = np.array([n for n in range(len(walk_footage)) if n % 7 not in (3, 4)])

    def stored(number):
        shown = walk_footage.frame(filmed[number])
        shown[LABEL] = picture(number, (108, 36))
        return cv2.resize(np.rot90(shown, -1), (180, 480), interpolation=cv2.INTER_AREA)

    options = {"crf": "14", "x264-params": "keyint=20:bframes=3:open-gop=1"}
    recipe = Recipe(
        ".mov",
        options=options,
        size=(180, 480),
        fps=30,
        ticks=tuple(filmed.tolist()),
        rotation=(90, False),
        pixel_aspect=Fraction(3, 2),
    )
    path = recipe.write(tmp_path / "ходьба [1].v2", stored)
    table, overlay = export_results(analyze(path), ["csv", "video"], tmp_path / "out")

    rows = list(csv.DictReader(table.read_text().splitlines()))
    frames = filmed[[int(row["frame"]) for row in rows]]
    assert len(rows) > 0.9 * len(filmed)
    assert [float(row["time_s"]) for row in rows] == pytest.approx(frames / 30, abs=1e-4)
    # The hip moves four pixels a frame, so a slip of one frame would show.
    hips = np.array([(row["hip_x"], row["hip_y"]) for row in rows], float)
    assert np.abs(hips - walk_footage.truth.joints_px["hip"][frames])[:, 0].mean() < 2
    with Browser(path) as browser:
        assert [number_of(browser.exact(index)[LABEL]) for index in (50, 19, 18, 63)] == [50, 19, 18, 63]
    with av.open(str(overlay)) as container:
        exported = list(container.decode(video=0))
    assert [frame.time for frame in exported] == pytest.approx(filmed / 30, abs=1e-4)
    shown = [frame.to_ndarray(format="rgb24", width=480, height=270) for frame in exported]
    assert [number_of(frame[LABEL]) for frame in shown] == list(range(len(filmed)))
