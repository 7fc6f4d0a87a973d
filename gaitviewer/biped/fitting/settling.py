"""The double-stance sampler run again in one frame of a tracked walk, with its bodies placed in the picture."""

from typing import NamedTuple

import numpy as np

from gaitviewer.biped import body
from gaitviewer.biped.figure import Figure
from gaitviewer.biped.fitting.double_stance import (
    BodyEstimate,
    SamplerState,
    anneal_body,
    estimate_rough_body,
    refine_body,
    select_best,
)
from gaitviewer.biped.fitting.drawn_body import solve_drawn_body
from gaitviewer.biped.fitting.outline import project_widths
from gaitviewer.biped.fitting.sampler import compute_joints
from gaitviewer.biped.fitting.tracking import Tracking
from gaitviewer.common.arrays import Floats
from gaitviewer.corrections.entries import DrawnBody
from gaitviewer.skeleton import WIDTHS

_SNAP_HEAT = 0.3  # cooler than the automatic fit: the user has already found the right hollow


class Settling(NamedTuple):
    """The sampler's start, and its state after each sweep."""

    frame: int
    figures: list[Figure]
    energies: Floats
    temperatures: Floats
    best: int  # the state that the fit takes


def snap_to_silhouette(tracking: Tracking, drawn: DrawnBody) -> Figure:
    """Return a body placed by hand, after the sampler has run from there."""
    start = solve_drawn_body(tracking.walk, tracking.views, drawn)
    return _place(tracking, refine_body(tracking.walk, tracking.views, start, _SNAP_HEAT))


def settle_drawn_body(tracking: Tracking, drawn: DrawnBody) -> Settling:
    """Return every sweep of `snap_to_silhouette`."""
    start = solve_drawn_body(tracking.walk, tracking.views, drawn)
    return _record(tracking, list(anneal_body(tracking.walk, tracking.views, start, _SNAP_HEAT, every_sweep=True)))


def settle_rough_body(tracking: Tracking, frame: int, fitted: Figure, as_published: bool = False) -> Settling:
    """Return every sweep of the automatic fit in this frame. It cannot tell the legs apart, so `fitted` names them."""
    walk, views = tracking.walk, tracking.views
    start = estimate_rough_body(walk, views, frame - walk.first_frame)
    states = list(anneal_body(walk, views, start, as_published=as_published, every_sweep=True))
    found = _place(tracking, select_best(states).estimate).joints
    as_named, exchanged = (np.abs(joints - fitted.joints).sum() for joints in (found, found[body.JOINTS_EXCHANGED]))
    return _record(tracking, states, bool(exchanged < as_named))


def _record(tracking: Tracking, states: list[SamplerState], exchanged: bool = False) -> Settling:
    best = select_best(states)
    return Settling(
        frame=tracking.walk.first_frame + best.estimate.row,
        figures=[_place(tracking, state.estimate, exchanged) for state in states],
        energies=np.array([state.energy for state in states]),
        temperatures=np.array([state.temperature for state in states]),
        best=next(number for number, state in enumerate(states) if state is best),
    )


def _place(tracking: Tracking, estimate: BodyEstimate, exchanged: bool = False) -> Figure:
    walk, (row, shape, pose, _) = tracking.walk, estimate
    view, order = tracking.views[row : row + 1], body.JOINTS_EXCHANGED if walk.is_mirrored != exchanged else slice(None)
    joints = compute_joints(view, shape, pose[None])[0, order, :2]
    widths_px = dict(zip(WIDTHS, (project_widths(view, shape)[0] * walk.scales[row]).tolist(), strict=True))
    return Figure(walk.to_picture(joints, row), widths_px, float(np.cos(np.radians(walk.picture_headings_deg[row]))))
