"""Landmarks and masks from different sources."""

import numpy as np
import pytest

from gaitviewer.settings import Settings
from gaitviewer.silhouette.network_crops import predict_landmarks
from gaitviewer.silhouette.search import find_walks
from gaitviewer.silhouette.walk import BODY_PX, LANDMARKS
from gaitviewer.synthetic.motion import Walker


@pytest.mark.parametrize("direction", ["left", "right"])
def test_the_network_s_landmarks_go_on_background_masks_with_their_true_sides(shoot, network, direction):
    scene = shoot(Walker(direction=direction), seconds=2)
    (walk,) = find_walks(scene.clip(), Settings(silhouettes="background"), landmark_source=predict_landmarks).walks
    (without,) = scene.find().walks
    assert (walk.source, without.landmarks) == ("background", None)
    assert np.array_equal(walk.masks, without.masks)
    names, frames = ("left_ankle", "right_ankle"), slice(walk.first_frame, walk.last_frame + 1)
    found = walk.to_picture(walk.landmarks[:, [LANDMARKS.index(name) for name in names], :2])
    true = np.stack([scene.footage.truth.joints_px[name][frames] for name in names], axis=1)
    assert np.nanmedian(np.linalg.norm(found - true, axis=2)) < 0.05 * BODY_PX * walk.scales.mean()


def test_the_network_s_masks_can_be_had_without_its_landmarks(shoot, network):
    clip = shoot(seconds=1.5).clip()
    (walk,) = find_walks(clip, Settings(silhouettes="network"), landmark_source=lambda walk: None).walks
    assert (walk.source, walk.landmarks) == ("network", None)
