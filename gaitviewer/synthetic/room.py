"""The hall in which the figures walk, and the camera that films it."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.video.clip import Size

_TEXELS_PER_M = 100
_REPEAT_M, _WALL_M, _FLOOR_M = 12, 6, 6  # the textures' length along the hall, and the wall's and floor's extent


@dataclass(frozen=True, eq=False)
class View:
    """A pinhole camera in one frame. Picture coordinates are continuous: pixel (0, 0) covers 0 to 1."""

    size: Size
    focal_px: float
    position_m: Floats
    matrix: Floats  # (3, 4) from the room to the picture

    @classmethod
    def of(cls, size: Size, focal_px: float, position_m: Floats, yaw_pitch_roll_deg: Floats) -> Self:
        lens = np.array([[focal_px, 0, size[0] / 2], [0, -focal_px, size[1] / 2], [0, 0, 1]])
        turn = Rotation.from_euler("YXZ", yaw_pitch_roll_deg, degrees=True).as_matrix().T
        return cls(size, focal_px, position_m, lens @ np.column_stack([turn, -turn @ position_m]))

    def project(self, points_m: Floats) -> Floats:
        """Return picture x and y, and depth in metres."""
        seen = points_m @ self.matrix[:, :3].T + self.matrix[:, 3]
        depth = np.maximum(seen[..., 2:], 0.2)
        return np.concatenate([seen[..., :2] / depth, depth], -1)


def render_room(view: View, wall_z_m: float) -> Pixels:
    def plane(texture: Pixels, down: tuple[int, int, int], corner_y_m: float) -> Pixels:
        texel = 1 / _TEXELS_PER_M
        to_room = np.array([[texel, 0, 0, 0], [*np.multiply(down, texel), 0], [-50.0, corner_y_m, wall_z_m, 1]]).T
        to_picture = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]]) @ view.matrix @ to_room
        return cv2.warpPerspective(texture, to_picture, view.size, borderMode=cv2.BORDER_WRAP)

    wall, floor = plane(_paint_wall(), (0, -1, 0), _WALL_M), plane(_paint_floor(), (0, 0, -1), 0)
    skirting = np.cross(view.matrix @ (0, 0, wall_z_m, 1), view.matrix @ (1, 0, 0, 0))
    skirting_y = -(skirting[0] * (np.arange(view.size[0]) + 0.5) + skirting[2]) / skirting[1]
    is_floor = np.arange(view.size[1])[:, None] + 0.5 > skirting_y
    return cv2.copyTo(floor, is_floor.view(np.uint8), wall)


def _mottle(height_m: int, colour: tuple[int, int, int], grain: tuple[int, int], strength: float) -> Floats:
    size = (_REPEAT_M * _TEXELS_PER_M, height_m * _TEXELS_PER_M)
    spots = np.random.default_rng(height_m).standard_normal((size[1] // grain[1], size[0] // grain[0]), np.float32)
    return (1 + strength * cv2.resize(spots, size, interpolation=cv2.INTER_CUBIC))[..., None] * np.array(
        colour, np.float32
    )


@cache
def _paint_wall() -> Pixels:
    """Paint plaster over panelling, with tall windows. Rows and columns are centimetres."""
    wall = _mottle(_WALL_M, (226, 222, 212), (6, 6), 0.008)
    wall[-92:] *= (0.8, 0.86, 0.89)
    wall[-92:, ::60] *= 0.88
    wall[-96:-92], wall[-12:] = (240, 238, 232), (132, 138, 142)
    sky = np.linspace((176, 206, 232), (226, 236, 240), 170)[:, None]
    for left in range(30, wall.shape[1], 240):
        wall[-316:-130, left - 6 : left + 126] *= 0.9
        wall[-315:-135, left - 5 : left + 125] = (246, 245, 240)
        wall[-310:-140, left : left + 120] = sky
        wall[-310:-140, left + 58 : left + 62] = wall[-232:-229, left : left + 120] = (246, 245, 240)
    return cv2.convertScaleAbs(cv2.GaussianBlur(wall, (0, 0), 1.0))


@cache
def _paint_floor() -> Pixels:
    """Paint pale boards that run along the hall."""
    floor, random = _mottle(_FLOOR_M, (204, 180, 146), (40, 4), 0.012), np.random.default_rng(0)
    for top in range(0, floor.shape[0], 20):
        boards = np.repeat(random.normal(1, 0.022, floor.shape[1] // 150), 150)
        floor[top : top + 20] *= np.roll(boards, random.integers(150))[:, None]
    return cv2.convertScaleAbs(cv2.GaussianBlur(floor, (0, 0), 1.0, sigmaY=3.0))
