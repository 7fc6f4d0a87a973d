"""The body of one frame as it lies in the picture: what is drawn, and what a hand can move."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import SIDES, WIDTHS, Direction, Handle, Point, Side, Width, other_side

# "hip" is midway between the two hips, and "head" is its centre.
JOINTS = (
    "hip",
    "neck",
    "head",
    *(f"{side}_{joint}" for side in SIDES for joint in ("hip", "knee", "ankle", "heel", "toe")),
)
JOINT = {name: index for index, name in enumerate(JOINTS)}

_HEAD_TO_TRUNK = 0.2  # the head's radius as a part of the trunk's length
_SOLE_TO_SHANK = 0.1  # heel and toe are on the foot's axis, and the sole is this far below it
_THINNEST_PX = 1.0


class Part(NamedTuple):
    name: str  # trunk, neck, head, thigh, shank or foot
    side: Side | None
    outline: Floats  # (corners, 2)


@dataclass(frozen=True, eq=False)
class Figure:
    joints: Floats  # (len(JOINTS), 2) picture pixels
    widths_px: Mapping[Width, float]
    near_side: Side

    @classmethod
    def striding(cls, middle: Point, height_px: float, direction: Direction) -> Self:
        """An ordinary adult in double stance, to be dragged onto someone whom the app did not find."""
        body = [(0, -0.02), (0.01, -0.33), (0.025, -0.43)]
        front = [(0, -0.02), (0.09, 0.21), (0.16, 0.445), (0.14, 0.49), (0.27, 0.45)]
        back = [(0, -0.02), (-0.055, 0.22), (-0.17, 0.43), (-0.22, 0.445), (-0.09, 0.5)]
        offsets = np.array(body + front + back) * (1 if direction == "right" else -1, 1)
        widths = dict(zip(WIDTHS, height_px * np.array([0.13, 0.135, 0.11, 0.07, 0.07, 0.045]), strict=True))
        return cls(middle + height_px * offsets, widths, direction)

    def point(self, joint: str) -> Point:
        x, y = self.joints[JOINT[joint]]
        return float(x), float(y)

    def parts(self) -> list[Part]:
        """Outlines in the order in which to paint them, furthest first."""
        neck, head = self._at("neck"), self._at("head")
        radius = _HEAD_TO_TRUNK * float(np.linalg.norm(neck - self._at("hip")))
        to_chin = max(float(np.linalg.norm(head - neck)) - 0.9 * radius, _THINNEST_PX)
        around = np.linspace(0, 2 * np.pi, 24, endpoint=False)
        upper = [
            Part("trunk", None, self._trapezoid("trunk", None)),
            Part("neck", None, _trapezoid(neck + _unit(head - neck) * to_chin, neck, 0.8 * radius, radius)),
            Part("head", None, head + radius * np.column_stack([0.88 * np.cos(around), np.sin(around)])),
        ]
        return [*self._leg(other_side(self.near_side)), *upper, *self._leg(self.near_side)]

    def width_handles(self) -> dict[Width, Point]:
        """A corner for each width, on the near leg. Where two meet at a joint they are on opposite edges."""
        corners = {}
        for width in WIDTHS:
            part, end = width.split("_")
            x, y = self._trapezoid(part, self.near_side)[0 if end == "top" else 2]
            corners[width] = (float(x), float(y))
        return corners

    def widened(self, width: Width, corner: Point) -> Self:
        """With the handle of this width dragged to `corner`."""
        top, bottom = self._ends(width.split("_")[0], self.near_side)
        across = abs(float(np.dot(corner - top, _normal(bottom - top))))
        return replace(self, widths_px={**self.widths_px, width: max(2 * across, _THINNEST_PX)})

    def moved(self, dx: float, dy: float) -> Self:
        return replace(self, joints=self.joints + np.array([dx, dy]))

    def scaled(self, factor: float) -> Self:
        """Larger or smaller about the hip."""
        widths = {name: factor * width for name, width in self.widths_px.items()}
        return replace(self, joints=self._at("hip") + factor * (self.joints - self._at("hip")), widths_px=widths)

    def dragged(self, handle: Handle, to: Point, keep_lengths: bool) -> Self:
        """With one joint exactly at `to`. If lengths are kept, the joints next to it give way."""
        joints, target = self.joints.copy(), np.array(to, float)
        side = handle.split("_")[0]
        joints[_carried_with(handle)] += target - self._at(handle)
        if not keep_lengths:
            return replace(self, joints=joints)
        if handle == "hip":
            joints[_carried_with("neck")] += target - self._at("hip")
        else:
            root = "hip" if handle == "neck" else f"{side}_hip"
            least = most = float(np.linalg.norm(self._at(handle) - self._at(root)))
            if handle.endswith("ankle"):
                thigh, shank = self._leg_lengths(side)
                least, most = abs(thigh - shank), thigh + shank
            gap = target - self._at(root)
            shift = gap - _unit(gap) * np.clip(np.linalg.norm(gap), least, most)
            joints[_carried_with("hip") + ([] if handle == "neck" else _carried_with("neck"))] += shift
        for leg in SIDES:
            self._restore_lengths(joints, leg, knee_is_placed=handle == f"{leg}_knee")
        return replace(self, joints=joints)

    def _restore_lengths(self, joints: Floats, side: str, knee_is_placed: bool) -> None:
        thigh, shank = self._leg_lengths(side)
        hip, knee, ankle = (joints[JOINT[f"{side}_{joint}"]] for joint in ("hip", "knee", "ankle"))
        if not knee_is_placed:
            span = float(np.clip(np.linalg.norm(ankle - hip), abs(thigh - shank) + 1e-9, thigh + shank + 1e-9))
            along = (thigh**2 - shank**2 + span**2) / (2 * span)
            forwards = 1 if self.near_side == "right" else -1
            bend = forwards * np.sqrt(max(thigh**2 - along**2, 0))
            knee[:] = hip + along * _unit(ankle - hip) + bend * _normal(ankle - hip)
        joints[_carried_with(f"{side}_ankle")] += knee + shank * _unit(ankle - knee) - ankle

    def _at(self, joint: str) -> Floats:
        return self.joints[JOINT[joint]]

    def _leg_lengths(self, side: str) -> tuple[float, float]:
        thigh, shank = (float(np.linalg.norm(np.subtract(*self._ends(part, side)))) for part in ("thigh", "shank"))
        return thigh, shank

    def _ends(self, part: str, side: str | None) -> tuple[Floats, Floats]:
        top, bottom = {
            "trunk": ("neck", "hip"),
            "thigh": (f"{side}_hip", f"{side}_knee"),
            "shank": (f"{side}_knee", f"{side}_ankle"),
        }[part]
        return self._at(top), self._at(bottom)

    def _trapezoid(self, part: str, side: Side | None) -> Floats:
        top_px, bottom_px = (self.widths_px[width] for width in WIDTHS if width.startswith(part))
        return _trapezoid(*self._ends(part, side), top_px, bottom_px)

    def _leg(self, side: Side) -> list[Part]:
        ankle, heel, toe = (self._at(f"{side}_{joint}") for joint in ("ankle", "heel", "toe"))
        sole = (
            _SOLE_TO_SHANK * self._leg_lengths(side)[1] * _normal(heel - toe) * (1 if self.near_side == "right" else -1)
        )
        foot = np.array([ankle - sole / 2, heel - sole / 2, heel + sole, toe + sole / 2, toe - sole / 3])
        return [Part("foot", side, foot), *(Part(p, side, self._trapezoid(p, side)) for p in ("shank", "thigh"))]


def _carried_with(handle: str) -> list[int]:
    side = handle.split("_")[0]
    carried = {"hip": ["left_hip", "right_hip"], "neck": ["head"], f"{side}_ankle": [f"{side}_heel", f"{side}_toe"]}
    return [JOINT[name] for name in [handle, *carried.get(handle, [])]]


def _unit(vector: Floats) -> Floats:
    length = np.linalg.norm(vector)
    return vector / length if length > 1e-9 else np.array([0.0, 1.0])


def _normal(vector: Floats) -> Floats:
    """To the picture's right of a vector that points down."""
    x, y = _unit(vector)
    return np.array([y, -x])


def _trapezoid(top: Floats, bottom: Floats, top_px: float, bottom_px: float) -> Floats:
    half = _normal(bottom - top) / 2
    return np.array([top + top_px * half, top - top_px * half, bottom - bottom_px * half, bottom + bottom_px * half])
