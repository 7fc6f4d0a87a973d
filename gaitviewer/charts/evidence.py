"""The charts of why a person has their score. This walk, that person and their rival keep their colours in all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitviewer.charts.chart import FAINT, THIN, Axis, Chart, Heatmap, Layer, Line, LineStyle, Markers
from gaitviewer.charts.palette import Colour
from gaitviewer.charts.sopf import name_coordinate
from gaitviewer.common.arrays import Floats
from gaitviewer.recognition.evidence import (
    EnergyEvidence,
    Evidence,
    GalleryMap,
    PartEvidence,
    StateEvidence,
    TraceEvidence,
    choose_rival,
)
from gaitviewer.recognition.identification import Identification
from gaitviewer.recognition.matchers.cues import PARTS

PROBE = "This walk"
_PROBE_COLOUR, _OWN_COLOUR, _RIVAL_COLOUR = "text", 0, 1
_MAP_COLOURS = (_OWN_COLOUR, _RIVAL_COLOUR, 2, 3)
_BAR, _BARS_APART = LineStyle(5), 0.2  # rows
_MARGIN = 0.12  # of the span of a chart's points
_TRUNK, _LEG = 0.5, np.array([0.42, 0.42, 0.14])  # lengths, in which two stick figures stand 1 apart
_STATES_PAGE_S = 8
_DIFFERENCES = (-0.4, 0.4)  # few are greater, even between two people


class _Names(NamedTuple):
    own: str
    rival: str


def chart_evidence(answer: Identification, place: int, evidence: Evidence) -> list[Chart]:
    rival = choose_rival(answer, place)
    names = _Names(answer.ranking[place].person, "" if rival is None else answer.ranking[rival].person)
    match evidence:
        case PartEvidence():
            return [_chart_parts(evidence, names)]
        case TraceEvidence():
            said = "How close each step comes to the closest of that person's. The median is the score."
            steps = _chart_each("Step", "Similarity", evidence.own, evidence.rival, names, said)
            return [_chart_traces(evidence, names), steps]
        case StateEvidence():
            said = "How likely each gait cycle is under that person's model. The likeliest person wins its vote."
            cycles = _chart_each("Cycle", "Log-likelihood", evidence.own, evidence.rival, names, said)
            return [_chart_states(evidence), _chart_poses(evidence, names), cycles]
        case EnergyEvidence():
            return _chart_energy_images(evidence, names)


def choose_mapped(answer: Identification, place: int) -> list[int]:
    """Return the places of the people who are named on the map, in the order of their colours."""
    return list(dict.fromkeys([place, *range(len(answer.ranking))]))[: len(_MAP_COLOURS)]


def chart_map(found: GalleryMap) -> Chart:
    people = zip(found.people.items(), _MAP_COLOURS, strict=False)
    layers = [
        Markers(found.others[:, 0], found.others[:, 1], "faint", "Others"),
        *(Markers(points[:, 0], points[:, 1], colour, name) for (name, points), colour in people),
        Markers(found.probe[:, 0], found.probe[:, 1], _PROBE_COLOUR, PROBE, "diamond"),
    ]
    points = np.concatenate([found.probe, found.others, *found.people.values()])
    across, up = (Axis(f"Component {n + 1}", range=_enclose(points[:, n])) for n in range(2))
    said = (
        "Each dot is an enrolled walk as this method sees it. Two dimensions show only part of how far apart they are."
    )
    return Chart("Map of the gallery", across, up, layers, explanation=said)


def _chart_parts(evidence: PartEvidence, names: _Names) -> Chart:
    def draw_bars(values: Floats, offset: float, colour: Colour, name: str) -> Line:
        rows, gaps = np.arange(len(values)) + offset, np.full(len(values), np.nan)
        x, y = np.column_stack([0 * values, values, gaps]), np.column_stack([rows, rows, gaps])
        return Line(x.ravel(), y.ravel(), colour, f"{name}: {values.sum():z.3f}", _BAR)

    bars = [draw_bars(evidence.own, -_BARS_APART, _OWN_COLOUR, names.own)]
    if evidence.rival is not None:
        bars.append(draw_bars(evidence.rival, _BARS_APART, _RIVAL_COLOUR, names.rival))
    parts = Axis(range=(-0.5, len(PARTS) - 0.5), ticks=list(enumerate(map(str.capitalize, PARTS))), inverted=True)
    said = "How alike each part's outline is through a step. The parts add up to the score."
    return Chart("What each part adds", Axis("Part of the score"), parts, bars, explanation=said)


def _chart_traces(evidence: TraceEvidence, names: _Names) -> Chart:
    def draw_loops(steps: Floats, colour: Colour, label: str, style: LineStyle) -> Line:
        points = np.concatenate([steps, steps[:, :1], np.nan * steps[:, :1]], axis=1).reshape(-1, steps.shape[2])
        return Line(points[:, 0], points[:, 1], colour, label, style)

    lines = [
        draw_loops(evidence.enrolled, _OWN_COLOUR, "", FAINT),
        draw_loops(evidence.enrolled[np.unique(evidence.matched)], _OWN_COLOUR, names.own, LineStyle(1.8)),
        draw_loops(evidence.probe, _PROBE_COLOUR, PROBE, THIN),
    ]
    said = (
        "Each step is a loop in the gallery's space. That person's steps are bold where they match one of this walk's."
    )
    return Chart("Traces", Axis(name_coordinate(0)), Axis(name_coordinate(1)), lines, explanation=said)


def _chart_each(what: str, measure: str, own: Floats, rival: Floats | None, names: _Names, said: str) -> Chart:
    numbers, layers = np.arange(1.0, len(own) + 1), list[Layer]()
    for values, colour, name in ((own, _OWN_COLOUR, names.own), (rival, _RIVAL_COLOUR, names.rival)):
        if values is not None:
            layers += [Line(numbers, values, colour, name, THIN), Markers(numbers, values, colour)]
    across = Axis(what, range=(0.5, len(own) + 0.5), ticks=_number(len(own)))
    return Chart(f"Each {what.lower()}", across, Axis(measure), layers, explanation=said)


def _chart_states(evidence: StateEvidence) -> Chart:
    times_s, count = evidence.times_s, len(evidence.poses_deg)
    edges_s = np.interp(np.arange(len(times_s) + 1) - 0.5, np.arange(len(times_s)), times_s)
    stairs = Line(np.repeat(edges_s, 2)[1:-1], np.repeat(evidence.states + 1.0, 2), _PROBE_COLOUR)
    time_axis = Axis("Time", " s", (float(times_s[0]), float(times_s[-1])), page_s=_STATES_PAGE_S)
    states = Axis("State", range=(0.5, count + 0.5), ticks=_number(count))
    said = "The likeliest state of that person's model in each frame. A step goes once through the states."
    return Chart("States", time_axis, states, [stairs], explanation=said)


def _chart_poses(evidence: StateEvidence, names: _Names) -> Chart:
    def draw_figures(poses_deg: Floats, colour: Colour, label: str) -> Line:
        points = np.concatenate([state + _outline_pose(pose) for state, pose in enumerate(poses_deg, 1)])
        return Line(points.real, points.imag, colour, label)

    lines = [
        draw_figures(evidence.poses_deg, _OWN_COLOUR, names.own),
        draw_figures(evidence.probe_poses_deg, _PROBE_COLOUR, PROBE)._replace(style=THIN),
    ]
    across = Axis("State", range=(0.4, len(evidence.poses_deg) + 0.6), ticks=_number(len(evidence.poses_deg)))
    said = "The pose that each state expects, and this walk's mean pose while it is in that state."
    return Chart("Each state's pose", across, Axis(range=(-_LEG.sum(), _TRUNK), ticks=()), lines, explanation=said)


def _outline_pose(pose_deg: Floats) -> np.ndarray:
    """Return a stick figure about its hip as complex points, with NaN where the pen is lifted."""
    leading, trailing, (lean,) = np.split(np.radians(pose_deg), (3, 6))
    legs = [np.cumsum(_LEG * np.exp(1j * angles) * (-1j, -1j, 1)) for angles in (leading, trailing)]
    lifted = complex(np.nan, np.nan)
    return np.array([_TRUNK * 1j * np.exp(-1j * lean), 0 * lean, *legs[0], lifted, 0 * lean, *legs[1], lifted])


def _chart_energy_images(evidence: EnergyEvidence, names: _Names) -> list[Chart]:
    def chart_image(title: str, image: Floats, signed: bool, said: str) -> Chart:
        margin = (len(image) - image.shape[1]) // 2
        heatmap = Heatmap(np.pad(image, ((0, 0), (margin, margin))), _DIFFERENCES if signed else (0, 1), signed)
        bare = Axis(range=(0, 1), ticks=(), inverted=True)
        return Chart(title, bare, bare, heatmap=heatmap, explanation=said)

    mean = "A gait energy image is the mean silhouette over whole steps, and is blurred where the body moves."
    difference = "Green is where this walk has more, and violet less. The score is minus the length of the difference."
    return [
        chart_image(PROBE, evidence.probe, False, mean),
        chart_image(names.own, evidence.enrolled, False, mean),
        chart_image("Difference", evidence.probe - evidence.enrolled, True, difference),
    ]


def _number(count: int) -> Sequence[tuple[float, str]]:
    return [(number, str(number)) for number in range(1, count + 1)]


def _enclose(values: Floats) -> tuple[float, float]:
    margin = _MARGIN * (float(np.ptp(values)) or 1)
    return float(values.min()) - margin, float(values.max()) + margin
