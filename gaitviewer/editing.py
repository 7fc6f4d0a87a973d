"""Each thing that a hand can do to a fit, as a function from corrections to new corrections.

Undo is the earlier value, and `revise` turns either into a fit.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gaitviewer.biped.figure import JOINT, Figure
from gaitviewer.biped.fitting.facing import name_facing
from gaitviewer.biped.fitting.settling import Settling, settle_drawn_body, settle_rough_body, snap_to_silhouette
from gaitviewer.corrections.entries import (
    Annotation,
    Corrections,
    Cut,
    EventEdit,
    EventKind,
    Exclusion,
    Gait,
    MarkedWalk,
    OmittedStride,
    Override,
    Pin,
    PlacedCorrection,
    exchange_sides,
)
from gaitviewer.corrections.ownership import belongs_to
from gaitviewer.gait.strides import Stride
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.pipeline.cuts import apply_cuts, carry_into, find_leading_leg, record_body
from gaitviewer.skeleton import HANDLES, Side, other_side

_CROWN = 0.65  # of the way from the neck to the middle of the head, beyond it
_SAME_MOMENT = 1e-3  # frames


def set_stance(corrections: Corrections, walk: WalkAnalysis, frame: int, figure: Figure) -> Corrections:
    """Take this figure as the person's shape, and as their pose in this frame."""
    replaced = [*walk.corrections.stances, *(pin for pin in walk.corrections.pins if pin.frame == frame)]
    kept, fitted = remove(corrections, *replaced), walk.fit.figure(frame)
    # A heel or toe that has only followed its ankle is left to the fit.
    placed = [name for drawn in walk.corrections.stances if drawn.frame == frame for name in drawn.joints]
    placed += [name for name in HANDLES if not np.allclose(figure.offset(name), fitted.offset(name))]
    return kept.changed(stances=(*kept.stances, record_body(figure, frame, walk.walk.middle(frame), placed)))


def snap(walk: WalkAnalysis, frame: int, figure: Figure) -> Figure:
    """Return the figure after the sampler has pulled it onto this frame's silhouette."""
    return snap_to_silhouette(walk.tracking, record_body(figure, frame, walk.walk.middle(frame)))


def settle(walk: WalkAnalysis, frame: int, figure: Figure | None = None) -> Settling:
    """Return each sweep of the sampler in this frame: from a figure, as `snap` runs it, or from the rough estimate."""
    if figure is None:
        return settle_rough_body(walk.tracking, frame, walk.fit.figure(frame), walk.settings.preset == "paper")
    return settle_drawn_body(walk.tracking, record_body(figure, frame, walk.walk.middle(frame)))


def choose_stance(corrections: Corrections, walk: WalkAnalysis, frame: int) -> Corrections:
    """Have the body's shape fitted in this frame, in place of the app's choice or a body that was drawn."""
    return _override(remove(corrections, *walk.corrections.stances), walk, frame, double_stance=True)


def mark_walk(
    corrections: Corrections, frame: int, figure: Figure, first_frame: int | None = None, last_frame: int | None = None
) -> Corrections:
    """Follow a person whom the app missed, from a figure placed on them."""
    head, neck = figure.joints[JOINT["head"]], figure.joints[JOINT["neck"]]
    top, sole = head[1] - _CROWN * np.linalg.norm(head - neck), figure.joints[:, 1].max()
    at = (figure.point("hip")[0], float(top + sole) / 2)
    marked = MarkedWalk(
        frame=frame,
        at=at,
        height_px=max(float(sole - top), 1),
        direction=figure.near_side,
        first_frame=first_frame,
        last_frame=last_frame,
    )
    stances = (*corrections.stances, record_body(figure, frame, at))
    return corrections.changed(marked_walks=(*corrections.marked_walks, marked), stances=stances)


def uncut_at(corrections: Corrections, analysis: ClipAnalysis, mark: MarkedWalk) -> Corrections:
    """Remove the cuts under a mark: someone who deletes a bad walk and marks the same person wants them back."""
    same = [walk for walk in analysis.search.walks if belongs_to(mark, walk)]
    over = [cut for cut in corrections.cuts if cut.first_frame <= mark.frame <= cut.last_frame]
    return remove(corrections, *(cut for cut in over if any(belongs_to(cut, walk) for walk in same)))


def pin(
    corrections: Corrections, walk: WalkAnalysis, frame: int, figure: Figure, handles: Iterable[str] = HANDLES
) -> Corrections:
    """Hold these joints where the figure has them. Joints already pinned in the frame move to the figure too."""
    earlier = [pin for pin in walk.corrections.pins if pin.frame == frame]
    held = {*handles, *(handle for pin in earlier for handle in pin.joints)}
    new = Pin(frame=frame, at=walk.walk.middle(frame), joints={h: figure.point(h) for h in HANDLES if h in held})
    kept = remove(corrections, *earlier)
    return kept.changed(pins=(*kept.pins, new))


def swap_legs(corrections: Corrections, walk: WalkAnalysis, from_frame: int | None = None) -> Corrections:
    """Exchange left and right from a frame on, or in the whole walk."""
    own, first = walk.corrections, walk.walk.first_frame
    from_frame = None if from_frame is None or from_frame <= first else from_frame
    start = from_frame or first
    later = [said for said in own.leading_legs if (said.from_frame or first) >= start]
    end = min((said.from_frame for said in later if said.from_frame and said.from_frame > start), default=None)
    now = find_leading_leg(walk.walk, walk.fit, from_frame, end)
    said = [now.changed(side=other_side(now.side))]
    if from_frame and len(later) == len(own.leading_legs):
        # Otherwise a renamed stance would rename the earlier frames too.
        said.append(find_leading_leg(walk.walk, walk.fit, None, from_frame))
    moved = own.keeping(lambda placed: placed.frame >= start)
    kept = remove(corrections, *later, *moved.stances, *moved.pins, *moved.events)
    flipped = [old.changed(side=other_side(old.side)) for old in later if old.from_frame != from_frame]
    return kept.changed(
        leading_legs=(*kept.leading_legs, *said, *flipped),
        stances=(*kept.stances, *map(exchange_sides, moved.stances)),
        pins=(*kept.pins, *map(exchange_sides, moved.pins)),
        events=(*kept.events, *(event.changed(side=other_side(event.side)) for event in moved.events)),
    )


def turn_round(corrections: Corrections, walk: WalkAnalysis) -> Corrections:
    """Make the walker face the other way. Their drawn body, pins and names of legs were of the wrong way, and go."""
    own, row = walk.corrections, len(walk.fit) // 2
    kept = remove(corrections, *own.stances, *own.pins, *own.leading_legs)
    return _override(kept, walk, walk.first_frame + row, facing=name_facing(walk.fit.headings_deg[row] + 180))


def set_gait(corrections: Corrections, walk: WalkAnalysis, gait: Gait) -> Corrections:
    """Say whether this is a walk or a run."""
    return _override(corrections, walk, walk.first_frame + len(walk.fit) // 2, gait=gait)


def _override(corrections: Corrections, walk: WalkAnalysis, frame: int, **said: Any) -> Corrections:
    earlier = [old for old in walk.corrections.overrides if any(getattr(old, name) for name in said)]
    kept = remove(corrections, *earlier)
    return kept.changed(overrides=(*kept.overrides, Override(frame=frame, at=walk.walk.middle(frame), **said)))


def exclude(corrections: Corrections, walk: WalkAnalysis, first_frame: int, last_frame: int) -> Corrections:
    frame = _find_nearest_frame(walk, first_frame)
    excluded = Exclusion(frame=frame, at=walk.walk.middle(frame), last_frame=last_frame)
    return corrections.changed(exclusions=(*corrections.exclusions, excluded))


def count_stride(corrections: Corrections, walk: WalkAnalysis, stride: Stride, counts: bool) -> Corrections:
    """Leave one of the walk's strides out of every mean, or take that back."""
    kept = remove(corrections, *(old for old in walk.corrections.omitted_strides if stride.is_centred_on(old.frame)))
    omitted = OmittedStride(frame=stride.middle_frame, at=walk.walk.middle(stride.middle_frame))
    return kept if counts else kept.changed(omitted_strides=(*kept.omitted_strides, omitted))


def trim_start(corrections: Corrections, walk: WalkAnalysis, frame: int) -> Corrections:
    """Make this the walk's first frame."""
    return _cut(corrections, walk, walk.walk.first_frame, frame - 1) if frame > walk.walk.first_frame else corrections


def trim_end(corrections: Corrections, walk: WalkAnalysis, frame: int) -> Corrections:
    """Make this the walk's last frame."""
    return _cut(corrections, walk, frame + 1, walk.walk.last_frame) if frame < walk.walk.last_frame else corrections


def split(corrections: Corrections, walk: WalkAnalysis, frame: int) -> Corrections:
    """Start a second walk at this frame."""
    return _cut(corrections, walk, frame, frame - 1) if frame > walk.walk.first_frame else corrections


def delete_walk(corrections: Corrections, walk: WalkAnalysis) -> Corrections:
    return _cut(corrections, walk, walk.walk.first_frame, walk.walk.last_frame)


def add_event(corrections: Corrections, walk: WalkAnalysis, side: Side, event: EventKind, moment: float) -> Corrections:
    """Add an event. `moment` is a fractional frame number of the clip."""
    frame = _find_nearest_frame(walk, moment)
    added = EventEdit(frame=frame, at=walk.walk.middle(frame), action="add", side=side, event=event, moment=moment)
    return corrections.changed(events=(*corrections.events, added))


def remove_event(
    corrections: Corrections, walk: WalkAnalysis, side: Side, event: EventKind, moment: float
) -> Corrections:
    for edit in walk.corrections.events:
        if (edit.action, edit.side, edit.event) == ("add", side, event) and abs(edit.moment - moment) < _SAME_MOMENT:
            return remove(corrections, edit)
    *others, edit = add_event(corrections, walk, side, event, moment).events
    return corrections.changed(events=(*others, edit.changed(action="remove")))


def move_event(
    corrections: Corrections, walk: WalkAnalysis, side: Side, event: EventKind, moment: float, to: float
) -> Corrections:
    return add_event(remove_event(corrections, walk, side, event, moment), walk, side, event, to)


def annotate(corrections: Corrections, annotation: Annotation, replaced: Annotation | None = None) -> Corrections:
    """Add an annotation, or put it in the place of another."""
    if replaced is None:
        return corrections.changed(annotations=tuple(dict.fromkeys((*corrections.annotations, annotation))))
    return corrections.changed(annotations=[annotation if old == replaced else old for old in corrections.annotations])


def remove_annotations(corrections: Corrections, *unwanted: Annotation) -> Corrections:
    return corrections.changed(annotations=[each for each in corrections.annotations if each not in unwanted])


def remove(corrections: Corrections, *unwanted: PlacedCorrection) -> Corrections:
    """Return the corrections without these pins, exclusions or other placed corrections."""
    return corrections.keeping(lambda placed: placed not in unwanted)


def reset_walk(corrections: Corrections, walk: WalkAnalysis) -> Corrections:
    """Go back to the automatic fit of this walk. Its extent stays as it is."""
    return remove(corrections, *(p for p in walk.corrections.placed() if not isinstance(p, Cut | MarkedWalk)))


def _find_nearest_frame(walk: WalkAnalysis, moment: float) -> int:
    return int(np.clip(round(moment), walk.walk.first_frame, walk.walk.last_frame))


def _cut(corrections: Corrections, walk: WalkAnalysis, first_frame: int, last_frame: int) -> Corrections:
    """Cut frames out. The shape, the sides, the overrides and the exclusions go on holding in what remains."""
    whole, own = walk.walk, walk.corrections
    # It is placed as far from the walk's ends as it can be, since they move with the settings.
    frame = int(np.clip((whole.first_frame + whole.last_frame) // 2, min(first_frame, last_frame), last_frame))
    cut = Cut(frame=frame, at=whole.middle(frame), first_frame=first_frame, last_frame=last_frame)
    kept = remove(corrections, *own.leading_legs, *own.exclusions, *own.overrides)
    for piece in apply_cuts([whole], Corrections(cuts=(cut,))):
        carried = carry_into(piece, walk.fit, own)
        kept = kept.changed(
            stances=(*kept.stances, *(stance for stance in carried.stances if stance not in own.stances)),
            leading_legs=kept.leading_legs + carried.leading_legs,
            exclusions=kept.exclusions + carried.exclusions,
            overrides=kept.overrides + carried.overrides,
        )
    return kept.changed(cuts=(*kept.cuts, cut))
