"""The network's last layers, run around the person alone, against LiteRT's run of the whole network."""

import cv2
import numpy as np
import pytest
from scipy.special import expit

from gaitviewer.silhouette.interpreters import Interpreters
from gaitviewer.silhouette.mask_head import split_network
from gaitviewer.silhouette.model_file import read_parts


@pytest.mark.parametrize("columns", [(0, 255), (128, 128)], ids=["all columns", "a window that must widen"])
def test_the_mask_is_the_whole_networks(plain, network_file, columns):
    walk, model = plain[1], read_parts(network_file)[1]
    widest = np.abs(walk.step_phase - np.round(walk.step_phase.mean())).argmin()
    view = cv2.resize(cv2.copyMakeBorder(walk.pictures[widest], 8, 8, 12, 12, cv2.BORDER_REPLICATE), (256, 256))
    view = view / np.float32(255)
    true = 255 * expit(Interpreters(model, 256, (256**2,)).run(view)[0].reshape(256, 256))
    trunk, head, channels = split_network(model, 256)
    (features,) = Interpreters(trunk, 256, (128**2 * channels,)).run(view)
    assert np.ptp(np.flatnonzero(true.max(axis=0) > 127)) > 70
    assert np.abs(head.compute_mask(features.reshape(128, 128, -1), np.array(columns)) - true).max() < 2
