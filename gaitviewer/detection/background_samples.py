"""The frames that a background model learns from. None of them need be empty."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.detection.background import BackgroundModel, BackgroundSample, get_size
from gaitviewer.detection.transforms import transform_points

SAMPLE_COUNT = 15

_SCENE_REACH = 0.3  # of the width: a camera that has moved further gets a new model
_SAMPLE_REACH = 0.55
_NOTICEABLE = 20  # grey levels
_BUSY_QUANTILE = 0.9  # of movement; a jump of exposure counts no more than this
_BY_MOVEMENT = 0.6  # of the samples; the rest are spread by time


def select_static_samples(views: Sequence[BackgroundSample], empty: BackgroundSample | None) -> list[BackgroundSample]:
    """Return the samples for a static camera, among them the picture of the empty scene if there is one."""
    chosen = _spread_evenly(views, _weigh_frames(views))
    # The empty scene gets a majority, which decides the median; the clip's own samples still show what sways.
    return chosen if empty is None else [sample if index % 3 == 2 else empty for index, sample in enumerate(chosen)]


def build_moving_models(first_frame: int, views: Sequence[BackgroundSample], path: Floats) -> Iterator[BackgroundModel]:
    """Yield models that between them cover the views. `path` takes each small picture into the first."""
    size = get_size(views[0].small)
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], float) * size
    steps = [transform_points(corners, np.linalg.solve(before, after)) - corners for before, after in pairwise(path)]
    places = np.cumsum([np.zeros((4, 2)), *steps], axis=0) / size[0]
    weights = _weigh_frames(views)
    start = 0
    while start < len(views):
        beyond = np.flatnonzero(np.abs(places[start:] - places[start]).max(axis=(1, 2)) > _SCENE_REACH)
        stop = start + int(beyond[0]) if len(beyond) else len(views)
        middle = (start + stop) // 2
        to_middle = np.linalg.inv(path[middle]) @ path
        outline = np.concatenate([transform_points(corners, view) for view in to_middle[start:stop]])
        low = np.maximum(np.floor(outline.min(axis=0) + 1e-6), np.negative(size))
        high = np.minimum(np.ceil(outline.max(axis=0) - 1e-6), np.multiply(size, 2))
        to_canvas = np.array([[1, 0, -low[0]], [0, 1, -low[1]], [0, 0, 1]]) @ to_middle
        placed = [view._replace(to_canvas=transform) for view, transform in zip(views, to_canvas, strict=True)]
        near = np.abs(places - places[middle]).max(axis=(1, 2)) <= _SAMPLE_REACH
        frames, canvas = range(first_frame + start, first_frame + stop), (int(high[0] - low[0]), int(high[1] - low[1]))
        yield BackgroundModel(frames, to_canvas[start:stop], _spread_evenly(placed, weights * near), canvas)
        start = stop


def _weigh_frames(views: Sequence[BackgroundSample]) -> Floats:
    """Return weights by time and by movement, so that someone who mostly stands does not become background."""
    tiny = np.stack([view.small[::4, ::4, 1] for view in views]).astype(np.int16)
    movement = (np.abs(np.diff(tiny, axis=0, prepend=tiny[:1])) > _NOTICEABLE).sum(axis=(1, 2))
    movement = np.minimum(movement, np.quantile(movement, _BUSY_QUANTILE)) + 1e-6
    return (1 - _BY_MOVEMENT) / len(views) + _BY_MOVEMENT * movement / movement.sum()


def _spread_evenly(views: Sequence[BackgroundSample], weights: Floats) -> list[BackgroundSample]:
    return [
        views[i]
        for i in np.searchsorted(np.cumsum(weights), (np.arange(SAMPLE_COUNT) + 0.5) / SAMPLE_COUNT * weights.sum())
    ]
