"""Tracking as the five-link paper does it: outwards from the double stance, each frame from the two before."""

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting.appearance import rescale_colours
from gaitviewer.biped.fitting.double_stance import BodyEstimate
from gaitviewer.biped.fitting.likelihood import Observations, add_area_term
from gaitviewer.biped.fitting.priors import (
    build_flat_prior,
)
from gaitviewer.biped.fitting.sampler import render_parts, sample_poses
from gaitviewer.common.arrays import Floats
from gaitviewer.silhouette.walk import Walk

_SCHEDULE = np.column_stack([np.geomspace(6, 0.3, 5), np.geomspace(2.5, 0.7, 5)])
_REPEATS = 9
_USUAL_CHANGE = body.build_pose((3.0, 3.0), {"trunk": 3, "thigh": 8, "shank": 10, "foot": 15}, tilt_deg=2)  # in a frame


def track_frame_by_frame(walk: Walk, views: Floats, stance: BodyEstimate, colours: Floats) -> Floats:
    """Return a pose for every frame, by the paper's equations 7 to 11."""
    poses = np.tile(stance.pose, (len(walk), 1))
    centres = [_find_centre(mask) for mask in walk.masks]
    prior, only = build_flat_prior(1)._replace(spread=_USUAL_CHANGE), np.zeros(1, np.int64)
    for step, end in ((1, len(walk)), (-1, -1)):
        for index in range(stance.row + step, end, step):
            previous = poses[index - step]
            before = previous if index - step == stance.row else poses[index - 2 * step]
            poses[index] = 2 * previous - before
            poses[index, [body.X, body.Y]] = stance.pose[[body.X, body.Y]] + centres[index] - centres[stance.row]
            prior.expected[0] = previous
            observed = Observations(walk, views, slice(index, index + 1))
            if len(colours):
                predicted = render_parts(observed.views, stance.shape, poses[index : index + 1])
                colours = rescale_colours(colours, predicted, observed.pictures)
            likelihood = add_area_term(observed.build_likelihood(colours))
            sample_poses(likelihood, prior, stance.shape, poses[index : index + 1], only, _SCHEDULE, _REPEATS, index)
    return poses


def _find_centre(mask: Floats) -> Floats:
    rows, columns = np.nonzero(mask > 127)
    return np.array([np.median(columns), np.median(rows)]) if len(rows) else np.array(mask.shape[::-1]) / 2
