"""One person's walk, as crops in which they are always the same height and mostly face right."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self

import numpy as np

from gaitviewer.common.arrays import Array, Bools, Floats, Ints, Pixels
from gaitviewer.corrections.entries import Direction, PlacedCorrection, Point
from gaitviewer.video.pictures import Pictures

BODY_PX = 96  # from the top of the head to the sole, in every crop
CROP_HEIGHT = 120
CROP_WIDTH = 112  # wide enough for a sprinter's stride
CROP_SIZE = (CROP_WIDTH, CROP_HEIGHT)
GROUND_Y = 108.0
HALF_STRIDE = 0.25  # body heights that the legs reach either side of the trunk
CENTRE_X = CROP_WIDTH / 2  # where the trunk is

# The rows of `Walk.landmarks`.
LANDMARKS = tuple(
    f"{side}_{joint}" for joint in ("shoulder", "hip", "knee", "ankle", "heel", "toe") for side in ("left", "right")
)


# How far apart the legs are; how far the feet are ahead of the trunk; which foot leads.
StepSignal = Literal["spread", "feet", "lead"]
# What covers the limbs all along: a long skirt, a caption or a rail across them, or a second figure.
Obstruction = Literal["", "skirt", "band", "company"]
# Who says how fast it was filmed: the file, nobody, or the user for the whole clip or for these very frames.
RateSource = Literal["file", "assumed", "user", "range"]

_PASSER_BY = 0.5  # of the main person's presence


def is_passer_by(presence: float, main_presence: float) -> bool:
    """Return whether someone is too small or too briefly in view, beside the main person, to be the clip's subject."""
    return presence < _PASSER_BY * main_presence


@dataclass(frozen=True, eq=False)
class Walk:
    """Consecutive frames of a clip. Coordinates are continuous: pixel (0, 0) covers 0 to 1 both ways."""

    first_frame: int
    direction: Direction  # the way the person mostly faces in the picture; crops are mirrored if it is left
    source: str  # what made the masks: a name in `settings.MASK_SOURCES`
    picture_size: tuple[int, int]  # width, height
    focal_px: float  # assumed, since footage does not say
    headings_deg: Floats  # (n,) unwrapped, as the crops show it: 0 facing right, 90 the camera, 180 left
    times_s: Floats  # (n,) from the clip's first frame
    masks: Pixels  # (n, CROP_HEIGHT, CROP_WIDTH) how much of each pixel is the person, 0 to 255
    origins: Floats  # (n, 2) where the crop's (CENTRE_X, GROUND_Y) is in the picture; a smooth path
    scales: Floats  # (n,) picture pixels for each crop pixel; smooth
    camera_shifts: Floats  # (n, 2) how far the scene has moved in the picture; 0 on a tripod, NaN if unknown
    step_phase: Floats  # (n,) in steps, rising; whole numbers where the legs are furthest apart
    seen: Bools  # (n,) False where the person is hidden or merged with another
    pictures: Pictures | None = None  # None for ready-made silhouettes
    landmarks: Floats | None = None  # (n, len(LANDMARKS), 3) a network's crop x, y and visibility; NaN if none
    step_signal: StepSignal = "spread"  # what `step_phase` was read from
    in_sight: Floats | None = None  # (n, 2) the crop's rows at which something cuts the body, or else its own ends
    obstruction: Obstruction = ""
    rate_from: RateSource = "file"
    natural_times_s: Floats | None = None  # (n,) the clock that it was found by, if the clip is slowed or sped up
    zooms: Floats | None = None  # (n,) the focal length against `focal_px`; None if it stays the same
    interpolated: Bools | None = None  # (n,) True where mask and landmarks were made from the frames around
    is_measurable: bool = True  # if not, its step phase means nothing and no body is fitted, but it can be identified

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def last_frame(self) -> int:
        return self.first_frame + len(self) - 1

    @property
    def identity(self) -> tuple[int, int, Point]:
        """What tells this walk from the others of its clip."""
        return self.first_frame, self.last_frame, self.middle(self.first_frame)

    @property
    def facing(self) -> int:
        """The sign of picture x that is forwards."""
        return 1 if self.direction == "right" else -1

    @property
    def is_mirrored(self) -> bool:
        return self.direction == "left"

    @property
    def picture_headings_deg(self) -> Floats:
        """The headings as the picture shows them."""
        return 180 - self.headings_deg if self.is_mirrored else self.headings_deg

    @property
    def view_deg(self) -> float:
        """The usual angle of the heading against the picture plane: 0 from the side, positive when coming closer."""
        views_deg = np.degrees(np.arcsin(np.sin(np.radians(self.headings_deg))))
        return float(np.copysign(np.median(np.abs(views_deg)), views_deg.mean()))

    @property
    def per_frame(self) -> dict[str, Array]:
        """The arrays that have a row for each frame, by name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    @property
    def presence(self) -> float:
        """The walker's area in the picture, summed over frames, in crops."""
        return float(np.sum(self.scales**2))

    @property
    def whole(self) -> Bools:
        """The frames in which the person is seen and the picture's edge cuts off neither leg."""
        room_px = np.minimum(self.origins[:, 0], self.picture_size[0] - self.origins[:, 0])
        return self.seen & (room_px > HALF_STRIDE * BODY_PX * self.scales)

    @property
    def is_cut(self) -> Bools:
        """Whether the head, and the feet, are out of sight: (n, 2)."""
        return np.zeros((len(self), 2), bool) if self.in_sight is None else self.in_sight != (0, CROP_HEIGHT)

    def to_picture(self, points: Floats, index: int | slice = slice(None)) -> Floats:
        """Return crop points in the picture: (k, 2) of one frame, or (n, k, 2) of all."""
        origin, step = self._placement(index)
        return origin + (points - (CENTRE_X, GROUND_Y)) * step

    def to_crop(self, points: Floats, index: int | slice = slice(None)) -> Floats:
        """Return the inverse of `to_picture`."""
        origin, step = self._placement(index)
        return (points - origin) / step + (CENTRE_X, GROUND_Y)

    def _placement(self, index: int | slice) -> tuple[Floats, Floats]:
        return self.origins[index][..., None, :], np.asarray(self.scales[index])[..., None, None] * (self.facing, 1)

    def middle(self, frame: int) -> Point:
        """Return where the person is in the picture, for placing a correction."""
        x, y = self.to_picture(np.array([[CENTRE_X, GROUND_Y - BODY_PX / 2]]), frame - self.first_frame)[0]
        return float(x), float(y)

    def distance_to(self, placed: PlacedCorrection) -> float:
        """Return how far a correction is from this person, in body heights; infinite outside the walk's frames."""
        if not self.first_frame <= placed.frame <= self.last_frame:
            return np.inf
        height_px = BODY_PX * self.scales[placed.frame - self.first_frame]
        return float(np.hypot(*np.subtract(self.middle(placed.frame), placed.at)) / height_px)

    def section(self, first_frame: int, last_frame: int) -> Self:
        """Return the part within these frames of the clip."""
        first_frame = max(first_frame, self.first_frame)
        part = slice(first_frame - self.first_frame, max(last_frame + 1 - self.first_frame, 0))
        cut: dict[str, Any] = {name: values[part] for name, values in self.per_frame.items()}
        pictures = self.pictures and Pictures(self.pictures.compressed[part])
        return replace(self, first_frame=first_frame, pictures=pictures, **cut)

    def select(self, rows: Ints) -> Self:
        """Return these rows as if they were consecutive frames."""
        chosen: dict[str, Any] = {name: values[rows] for name, values in self.per_frame.items()}
        pictures = self.pictures and Pictures(tuple(self.pictures.compressed[row] for row in rows))
        return replace(self, pictures=pictures, **chosen)

    def to_arrays(self) -> dict[str, Array]:
        """Return plain arrays for `numpy.savez`, none of which needs pickling."""
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "pictures"}
        if self.pictures:
            values["pictures"] = np.frombuffer(b"".join(self.pictures.compressed), np.uint8)
            values["picture_ends"] = np.cumsum([len(picture) for picture in self.pictures.compressed])
        return {name: np.asarray(value) for name, value in values.items() if value is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        values: dict[str, Any] = {name: array.item() if array.ndim == 0 else array for name, array in arrays.items()}
        values["picture_size"] = tuple(values["picture_size"].tolist())
        if "pictures" in values:
            parts = np.split(values["pictures"], values.pop("picture_ends")[:-1])
            values["pictures"] = Pictures(tuple(part.tobytes() for part in parts))
        return cls(**values)
