"""The charts of the double-stance fit: why a frame is chosen, and how the sampler settles in it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitviewer.biped.fitting.double_stance import FAULTS, weigh_faults
from gaitviewer.biped.fitting.settling import Settling
from gaitviewer.charts.chart import THIN, Axis, Chart, Layer, Line, Markers, Ribbon
from gaitviewer.charts.walk import make_time_axis
from gaitviewer.common.arrays import Floats
from gaitviewer.pipeline.analysis import WalkAnalysis

_HEADROOM = 1.1
_FAULT_OPACITY = 0.4
_FAULT_COLOURS = (4, 1, 5, 3, 0, 2)  # places in the palette's series; the beat, which is always there, is the grey
_FAULTS = "What counts against each frame, summed: the dips are the double stances, and the app takes the lowest."
_ENERGY = (
    "The energy is how badly the body fits the silhouette; it may rise while the sampler is hot, and falls as it cools."
)


@dataclass(frozen=True, eq=False)
class FrameChoice:
    """How well each frame of a walk suits the double-stance fit."""

    walk: WalkAnalysis
    faults: Floats  # (len(FAULTS), n)
    candidates: list[int]  # the best frame of each step

    @classmethod
    def weigh(cls, walk: WalkAnalysis) -> Self:
        faults, steps = weigh_faults(walk.walk, walk.tracking.views), np.round(walk.walk.step_phase)
        rows = (np.flatnonzero(steps == step) for step in np.unique(steps))
        return cls(walk, faults, sorted(walk.first_frame + int(r[faults[:, r].sum(axis=0).argmin()]) for r in rows))

    def explain(self, frame: int) -> str:
        """Return what counts against this frame, and where the shape comes from."""
        walk, totals = self.walk, self.faults.sum(axis=0)
        best, used, row = walk.first_frame + int(totals.argmin()), walk.fit.stance_frame, frame - walk.first_frame
        if walk.corrections.stances:
            source = f"The shape is the one that you drew in frame {used}."
        elif any(override.double_stance for override in walk.corrections.overrides):
            source = f"The shape is fitted in frame {used}, which you chose."
        else:
            source = f"So the shape is fitted {'here' if used == frame else 'there'}."
        if not 0 <= row < len(totals):
            return f"Frame {frame} is outside the walk. The best double stance is frame {best}. {source}"
        score = f"{totals[row]:.2f}, mostly “{list(FAULTS)[self.faults[:, row].argmax()].lower()}”"
        if frame == best:
            return (
                f"Of {len(self.candidates)} double stances, frame {best} has the least against it ({score}). {source}"
            )
        return f"Frame {frame} has {score}; the best double stance, frame {best}, has {totals.min():.2f}. {source}"

    def chart_faults(self) -> Chart:
        walk, tops = self.walk, self.faults.cumsum(axis=0)
        times_s, rows = walk.times_s, np.array(self.candidates) - walk.first_frame
        used = [walk.fit.stance_frame - walk.first_frame]
        layers: list[Layer] = [
            Ribbon(times_s, top - fault, top, colour, name, _FAULT_OPACITY)
            for name, fault, top, colour in zip(FAULTS, self.faults, tops, _FAULT_COLOURS, strict=True)
            if fault.any()
        ]
        layers += [
            Line(times_s, tops[-1], "text", style=THIN, readout="{:.2f}"),
            Markers(times_s[rows], tops[-1, rows], "muted"),
            Markers(times_s[used], None, "accent", "In use", "diamond"),
        ]
        y = Axis("Score", range=(0, _HEADROOM * float(tops.max())))
        return Chart("Against each frame", make_time_axis(walk), y, layers, explanation=_FAULTS)


def chart_energy(run: Settling) -> Chart:
    sweeps = np.arange(len(run.energies), dtype=float)
    layers: list[Layer] = [
        Line(sweeps, run.energies, "accent", readout="{:.0f}"),
        Markers(sweeps[[run.best]], run.energies[[run.best]], "text", symbol="diamond"),
    ]
    return Chart("Energy", Axis("Sweep"), Axis("Energy"), layers, explanation=_ENERGY)
