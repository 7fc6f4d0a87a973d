"""The network as it is run, trimmed and with its last layers around the person alone, against the whole of it."""

import cv2
import numpy as np
import pytest
from scipy.special import expit

from gaitviewer.detection.transforms import resample
from gaitviewer.silhouette.interpreters import Interpreters
from gaitviewer.silhouette.mask_head import split_off_head
from gaitviewer.silhouette.model_file import read_parts
from gaitviewer.silhouette.network import ROI, PersonNetwork, Query
from gaitviewer.silhouette.network_graph import Graph
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, GROUND_Y


@pytest.fixture(scope="module")
def striding(plain, network_file):
    """A square picture of a walker with the legs apart, and the whole network's mask and landmarks in it."""
    walk, roi = plain[1], ROI.from_body(CENTRE_X, GROUND_Y, BODY_PX)
    widest = np.abs(walk.step_phase - np.round(walk.step_phase.mean())).argmin()
    to_crop, flags = roi.to_picture(256, (256, 256))[:2], cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    view = cv2.warpAffine(walk.pictures[widest], to_crop, (256, 256), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    odds, points = Interpreters(read_parts(network_file)[1], (256, 256), (256**2, 195)).run(view / np.float32(255))
    mask = 255 * expit(odds.reshape(256, 256))
    assert np.ptp(np.flatnonzero(mask.max(axis=0) > 127)) > 70
    return view, mask, points.reshape(-1, 5)[:, :2]


@pytest.mark.parametrize("columns", [(0, 255), (128, 128)], ids=["all columns", "a window that must widen"])
def test_the_heads_mask_is_the_whole_networks(striding, network_file, columns):
    view, true, _ = striding
    graph = Graph(read_parts(network_file)[1])
    head = split_off_head(graph, 256)
    (features,) = Interpreters(graph.to_bytes(), (256, 256), (128**2 * head.channels,)).run(view / np.float32(255))
    assert np.abs(head.compute_mask(features.reshape(128, 128, -1), np.array(columns)) - true).max() < 2


def test_the_trimmed_network_puts_the_person_where_the_whole_one_does(striding, network_file):
    view, true, points = striding
    ((detection, roi, _),) = PersonNetwork(network_file).predict([Query(0, view, np.eye(3), ROI(128, 128, 256))])
    mask = resample(detection.mask, np.linalg.inv(detection.to_picture()), (256, 256))
    assert np.minimum(mask, true).sum() / np.maximum(mask, true).sum() > 0.9
    assert (roi.x, roi.y) == pytest.approx(points[33], abs=2)
    assert detection.landmarks[:, :2].mean(axis=0) == pytest.approx(
        points[[11, 12, *range(23, 33)]].mean(axis=0), abs=3
    )
