"""The fitted body through a walk."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from gaitviewer.biped.figure import JOINT, Figure
from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.corrections.entries import Gait
from gaitviewer.skeleton import SEGMENTS, SIDES, WIDTHS, Side

ANGLES = tuple(part.name for part in SEGMENTS)

DOUBTFUL = 0.5  # a frame with less confidence than this deserves a look

_BY_JOINT_ANGLE = {(part.side, part.joint_angle): part for part in SEGMENTS}
_SEEN_WITH = {"trunk": ["neck", "head"]} | {
    f"{side}_{link}": [f"{side}_{joint}" for joint in joints]
    for side in SIDES
    for link, joints in (("thigh", ["knee"]), ("foot", ["ankle", "heel", "toe"]))
}


@dataclass(frozen=True, eq=False)
class Fit:
    """One row for each frame of the walk. Left and right are the walker's own.

    The arrays hold the model's estimate in every view. The methods that give angles hold only what the view shows.
    """

    first_frame: int
    gait: Gait
    near_side: Side  # the leg that is mostly nearer the camera
    stance_frame: int  # the clip's frame in which the shape was fitted
    widths_px: Floats  # (n, len(WIDTHS)) as seen
    joints: Floats  # (n, len(JOINTS), 2) picture pixels
    sagittal: Floats  # (n, len(JOINTS), 2) body heights forwards and up from the hip, free of perspective
    lateral: Floats  # (n, len(JOINTS)) body heights to the walker's left of the hip
    angles_deg: Floats  # (n, len(ANGLES)) as `angle_deg` gives them
    headings_deg: Floats  # (n,) unwrapped: 0 facing the picture's right, 90 the camera, 180 the left
    shows_sagittal: Bools  # (n,) False near the front and the back
    shows_frontal: Bools  # (n,) True there
    stature_px: Floats  # (n,) how tall the person would be in the picture, standing there
    phase: Floats  # (n,) in gait cycles, rising; whole numbers near the left heel strikes
    confidence: Floats  # (n,) 0 to 1
    mended: Bools  # (n,) by a pin or an exchange of the legs
    excluded: Bools  # (n,) by the user
    hidden: Bools | None = None  # (n, len(ANGLES)) cut off or covered, so that the estimate is a guess
    mirrored: bool = False  # the picture is, so that someone who faces right shows their left side

    def __len__(self) -> int:
        return len(self.joints)

    def figure(self, frame: int) -> Figure:
        """Return the body in this frame of the clip."""
        index = frame - self.first_frame
        widths_px = dict(zip(WIDTHS, self.widths_px[index].tolist(), strict=True))
        return Figure(self.joints[index], widths_px, float(np.cos(np.radians(self.headings_deg[index]))))

    def is_hidden(self, link: str) -> Bools:
        """Return the frames in which a segment is out of sight."""
        return np.zeros(len(self), bool) if self.hidden is None else self.hidden[:, ANGLES.index(link)]

    @cached_property
    def seen_joints(self) -> Floats:
        """`joints`, with NaN for those that are out of sight."""
        joints = self.joints.copy()
        for link, names in _SEEN_WITH.items():
            joints[np.flatnonzero(self.is_hidden(link))[:, None], [JOINT[name] for name in names]] = np.nan
        return joints

    def angle_deg(self, link: str) -> Floats:
        """Return a segment's sagittal elevation; NaN where the view does not show it.

        The trunk's is its forward lean, a limb's is positive when its lower end leads, and a foot's when toes are up.
        """
        return np.where(self.shows_sagittal & ~self.is_hidden(link), self.angles_deg[:, ANGLES.index(link)], np.nan)

    def joint_deg(self, joint: str, side: Side) -> Floats:
        """Return the flexion of the "hip" or "knee", or the dorsiflexion of the "ankle"; NaN as in `angle_deg`."""
        part = _BY_JOINT_ANGLE[side, joint]
        against = self.angle_deg(str(part.parent)) * (-1 if part.parent == "trunk" else 1)
        return part.sign * (self.angle_deg(part.name) - against)

    def hip_deg(self, side: Side) -> Floats:
        """Return the flexion against the trunk."""
        return self.joint_deg("hip", side)

    def knee_deg(self, side: Side) -> Floats:
        """Return the flexion."""
        return self.joint_deg("knee", side)

    def ankle_deg(self, side: Side) -> Floats:
        """Return the dorsiflexion."""
        return self.joint_deg("ankle", side)

    @cached_property
    def view_deg(self) -> Floats:
        """How far each frame's heading is from straight across the picture, 0 to 90."""
        return np.degrees(np.arcsin(np.abs(np.sin(np.radians(self.headings_deg)))))

    @property
    def doubtful(self) -> Bools:
        return (self.confidence < DOUBTFUL) & ~self.excluded

    def section(self, first_frame: int, last_frame: int) -> Self:
        """Return the part within these frames of the clip."""
        first_frame = max(first_frame, self.first_frame)
        part = slice(first_frame - self.first_frame, max(last_frame + 1 - self.first_frame, 0))
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        cut: dict[str, Any] = {name: value[part] for name, value in values.items() if isinstance(value, np.ndarray)}
        stance_frame = int(np.clip(self.stance_frame, first_frame, last_frame))
        return replace(self, first_frame=first_frame, stance_frame=stance_frame, **cut)


def measure_elevations_deg(sagittal: Floats) -> Floats:
    """Return (n, len(ANGLES)) from joints in the sagittal plane."""
    columns = []
    for part in SEGMENTS:
        forwards, up = (sagittal[:, JOINT[part.end]] - sagittal[:, JOINT[part.start]]).T
        lies_flat, leans = part.kind == "foot", part.parent is None
        columns.append(np.arctan2(up, forwards) if lies_flat else np.arctan2(-forwards if leans else forwards, -up))
    return np.degrees(np.column_stack(columns))
