"""Which source makes the masks, and what is said when there is no walk."""

import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitviewer.errors import GaitviewerError
from gaitviewer.settings import Settings
from gaitviewer.silhouette import quality
from gaitviewer.silhouette.network import PersonNetwork
from gaitviewer.silhouette.network_crops import segment_with_network
from gaitviewer.silhouette.search import find_walks
from gaitviewer.silhouette.walk import LANDMARKS
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.scene import RenderedClip, Scene


@pytest.fixture(scope="module")
def treadmill(shoot):
    return shoot(Walker(direction="left", treadmill=True), seconds=2.5)


def silhouettes(drawn, walker, spoil=lambda mask: mask, **options):
    footage = RenderedClip(Scene(walker, size=(320, 180), fps=20, **options))
    masks = (spoil(footage.mask(index)) for index in range(len(footage)))
    return footage.truth, find_walks(drawn((np.dstack([mask] * 3) for mask in masks), is_silhouette=True))


def test_a_treadmill_without_the_network_gets_the_cause_and_the_remedy(treadmill):
    result = treadmill.find("auto")
    assert not result.walks
    assert "treadmill" in result.notes[0]
    assert "gaitviewer model" in result.notes[1]
    assert result.network_would_help


def test_auto_takes_the_network_for_a_treadmill(treadmill, network):
    result = treadmill.find("auto")
    (walk,), truth = result.walks, treadmill.footage.truth
    assert (result.source, result.notes, walk.direction, len(walk)) == ("network", (), "left", 50)
    assert treadmill.overlap(walk) > 0.8
    assert np.ptp(walk.step_phase) == pytest.approx(2 * np.ptp(truth.phase), rel=0.04)
    knees = walk.to_picture(walk.landmarks[:, [LANDMARKS.index("left_knee"), LANDMARKS.index("right_knee")], :2])
    true_middle = (truth.joints_px["left_knee"] + truth.joints_px["right_knee"]) / 2
    assert np.abs(knees.mean(axis=1) - true_middle).mean() < 0.03 * truth.height_px[0]


def test_auto_keeps_clean_masks_and_replaces_uncertain_ones(plain, drawn, network):
    scene, _ = plain
    assert scene.find("auto").source == "background"
    assert find_walks(drawn(picture // 8 + 100 for picture in scene.pictures[:36])).source == "network"


def test_the_network_redraws_a_stored_walk(plain, network):
    scene, walk = plain
    redrawn = segment_with_network(walk.section(0, 11))
    assert redrawn.source == "network"
    assert (redrawn.masks != walk.masks[:12]).any()
    assert scene.overlap(redrawn) > 0.8


def test_loading_the_network_prints_nothing(network_file, capfd):
    PersonNetwork(network_file)
    assert capfd.readouterr() == ("", "")


def test_asking_for_a_network_that_is_not_there_says_how_to_get_it(plain):
    with pytest.raises(GaitviewerError, match="gaitviewer model"):
        plain[0].find("network")


def test_coming_at_the_camera_is_a_walk_to_the_network_and_a_true_cause_without(shoot, drawn, network):
    walker = Walker(view_deg=90, middle=(0, 1))
    scene = shoot(walker, seconds=2)
    (walk,) = scene.find("auto").walks
    assert walk.view_deg > 75
    background, given = scene.find("background"), silhouettes(drawn, walker)[1]
    assert not background.walks and not given.walks
    assert "network would help" in background.notes[-1]
    assert "towards or away" in given.notes[0]


def test_walking_from_the_camera_to_the_start_does_not_cost_the_walk_that_follows(drawn):
    away = RenderedClip(Scene(Walker(view_deg=-78, middle=(0, 0.3)), size=(320, 180), fps=20, seconds=3))
    across = RenderedClip(Scene(Walker(middle=(0, 5), start_s=1.5), size=(320, 180), fps=20, seconds=3.5))
    masks = [footage.mask(index) for footage in (away, across) for index in range(len(footage))]
    (walk,) = find_walks(drawn((np.dstack([mask] * 3) for mask in masks), is_silhouette=True)).walks
    assert (walk.first_frame, walk.last_frame) == pytest.approx((90, 129), abs=2)


def test_a_camera_that_moves_forwards_is_named_as_the_cause(drawn):
    hall = cv2.resize(np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8), (640, 360))
    closer = (cv2.getRotationMatrix2D((320, 180), 0, 1.02**index) for index in range(50))
    result = find_walks(drawn(cv2.warpAffine(hall, zoom, (640, 360)) for zoom in closer))
    assert "camera moves forwards" in result.notes[0]
    assert not result.network_would_help


@pytest.mark.parametrize("direction", ["left", "right"])
def test_centred_silhouettes_are_a_walk_on_the_spot(drawn, direction):
    truth, result = silhouettes(drawn, Walker(direction=direction, treadmill=True))
    (walk,) = result.walks
    assert (walk.source, walk.direction, walk.pictures, len(walk)) == ("given", direction, None, 60)
    assert np.ptp(walk.step_phase) == pytest.approx(2 * np.ptp(truth.phase), rel=0.04)


def test_silhouettes_in_pieces_are_one_person(drawn):
    def broken(mask):
        mask[58:62], mask[85:97] = 0, 0
        return mask

    truth, result = silhouettes(drawn, Walker(), broken)
    (walk,) = result.walks
    assert 96 * walk.scales == pytest.approx(truth.height_px, rel=0.04)


def test_someone_who_stands_gives_no_walk(drawn):
    _, result = silhouettes(drawn, Walker(stands_s=((-9, 99),)))
    assert not result.walks
    assert "no steps" in result.notes[0]


def test_less_than_a_step_is_named_as_the_cause(drawn):
    _, result = silhouettes(drawn, Walker(start_s=1, end_s=1.45))
    assert "less than one step" in result.notes[0]


@pytest.mark.parametrize("size", [(40, 90), (120, 50)], ids=["upright", "lying"])
def test_a_box_that_slides_past_is_nobody(plain, drawn, size):
    room = plain[0].footage.empty_scene()
    boxes = (cv2.rectangle(room.copy(), (5 * i, 50, *size), (200, 30, 30), -1) for i in range(40))
    assert not find_walks(drawn(boxes)).walks


@pytest.mark.parametrize(
    ("frames", "shape", "cause"),
    [(30, (90, 160), "nothing moves"), (4, (90, 160), "too short"), (1, (90, 160), "too short"), (30, (8, 9), "small")],
)
def test_blank_brief_and_tiny_clips_say_what_is_wrong(drawn, frames, shape, cause):
    result = find_walks(drawn([np.zeros((*shape, 3), np.uint8)] * frames), Settings())
    assert not result.walks
    assert cause in result.notes[0]
    assert not result.network_would_help


def test_someone_who_crosses_far_behind_a_person_filmed_from_the_front_is_a_passer_by(drawn):
    def render(walker):
        return RenderedClip(Scene(walker, size=(640, 360), fps=20, seconds=2))

    near, far = render(Walker(view_deg=-72, middle=(-1.2, 0))), render(Walker(middle=(3, 7)))
    alone = [np.dstack([far.mask(index)] * 3) for index in range(40)]
    assert len(find_walks(drawn(alone, is_silhouette=True)).walks) == 1
    both = (mask | near.mask(index)[..., None] for index, mask in enumerate(alone))
    result = find_walks(drawn(both, is_silhouette=True))
    assert not result.walks
    assert "towards or away" in result.notes[0]


def test_steps_whose_head_keeps_dropping_are_no_walk(drawn):
    frames = itertools.count()

    def crouch(mask):
        if next(frames) % 20 > 12:
            rows = np.flatnonzero(mask.any(axis=1))
            mask[: rows[0] + len(rows) // 4] = 0
        return mask

    assert not silhouettes(drawn, Walker(), crouch)[1].walks


@pytest.mark.parametrize(("leans_deg", "is_refused"), [((35, 35), False), ((5, 12), False), ((5, 60), True)])
def test_a_steady_stoop_is_a_walk_and_rising_from_a_crouch_is_not(plain, leans_deg, is_refused):
    walk = plain[1]
    landmarks, leans = np.zeros((len(walk), len(LANDMARKS), 3)), np.radians(np.linspace(*leans_deg, len(walk)))
    landmarks[:, :2, :2] = 30 * np.column_stack([np.sin(leans), -np.cos(leans)])[:, None]
    assert quality._is_stooping(replace(walk, landmarks=landmarks)) == is_refused


def test_steps_that_drop_more_steeply_than_stairs_are_no_walk(drawn):
    footage = RenderedClip(Scene(Walker(), size=(320, 180), fps=20, seconds=2))
    for drop_px, walks in ((1, 1), (6, 0)):
        masks = (np.pad(footage.mask(i), ((drop_px * i, drop_px * (40 - i)), (0, 0))) for i in range(40))
        assert len(find_walks(drawn((np.dstack([mask] * 3) for mask in masks), is_silhouette=True)).walks) == walks
