"""Errors of events, cadence and speed against known motion. It exits with 1 if a bar is missed.

FOLDER holds NAME.mp4, NAME.truth.csv (time_s, height_m, travel_m) and NAME.events.csv (time_s, side, event). Clips
are grouped by the first word of their names, and the bars are for each group's mean.
"""

import argparse
import csv
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaitviewer.cli.terminal import print_table
from gaitviewer.pipeline.batch import run_jobs
from gaitviewer.pipeline.stages import analyze
from gaitviewer.settings import Settings
from gaitviewer.synthetic.motion import TrueEvent, Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import RenderedClip, Scene

SAME_EVENT_S = 0.15
CADENCE_WITHIN_SPM = 2

# The range that each figure must stay in.
BARS = {
    "strikes found (%)": (90, 100),
    "strike error (ms)": (0, 12),
    "toe-offs found (%)": (90, 100),
    "toe-off error (ms)": (0, 25),
    "cadence error (%)": (0, 1.5),
    "speed error (%)": (0, 4),
}
# Ways of filming that depart from a level side view. They have no bars.
SCENES = {
    "camera tilted 8°": Scene(roll_deg=8),
    "25° from the side": Scene(Walker(view_deg=25), distance_m=5),
    "40° from the side": Scene(Walker(FIGURES["C"], view_deg=-40), distance_m=5.5),
    "camera following": Scene(Walker(FIGURES["C"]), camera="follow"),
    "camera turning 40°": Scene(Walker(FIGURES["B"]), camera="pan"),
}


class Known(NamedTuple):
    height_m: float
    speed_mps: float
    events: list[TrueEvent]


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def event_figures(known, found, kind):
    """The part found, with invented events counting against it, and the median error. Sides must be named rightly."""
    errors_s = [
        min((abs(e.time_s - true.time_s) for e in found if (e.side, e.event) == (true.side, kind)), default=1)
        for true in known
        if true.event == kind
    ]
    reported = sum(event.event == kind for event in found)
    hits = np.count_nonzero(np.less(errors_s, SAME_EVENT_S))
    # The known events stop short of the clip's ends, so one more than is known may well be real.
    return 100 * hits / max(len(errors_s), reported - 1), 1000 * np.median(errors_s)


def figures(clip, known):
    walks = analyze(clip, Settings(height_m=known.height_m)).require_walks().walks
    found = [event for walk in walks for event in walk.measures.events]
    strikes_s = sorted(event.time_s for event in known.events if event.event == "heel_strike")[::2]
    errors = (
        100 * abs(walks[0].measures.spread(key).mean / true - 1)
        for key, true in (("cadence_spm", 120 / np.diff(strikes_s).mean()), ("speed_mps", known.speed_mps))
    )
    return [*event_figures(known.events, found, "heel_strike"), *event_figures(known.events, found, "toe_off"), *errors]


def labelled(clip, progress):
    last = rows_of(clip.with_suffix(".truth.csv"))[-1]
    events = [TrueEvent(float(e["time_s"]), e["side"], e["event"]) for e in rows_of(clip.with_suffix(".events.csv"))]
    return figures(clip, Known(float(last["height_m"]), float(last["travel_m"]) / float(last["time_s"]), events))


def generated(scene, name, progress):
    footage = RenderedClip(replace(scene, size=(640, 360)))
    speed_mps = np.ptp(footage.truth.travel_m) / footage.times_s[-1]
    with tempfile.TemporaryDirectory() as folder:
        known = Known(footage.walkers[0].person.height_m, speed_mps, footage.truth.events)
        return figures(footage.write(Path(folder, "scene.mp4")), known)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.measures", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--cadence", nargs=2, metavar=("CLIP", "SPM"), help="a clip and its known steps a minute")
    options = parser.parse_args()
    clips = [file.with_suffix("").with_suffix(".mp4") for file in sorted(options.folder.glob("*.events.csv"))]
    if not clips:
        parser.error(f"{options.folder} holds no NAME.events.csv")
    jobs = dict.fromkeys(clips, labelled) | {Path(name): partial(generated, scene) for name, scene in SCENES.items()}
    rows, groups = [], defaultdict(list)
    for clip, values, error in run_jobs(jobs):
        if error:
            print(error, file=sys.stderr)
        rows.append((clip.stem, values or [np.nan] * len(BARS)))
        if clip in clips:
            groups[clip.stem.split("_")[0]].append(rows[-1][1])
    means = [(f"mean of {name}", np.mean(values, axis=0)) for name, values in groups.items()]
    print_table(("Clip", *BARS), ((name, *(f"{value:.1f}" for value in values)) for name, values in rows + means))
    missed = [
        f"{name}: {figure}"
        for name, values in means
        for (figure, (low, high)), value in zip(BARS.items(), values, strict=True)
        if not low <= value <= high
    ]
    if options.cadence:
        clip, known_spm = options.cadence
        found_spm = analyze(clip).require_walks().walks[0].measures.spread("cadence_spm").mean
        print(f"{clip}: {found_spm:.1f} steps/min, against {known_spm}")
        missed += [] if abs(found_spm - float(known_spm)) <= CADENCE_WITHIN_SPM else [f"{clip}: cadence"]
    sys.exit("Missed: " + "; ".join(missed) if missed else 0)


if __name__ == "__main__":
    main()
