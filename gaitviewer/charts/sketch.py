"""Lines and labels over a picture as plain data, which the window and the exports paint alike.

Points are complex numbers, x + yj, in the pixels of whatever is painted on.
"""

import cmath
import math
import textwrap
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gaitviewer.biped.figure import JOINT
from gaitviewer.charts.palette import DARK
from gaitviewer.corrections.entries import Annotation, Corrections, Point
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.skeleton import SIDES

INK = DARK.series[2]  # of annotations, which is neither leg's

_GAP, _TICK, _DOT, _ANGLE_RADIUS, _BARB = 7, 6, 2.5, 30, 13  # in units
_BARB_TURN = cmath.rect(1, math.radians(28))
_ARC_POINTS = 24
_NOTE_LETTERS = 36  # on a line
_JOINT_RADIUS, _NEUTRAL_ARM, _CLEAR_OF_LEGS, _EVENT_RING = 0.1, 0.125, 0.13, 0.035  # body heights
_EVENT_SHOWN_S = 0.25
_EVENTS = {"heel_strike": ("heel strike", "heel"), "toe_off": ("toe-off", "toe")}


class Placing(NamedTuple):
    """How the clip's pixels lie on what is painted."""

    zoom: float
    origin: complex = 0j
    unit: float = 1  # pixels for one of a screen at arm's length; it sizes lines and letters

    def map(self, point: Sequence[float]) -> complex:
        return self.origin + self.zoom * complex(*point)


class Stroke(NamedTuple):
    points: Sequence[complex]
    colour: str


class Label(NamedTuple):
    at: complex
    towards: complex  # the side of `at` on which it lies
    text: str  # plain, perhaps of several lines
    colour: str

    def find_corner(self, size: complex, area: complex, unit: float) -> complex:
        """Return the top left of a box of this size, moved inside the area if `at` is."""
        way = _to_unit(self.towards)
        way /= max(abs(way.real), abs(way.imag))
        corner = self.at + _GAP * unit * way + complex(size.real * (way.real - 1), size.imag * (way.imag - 1)) / 2
        if not (0 <= self.at.real <= area.real and 0 <= self.at.imag <= area.imag):
            return corner
        room = area - size
        return complex(max(min(corner.real, room.real), 0), max(min(corner.imag, room.imag), 0))


Sketch = list[Stroke | Label]


def sketch_annotations(
    annotations: Sequence[Annotation], corrections: Corrections, walks: Sequence[WalkAnalysis], placing: Placing
) -> Sketch:
    """Return the annotations with their values. The clip's corrections and walks give a ruler its scale."""
    sketch: Sketch = []
    for each in annotations:
        points = [placing.map(point) for point in each.points]
        text = "\n".join(textwrap.wrap(describe_annotation(each, corrections, walks), _NOTE_LETTERS))
        sketch += _SKETCHERS[each.kind](points, text, placing.unit)
    return sketch


def describe_annotation(annotation: Annotation, corrections: Corrections, walks: Sequence[WalkAnalysis]) -> str:
    """Return an angle's size as the picture shows it, a ruler's length, or else the user's text."""
    points = [complex(*point) for point in annotation.points]
    if annotation.kind == "angle":
        first, vertex, last = points
        return f"{abs(math.degrees(_measure_turn(first - vertex, last - vertex))):.0f}°"
    if annotation.kind == "ruler":
        length_px, metres_per_px = abs(points[1] - points[0]), _find_metres_per_px(annotation, corrections, walks)
        return f"{length_px * metres_per_px:.2f} m" if metres_per_px else f"{length_px:.0f} px"
    return annotation.text


def sketch_ruler(points: Sequence[complex], text: str, unit: float) -> Sketch:
    """Return a line with a tick at each end."""
    start, end = points
    across = _to_unit(end - start) * 1j
    across *= -1 if across.imag < 0 else 1
    ticks = [Stroke([at - _TICK * unit * across, at + _TICK * unit * across], INK) for at in points]
    return [Stroke(points, INK), *ticks, Label((start + end) / 2, across, text, INK)]


def sketch_joint_angles(walk: WalkAnalysis, frame: int, placing: Placing) -> Sketch:
    """Return an arc from each joint's neutral position to where it is, with the sagittal angle; none from the front.

    Each leg's values stand clear of both legs, on its own side of the picture.
    """
    fit, row, sketch = walk.fit, frame - walk.first_frame, Sketch()
    if not fit.shows_sagittal[row] or fit.excluded[row]:
        return sketch
    figure, height = fit.figure(frame), placing.zoom * float(fit.stature_px[row])
    at, forwards = {name: placing.map(figure.point(name)) for name in JOINT}, math.copysign(1, figure.facing)
    across = {side: sum(at[f"{side}_{joint}"].real for joint in ("hip", "knee", "ankle")) for side in SIDES}
    for side in sorted(SIDES, key=lambda side: side == figure.near_side):
        hip, knee, ankle, heel, toe = (at[f"{side}_{joint}"] for joint in ("hip", "knee", "ankle", "heel", "toe"))
        colour, outwards = DARK.of_side(side), 1 if side == max(SIDES, key=across.__getitem__) else -1
        for joint, neutral, limb in (
            ("hip", at["hip"] - at["neck"], knee - hip),
            ("knee", knee - hip, ankle - knee),
            ("ankle", (ankle - knee) * -1j * forwards, toe - heel),
        ):
            vertex = at[f"{side}_{joint}"]
            arc = _trace_arc(vertex, neutral, _measure_turn(neutral, limb), _JOINT_RADIUS * height)
            text = f"{side[0].upper()} {joint} {fit.joint_deg(joint, side)[row]:z.0f}°".replace("-", "−")
            edge = max((at[f"{either}_{joint}"].real for either in SIDES), key=lambda x: outwards * x)
            beside = complex(edge + outwards * _CLEAR_OF_LEGS * height, vertex.imag)
            sketch += [
                Stroke([vertex, *arc, vertex], colour),
                Stroke([vertex, vertex + _NEUTRAL_ARM * height * _to_unit(neutral)], DARK.text),
                Label(beside, outwards, text, colour),
            ]
    return sketch


def sketch_events(walk: WalkAnalysis, frame: int, placing: Placing) -> Sketch:
    """Return a ring and a name on each heel that has just struck, and on each toe that has just left the ground."""
    row, sketch = frame - walk.first_frame, Sketch()
    figure, radius = walk.fit.figure(frame), _EVENT_RING * placing.zoom * float(walk.fit.stature_px[row])
    for event in () if walk.fit.excluded[row] else walk.measures.events:
        if round(event.moment) <= frame and walk.times_s[row] - event.time_s < _EVENT_SHOWN_S:
            (words, joint), colour = _EVENTS[event.event], DARK.of_side(event.side)
            place = placing.map(figure.point(f"{event.side}_{joint}"))
            outwards = math.copysign(1, place.real - placing.map(figure.point("hip")).real)
            text = f"{event.side.capitalize()} {words}, {event.time_s:.2f} s"
            ring = Stroke(_trace_arc(place, 1, math.tau, radius), colour)
            sketch += [ring, Label(place + radius * 1j, complex(outwards, 1), text, colour)]
    return sketch


def _sketch_angle(points: Sequence[complex], text: str, unit: float) -> Sketch:
    first, vertex, last = points
    arms = first - vertex, last - vertex
    turn, radius = _measure_turn(*arms), min(_ANGLE_RADIUS * unit, *map(abs, arms))
    halfway = _to_unit(arms[0]) * cmath.rect(1, turn / 2)
    arc = Stroke(_trace_arc(vertex, arms[0], turn, radius), INK)
    return [Stroke(points, INK), arc, Label(vertex, -halfway, text, INK)]


def _sketch_arrow(points: Sequence[complex], text: str, unit: float) -> Sketch:
    tail, tip = points
    back = _BARB * unit * _to_unit(tail - tip)
    barbs = Stroke([tip + back * _BARB_TURN, tip, tip + back / _BARB_TURN], INK)
    return [Stroke(points, INK), barbs, Label(tail, back, text, INK)]


def _sketch_note(points: Sequence[complex], text: str, unit: float) -> Sketch:
    return [Stroke(_trace_arc(points[0], 1, math.tau, _DOT * unit), INK), Label(points[0], 1, text, INK)]


_SKETCHERS: dict[str, Callable[[Sequence[complex], str, float], Sketch]] = {
    "angle": _sketch_angle,
    "ruler": sketch_ruler,
    "arrow": _sketch_arrow,
    "note": _sketch_note,
}


def _find_metres_per_px(ruler: Annotation, corrections: Corrections, walks: Sequence[WalkAnalysis]) -> float | None:
    """Return the scale at the distance of the walker who passes nearest in the ruler's frames, or else the line's."""
    middle: Point = tuple(sum(axis) / 2 for axis in zip(*ruler.points, strict=True))  # type: ignore[assignment]
    options = []
    for walk in walks:
        part, scale = walk.fit.section(ruler.first_frame, ruler.last_frame), walk.measures.scale
        if scale and len(part):
            gaps = ((part.joints[:, JOINT["hip"]] - middle) ** 2).sum(axis=1)
            options.append((gaps.min(), scale.height_m / float(part.stature_px[gaps.argmin()])))
    if options:
        return min(options)[1]
    line = corrections.scale_line
    return line.length_m / math.dist(line.start, line.end) if line and line.start != line.end else None


def _measure_turn(start: complex, end: complex) -> float:
    return cmath.phase(end * start.conjugate())


def _trace_arc(centre: complex, start: complex, turn: float, radius: float) -> list[complex]:
    return [centre + _to_unit(start) * cmath.rect(radius, turn * step / _ARC_POINTS) for step in range(_ARC_POINTS + 1)]


def _to_unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1
