"""The charts of one walk in the Space of Probability Functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitviewer.charts.chart import THIN, Axis, Chart, Heatmap, Line
from gaitviewer.charts.walk import make_time_axis, shade_unreliable
from gaitviewer.common.arrays import Floats
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.pipeline.traces import compute_trace, learn_space
from gaitviewer.sopf.space import Space

MOST_TRACE_FRAMES = 500  # drawn at once; more make a solid ring
_STRONGEST_PCT = 97  # of an eigen-image's cells; scaled to its one extreme cell, it would be blank
_HEADROOM = 1.1  # of a coordinate's largest value
_NO_AXIS = Axis(range=(0, 1), ticks=(), inverted=True)
_TURN_AXIS = Axis("Difference in edge direction", "°", (0, 180), [(at, str(at)) for at in (0, 90, 180)])
_DISTANCE_AXIS = Axis("Distance (heights)", "", (0, 1), [(0, "0"), (0.5, "0.5"), (1, "1")], inverted=True)
_TRACE = (
    "Each frame's outline, summed up as its relational distribution, is one point in the Space of Probability "
    "Functions, so repeated steps trace a loop."
)
_DISTRIBUTION = (
    "All pairs of this frame's edge pixels, counted by how far apart they are and how their directions differ: "
    "a pose described without finding a limb."
)
_COORDINATES = (
    "Each coordinate says how much of one eigen-image a frame's relational distribution holds, and the first ones "
    "swing with the steps."
)
_EIGEN_IMAGE = (
    "The space's axes: the ways in which this walk's relational distributions vary most, each with its eigenvalue, "
    "the variance along it."
)


def name_coordinate(number: int) -> str:
    return f"c{number + 1}"


@dataclass(frozen=True, eq=False)
class SopfTrace:
    """A walk's path through a space that is learnt from the walk itself."""

    walk: WalkAnalysis
    space: Space
    distributions: Floats
    coordinates: Floats  # (n, dimensions)

    @classmethod
    def compute(cls, walk: WalkAnalysis) -> Self:
        space = learn_space(walk)
        return cls(walk, space, walk.distributions, compute_trace(walk, space))

    def holds_for(self, walk: WalkAnalysis) -> bool:
        """Return whether this is that walk's trace too. Pins and events leave the silhouettes as they are."""
        return walk.tracking is self.walk.tracking and np.array_equal(walk.fit.excluded, self.walk.fit.excluded)

    def select_frames(self, index: int) -> slice:
        """Return the part of the trace that is drawn while this frame is shown."""
        start = max(min(index - index % MOST_TRACE_FRAMES, len(self.coordinates) - MOST_TRACE_FRAMES), 0)
        return slice(start, start + MOST_TRACE_FRAMES)

    def chart_plane(self, across: int, up: int, frames: slice) -> Chart:
        line = Line(self.coordinates[frames, across], self.coordinates[frames, up], 0, style=THIN)
        return Chart("Trace", self._make_axis(across), self._make_axis(up), [line], explanation=_TRACE)

    def chart_over_time(self, numbers: Sequence[int]) -> Chart:
        times_s = self.walk.walk.times_s
        lines = [
            Line(times_s, self.coordinates[:, n], colour, name := name_coordinate(n), readout=name + " {:z.3f}")
            for colour, n in enumerate(dict.fromkeys(numbers))
        ]
        layers = [*shade_unreliable(self.walk), *lines]
        return Chart(
            "Coordinates", make_time_axis(self.walk), Axis("SoPF coordinate"), layers, explanation=_COORDINATES
        )

    def map_distribution(self, index: int) -> Heatmap:
        """Return a frame's distribution on one scale for the whole walk, so that frames compare."""
        return Heatmap(np.sqrt(self.distributions[index]), (0, float(self.space.mean.max())))

    def chart_distribution(self) -> Chart:
        """Chart the empty axes that a cursor fills with `map_distribution`."""
        empty = Heatmap(np.zeros((1, 1)), (0, 1))
        return Chart("Relational distribution", _TURN_AXIS, _DISTANCE_AXIS, heatmap=empty, explanation=_DISTRIBUTION)

    def chart_eigen_images(self) -> list[Chart]:
        charts = []
        for number, (image, eigenvalue) in enumerate(zip(self.space.eigen_images, self.space.eigenvalues, strict=True)):
            most = float(np.percentile(np.abs(image), _STRONGEST_PCT)) or 1
            heatmap, note = Heatmap(image, (-most, most), signed=True), f"{eigenvalue:.4f}"
            charts.append(Chart(name_coordinate(number), _NO_AXIS, _NO_AXIS, (), heatmap, note, _EIGEN_IMAGE))
        return charts

    def _make_axis(self, number: int) -> Axis:
        most = _HEADROOM * float(np.nanmax(np.abs(self.coordinates[:, number]))) or 1
        return Axis(name_coordinate(number), range=(-most, most))
