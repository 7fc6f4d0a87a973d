"""The skeleton as one table. Kinematics, outlines, limits, handles, colours and export columns all follow from it.

It stands above the other packages because corrections name its joints. A side's colour is the theme's or the page's.
"""

from typing import Literal, NamedTuple, Self

Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")


class Size(NamedTuple):
    """A length that is fitted for each walker, in body heights.

    Lengths follow Drillis and Contini's proportions, as Winter gives them; widths are those of clothed adults.
    """

    name: str
    mean: float
    sd: float
    youth: float = 0.0  # what is added for a four-year-old
    factor: float = 1.0

    def times(self, factor: float) -> Self:
        return self._replace(factor=factor)


class Joint(NamedTuple):
    """A point that lies `forward` and `down` from its parent while its segment is upright, or its foot flat."""

    name: str
    parent: str | None = None
    segment: str | None = None  # whose angle turns it about its parent
    forward: Size | None = None
    down: Size | None = None
    outward: float = 0.0  # from the midline, in halves of the distance between the hips
    is_carried: bool = False  # it goes along when its parent is dragged
    is_handle: bool = False  # a hand can move it, and the frames' table has its columns
    landmark_pull: float = 0.0  # how far a network's landmark of this name is believed
    side: Side | None = None


class Segment(NamedTuple):
    """A part of the body: a trapezoid with rounded ends between two joints."""

    name: str
    start: str
    end: str
    depths: tuple[Size, Size]  # at its start and end, seen from the side
    caps: tuple[float, float]  # how far each end bulges, as a part of half its width
    breadths: tuple[Size, Size] | None = None  # seen from the front, if it is not round
    limits_deg: tuple[float, float] | None = None  # of its joint angle; None if it does not turn by itself
    parent: str | None = None  # the segment against which that angle is taken, if not the vertical
    joint_angle: str | None = None
    sign: int = 1  # of that angle, as the segment's far end swings forwards
    is_link: bool = False  # one of the paper's five, whose widths a hand can set
    side: Side | None = None

    @property
    def kind(self) -> str:
        """The name without its side."""
        return self.name.removeprefix(f"{self.side}_")


_TRUNK, _THIGH = Size("trunk", 0.303, 0.020, 0.01), Size("thigh", 0.241, 0.014, -0.025)
_SHANK, _FOOT_DROP = Size("shank", 0.243, 0.014, -0.027), Size("foot_drop", 0.016, 0.007)
_HEAD_UP, _HEAD_FORWARD = Size("head_up", 0.105, 0.015, 0.022), Size("head_forward", 0.020, 0.020)
_HEEL_BACK, _TOE_FORWARD = Size("heel_back", 0.032, 0.008), Size("toe_forward", 0.120, 0.020)
_HEAD_RADIUS, _FOOT_BREADTH = Size("head_radius", 0.060, 0.008, 0.02), Size("foot_breadth", 0.052, 0.008)

# "hip" is midway between the two hips, and "head" is its centre.
_UPPER_JOINTS = (
    Joint("hip", is_handle=True),
    Joint("neck", "hip", "trunk", down=_TRUNK.times(-1), is_handle=True),
    Joint("head", "neck", "trunk", _HEAD_FORWARD, _HEAD_UP.times(-1), is_carried=True),
)
# The feet come down nearer the midline than the hips are.
_LEG_JOINTS = (
    Joint("{}_hip", "hip", outward=1.0, is_carried=True, landmark_pull=0.2),
    Joint("{}_knee", "{}_hip", "{}_thigh", None, _THIGH, 0.85, is_handle=True, landmark_pull=1.0),
    Joint("{}_ankle", "{}_knee", "{}_shank", None, _SHANK, 0.7, is_handle=True, landmark_pull=1.0),
    Joint("{}_heel", "{}_ankle", "{}_foot", _HEEL_BACK.times(-1), _FOOT_DROP, 0.7, True, True, 0.3),
    Joint("{}_toe", "{}_ankle", "{}_foot", _TOE_FORWARD, _FOOT_DROP, 0.8, True, True, 0.3),
)
_UPPER_SEGMENTS = (
    Segment(
        *("trunk", "neck", "hip", (Size("trunk_top", 0.125, 0.025), Size("trunk_bottom", 0.135, 0.025)), (0.5, 0.6)),
        breadths=(Size("shoulder_breadth", 0.22, 0.025), Size("pelvis_breadth", 0.22, 0.025)),
        limits_deg=(-25, 60),
        sign=-1,
        is_link=True,
    ),
    Segment("head", "head", "neck", (_HEAD_RADIUS.times(1.8), _HEAD_RADIUS), (1.25, 0.1)),
)
_LEG_SEGMENTS = (
    Segment(
        *("{}_thigh", "{}_hip", "{}_knee", (Size("thigh_top", 0.105, 0.018), Size("thigh_bottom", 0.072, 0.014))),
        caps=(1, 1),
        limits_deg=(-50, 130),
        parent="trunk",
        joint_angle="hip",
        is_link=True,
    ),
    Segment(
        *("{}_shank", "{}_knee", "{}_ankle", (Size("shank_top", 0.072, 0.014), Size("shank_bottom", 0.050, 0.014))),
        caps=(0.3, 0.3),
        limits_deg=(-8, 150),
        parent="{}_thigh",
        joint_angle="knee",
        sign=-1,
        is_link=True,
    ),
    Segment(
        *("{}_foot", "{}_heel", "{}_toe", (Size("heel_depth", 0.052, 0.007), Size("toe_depth", 0.030, 0.008))),
        caps=(0.3, 0.3),
        breadths=(_FOOT_BREADTH, _FOOT_BREADTH),
        limits_deg=(-75, 45),
        parent="{}_shank",
        joint_angle="ankle",
    ),
)


def _fill_in(row: Joint | Segment, side: Side) -> list:
    return [value.format(side) if isinstance(value, str) else value for value in row._replace(side=side)]


SKELETON = (*_UPPER_JOINTS, *(Joint(*_fill_in(row, side)) for side in SIDES for row in _LEG_JOINTS))
PARTS = (*_UPPER_SEGMENTS, *(Segment(*_fill_in(row, side)) for side in SIDES for row in _LEG_SEGMENTS))

SEGMENTS = tuple(part for part in PARTS if part.limits_deg)  # those with an angle of their own
HANDLES = tuple(joint.name for joint in SKELETON if joint.is_handle)
LINK_ENDS = tuple(name for name in HANDLES if any(name in (p.start, p.end) for p in PARTS if p.is_link))
WIDTHS = tuple(dict.fromkeys(size.name for part in PARTS if part.is_link for size in part.depths))


def other_side(side: Side) -> Side:
    return "right" if side == "left" else "left"


def mirror_name(name: str) -> str:
    """Return the name of the same joint or segment on the other side."""
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


def list_carried(name: str) -> list[str]:
    """Return this joint and those that go along with it."""
    return [name, *(joint.name for joint in SKELETON if joint.is_carried and joint.parent == name)]
