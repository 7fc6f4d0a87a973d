"""How the fitted legs differ from the silhouette, and what that says of each frame's picture."""

from typing import NamedTuple, Self

import numpy as np

from gaitviewer.biped.fitting.bands import BAND_DEPTH, BAND_Y
from gaitviewer.biped.fitting.likelihood import Observations
from gaitviewer.biped.fitting.sampler import render_parts
from gaitviewer.common.arrays import Array, Bools, Floats
from gaitviewer.silhouette.walk import BODY_PX, GROUND_Y

_LEG_BANDS = slice(int(np.searchsorted(BAND_Y, GROUND_Y - 0.4 * BODY_PX)), None)  # below the hands
_CRISP, _NOISIEST = 0.036, 4.5  # the residual in footage as good as it gets, and how many times worse counts
_EXTRA_SHARE = 0.25  # loose clothes add to a silhouette without hiding where the legs are
_HALF_VISIBLE, _HALF_PURE = 0.12, 0.3
_USUAL_PERCENTILE = 30


class Residuals(NamedTuple):
    """For each frame, in parts of the legs' usual area."""

    missing: Floats  # of the legs, from the silhouette
    extra: Floats  # silhouette that they leave bare
    seen: Bools

    @classmethod
    def of(cls, observed: Observations, shape: Floats, poses: Floats, expected: Floats) -> Self:
        filmed = (np.arange(len(BAND_Y)) < observed.windows[:, 3:])[:, _LEG_BANDS, None]
        legs, usual_legs = (
            filmed & (render_parts(observed.views, shape, these)[:, _LEG_BANDS] > 0) for these in (poses, expected)
        )
        masks = observed.masks[:, _LEG_BANDS] > 127
        model, usual, shown, both = map(_measure_area, (legs, usual_legs, masks, legs & masks))
        # A hidden leg is often fitted behind the other. The silhouette's loss of area still gives it away.
        # An unusual pose loses area too, but leaves nothing unexplained.
        unexplained = model + shown - 2 * both
        lost = np.minimum(usual - shown - np.median(usual - shown), 3 * (unexplained - np.median(unexplained)))
        unit = np.median(model) + 1
        return cls(np.maximum(model - both, lost) / unit, (shown - both) / unit, observed.walk.seen)

    @property
    def visibility(self) -> Floats:
        """Each frame's weight: 1 where as much of the legs shows as usual, and towards 0 where they are hidden."""
        return _to_weight(self.missing, _HALF_VISIBLE * np.sqrt(self.noise_level))

    @property
    def purity(self) -> Floats:
        """Each frame's weight: 1 where as little else shows as usual, towards 0 with blur, shadows or others."""
        return self.seen * _to_weight(self.extra, _HALF_PURE)

    @property
    def noise_level(self) -> float:
        """How many times less than the best footage this says. Other knowledge then counts as much more."""
        return float(np.clip(np.median(self.missing + _EXTRA_SHARE * self.extra) / _CRISP, 1, _NOISIEST))


def _measure_area(pixels: Array) -> Floats:
    return pixels.sum(axis=2, dtype=np.uint8) @ BAND_DEPTH[_LEG_BANDS]


def _to_weight(fault: Floats, half: float) -> Floats:
    return 1 / (1 + (np.maximum(fault - np.percentile(fault, _USUAL_PERCENTILE), 0) / half) ** 3)
