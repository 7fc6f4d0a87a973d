"""The charts of one walk in the Space of Probability Functions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.export.traces import compute_trace, learn_space
from gaitviewer.gui.plots.chart import Axis, Chart, Heatmap, Line
from gaitviewer.gui.plots.plotter import Placement
from gaitviewer.gui.plots.walk_charts import time_axis, warnings
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.sopf.space import Space

MOST_TRACED = 500  # frames of the trace drawn at once; more make a solid ring
_STRONGEST_PCT = 97  # of an eigen-image's cells; scaled to its one extreme cell, it would be blank
_NO_AXIS = Axis(range=(0, 1), ticks=())
_TURN_AXIS = Axis("Difference in edge direction", "°", (0, 180), [(at, f"{at}°") for at in (0, 90, 180)])
_DISTANCE_AXIS = Axis("Distance (heights)", range=(1, 0), ticks=[(0, "0"), (0.5, "0.5"), (1, "1")])


def coordinate_name(number: int) -> str:
    return f"c{number + 1}"


@dataclass(frozen=True, eq=False)
class Traced:
    walk: WalkAnalysis
    space: Space
    distributions: Floats
    trace: Floats  # (n, dimensions)
    brightest: float  # of the distributions' square roots; one scale for the walk, so that frames compare

    @classmethod
    def of(cls, walk: WalkAnalysis) -> Self:
        space = learn_space(walk)
        return cls(walk, space, walk.distributions, compute_trace(walk, space), float(space.mean.max()))

    def stands_for(self, walk: WalkAnalysis) -> bool:
        """The trace comes from the silhouettes as the tracking cleaned them, so pins and events leave it as it is."""
        return walk.tracking is self.walk.tracking and np.array_equal(walk.fit.excluded, self.walk.fit.excluded)

    def traced_frames(self, index: int) -> slice:
        """The part of the trace that is drawn while this frame is shown."""
        start = max(min(index - index % MOST_TRACED, len(self.trace) - MOST_TRACED), 0)
        return slice(start, start + MOST_TRACED)

    def nearest_frame(self, placed: Placement, x: float, y: float, chosen: tuple[int, int], frames: slice) -> int:
        """The clip's frame whose point of the trace lies nearest on screen."""
        across, up = self.trace[frames, chosen].T
        apart = np.hypot(placed.across(across) - placed.across(x), placed.down(up) - placed.down(y))
        return self.walk.walk.first_frame + frames.start + int(np.nan_to_num(apart, nan=np.inf).argmin())

    def plane_chart(self, across: int, up: int, frames: slice) -> Chart:
        x, y = self.trace[frames, across], self.trace[frames, up]
        axes = (Axis(coordinate_name(number), range=self._range(number)) for number in (across, up))
        return Chart("Trace", next(axes), next(axes), [Line(x, y, 0, stroke="thin")])

    def time_chart(self, across: int, up: int) -> Chart:
        times_s = self.walk.walk.times_s
        lines = [
            Line(times_s, self.trace[:, number], ink, name := coordinate_name(number), readout=name + " {:z.3f}")
            for ink, number in enumerate(dict.fromkeys((across, up)))
        ]
        return Chart("Coordinates", time_axis(self.walk), Axis("Coordinate"), [*warnings(self.walk), *lines])

    def distribution(self, index: int) -> Heatmap:
        return Heatmap(np.sqrt(self.distributions[index]), (0, self.brightest))

    def distribution_chart(self) -> Chart:
        return Chart("Relational distribution", _TURN_AXIS, _DISTANCE_AXIS, heatmap=Heatmap(np.zeros((1, 1)), (0, 1)))

    def eigen_charts(self) -> list[Chart]:
        charts = []
        for number, (image, eigenvalue) in enumerate(zip(self.space.eigen_images, self.space.eigenvalues, strict=True)):
            most = float(np.percentile(np.abs(image), _STRONGEST_PCT)) or 1
            heatmap = Heatmap(image, (-most, most), signed=True)
            charts.append(Chart(coordinate_name(number), _NO_AXIS, _NO_AXIS, heatmap=heatmap, note=f"{eigenvalue:.4f}"))
        return charts

    def _range(self, number: int) -> tuple[float, float]:
        most = 1.1 * float(np.nanmax(np.abs(self.trace[:, number]))) or 1
        return -most, most
