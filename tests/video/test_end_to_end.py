import csv
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from gaitviewer.export.formats import export_results
from gaitviewer.pipeline.stages import analyze
from gaitviewer.settings import Settings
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


def as_time_lapse(footage, path):
    recipe = Recipe(size=(480, 270), fps=30, frames=45, layout={"movflags": "use_metadata_tags"})
    return replace(recipe, tags={"com.android.capture.fps": "15"}).write(path, lambda n: footage.frame(2 * n)), None


def as_silhouette_video(footage, path):
    return Recipe(size=(480, 270), fps=30, frames=90).write(path, lambda n: np.dstack([footage.mask(n)] * 3)), None


def as_cropped_silhouettes(footage, path):
    for file in footage.write_silhouettes(path).iterdir():
        with Image.open(file) as whole:
            crop = whole.crop(whole.getbbox())
        crop.save(file)
    return path, 30


@pytest.mark.parametrize("save", [as_time_lapse, as_silhouette_video, as_cropped_silhouettes])
def test_the_cadence_is_true_however_the_walk_is_saved(save, walk_footage, tmp_path):
    path, fps = save(walk_footage, tmp_path / "walk")
    (walk,) = analyze(path, Settings(fps=fps)).walks
    assert walk.cadence_spm == pytest.approx(110, abs=2)
    assert (walk.walk.direction, walk.walk.source == "given") == ("right", save is not as_time_lapse)
