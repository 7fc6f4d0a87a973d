import cv2
import numpy as np
import pytest

from gaitviewer.storage.stored_walk import decode_walk, encode_walk
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES

DARK = (40, 36, 60)
SLACK = {"cadence_spm": 2, "stride_length_heights": 0.03, "knee_max_deg": 6, "trunk_lean_deg": 3, "stance_pct": 5}


def assert_gives(walk, unspoilt, *keys):
    """These figures are right, and the others absent."""
    for key, slack in SLACK.items():
        right = pytest.approx(unspoilt.measures.mean(key), abs=slack) if key in keys else None
        assert walk.measures.mean(key) == right, key


@pytest.mark.parametrize(
    ("highest", "lowest", "doubt", "given"),
    [
        (1.2, 0.1, "feet out of sight", ("knee_max_deg", "trunk_lean_deg")),
        (0.88, -0.2, "head out of sight", ("knee_max_deg", "trunk_lean_deg", "stance_pct")),
        (0.6, -0.2, "head out of sight", ("knee_max_deg", "stance_pct")),
    ],
)
def test_a_body_runs_out_of_the_picture(studio, unspoilt, highest, lowest, doubt, given):
    rows = slice(studio.row(highest) // 2 * 2, studio.row(lowest) // 2 * 2)
    (walk,) = studio.analyze(picture[rows] for picture in studio.pictures).walks
    assert walk.doubts == (doubt,)
    assert_gives(walk, unspoilt, "cadence_spm", *given)
    assert walk.fit.stature_px.mean() == pytest.approx(studio.footage.truth.height_px.mean(), rel=0.15)


def test_a_wall_hides_the_shins(studio, unspoilt):
    pictures = np.array(studio.pictures)
    pictures[:, studio.row(0.22) :] = 90
    (walk,) = studio.analyze(pictures).walks
    assert walk.doubts == ("feet out of sight",)
    assert_gives(walk, unspoilt, "cadence_spm", "trunk_lean_deg")
    assert walk.frame_table()[["left_knee_deg", "left_ankle_x"]].isna().all(axis=None)
    assert set(walk.event_table().event) == {"heel_strike"}
    assert np.array_equal(decode_walk(encode_walk(walk.walk)).in_sight, walk.walk.in_sight)


def test_a_caption_hides_the_knees(studio, unspoilt):
    pictures = np.array(studio.pictures)
    pictures[:, studio.row(0.33) : studio.row(0.22)] = 0
    (walk,) = studio.analyze(pictures).walks
    assert walk.doubts[0] == "legs partly hidden"
    assert walk.measures.mean("knee_max_deg") is None


def test_a_long_skirt_hides_the_knees(studio, unspoilt):
    def draw(picture, place, frame):
        joints = studio.footage.truth.joints_px
        legs = [joints[f"{side}_{joint}"][frame] for side in ("left", "right") for joint in ("knee", "ankle")]
        hem = [(x + out, min(y, place(0, 0.42)[1])) for x, y in legs for out in (-5, 5)]
        outline = cv2.convexHull(np.array([place(-0.07, -0.05), place(0.07, -0.05), *hem], np.int32))
        cv2.fillConvexPoly(picture, outline, DARK)

    (walk,) = studio.analyze(studio.paint(draw)).walks
    assert walk.doubts[0] == "legs covered"
    assert walk.measures.mean("knee_max_deg") is None
    assert walk.measures.mean("stride_length_heights") == pytest.approx(0.79, abs=0.03)


def draw_stick(picture, place, frame):
    cv2.line(picture, place(0.12, 0), place(0.2 + 0.12 * np.sin(0.29 * frame), 0.53), DARK, 2)


def draw_rollator(picture, place, frame):
    cv2.polylines(
        picture, [np.array([place(0.05, 0.5), place(0.1, 0), place(0.3, 0), place(0.4, 0.5)])], False, DARK, 2
    )
    for ahead in (0.05, 0.4):
        cv2.circle(picture, place(ahead, 0.5), 4, DARK, -1)


@pytest.mark.parametrize("draw", [draw_stick, draw_rollator])
def test_an_aid_spoils_no_figure(studio, unspoilt, draw):
    (walk,) = studio.analyze(studio.paint(draw)).walks
    assert_gives(walk, unspoilt, *SLACK)


def test_a_helper_in_the_outline_withholds_the_angles(studio):
    walks = studio.analyze(studio.shoot((Walker(), Walker(FIGURES["A"], middle=(-0.35, 0.3), seed=3)))[1]).walks
    assert [walk.doubts[-1] for walk in walks] == ["second figure in the outline"]
    assert not any("slow motion" in doubt for doubt in walks[0].doubts)
    assert walks[0].measures.mean("trunk_lean_deg") is None


def test_auto_takes_the_network_to_a_reflection(studio, unspoilt, network):
    pictures = studio.shoot((Walker(), Walker(middle=(0, 2.2))), shadow=0)[1]
    assert studio.analyze(pictures, silhouettes="background").walks[0].measures.mean("knee_max_deg") is None
    assert studio.analyze(pictures).search.source == "network"
