"""Masks from the background model against the generator's own, in bad light and from a moving camera."""

import cv2
import numpy as np
import pytest
from PIL import Image

from gaitviewer.errors import GaitviewerError
from gaitviewer.silhouette.search import find_walks
from gaitviewer.silhouette.walk import BODY_PX
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import Person


def darkened(picture, where, by):
    return (picture * (1 - by * where[..., None])).astype(np.uint8)


def grey(picture, mask, index):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def wall_shadow_in_grey(picture, mask, index):
    shadow = cv2.GaussianBlur(np.roll(mask, (4, 14), axis=(0, 1)), (0, 0), 7)
    return grey(darkened(picture, shadow * (1 - mask), 0.6), mask, index)


def floor_reflection(picture, mask, index):
    sole = np.flatnonzero(mask.any(axis=1))[-1]
    below = len(picture) - sole - 1
    share = 0.25 * mask[sole : sole - below : -1, :, None]
    picture[sole + 1 :] = picture[sole + 1 :] * (1 - share) + picture[sole : sole - below : -1] * share
    return picture


def low_contrast(picture, mask, index):
    return picture // 4 + 100


def exposure_jump(picture, mask, index):
    return cv2.convertScaleAbs(picture, alpha=0.65 if 20 < index < 40 else 1)


def hunting_focus(picture, mask, index):
    return cv2.GaussianBlur(picture, (0, 0), 1.2) if 20 < index < 35 else picture


def swaying_leaves(picture, mask, index):
    leaves = cv2.resize(np.random.default_rng(0).integers(40, 160, (14, 30, 3), np.uint8), (120, 56))
    behind = 1 - mask[30:86, 100:220, None]
    swayed = np.roll(leaves, round(3 * np.sin(index)), axis=1)
    picture[30:86, 100:220] = picture[30:86, 100:220] * (1 - behind) + swayed * behind
    return picture


def test_an_ordinary_pass_is_outlined_scaled_and_timed(plain):
    scene, walk = plain
    truth = scene.footage.truth
    assert (walk.first_frame, walk.last_frame, walk.direction, walk.source) == (0, 59, "right", "background")
    assert scene.overlap(walk) > 0.92
    assert scene.strays(walk) < 0.04
    assert BODY_PX * walk.scales == pytest.approx(truth.height_px, rel=0.04)
    assert np.ptp(walk.step_phase) == pytest.approx(2 * np.ptp(truth.phase), rel=0.04)
    assert abs(walk.view_deg) < 4
    assert not walk.camera_shifts.any()


@pytest.mark.parametrize(
    "spoil",
    [grey, wall_shadow_in_grey, floor_reflection, low_contrast, exposure_jump, hunting_focus, swaying_leaves],
)
def test_masks_hold_in_spoilt_footage(plain, drawn, spoil):
    scene, _ = plain
    spoilt = (spoil(picture.copy(), scene.footage.mask(i) / 255, i) for i, picture in enumerate(scene.pictures))
    (walk,) = find_walks(drawn(spoilt)).walks
    assert len(walk) >= 57
    assert scene.overlap(walk) > 0.8


@pytest.mark.parametrize(
    "trouble",
    [{"shadow": 0.6}, {"exposure_drift": 0.35, "noise": 5}, {"shake_deg": 0.7}, {"camera": "pan"}],
    ids=lambda trouble: next(iter(trouble)),
)
def test_masks_hold_under_shadow_drift_and_a_moving_camera(shoot, trouble):
    scene = shoot(**trouble)
    (walk,) = scene.find().walks
    assert len(walk) >= 57
    assert scene.overlap(walk) > 0.85


def test_a_picture_of_the_empty_scene_reveals_someone_on_a_treadmill(shoot, tmp_path):
    scene = shoot(Walker(Person(), "left", treadmill=True))
    Image.fromarray(scene.footage.empty_scene()).save(tmp_path / "empty.png")
    (walk,) = scene.find(empty_scene=tmp_path / "empty.png").walks
    assert (len(walk), walk.direction) == (60, "left")
    assert scene.overlap(walk) > 0.9


def test_an_empty_scene_of_another_shape_is_refused(plain, tmp_path):
    Image.new("RGB", (100, 100)).save(tmp_path / "square.png")
    with pytest.raises(GaitviewerError, match=r"square\.png.*shape"):
        plain[0].find(empty_scene=tmp_path / "square.png")
