"""What a person has said about a clip: an input to the fit, never overwritten by it.

Everything is in picture pixels and frame numbers, so that it outlives settings and algorithms.
"""

import datetime
from collections.abc import Callable, Iterator
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from gaitviewer.settings import FRAME_RATES, HEIGHTS_M, RateRange
from gaitviewer.skeleton import HANDLES, LINK_ENDS, WIDTHS, Side, mirror_name, other_side

Direction = Literal["left", "right"]
Facing = Literal["left", "right", "camera", "away"]
Gait = Literal["walk", "run"]
AgeGroup = Literal["adult", "child"]
EventKind = Literal["heel_strike", "toe_off"]
AnnotationKind = Literal["angle", "ruler", "arrow", "note"]

POINT_COUNTS: dict[AnnotationKind, int] = {"angle": 3, "ruler": 2, "arrow": 2, "note": 1}
LONGEST_NOTE = 300  # characters

Coordinate = Annotated[float, Field(ge=-100_000, le=100_000)]
Length = Annotated[float, Field(gt=0, le=100_000)]
Frame = Annotated[int, Field(ge=0, le=100_000_000)]
Point = tuple[Coordinate, Coordinate]


def _one_of(names: tuple[str, ...]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"it is none of {', '.join(names)}")
        return name

    return AfterValidator(check)


Handle = Annotated[str, _one_of(HANDLES)]
Width = Annotated[str, _one_of(WIDTHS)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def changed(self, **fields: object) -> Self:
        """Return a checked copy with other values."""
        return self.model_validate(dict(self) | fields)


class PlacedCorrection(_Record):
    """A correction to one walk: that of the person whose middle is `at` this place in this `frame`."""

    frame: Frame
    at: Point


class DrawnBody(PlacedCorrection):
    """The whole body in one frame. It sets the shape for the walk."""

    joints: dict[Handle, Point]
    widths_px: dict[Width, Length]

    @model_validator(mode="after")
    def _check_complete(self) -> Self:
        """Require the five links. Other joints are optional, so that the skeleton can grow."""
        if missing := {*LINK_ENDS, *WIDTHS} - {*self.joints, *self.widths_px}:
            raise ValueError(
                f"a stance gives all six joints and all six widths, but lacks {', '.join(sorted(missing))}"
            )
        return self


class Pin(PlacedCorrection):
    """Joints that the fit must pass through in this frame."""

    joints: dict[Handle, Point] = Field(min_length=1)


_Sided = TypeVar("_Sided", DrawnBody, Pin)


def exchange_sides(placed: _Sided) -> _Sided:
    """Return the same joints, with left called right."""
    return placed.changed(joints={mirror_name(handle): point for handle, point in placed.joints.items()})


class LeadingLeg(PlacedCorrection):
    """Which leg is in front in this frame. It names the legs from `from_frame` on, or in the whole walk."""

    side: Side
    from_frame: Frame | None = None


class Exclusion(PlacedCorrection):
    """Frames from `frame` to `last_frame` that stay on screen but count in no measure or signature."""

    last_frame: Frame


class Cut(PlacedCorrection):
    """Frames taken out of a walk, which trims or deletes it. An empty range splits it."""

    first_frame: Frame
    last_frame: Frame


class MarkedWalk(PlacedCorrection):
    """A walk that was missed, to be followed from this place."""

    height_px: Length
    direction: Direction
    first_frame: Frame | None = None
    last_frame: Frame | None = None


class Override(PlacedCorrection):
    """What the app has judged otherwise: which way the walker faces in this frame, or whether they walk or run."""

    facing: Facing | None = None
    gait: Gait | None = None
    double_stance: bool = False  # the body's shape is to be fitted in this frame


class EventEdit(PlacedCorrection):
    """A heel strike or toe-off added or removed at `moment`, a fractional frame number. A move is one of each."""

    action: Literal["add", "remove"]
    side: Side
    event: EventKind
    moment: float = Field(ge=0)


class OmittedStride(PlacedCorrection):
    """The stride whose middle is at about this frame counts in no mean."""


class Labels(_Record):
    """What a clip shows, for a study. None of it changes the fit."""

    person: str = Field(default="", max_length=200)
    date: datetime.date | None = None
    condition: str = Field(default="", max_length=200)
    examiner: str = Field(default="", max_length=200)
    notes: str = Field(default="", max_length=5000)
    age_group: AgeGroup | None = None  # of the reference bands


class ScaleLine(_Record):
    """A line of known length at the walker's distance."""

    start: Point
    end: Point
    length_m: float = Field(gt=0, le=1000)


class Annotation(_Record):
    """Something drawn or written on a range of frames. It belongs to no walk, and changes no result."""

    kind: AnnotationKind
    first_frame: Frame
    last_frame: Frame
    points: tuple[Point, ...]  # an angle's vertex is the second, and an arrow's tip the last
    text: str = Field(default="", max_length=LONGEST_NOTE)

    @model_validator(mode="after")
    def _check_complete(self) -> Self:
        if len(self.points) != POINT_COUNTS[self.kind]:
            raise ValueError(f"the {self.kind} has {len(self.points)} points instead of {POINT_COUNTS[self.kind]}")
        if self.last_frame < self.first_frame:
            raise ValueError(f"the {self.kind} ends before it starts")
        return self


_PLACED_FIELDS = (
    "stances",
    "pins",
    "leading_legs",
    "exclusions",
    "cuts",
    "marked_walks",
    "overrides",
    "events",
    "omitted_strides",
)


class Corrections(_Record):
    """All that a person has said about a clip. It is immutable, so that undo and background fits can keep it."""

    stances: tuple[DrawnBody, ...] = ()
    pins: tuple[Pin, ...] = ()
    leading_legs: tuple[LeadingLeg, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    cuts: tuple[Cut, ...] = ()
    marked_walks: tuple[MarkedWalk, ...] = ()
    overrides: tuple[Override, ...] = ()
    events: tuple[EventEdit, ...] = ()
    omitted_strides: tuple[OmittedStride, ...] = ()
    fps: float | None = Field(default=None, ge=FRAME_RATES[0], le=FRAME_RATES[1])
    fps_ranges: tuple[Annotated[RateRange, AfterValidator(RateRange.check)], ...] = ()
    mirrored: bool = False  # as a selfie camera films
    height_m: float | None = Field(default=None, ge=HEIGHTS_M[0], le=HEIGHTS_M[1])
    scale_line: ScaleLine | None = None
    empty_scene: str | None = None  # a picture's path, relative to the clip's folder
    reviewed: bool = False
    labels: Labels = Labels()
    annotations: tuple[Annotation, ...] = ()

    def annotations_in(self, first_frame: int, last_frame: int) -> list[Annotation]:
        """Return those that show in any of these frames."""
        return [each for each in self.annotations if each.first_frame <= last_frame and first_frame <= each.last_frame]

    def placed(self) -> Iterator[PlacedCorrection]:
        for name in _PLACED_FIELDS:
            yield from getattr(self, name)

    def with_mirrored(self, mirrored: bool) -> Self:
        """Return these for a clip that is mirrored, or is not. What was placed on a leg stays on it, renamed."""
        if mirrored == self.mirrored:
            return self
        return self.changed(
            mirrored=mirrored,
            stances=tuple(map(exchange_sides, self.stances)),
            pins=tuple(map(exchange_sides, self.pins)),
            leading_legs=tuple(said.changed(side=other_side(said.side)) for said in self.leading_legs),
            events=tuple(edit.changed(side=other_side(edit.side)) for edit in self.events),
        )

    def without_labels(self) -> Self:
        return self.model_copy(update={"labels": Labels()})

    def keeping(self, wanted: Callable[[PlacedCorrection], bool]) -> Self:
        """Return a copy with only the wanted placed corrections, and all that concerns the clip as a whole."""
        return self.model_copy(update={name: tuple(filter(wanted, getattr(self, name))) for name in _PLACED_FIELDS})


NO_CORRECTIONS = Corrections()
