import cv2
import numpy as np
import pytest

from gaitviewer import editing
from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.pipeline.stages import revise
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import Person


def warp(picture, transform):
    return cv2.warpAffine(picture, np.array(transform, float), picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize(("slope", "roll_deg"), [(0.176, 0), (-0.176, 0), (0, 9)])
def test_neither_a_hill_nor_a_rolled_camera_leans_the_trunk(studio, unspoilt, slope, roll_deg):
    pictures = studio.shoot(roll_deg=roll_deg)[1]
    (walk,) = studio.analyze(warp(picture, [[1, 0, 0], [slope, 1, -160 * slope]]) for picture in pictures).walks
    assert walk.measures.mean("trunk_lean_deg") == pytest.approx(Person().lean_deg, abs=2.5)


def test_a_zoom_is_no_oblique_view(studio, unspoilt):
    zooms = np.linspace(1, 1.25, len(studio.pictures))
    pictures = map(warp, studio.pictures, (cv2.getRotationMatrix2D((160, 90), 0, zoom) for zoom in zooms))
    (walk,) = studio.analyze(pictures).walks
    assert abs(walk.walk.view_deg) < 6
    key = "stride_length_heights"
    assert walk.measures.mean(key) == pytest.approx(unspoilt.measures.mean(key), abs=0.03)


def test_a_mirrored_clip_names_the_true_leg_and_keeps_its_pins(studio):
    selfie = np.array(studio.shoot(Walker(Person(stiff_knee="right")))[1])[:, :, ::-1]
    clip = studio.analyze(selfie)

    def find_stiff(walk):
        return min(("left", "right"), key=lambda side: walk.measures.spread("knee_max_deg", side).mean)

    (walk,) = clip.walks
    pinned = editing.pin(NO_CORRECTIONS, walk, 30, walk.fit.figure(30), ["left_ankle"])
    (mended,) = revise(clip, pinned.with_mirrored(True)).walks
    assert (find_stiff(walk), find_stiff(mended)) == ("left", "right")
    assert mended.fit.figure(30).point("right_ankle") == pytest.approx(walk.fit.figure(30).point("left_ankle"), abs=1)
    assert {stride.side for stride in mended.measures.strides if stride.is_near} == {"right"}
    assert find_stiff(studio.analyze(selfie, mirrored=True).walks[0]) == "right"
