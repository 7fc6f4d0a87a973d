"""Compiling the fit's kernels on another core while the first search after an installation compiles its own.

numba compiles one kernel at a time in a process, so this module is run as a second one, which leaves them on disk.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numba  # never a part of it first, which breaks it if another thread is importing it too
import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.fitting import sampler
from gaitviewer.biped.fitting.bands import BAND_COUNT
from gaitviewer.biped.fitting.energy import Likelihood
from gaitviewer.biped.fitting.outline import PART_COUNT
from gaitviewer.biped.fitting.priors import build_flat_prior, build_shape_prior
from gaitviewer.biped.fitting.proposals import SHAPE_STEPS
from gaitviewer.biped.projection import SAGITTAL_SHARE
from gaitviewer.common.progress import Progress
from gaitviewer.detection.thread_pool import count_workers
from gaitviewer.silhouette.walk import CROP_WIDTH

_POLL_S = 0.05
_helpers: list[subprocess.Popen[bytes]] = []  # one at most, however many threads search


class _Starter(numba.core.event.Listener):
    """Starts the other process at the first compilation. numba announces none for a kernel that it has on disk."""

    def on_start(self, happened: object) -> None:
        if not _helpers and not sampler.is_loaded() and count_workers() > 1:
            with suppress(OSError):  # this process then compiles them itself
                command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
                _helpers.append(subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere))

    def on_end(self, happened: object) -> None:
        """Do nothing."""


@contextmanager
def compile_fit_meanwhile(progress: Progress) -> Iterator[None]:
    """Have the sampler compiled by the end of this block, if the block turns out to need compiling itself."""
    with numba.core.event.install_listener("numba:compile", _Starter()):
        yield
    while _helpers and _helpers[0].poll() is None:
        progress(1, "Preparing for this computer")
        time.sleep(_POLL_S)


def run_every_kernel() -> None:
    """Call the sampler's kernels on one empty frame, with the types that a fit gives them."""
    views, shape, poses = np.zeros((1, SAGITTAL_SHARE + 1)), body.SHAPE_MEAN.copy(), np.zeros((1, body.POSE_SIZE))
    covering, one = np.zeros((1, BAND_COUNT, 2, CROP_WIDTH + 2), np.int16), np.ones(1)
    likelihood = Likelihood(covering, covering[:, :, 0].copy(), np.zeros(PART_COUNT), one, 0.0, one, views)
    fit = likelihood, build_flat_prior(1), shape, poses, np.zeros(1, np.int64)
    sampler.score_poses(*fit)
    sampler.sample_poses(*fit, np.ones((1, 2)), 1, 0)
    sampler.sample_shape(*fit, build_shape_prior(shape, 1, 1), SHAPE_STEPS, 1, 1.0, 0)
    sampler.render_parts(views, shape, poses)


if __name__ == "__main__":
    run_every_kernel()
