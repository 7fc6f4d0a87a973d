"""The body of one frame as it lies in the picture: what is drawn, and what a hand can move."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import Direction, Point
from gaitviewer.skeleton import PARTS, SIDES, SKELETON, WIDTHS, Segment, Side, list_carried, other_side

JOINTS = tuple(joint.name for joint in SKELETON)
JOINT = {name: index for index, name in enumerate(JOINTS)}

_PART = {part.name: part for part in PARTS}
_HEAD_TO_TRUNK = 0.2  # the head's radius as a part of the trunk's length
_HEAD_NARROWING, _NECK = 0.88, 0.9  # parts of that radius
_HEEL_TO_TRUNK, _TOE_TO_TRUNK = 0.08, 0.05  # radii likewise; from the front, a foot is as broad as its heel
_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 24, endpoint=False)).view(float).reshape(-1, 2)
_THINNEST_PX = 1.0
_SIDE_ON = 0.8  # of `facing`
_TINY = 1e-9
# An ordinary adult in double stance, in body heights from their middle: upper body, front leg, back leg.
_STRIDING = (
    *((0, -0.02), (0.01, -0.33), (0.025, -0.43)),
    *((0, -0.02), (0.09, 0.21), (0.16, 0.445), (0.14, 0.49), (0.27, 0.45)),
    *((0, -0.02), (-0.055, 0.22), (-0.17, 0.43), (-0.22, 0.445), (-0.09, 0.5)),
)
_STRIDING_WIDTHS = (0.13, 0.135, 0.11, 0.07, 0.07, 0.045)


class Part(NamedTuple):
    name: str  # trunk, neck, head, thigh, shank or foot
    side: Side | None
    outline: Floats  # (corners, 2)


@dataclass(frozen=True, eq=False)
class Figure:
    joints: Floats  # (len(JOINTS), 2) picture pixels
    widths_px: Mapping[str, float]  # as seen
    facing: float  # picture x for a unit forwards: 1 facing right, -1 facing left, 0 from the front or back

    @classmethod
    def striding(cls, middle: Point, height_px: float, direction: Direction) -> Self:
        """Return an ordinary adult in double stance, to be dragged onto someone whom the app did not find."""
        facing = 1 if direction == "right" else -1
        widths = dict(zip(WIDTHS, height_px * np.array(_STRIDING_WIDTHS), strict=True))
        return cls(middle + height_px * np.array(_STRIDING) * (facing, 1), widths, facing)

    @property
    def near_side(self) -> Side:
        """Someone who faces the picture's right shows the camera their right side."""
        return "right" if self.facing >= 0 else "left"

    def point(self, joint: str) -> Point:
        x, y = self._at(joint)
        return float(x), float(y)

    def offset(self, joint: str) -> Floats:
        """Return where a joint lies from its parent."""
        return self._at(joint) - self._at(SKELETON[JOINT[joint]].parent or joint)

    def parts(self) -> list[Part]:
        """Return the outlines, furthest first. Each is convex and overlaps the next at their joint."""
        neck, head = self._at("neck"), self._at("head")
        radius = _HEAD_TO_TRUNK * self._measure("trunk")
        upper = [
            Part("trunk", None, self._outline(_PART["trunk"])),
            Part("neck", None, _build_trapezoid(head, neck, _NECK * radius, _NECK * radius)),
            Part("head", None, head + radius * _CIRCLE * (_HEAD_NARROWING, 1)),
        ]
        return [*self._outline_leg(other_side(self.near_side)), *upper, *self._outline_leg(self.near_side)]

    def group_outlines(self) -> dict[Side | None, list[Floats]]:
        """Return the outlines of the upper body, the far leg and the near leg. Each group is drawn as its union."""
        parts, sides = self.parts(), (None, other_side(self.near_side), self.near_side)
        return {side: [part.outline for part in parts if part.side == side] for side in sides}

    def width_handles(self) -> dict[str, Point]:
        """Return a corner for each width, on the near leg. Where two meet at a joint they are on opposite edges."""
        return {
            size.name: (float(x), float(y))
            for part in self._near_links
            for size, (x, y) in zip(part.depths, self._find_corners(part)[::2], strict=True)
        }

    def widened(self, width: str, corner: Point) -> Self:
        """Return the figure with the handle of this width dragged to `corner`."""
        part = next(part for part in self._near_links if any(size.name == width for size in part.depths))
        top, bottom = self._at(part.start), self._at(part.end)
        across = abs(float(np.dot(corner - top, _to_normal(bottom - top))))
        return replace(self, widths_px={**self.widths_px, width: max(2 * across, _THINNEST_PX)})

    def moved(self, dx: float, dy: float) -> Self:
        return replace(self, joints=self.joints + np.array([dx, dy]))

    def scaled(self, factor: float) -> Self:
        """Return the figure larger or smaller about the hip."""
        widths = {name: factor * width for name, width in self.widths_px.items()}
        return replace(self, joints=self._at("hip") + factor * (self.joints - self._at("hip")), widths_px=widths)

    def dragged(self, handle: str, to: Point, keep_lengths: bool) -> Self:
        """Return the figure with one joint exactly at `to`. If lengths are kept, the joints next to it give way."""
        joints, target, joint = self.joints.copy(), np.array(to, float), SKELETON[JOINT[handle]]
        if keep_lengths and joint.is_carried and joint.parent:
            return self._turn_foot(joint.parent, handle, target)
        joints[index_carried(handle)] += target - self._at(handle)
        if not keep_lengths:
            return replace(self, joints=joints)
        if handle == "hip":
            joints[index_carried("neck")] += target - self._at("hip")
        else:
            root = f"{joint.side}_hip" if joint.side else "hip"
            least = most = float(np.linalg.norm(self._at(handle) - self._at(root)))
            if joint.parent != root:
                thigh, shank = self._measure(f"{joint.side}_thigh"), self._measure(f"{joint.side}_shank")
                least, most = abs(thigh - shank), thigh + shank
            gap = target - self._at(root)
            shift = gap - _to_unit(gap) * np.clip(np.linalg.norm(gap), least, most)
            joints[index_carried("hip") + ([] if handle == "neck" else index_carried("neck"))] += shift
        for side in SIDES:
            self._restore_lengths(joints, side, knee_is_placed=handle == f"{side}_knee")
        return replace(self, joints=joints)

    def _turn_foot(self, ankle: str, handle: str, target: Floats) -> Self:
        """Turn the foot about the ankle until heel or toe points at the target; the leg stays as it is."""
        joints, foot = self.joints.copy(), index_carried(ankle)
        before, after = (complex(*_to_unit(point - self._at(ankle))) for point in (self._at(handle), target))
        turned = (joints[foot] - self._at(ankle)) @ (1, 1j) * after / before
        joints[foot] = self._at(ankle) + np.column_stack([turned.real, turned.imag])
        joints[JOINT[handle]] = target
        return replace(self, joints=joints)

    def _restore_lengths(self, joints: Floats, side: Side, knee_is_placed: bool) -> None:
        thigh, shank = self._measure(f"{side}_thigh"), self._measure(f"{side}_shank")
        hip, knee, ankle = (joints[JOINT[f"{side}_{joint}"]] for joint in ("hip", "knee", "ankle"))
        if not knee_is_placed:
            span = float(np.clip(np.linalg.norm(ankle - hip), abs(thigh - shank) + _TINY, thigh + shank + _TINY))
            along = (thigh**2 - shank**2 + span**2) / (2 * span)
            # From the front, a knee bends towards the camera.
            bend = np.clip(self.facing / _SIDE_ON, -1, 1) * np.sqrt(max(thigh**2 - along**2, 0))
            knee[:] = hip + along * _to_unit(ankle - hip) + bend * _to_normal(ankle - hip)
            shank = min(shank, float(np.linalg.norm(ankle - knee)))
        joints[index_carried(f"{side}_ankle")] += knee + shank * _to_unit(ankle - knee) - ankle

    @property
    def _near_links(self) -> list[Segment]:
        return [part for part in PARTS if part.is_link and part.side in (None, self.near_side)]

    def _at(self, joint: str) -> Floats:
        return self.joints[JOINT[joint]]

    def _measure(self, part: str) -> float:
        return float(np.linalg.norm(self._at(_PART[part].start) - self._at(_PART[part].end)))

    def _find_corners(self, part: Segment) -> Floats:
        top_px, bottom_px = (self.widths_px[size.name] for size in part.depths)
        return _build_trapezoid(self._at(part.start), self._at(part.end), top_px, bottom_px)

    def _outline(self, part: Segment) -> Floats:
        """Return the trapezoid with its ends rounded, as the fit has them."""
        top, bottom = self._at(part.start), self._at(part.end)
        axes = np.array([_to_normal(bottom - top), _to_unit(bottom - top)])
        ends = zip((top, bottom), part.depths, part.caps, strict=True)
        return _enclose([end + self.widths_px[size.name] / 2 * (_CIRCLE * (1, cap)) @ axes for end, size, cap in ends])

    def _outline_leg(self, side: Side) -> list[Part]:
        ankle, heel, toe = (self._at(f"{side}_{joint}") for joint in ("ankle", "heel", "toe"))
        side_on, trunk_px = abs(self.facing), self._measure("trunk")
        heel_px, toe_px = (
            trunk_px * _HEEL_TO_TRUNK,
            trunk_px * np.interp(side_on, (0, 1), (_HEEL_TO_TRUNK, _TOE_TO_TRUNK)),
        )
        inwards = side_on * _to_unit(toe - heel) / 2
        discs = ((ankle, heel_px), (heel + heel_px * inwards, heel_px), (toe - toe_px * inwards, toe_px))
        foot = _enclose([centre + radius * _CIRCLE for centre, radius in discs])
        links = [Part(part.kind, side, self._outline(part)) for part in PARTS if part.is_link and part.side == side]
        return [Part("foot", side, foot), *links[::-1]]


def index_carried(joint: str) -> list[int]:
    """Return the rows of this joint and of those that go along with it."""
    return [JOINT[name] for name in list_carried(joint)]


def _to_unit(vector: Floats) -> Floats:
    length = np.linalg.norm(vector)
    return vector / length if length > _TINY else np.array([0.0, 1.0])


def _to_normal(vector: Floats) -> Floats:
    """Return the unit vector to the picture's right of one that points down."""
    x, y = _to_unit(vector)
    return np.array([y, -x])


def _enclose(shapes: list[Floats]) -> Floats:
    """Return the convex hull."""
    return cv2.convexHull(np.concatenate(shapes).astype(np.float32))[:, 0].astype(float)


def _build_trapezoid(top: Floats, bottom: Floats, top_px: float, bottom_px: float) -> Floats:
    half = _to_normal(bottom - top) / 2
    return np.array([top + top_px * half, top - top_px * half, bottom - bottom_px * half, bottom + bottom_px * half])
