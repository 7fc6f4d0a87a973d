"""MediaPipe's pose networks, run by LiteRT: where people are, and the mask and landmarks of one."""

import struct
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.detection.thread_pool import map_in_threads
from gaitviewer.detection.tracks import Bearing, Detection
from gaitviewer.detection.transforms import clear_outside, resample, transform_points
from gaitviewer.errors import GaitviewerError
from gaitviewer.silhouette.interpreters import Interpreters
from gaitviewer.silhouette.mask_head import split_off_head
from gaitviewer.silhouette.model_file import build_format_error, model_path, network_supported, read_parts, store_model
from gaitviewer.silhouette.network_graph import Graph
from gaitviewer.silhouette.network_trim import trim_sides

BATCH_SIZE = 4  # predictions that run side by side

_INPUT_PX = 256
# Of that square's width, on each side. A wider one costs accuracy, and one below the feet lets the ROI shrink off them.
_TRIMMED_PX = 32
_VIEW_SIZE = _INPUT_PX - 2 * _TRIMMED_PX, _INPUT_PX
_DETECTOR_PX = 224
_DETECTOR_SIZE = _DETECTOR_PX, _DETECTOR_PX
_MASK_PX = 160  # as kept: the body is then a little taller than in a crop
_MASK_SIZE = _VIEW_SIZE[0] * _MASK_PX // _INPUT_PX, _MASK_PX
_MARGIN = 1.25  # round the circle that holds the body, as the network was trained
_SIDE_IN_HEIGHTS = 1.42
_HIP_HEIGHT = 0.51
_OUR_LANDMARKS = [11, 12, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32]  # in the order of LANDMARKS
_POINTS, _CENTRE, _RIM = 39, 33, 34
_HEATMAP_CELL_PX, _HEATMAP_REACH, _CLEAR_PEAK = 4, 3, 0.5
_NETWORK_STATURE_M = 1.65  # of the 3-D body that it gives everyone
_DETECTOR_GRIDS = ((28, 2), (14, 2), (7, 6))  # cells across, and anchors in each
_LEAST_PRESENCE = 0.5
_SAME_PERSON = 0.2  # of an ROI's side; the weaker of two detections this near is suppressed


class ROI(NamedTuple):
    """The square region of interest that the network is shown, centred on the hips."""

    x: float
    y: float
    side: float

    @classmethod
    def from_body(cls, x: float, ground_y: float, height: float) -> "ROI":
        return cls(x, ground_y - _HIP_HEIGHT * height, _SIDE_IN_HEIGHTS * height)

    @property
    def body_height(self) -> float:
        return self.side / _SIDE_IN_HEIGHTS

    def to_picture(self, side_px: int, size: tuple[int, int]) -> Floats:
        """Return the transform from a view of this size, round the middle, in which the ROI's side is so long."""
        step = self.side / side_px
        return np.array([[step, 0, self.x - step * size[0] / 2], [0, step, self.y - step * size[1] / 2], [0, 0, 1]])


class Query(NamedTuple):
    """A frame, and the region of it to run the network on."""

    frame: int
    pixels: Pixels
    from_picture: Floats  # into `pixels`
    roi: ROI


class Prediction(NamedTuple):
    """The network's result for one query."""

    detection: Detection
    roi: ROI  # the one that would have suited this person
    colours: Floats  # (2, 3) the mean above and below the hips


class PersonNetwork:
    """The person detector and the landmark network. Any thread may use it."""

    def __init__(self, file: Path) -> None:
        if not network_supported():
            raise GaitviewerError(f"{file}: The person network's runtime, LiteRT, is not made for this computer.")
        detector, landmarker = read_parts(file)
        try:
            graph, area = Graph(landmarker), _VIEW_SIZE[0] * _VIEW_SIZE[1]
            self._head = split_off_head(graph, _INPUT_PX)
            trim_sides(graph, _TRIMMED_PX)
            self._detectors = Interpreters(detector, _DETECTOR_SIZE, (2254 * 12, 2254))
            self._landmarkers = Interpreters(
                graph.to_bytes(),
                _VIEW_SIZE,
                (5 * _POINTS, 1, self._head.channels * area // 4, _POINTS * area // _HEATMAP_CELL_PX**2, 3 * _POINTS),
            )
        except (ValueError, RuntimeError, LookupError, TypeError, struct.error) as error:
            raise build_format_error(file) from error

    def predict(self, queries: Iterable[Query]) -> list[Prediction | None]:
        """Return the person in the middle of each ROI, if there is one."""
        return list(map_in_threads(self._predict_one, queries, 1))

    def detect(self, pixels: Pixels, from_picture: Floats, within: ROI) -> list[ROI]:
        """Return an ROI for each person, the most confident first."""
        to_picture = within.to_picture(_DETECTOR_PX, _DETECTOR_SIZE)
        view = resample(pixels, from_picture @ to_picture, _DETECTOR_SIZE)
        boxes, scores = self._detectors.run(view.astype(np.float32) / (255 / 2) - 1)
        anchors = np.concatenate(
            [np.repeat((np.indices((n, n))[::-1].reshape(2, -1).T + 0.5) / n, each, 0) for n, each in _DETECTOR_GRIDS]
        )
        people: list[ROI] = []
        for index in sorted(np.flatnonzero(scores > 0), key=lambda index: -scores[index]):
            roi = _build_roi(
                *transform_points(boxes.reshape(-1, 6, 2)[index, 2:4] + _DETECTOR_PX * anchors[index], to_picture)
            )
            if all(abs(roi.x - other.x) > _SAME_PERSON * other.side for other in people):
                people.append(roi)
        return people

    def _predict_one(self, query: Query) -> Prediction | None:
        frame, pixels, from_picture, roi = query
        to_picture = roi.to_picture(_INPUT_PX, _VIEW_SIZE)
        view = resample(pixels, from_picture @ to_picture, _VIEW_SIZE)
        points, presence, features, heatmaps, world_m = self._landmarkers.run(view * np.float32(1 / 255))
        if presence[0] < _LEAST_PRESENCE:
            return None
        points = points.reshape(-1, 5)
        points[:, 0] -= _TRIMMED_PX
        chance = self._head.compute_mask(features.reshape(_INPUT_PX // 2, -1, self._head.channels), points[:_CENTRE, 0])
        to_mask = roi.to_picture(_MASK_PX, _MASK_SIZE)
        mask = cv2.resize(chance, _MASK_SIZE, interpolation=cv2.INTER_AREA)
        clear_outside(mask, from_picture @ to_mask, (pixels.shape[1], pixels.shape[0]))
        mask[mask < 16] = 0
        points[_OUR_LANDMARKS, :2] = _refine_points(points[_OUR_LANDMARKS, :2], heatmaps)
        places = transform_points(points[:, :2], to_picture)
        visibility = 0.5 + 0.5 * np.tanh(points[:, 3] / 2)
        landmarks = np.column_stack([places, visibility])[_OUR_LANDMARKS].astype(np.float32)
        detection = Detection.from_mask(frame, mask, (to_mask[0, 2], to_mask[1, 2]), to_mask[0, 0], landmarks)
        if detection is None:
            return None
        detection = replace(detection, bearing=_find_bearing(world_m.reshape(-1, 3)[_OUR_LANDMARKS]))
        solid, half = (chance[::4, ::4] > 127).view(np.uint8), _INPUT_PX // 8
        colours = [cv2.mean(view[::4, ::4][rows], solid[rows])[:3] for rows in (slice(half), slice(half, None))]
        return Prediction(detection, _build_roi(places[_CENTRE], places[_RIM]), np.array(colours))


def load_network() -> PersonNetwork:
    """Return the installed network, which is loaded once."""
    file = model_path()
    if not file.is_file():
        raise GaitviewerError(f"{file}: The person network is not installed. `gaitviewer model` gets it.")
    return _load_once(file, file.stat().st_mtime_ns)


def install_model(file: Path) -> Path:
    """Install a file that the user has, once it has loaded as the network, and return the copy's path."""
    PersonNetwork(file)
    return store_model(file)


@lru_cache(maxsize=1)
def _load_once(file: Path, version: int) -> PersonNetwork:
    return PersonNetwork(file)


def _refine_points(points: Floats, heatmaps: Floats) -> Floats:
    """Return our landmarks moved to the centre of their heatmaps' nearby peaks, which are the more exact."""
    cell_px, around = _HEATMAP_CELL_PX, np.arange(-_HEATMAP_REACH, _HEATMAP_REACH + 1)
    width, height = np.array(_VIEW_SIZE) // cell_px
    columns, rows = (points.T[..., None] // cell_px + around).astype(int)
    columns, rows, maps = columns.clip(0, width - 1), rows.clip(0, height - 1), heatmaps.reshape(height, width, -1)
    heat = expit(maps[rows[:, :, None], columns[:, None], np.array(_OUR_LANDMARKS)[:, None, None]]) + 1e-9
    centres = np.column_stack([(heat.sum(axis=1) * columns).sum(axis=1), (heat.sum(axis=2) * rows).sum(axis=1)])
    clear = heat.max(axis=(1, 2)) > _CLEAR_PEAK
    return np.where(clear[:, None], cell_px * centres / heat.sum(axis=(1, 2))[:, None], points)


def _find_bearing(world_m: Floats) -> Bearing:
    """Return the way that shoulders and hips face, and how the feet lie, from 3-D landmarks."""
    above = world_m[:, 0] - 1j * world_m[:, 2]
    shoulders, hips, _, *feet = above[::2] - above[1::2]  # from right to left
    return Bearing(complex(1j * (shoulders + hips)), complex(np.mean(feet) / _NETWORK_STATURE_M))


def _build_roi(centre: Floats, rim: Floats) -> ROI:
    return ROI(float(centre[0]), float(centre[1]), 2 * _MARGIN * float(np.linalg.norm(rim - centre)))
