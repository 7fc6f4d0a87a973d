"""A provisional body for the newest picture, from the past alone.

A forward filter finds the phase of the typical cycle that explains the silhouette, and the sampler starts from there.
It takes the view to be from the side, and does not know which leg is which.
"""

from typing import NamedTuple

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.figure import Figure
from gaitviewer.biped.fitting.appearance import NO_COLOURS
from gaitviewer.biped.fitting.energy import Likelihood
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.outline import project_widths
from gaitviewer.biped.fitting.priors import build_cyclic_prior, build_flat_prior
from gaitviewer.biped.fitting.sampler import compute_joints, sample_poses, score_poses
from gaitviewer.biped.fitting.typical_cycle import build_typical_poses
from gaitviewer.biped.projection import compute_views
from gaitviewer.common.arrays import Floats
from gaitviewer.detection.transforms import resample
from gaitviewer.detection.view_angle import assume_focal_px
from gaitviewer.live.crossings import Crossing
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, CROP_SIZE, GROUND_Y, Walk
from gaitviewer.skeleton import WIDTHS
from gaitviewer.sopf.distribution import compute_distributions
from gaitviewer.sopf.space import Space
from gaitviewer.video.clip import Size

_PHASES = np.arange(40) / 40
_RATE_HZ = 0.9  # cycles
_DRIFT = 0.15  # cycles by which the phase strays from that rate in a second
_SLIP = 1e-4  # the chance of any other phase, by which a wrong start is got over
_TEMPERATURE = 40.0  # of the filter: a typical body explains nobody exactly
_SCHEDULE, _REPEATS = np.column_stack([np.geomspace(4, 0.5, 4), np.geomspace(2, 0.8, 4)]), 3
_LOOSENESS, _CYCLE_FRAMES = 0.7, 32
_MEMORY_S = 0.05  # for which a departure from the typical cycle is carried on, which steadies the body
_FEWEST_TRACED, _RELEARN_EVERY = 8, 6  # frames
_MOST_LEARNT = 80


class Provisional(NamedTuple):
    """The walker as far as they have come. The legs are told apart, but not named."""

    figure: Figure  # at the last of `times_s`
    times_s: Floats  # (n,) on the camera's clock
    hips_deg: Floats  # (n, 2) flexion; NaN where the picture's edge cuts the legs
    knees_deg: Floats
    trace: Floats  # (frames of the whole body, 2) in the SoPF of those frames


class ProvisionalTracker:
    """Follows one crossing. It may be given any of its pictures, in order."""

    def __init__(self, crossing: Crossing, picture_size: Size) -> None:
        self.crossing, self._picture_size = crossing, picture_size
        self._typical = build_typical_poses("walk", _PHASES, body.SHAPE_MEAN)
        self._belief, self._phase = np.ones(len(_PHASES)), 0.0
        self._departure = np.zeros(body.POSE_SIZE)
        self._times_s: list[float] = []
        self._flexions_deg: list[Floats] = []
        self._distributions: list[Floats] = []
        self._space: Space | None = None

    def fit_newest(self) -> Provisional:
        time_s, walk = self.crossing.times_s[-1], self._crop()
        elapsed_s = time_s - self._times_s[-1] if self._times_s else 1.0
        views = compute_views(walk)
        likelihood = Observations(walk, views, slice(0, 1)).build_likelihood(NO_COLOURS)
        typical = self._typical[self._filter_phase(likelihood, elapsed_s)]
        poses = (typical + self._departure)[None]
        prior = build_cyclic_prior(typical[None], _CYCLE_FRAMES, _LOOSENESS)
        sample_poses(likelihood, prior, body.SHAPE_MEAN, poses, np.zeros(1, np.int64), _SCHEDULE, _REPEATS, 0)
        self._departure += (poses[0] - typical - self._departure) * (1 - np.exp(-elapsed_s / _MEMORY_S))
        pose = typical + self._departure

        thighs, shanks = pose[body.THIGHS], pose[body.SHANKS]
        flexions_deg = np.degrees([thighs - pose[body.TRUNK], thighs - shanks])
        self._times_s.append(time_s)
        self._flexions_deg.append(np.where(walk.whole[0], flexions_deg, np.nan))
        hips_deg, knees_deg = np.stack(self._flexions_deg, axis=1)
        joints = walk.to_picture(compute_joints(views, body.SHAPE_MEAN, pose[None])[0, :, :2], 0)
        widths_px = dict(zip(WIDTHS, project_widths(views, body.SHAPE_MEAN)[0] * walk.scales[0], strict=True))
        figure = Figure(joints, widths_px, walk.facing)
        return Provisional(figure, np.array(self._times_s), hips_deg, knees_deg, self._extend_trace(walk))

    def _crop(self) -> Walk:
        """Return the newest blob as a walk of one frame."""
        crossing, blob = self.crossing, self.crossing.blobs[-1]
        scale = crossing.height / BODY_PX
        across = crossing.facing * scale
        to_picture = [
            [across, 0, blob.x - across * CENTRE_X],
            [0, scale, crossing.ground - scale * GROUND_Y],
            [0, 0, 1],
        ]
        return Walk(
            first_frame=0,
            direction="right" if crossing.facing > 0 else "left",
            source="background",
            picture_size=self._picture_size,
            focal_px=assume_focal_px(self._picture_size),
            headings_deg=np.zeros(1),
            times_s=np.zeros(1),
            masks=resample(blob.mask, np.linalg.solve(blob.to_picture(), np.array(to_picture, float)), CROP_SIZE)[None],
            origins=np.array([[blob.x, crossing.ground]]),
            scales=np.array([scale]),
            camera_shifts=np.zeros((1, 2)),
            step_phase=np.zeros(1),
            seen=np.ones(1, bool),
        )

    def _filter_phase(self, likelihood: Likelihood, elapsed_s: float) -> int:
        """Return the likeliest of `_PHASES`. Of two that are half a cycle apart, it keeps the legs as they were."""
        strays = _wrap(_PHASES[:, None] - _PHASES - _RATE_HZ * elapsed_s)
        moves = np.exp(-(strays**2) / (2 * _DRIFT**2 * elapsed_s)) + _SLIP
        only = np.zeros(len(_PHASES), np.int64)
        energies = score_poses(likelihood, build_flat_prior(1), body.SHAPE_MEAN, self._typical, only)
        belief = (moves @ self._belief) * np.exp((energies.min() - energies) / _TEMPERATURE)
        self._belief = (belief + np.roll(belief, len(_PHASES) // 2)) / belief.sum()
        is_near = np.abs(_wrap(_PHASES - self._phase - _RATE_HZ * elapsed_s)) <= 1 / 4
        best = int(np.argmax(self._belief * is_near))
        self._phase = _PHASES[best]
        return best

    def _extend_trace(self, walk: Walk) -> Floats:
        if walk.whole[0]:
            self._distributions.append(compute_distributions(walk)[0])
            if len(self._distributions) >= _FEWEST_TRACED and len(self._distributions) % _RELEARN_EVERY == 0:
                self._space = Space.learn(np.array(self._distributions[-_MOST_LEARNT:]), 2)
        return self._space.project(np.array(self._distributions)) if self._space else np.empty((0, 2))


def _wrap(cycles: Floats) -> Floats:
    return (cycles + 1 / 2) % 1 - 1 / 2
