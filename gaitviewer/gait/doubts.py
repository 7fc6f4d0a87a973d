"""What casts doubt on a walk's figures, and which of them are withheld for it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitviewer.biped.fit import Fit
from gaitviewer.common.arrays import Bools
from gaitviewer.gait.events import Event
from gaitviewer.gait.quantities import IN_HEIGHTS, IN_METRES, QUANTITIES
from gaitviewer.gait.strides import Stride
from gaitviewer.gait.time_base import find_time_fault
from gaitviewer.silhouette.walk import Walk

_TIMED = frozenset(q.key for q in QUANTITIES if q.unit == "s" or q.unit.endswith(("/s", "/min")))
_SHARES = frozenset(q.key for q in QUANTITIES if q.unit == "% of cycle")
_LENGTHS = frozenset(q.key for q in (*IN_HEIGHTS, *IN_METRES))
_OF_ONE_STEP = frozenset(q.key for q in QUANTITIES if q.key.startswith("step_"))
_OF_THE_TRUNK = frozenset({"trunk_sway_deg"})  # the sagittal angles are withheld by `Fit.angle_deg`


class Doubt(NamedTuple):
    """A reason not to take a walk's figures at face value."""

    label: str  # a few words, for a line or a table's cell
    note: str  # the cause, what is withheld and what to do
    withheld: frozenset[str] = frozenset()  # keys of `QUANTITIES`
    frames: Bools | None = None  # those that it concerns, if not all


_SET_THE_RATE = "Set or confirm the rate at which it was filmed (Clip menu, or --fps)."
_TIME_DOUBTS = {
    "slow": Doubt(
        "seems to be slow motion",
        f"Times and speeds are withheld: such steps are not taken so slowly, so it seems to be slow motion. "
        f"{_SET_THE_RATE}",
        _TIMED,
    ),
    "fast": Doubt(
        "seems to be sped up",
        f"Times and speeds are withheld: such steps are not taken so fast, so it seems to be sped up. {_SET_THE_RATE}",
        _TIMED,
    ),
    "uneven": Doubt(
        "seems to be partly slow motion",
        "Times and speeds are withheld: like steps take very different times, so a part seems to be slow motion. "
        "Set that part's rate, or confirm the walk's (Clip menu, or --fps-range).",
        _TIMED | _SHARES,
    ),
}
_OBSTRUCTION_DOUBTS = {
    "skirt": Doubt(
        "legs covered",
        "The legs' angles are withheld, because a long skirt or coat hides the knees. Film in trousers or shorts.",
    ),
    "band": Doubt(
        "legs partly hidden",
        "The legs' angles are withheld, because a part of them is hidden or missing all along. Film with a clear view.",
    ),
    "company": Doubt(
        "second figure in the outline",
        "Angles and single steps are withheld, because a second figure, such as a helper or a reflection, is in the "
        "outline. Film the person alone, or from the side on which they are clear of it.",
        _OF_ONE_STEP | _OF_THE_TRUNK,
    ),
}
_HEAD_CUT = Doubt(
    "head out of sight",
    "Where the head is out of sight, lengths and speed are withheld, since the body's height is their measure, and "
    "so are the angles of what is hidden. Film with the whole body in view.",
    _LENGTHS | _OF_THE_TRUNK,
)
_FEET_CUT = Doubt(
    "feet out of sight",
    "Where the feet are out of sight, lengths, speed and the phases of the step are withheld, and so are the angles "
    "of what is hidden. Film with the whole body in view.",
    _LENGTHS | _OF_ONE_STEP,
)


def find_doubts(walk: Walk, fit: Fit, height_m: float | None) -> tuple[Doubt, ...]:
    """Return all that casts doubt on a walk as a whole, the time base first."""
    cuts = zip((_HEAD_CUT, _FEET_CUT), walk.is_cut.T, strict=True)
    return (
        *_doubt_times(walk, fit, height_m),
        *(doubt._replace(frames=frames) for doubt, frames in cuts if frames.any()),
        *([_OBSTRUCTION_DOUBTS[walk.obstruction]] if walk.obstruction else []),
    )


def _doubt_times(walk: Walk, fit: Fit, height_m: float | None) -> Iterator[Doubt]:
    """Yield the doubts that the user has not answered. One rate for a whole clip says nothing of a slowed part."""
    fault = None if walk.rate_from == "range" else find_time_fault(walk, fit, height_m)
    if fault and walk.obstruction == "company":  # its legs are a likelier cause than the clock
        yield Doubt("steps unclear", "Times and speeds are withheld: a second figure's legs hide the steps.", _TIMED)
    elif fault and (fault == "uneven" or walk.rate_from != "user"):
        yield _TIME_DOUBTS[fault]
    if walk.rate_from == "assumed":
        rate = f"{1 / np.median(np.diff(walk.times_s)):.3g} frames/s"
        yield Doubt(f"{rate} assumed", f"Times and speeds rest on an assumed {rate}. {_SET_THE_RATE}")


def drop_unseen_events(events: Sequence[Event], fit: Fit) -> tuple[Event, ...]:
    """Return the events without the toe-offs of hidden feet. The legs' swing still gives a strike for each stride."""
    hidden = fit.is_hidden("left_foot")
    return tuple(
        e for e in events if e.by_hand or e.event == "heel_strike" or not hidden[round(e.moment) - fit.first_frame]
    )


def withhold(values: dict[str, float], doubts: Sequence[Doubt], rows: slice = slice(None)) -> dict[str, float]:
    """Return the values with NaN for those that are in doubt in these rows of the walk."""
    keys = {key for doubt in doubts if doubt.frames is None or doubt.frames[rows].any() for key in doubt.withheld}
    return {key: math.nan if key in keys else value for key, value in values.items()}


def withhold_from_stride(stride: Stride, doubts: Sequence[Doubt], first_frame: int) -> Stride:
    rows = slice(round(stride.start.moment) - first_frame, round(stride.end.moment) - first_frame + 1)
    return replace(stride, values=withhold(stride.values, doubts, rows))
