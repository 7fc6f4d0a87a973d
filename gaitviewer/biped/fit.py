"""The fitted body through a walk."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from gaitviewer.biped.figure import Figure
from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.corrections.entries import WIDTHS, Side

Gait = Literal["walk", "run"]

# The five links' elevation from the vertical: forward lean for the trunk, lower end leading for the others.
ANGLES = ("trunk", "left_thigh", "left_shank", "right_thigh", "right_shank")

DOUBTFUL = 0.5  # a frame with less confidence than this deserves a look

_PER_FRAME = ("joints", "sagittal", "angles_deg", "stature_px", "phase", "confidence", "excluded")


@dataclass(frozen=True, eq=False)
class Fit:
    """One row for each frame of the walk. Left and right are the walker's own."""

    first_frame: int
    gait: Gait
    near_side: Side  # the leg nearer the camera
    stance_frame: int  # the clip's frame in which the shape was fitted
    widths: Floats  # (len(WIDTHS),) in body heights
    joints: Floats  # (n, len(JOINTS), 2) picture pixels
    sagittal: Floats  # (n, len(JOINTS), 2) body heights forwards and up from the hip, free of perspective
    angles_deg: Floats  # (n, len(ANGLES)) in the sagittal plane, against a levelled vertical
    stature_px: Floats  # (n,) how tall the person would be in the picture, standing there
    phase: Floats  # (n,) in gait cycles, rising; whole numbers near the left heel strikes
    confidence: Floats  # (n,) 0 to 1
    excluded: Bools  # (n,) by the user

    def __len__(self) -> int:
        return len(self.joints)

    def figure(self, frame: int) -> Figure:
        """The body in this frame of the clip."""
        index = frame - self.first_frame
        widths_px = dict(zip(WIDTHS, (self.widths * self.stature_px[index]).tolist(), strict=True))
        return Figure(self.joints[index], widths_px, self.near_side)

    def angle_deg(self, link: str) -> Floats:
        return self.angles_deg[:, ANGLES.index(link)]

    def hip_deg(self, side: Side) -> Floats:
        """Flexion against the trunk."""
        return self.angle_deg(f"{side}_thigh") + self.angle_deg("trunk")

    def knee_deg(self, side: Side) -> Floats:
        """Flexion."""
        return self.angle_deg(f"{side}_thigh") - self.angle_deg(f"{side}_shank")

    @property
    def doubtful(self) -> Bools:
        return (self.confidence < DOUBTFUL) & ~self.excluded

    def section(self, first_frame: int, last_frame: int) -> Self:
        """The part within these frames of the clip."""
        first_frame = max(first_frame, self.first_frame)
        part = slice(first_frame - self.first_frame, max(last_frame + 1 - self.first_frame, 0))
        cut: dict[str, Any] = {name: getattr(self, name)[part] for name in _PER_FRAME}
        stance_frame = int(np.clip(self.stance_frame, first_frame, last_frame))
        return replace(self, first_frame=first_frame, stance_frame=stance_frame, **cut)
