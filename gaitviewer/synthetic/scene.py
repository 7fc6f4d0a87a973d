"""Filming a scene: its pictures, its masks, and the truth about everyone in it.

RenderedClip(Scene(Walker(FIGURES["B"], "left"), seconds=2)).write(path)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter1d

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.synthetic.body import build_capsules, paint
from gaitviewer.synthetic.motion import Motion, Walker, move
from gaitviewer.synthetic.room import View, render_room
from gaitviewer.video.clip import Size
from gaitviewer.video.writer import write_video

_CAMERA_HEIGHT_M = 1.0
_WALL_BEHIND_M = 2.0
_LIGHT = np.array([-0.45, -0.6, 0.66])  # in the picture: from the upper left, in front
_SHADOW_PER_M = np.array([0.5, -1, 0.4])  # from a point to its shadow, for each metre of its height
_FINE = 2  # bodies are painted this much larger, for smooth edges
_OCCLUDER = (112, 118, 126)


@dataclass(frozen=True)
class Damage:
    """Something wrong with a part of the picture for a while."""

    kind: Literal["occluder", "hole", "blur"]  # a thing in front; the room showing through the body; a smear
    box: tuple[float, float, float, float] = (0, 0, 1, 1)  # left, top, right and bottom, as parts of the picture
    start_s: float = 0
    end_s: float = np.inf


@dataclass(frozen=True)
class Scene:
    walkers: Walker | tuple[Walker, ...] = Walker()  # noqa: RUF009  it is frozen
    seconds: float = 3.0
    fps: float = 30
    size: Size = (480, 270)
    distance_m: float = 4.5
    field_deg: float = 62  # across the picture's longer side
    camera: Literal["still", "pan", "follow"] = "still"  # the last two keep the first walker in the middle
    shake_deg: float = 0
    roll_deg: float = 0
    shadow: float = 0.25  # how much light it takes
    noise: float = 1.5  # grey levels
    exposure_drift: float = 0  # the part by which the picture brightens from start to end
    damage: tuple[Damage, ...] = ()


@dataclass(frozen=True, eq=False)
class Truth(Motion):
    """A walker's motion, and where it is in the picture."""

    joints_px: dict[str, Floats]  # (n, 2)
    height_px: Floats  # how tall the person would be in the picture, standing there
    view_deg: Floats  # between the line of sight and the side view, seen from above: 0 to 90


class RenderedClip:
    """Frames are drawn when asked for, so a long scene takes little memory."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.times_s = np.arange(round(scene.seconds * scene.fps)) / scene.fps
        self.walkers = scene.walkers if isinstance(scene.walkers, tuple) else (scene.walkers,)
        motions = [move(walker, self.times_s) for walker in self.walkers]
        self._views = _place_camera(scene, motions, len(self))
        self.truths = tuple(self._project_motion(*pair) for pair in zip(self.walkers, motions, strict=True))
        self._bodies = [
            build_capsules(walker.person, motion) for walker, motion in zip(self.walkers, motions, strict=True)
        ]
        self._wall_z_m = _WALL_BEHIND_M + max((m.joints_m["hip"][m.present, 2].max() for m in motions), default=0)

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def truth(self) -> Truth:
        """The first walker's truth."""
        return self.truths[0]

    def frames(self) -> Iterator[Pixels]:
        return map(self.frame, range(len(self)))

    def frame(self, index: int) -> Pixels:
        scene, room = self.scene, self.empty_scene(index)
        picture = room.copy()
        for walker in self._order_far_to_near(index):
            self._cast_shadow(picture, index, walker)
        for walker in self._order_far_to_near(index):
            place, body = self._paint_walker(index, walker)
            if body.size:
                picture[place] = body[..., :3] + picture[place] * (1 - body[..., 3:] / np.float32(255))
        for damage in scene.damage:
            if damage.start_s <= self.times_s[index] <= damage.end_s:
                spoil(picture, room, damage)
        row, column = np.random.default_rng(index).integers(64, size=2)
        grain = self._grain[row : row + scene.size[1], column : column + scene.size[0]]
        return cv2.addWeighted(picture, 1 + scene.exposure_drift * index / len(self), grain, 1, -128)

    def mask(self, index: int, walker: int | None = None) -> Pixels:
        """Return how much of each pixel is this walker, or anybody, 0 to 255, as if nothing were in the way."""
        mask = np.zeros(self.scene.size[::-1], np.uint8)
        for present in self._order_far_to_near(index):
            if walker in (None, present):
                place, body = self._paint_walker(index, present)
                mask[place] = np.maximum(mask[place], body[..., 3])
        return mask

    def empty_scene(self, index: int = 0) -> Pixels:
        is_still = self.scene.camera == "still" and not self.scene.shake_deg
        return self._still_room if is_still else render_room(self._views[index], self._wall_z_m)

    def write(self, path: Path, crf: int = 18, preset: str = "veryfast") -> Path:
        """Write the scene as an MP4."""
        write_video(path, self.frames(), self.times_s, crf, preset)
        return path

    def write_silhouettes(self, folder: Path) -> Path:
        """Write a folder of masks, which is read at 25 frames/s unless told otherwise."""
        folder.mkdir(parents=True, exist_ok=True)
        for index in range(len(self)):
            Image.fromarray(self.mask(index) > 127).save(folder / f"{index:04}.png")
        return folder

    @cached_property
    def _still_room(self) -> Pixels:
        return render_room(self._views[0], self._wall_z_m)

    @cached_property
    def _grain(self) -> Pixels:
        width, height = self.scene.size
        noise = np.random.default_rng(0).standard_normal((height + 64, width + 64, 3), np.float32)
        return cv2.convertScaleAbs(noise * self.scene.noise + 128)

    def _project_motion(self, walker: Walker, motion: Motion) -> Truth:
        joints = np.stack(list(motion.joints_m.values()), 1)
        seen = np.stack([view.project(points) for view, points in zip(self._views, joints, strict=True)], 1)
        projected = dict(zip(motion.joints_m, seen, strict=True))
        height_px = self._views[0].focal_px * walker.person.height_m / projected["hip"][:, 2]
        sight = (motion.joints_m["hip"] - [view.position_m for view in self._views]) * (1, 0, 1)
        along = np.abs(np.sum(sight * motion.forwards, 1)) / np.linalg.norm(sight, axis=1)
        joints_px = {name: at[:, :2] for name, at in projected.items()}
        return Truth(
            **vars(motion), joints_px=joints_px, height_px=height_px, view_deg=np.degrees(np.arcsin(along.clip(0, 1)))
        )

    def _order_far_to_near(self, index: int) -> list[int]:
        present = [number for number, truth in enumerate(self.truths) if truth.present[index]]
        return sorted(present, key=lambda number: -self.truths[number].joints_m["hip"][index, 2])

    def _project(self, index: int, ends_m: Floats) -> tuple[tuple[slice, slice], Floats]:
        """Return the part of the picture that capsules cover, and the capsules in its pixels."""
        view = self._views[index]
        seen = view.project(ends_m[..., :3])
        radii = view.focal_px * ends_m[..., 3:] / seen[..., 2:]
        margin = 2 * radii.max()
        left, top = np.clip(seen[..., :2].min((0, 1)) - margin, 0, view.size).astype(int)
        right, bottom = np.clip(seen[..., :2].max((0, 1)) + margin, 0, view.size).astype(int)
        ends = np.concatenate([(seen - (left, top, 0)) * (1, 1, view.focal_px / seen[..., 2].mean()), radii], -1)
        return (slice(top, bottom), slice(left, right)), ends

    def _paint_walker(self, index: int, walker: int) -> tuple[tuple[slice, slice], Pixels]:
        ends_m, colours = self._bodies[walker]
        place, ends = self._project(index, ends_m[index])
        height, width = (part.stop - part.start for part in place)
        canvas = np.zeros((_FINE * height, _FINE * width, 4), np.uint8)
        if not canvas.size:
            return place, canvas[:height, :width]
        paint(canvas, _FINE * ends, colours, _LIGHT)
        return place, cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA)

    def _cast_shadow(self, picture: Pixels, index: int, walker: int) -> None:
        ends_m = self._bodies[walker][0][index].copy()
        ends_m[..., :3] += ends_m[..., 1:2] * _SHADOW_PER_M
        place, ends = self._project(index, ends_m)
        shadow: Pixels = np.zeros(picture[place].shape, np.uint8)
        if shadow.size and self.scene.shadow:
            for (start, end), radius in zip((16 * ends[..., :2]).astype(int), ends[..., 3].mean(1), strict=True):
                cv2.line(shadow, start.tolist(), end.tolist(), (255, 255, 255), max(round(0.7 * radius), 1), shift=4)
            shadow = cv2.GaussianBlur(shadow, (0, 0), 0.3 * ends[..., 3].mean())
            picture[place] -= cv2.multiply(picture[place], shadow, scale=self.scene.shadow / 255)


def _place_camera(scene: Scene, motions: list[Motion], frames: int) -> list[View]:
    positions_m = np.tile([0, _CAMERA_HEIGHT_M, -scene.distance_m], (frames, 1))
    shake = gaussian_filter1d(np.random.default_rng(1).standard_normal((frames, 3)), scene.fps / 10, axis=0)
    angles_deg = scene.shake_deg * shake / shake.std() + (0, 0, scene.roll_deg)
    if scene.camera != "still":
        x_m, _, z_m = gaussian_filter1d(motions[0].joints_m["hip"], scene.fps / 4, axis=0, mode="nearest").T
        if scene.camera == "pan":
            angles_deg[:, 0] += np.degrees(np.arctan2(x_m, z_m + scene.distance_m))
        else:
            positions_m[:, 0] = x_m
    focal_px = max(scene.size) / 2 / np.tan(np.radians(scene.field_deg / 2))
    return [View.of(scene.size, focal_px, *pose) for pose in zip(positions_m, angles_deg, strict=True)]


def spoil(picture: Pixels, room: Pixels, damage: Damage) -> None:
    height, width = picture.shape[:2]
    left, top, right, bottom = (np.clip(damage.box, 0, 1) * (width, height, width, height)).round().astype(int)
    place = slice(top, bottom), slice(left, right)
    if damage.kind == "blur":
        picture[place] = cv2.blur(picture, (width // 16, height // 40))[place]
    else:
        picture[place] = room[place] if damage.kind == "hole" else _OCCLUDER
