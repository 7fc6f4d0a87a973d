"""The relational distribution: how far apart two edge pixels are, against how their directions differ."""

import numpy as np

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.common.kernels import kernel
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import BODY_PX, Walk
from gaitviewer.sopf.edges import Edges, find_frame_edges

BINS = 30


def compute_distributions(walk: Walk, preset: Preset = "default") -> Floats:
    """Return each frame's distribution, (n, BINS, BINS). Crops are already scaled by the line-fitted height."""
    distributions = np.empty((len(walk), BINS, BINS), np.float32)
    for index in range(len(walk)):
        distributions[index] = compute_distribution(find_frame_edges(walk, index, preset), BODY_PX)
    return distributions


def compute_distribution(edges: Edges, height_px: float) -> Floats:
    """Return the histogram of all pairs: rows are distance, 0 to the height; columns are turn, 0° to 180°.

    It sums to 1, or is all 0 where there is no pair.
    """
    x, y = np.ascontiguousarray(edges.points.T * (BINS / height_px), np.float32)
    counts = _count_pairs(x, y, (edges.directions_rad * (BINS / np.pi)).astype(np.float32))
    return counts.reshape(BINS, BINS) / max(counts.sum(), 1)


@kernel
def _count_pairs(x: Floats, y: Floats, direction: Floats) -> Ints:
    """Count the pairs, given everything in bins. Finding the bins has its own loop so that it is vectorised."""
    last, turn = np.float32(BINS - 1), np.float32(2 * BINS)
    # Neighbouring pixels fall in the same bin; counting them apart keeps each addition from waiting on the last.
    counts = np.zeros((4, BINS * BINS), np.int32)
    cells = np.zeros(len(x), np.uint16)
    for i in range(len(x)):
        for j in range(i):
            dx, dy, apart = x[j] - x[i], y[j] - y[i], abs(direction[j] - direction[i])
            row = np.int32(min(np.sqrt(dx * dx + dy * dy), last))
            cells[j] = row * BINS + np.int32(min(apart, turn - apart, last))
        for four in range(i // 4):
            for lane in range(4):
                counts[lane, cells[4 * four + lane]] += 1
        for j in range(i - i % 4, i):
            counts[0, cells[j]] += 1
    return counts[0] + counts[1] + counts[2] + counts[3]
