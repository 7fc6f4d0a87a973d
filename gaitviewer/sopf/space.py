"""The Space of Probability Functions: principal components of the distributions' square roots."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.eigen import decompose_symmetric
from gaitviewer.sopf.distribution import BINS

DIMENSIONS = 10  # the paper finds these enough for human motion
_RELATIVE_NOISE, _ABSOLUTE_NOISE = 1e-6, 1e-12  # a smaller eigenvalue is single precision's rounding


@dataclass(frozen=True, eq=False)
class Space:
    """A space in which Euclidean distance rises with the Bhattacharyya distance between distributions."""

    mean: Floats  # (BINS, BINS) of the square roots
    eigen_images: Floats  # (dimensions, BINS, BINS) orthonormal; all 0 where there were too few frames
    eigenvalues: Floats  # (dimensions,) the variance along each, largest first

    @classmethod
    def learn(cls, distributions: Floats, dimensions: int = DIMENSIONS) -> Self:
        """Train the space on the frames of one walk or of many, (n, BINS, BINS)."""
        roots = np.sqrt(distributions.reshape(len(distributions), -1), dtype=np.float32)
        mean = roots.mean(axis=0)
        axes, variances = find_principal_axes(roots - mean, dimensions)
        missing = dimensions - len(axes)
        images = np.pad(axes, ((0, missing), (0, 0))).reshape(dimensions, BINS, BINS)
        return cls(mean.reshape(BINS, BINS), images, np.pad(variances, (0, missing)))

    def project(self, distributions: Floats) -> Floats:
        """Return the trace of these frames, (n, dimensions)."""
        return (np.sqrt(distributions).reshape(-1, BINS**2) - self.mean.ravel()) @ self.eigen_images.reshape(
            -1, BINS**2
        ).T


def find_principal_axes(centred: Floats, most: int) -> tuple[Floats, Floats]:
    """Return up to `most` orthonormal rows along which the rows of `centred` vary most, and their variances.

    It decomposes the smaller of the two Gram matrices, and spares the window scikit-learn's second of import.
    """
    wide = centred.shape[0] < centred.shape[1]
    squares, vectors = decompose_symmetric((centred @ centred.T if wide else centred.T @ centred).astype(np.float64))
    kept = np.flatnonzero(squares > max(_RELATIVE_NOISE * squares[-1], _ABSOLUTE_NOISE))[::-1][:most]
    axes = vectors[:, kept].T.astype(centred.dtype)
    if wide:
        axes = axes @ centred / np.sqrt(squares[kept, None]).astype(centred.dtype)
    # The sign is arbitrary; fixing it keeps a plot from flipping between runs.
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return axes * signs[:, None], squares[kept] / max(len(centred) - 1, 1)
