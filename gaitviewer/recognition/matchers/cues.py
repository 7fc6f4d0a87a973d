"""What `combined` knows of a walk: the outline in strips, its relational distribution, and the legs' swing."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Ints, Pixels
from gaitviewer.common.harmonics import build_basis, list_orders, solve_ridge
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.recognition.matchers.motion import compute_leg_angles_deg
from gaitviewer.recognition.matchers.side_view import warp_to_side_view, weigh_by_view
from gaitviewer.skeleton import SIDES
from gaitviewer.sopf.distribution import BINS, compute_distributions

STRIPS = 7  # head, shoulders, chest, hips, thighs, knees and feet: a bag or a coat spoils only some

# Fine in height, which a change of view keeps, and coarse across, which it does not.
_ROWS, _COLUMNS, _DIRECTIONS = 4 * STRIPS, 4, 12
_BODY = np.s_[8:112, 16:96]  # of a crop
_CELL_PX = (2, 4)  # in which edges are counted before they are pooled
_SOBEL_STEP = 8 * 255  # its response, summed across an edge from 0 to 255
_FAINT = 20  # a weaker response is not worth counting
_HARDLY_ANY_PX = 0.01  # of outline in a cell
_LEG_HARMONICS = 4
_RIDGE = 0.02  # keeps a harmonic small where a short walk cannot settle it

# From a span of a walk's usable frames to what they show, (parts, size).
Summary = Callable[[slice], Floats]


class Cue(NamedTuple):
    summarise: Callable[[WalkAnalysis, Ints], Summary]
    size: int  # of each of its parts, which are learnt and scored alone
    weight: float  # of each part
    view_powers: tuple[int, ...]  # for each part: it counts by this power of the cosine of the view's angle


def fit_harmonics(values: Floats, phase: Floats, count: int, weights: Floats | None = None) -> Floats:
    """Return (1 + 2 * count, columns): the mean and harmonics of `values` (n, columns), as root-mean-square sizes."""
    is_wave = list_orders(count) > 0
    design = build_basis(phase, count) * np.where(is_wave, np.sqrt(2), 1)
    weights = np.ones(len(phase)) if weights is None else weights
    return solve_ridge(design, values, weights / weights.sum(), _RIDGE * is_wave)


def _summarise_outline(walk: WalkAnalysis, frames: Ints) -> Summary:
    masks = warp_to_side_view(walk.cleaned, frames)
    lengths = np.array([compute_edge_histogram(mask).ravel() for mask in masks])
    phase, weights = walk.walk.step_phase[frames], weigh_by_view(walk.walk)[frames]

    def summary(span: slice) -> Floats:
        mean, *swing = fit_harmonics(lengths[span], phase[span], 1, weights[span])
        # As in the SoPF, square roots put rare directions on a level with common ones. The swing is scaled to match.
        root = np.sqrt(np.maximum(mean, 0) + _HARDLY_ANY_PX)
        return np.column_stack([root, *(swing / (2 * root))]).reshape(STRIPS, -1)

    return summary


def _summarise_relations(walk: WalkAnalysis, frames: Ints) -> Summary:
    """Summarise the middle of the SoPF trace. It needs no alignment, so it holds where the masks are broken."""
    # The paper's preset takes edges from the picture too, and the clothes' patterns must not count here.
    of_outline = compute_distributions(walk.cleaned) if walk.settings.preset == "paper" else walk.distributions
    roots = np.sqrt(of_outline[frames]).reshape(len(frames), -1)
    phase = walk.walk.step_phase[frames]
    return lambda span: fit_harmonics(roots[span], phase[span], 1)[:1]


def _summarise_legs(walk: WalkAnalysis, frames: Ints) -> Summary:
    """Summarise both legs as one, half a cycle apart, so that it does not matter which was called left."""
    angles = np.stack([compute_leg_angles_deg(walk.fit, side)[frames] for side in SIDES], axis=1)
    phase = walk.fit.phase[frames, None] + (0, 0.5)
    return lambda span: fit_harmonics(np.concatenate(angles[span]), phase[span].ravel(), _LEG_HARMONICS).reshape(1, -1)


def compute_edge_histogram(mask: Pixels) -> Floats:
    """Return (rows, columns, directions): how many outline pixels face each way, near each point of a grid."""
    dx, dy = (part[_BODY].astype(np.float32) for part in cv2.spatialGradient(cv2.GaussianBlur(mask, (5, 5), 1)))
    strength, angle = cv2.cartToPolar(dx, dy)
    y, x = np.nonzero(strength > _FAINT)
    shape = (dx.shape[0] // _CELL_PX[0], dx.shape[1] // _CELL_PX[1], _DIRECTIONS)
    share, direction = np.modf(angle[y, x] * (_DIRECTIONS / (2 * np.pi)))
    counts = np.zeros(np.prod(shape))
    for turn, part in enumerate((1 - share, share)):
        cells = np.ravel_multi_index((y // _CELL_PX[0], x // _CELL_PX[1], direction.astype(int) + turn), shape, "wrap")
        counts += np.bincount(cells, part * strength[y, x] / _SOBEL_STEP, len(counts))
    across = _build_pooling(shape[1], _COLUMNS) @ counts.reshape(shape)
    return np.tensordot(_build_pooling(shape[0], _ROWS), across, 1).astype(np.float32)


def _build_pooling(fine: int, coarse: int) -> Floats:
    """Return overlapping weights, so that an edge which moves a little changes the result a little."""
    apart = np.arange(coarse)[:, None] + 0.5 - (np.arange(fine) + 0.5) * coarse / fine
    return np.exp(-2 * apart**2)


CUES = (
    # Off the side view the ground slopes across the picture, which changes the feet most.
    Cue(_summarise_outline, _ROWS // STRIPS * _COLUMNS * _DIRECTIONS * 3, 0.86 / STRIPS, (0, 0, 0, 0, 0, 1, 4)),
    Cue(_summarise_relations, BINS**2, 0.1, (0,)),
    Cue(_summarise_legs, 3 * (1 + 2 * _LEG_HARMONICS), 0.04, (1,)),
)
