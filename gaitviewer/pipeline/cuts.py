"""The user's cuts, and what becomes of a walk's other corrections when it is cut."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from gaitviewer.biped.figure import JOINT, Figure
from gaitviewer.biped.fit import Fit
from gaitviewer.biped.fitting.facing import name_facing
from gaitviewer.corrections.entries import Corrections, DrawnBody, Exclusion, LeadingLeg, Point
from gaitviewer.corrections.ownership import assign_to_walks
from gaitviewer.silhouette.walk import Walk
from gaitviewer.skeleton import HANDLES, LINK_ENDS, SIDES

_LEAST_WEIGHT, _WELL_INSIDE = 0.1, 0.35


def apply_cuts(walks: Sequence[Walk], corrections: Corrections) -> list[Walk]:
    """Return the pieces of the walks that the cuts leave, in order of first frames."""
    remaining = []
    for walk, own in zip(walks, assign_to_walks(corrections, walks), strict=True):
        pieces = [walk]
        for cut in own.cuts:
            before = [piece.section(0, cut.first_frame - 1) for piece in pieces]
            after = [piece.section(cut.last_frame + 1, piece.last_frame) for piece in pieces]
            pieces = [piece for piece in before + after if holds_a_step(piece)]
        remaining += pieces
    return sorted(remaining, key=lambda walk: walk.first_frame)


def holds_a_step(walk: Walk) -> bool:
    return len(walk) > 3 and walk.step_phase[-1] - walk.step_phase[0] >= 1


def carry_into(piece: Walk, fit: Fit, own: Corrections) -> Corrections:
    """Return what the corrections of a whole walk with this fit say of a piece of it, in the piece's own frames."""
    first, last = piece.first_frame, piece.last_frame
    inside = own.keeping(lambda placed: first <= placed.frame <= last)
    exclusions = [
        Exclusion(frame=start, at=piece.middle(start), last_frame=min(excluded.last_frame, last))
        for excluded in own.exclusions
        if (start := max(excluded.frame, first)) <= min(excluded.last_frame, last)
    ]
    changes = sorted({at for said in own.leading_legs if first < (at := said.from_frame or 0) <= last})
    legs = (
        [find_leading_leg(piece, fit, *ends) for ends in pairwise([None, *changes, None])] if own.leading_legs else []
    )
    stances = inside.stances
    if own.stances and not stances:
        frame = find_leading_leg(piece, fit, None, None).frame
        stances = (record_body(fit.figure(frame), frame, piece.middle(frame)),)
    middle = (first + last) // 2
    facing = name_facing(fit.headings_deg[middle - fit.first_frame])
    overrides = [
        old.changed(frame=middle, at=piece.middle(middle), facing=old.facing and facing, double_stance=False)
        for old in own.overrides
        if old.facing or old.gait
    ]
    overrides += [old for old in inside.overrides if old.double_stance]
    return inside.changed(overrides=overrides, stances=stances, leading_legs=legs, exclusions=exclusions)


def find_leading_leg(walk: Walk, fit: Fit, from_frame: int | None, end_frame: int | None) -> LeadingLeg:
    """Return which leg the fit has in front, in the frame of this range where it is plainest."""
    part = fit.section(from_frame or walk.first_frame, end_frame - 1 if end_frame else walk.last_frame)
    lead = part.sagittal[:, JOINT["left_ankle"], 0] - part.sagittal[:, JOINT["right_ankle"], 0]
    # A walk's ends move with the settings, and what is placed there would be lost with them.
    inwards = np.minimum(np.arange(len(part)), np.arange(len(part))[::-1]) / len(part)
    plainness = np.abs(lead) * (part.confidence * part.shows_sagittal + _LEAST_WEIGHT)
    row = int(np.argmax(plainness * np.minimum(_LEAST_WEIGHT + inwards, _WELL_INSIDE)))
    frame = part.first_frame + row
    return LeadingLeg(frame=frame, at=walk.middle(frame), side=SIDES[int(lead[row] < 0)], from_frame=from_frame)


def record_body(figure: Figure, frame: int, at: Point, more: Collection[str] = ()) -> DrawnBody:
    """Return a figure's five links as a correction, with `more` of its joints."""
    joints = {handle: figure.point(handle) for handle in HANDLES if handle in LINK_ENDS or handle in more}
    return DrawnBody(frame=frame, at=at, joints=joints, widths_px=dict(figure.widths_px))
