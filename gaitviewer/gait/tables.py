"""A walk's frames, strides and events as tidy tables. The CSV files and the pandas tables are both made from these."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter, methodcaller
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fit import Fit
from gaitviewer.common.arrays import Floats
from gaitviewer.gait.measures import Measures
from gaitviewer.gait.quantities import QUANTITIES
from gaitviewer.skeleton import HANDLES, SEGMENTS

if TYPE_CHECKING:
    from pandas import DataFrame

Rows = Iterator[Sequence[object]]


class MeasuredWalk(Protocol):
    @property
    def times_s(self) -> Floats: ...
    @property
    def fit(self) -> Fit: ...
    @property
    def measures(self) -> Measures: ...


class Table(NamedTuple):
    columns: dict[str, str]  # each one's pandas dtype
    list_rows: Callable[[MeasuredWalk], Rows]

    def to_dataframe(self, walks: Iterable[MeasuredWalk]) -> "DataFrame":
        from pandas import DataFrame

        columns = {"walk": "int64", **self.columns}
        return DataFrame(stack_rows(walks, self.list_rows), columns=list(columns)).astype(columns)


def _read_coordinate(joint: str, axis: int) -> Callable[[Fit], Floats]:
    return lambda fit: fit.seen_joints[:, JOINT[joint], axis]


# What is exported for every frame, in order. A new per-frame column is one entry here.
FRAME_COLUMNS: dict[str, Callable[[Fit], Floats]] = {
    **{f"{joint}_{name}": _read_coordinate(joint, axis) for joint in HANDLES for axis, name in enumerate("xy")},
    **{f"{part.name}_deg": methodcaller("angle_deg", part.name) for part in SEGMENTS},
    **{f"{p.side}_{p.joint_angle}_deg": methodcaller("joint_deg", p.joint_angle, p.side) for p in SEGMENTS if p.side},
    "view_deg": attrgetter("view_deg"),
    "confidence": attrgetter("confidence"),
}


def stack_rows(walks: Iterable[MeasuredWalk], list_rows: Callable[..., Rows]) -> list[Sequence[object]]:
    """Return all the walks' rows, each behind its walk's number."""
    return [(number, *row) for number, walk in enumerate(walks) for row in list_rows(walk)]


def list_frame_rows(walk: MeasuredWalk, values: Floats) -> Rows:
    """Yield each frame's number, time, values and whether it is excluded. An excluded frame's values are NaN."""
    excluded = walk.fit.excluded
    for index, known in enumerate(np.where(excluded[:, None], np.nan, values).tolist()):
        yield walk.fit.first_frame + index, float(walk.times_s[index]), *known, int(excluded[index])


def _list_poses(walk: MeasuredWalk) -> Rows:
    return list_frame_rows(walk, np.column_stack([read(walk.fit) for read in FRAME_COLUMNS.values()]))


def _list_strides(walk: MeasuredWalk) -> Rows:
    for number, stride in enumerate(walk.measures.strides):
        values = [stride.values[quantity.key] for quantity in QUANTITIES]
        yield (
            number,
            stride.side,
            stride.start.time_s,
            stride.end.time_s,
            stride.left_out,
            *values,
            stride.first_contact,
            int(stride.is_near),
        )


def _list_events(walk: MeasuredWalk) -> Rows:
    return ((e.time_s, e.moment, e.side, e.event, int(e.by_hand)) for e in walk.measures.included_events)


FRAMES = Table(
    {"frame": "int64", "time_s": "float", **dict.fromkeys(FRAME_COLUMNS, "float"), "excluded": "bool"}, _list_poses
)
STRIDES = Table(
    {"stride": "int64", "side": "string", "start_s": "float", "end_s": "float", "left_out": "string"}
    | {quantity.key: "float" for quantity in QUANTITIES}
    | {"first_contact": "string", "near": "bool"},
    _list_strides,
)
EVENTS = Table(
    {"time_s": "float", "frame": "float", "side": "string", "event": "string", "by_hand": "bool"}, _list_events
)
