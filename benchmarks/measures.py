"""Errors of contacts, cadence and speed against known motion: python -m benchmarks.measures FOLDER...

Each folder holds NAME.mp4 and NAME.truth.csv (time_s, height_m, travel_m), with NAME.contacts.csv for a laboratory's
contacts or NAME.events.csv for the feet's extremes, which serve only to count steps. Clips are grouped by the first
word of their names.
"""

import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from gaitviewer.pipeline.batch import run_jobs
from gaitviewer.pipeline.stages import analyze
from gaitviewer.settings import Settings
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import HEEL_TOE
from gaitviewer.synthetic.scene import RenderedClip, Scene

SAME_EVENT_S = 0.15  # a missed event counts as this far off
INSIDE_S = 0.3
SCENES = {
    "camera tilted 8°": Scene(Walker(HEEL_TOE), roll_deg=8),
    "25° from the side": Scene(Walker(HEEL_TOE, view_deg=25), distance_m=5),
    "40° from the side": Scene(Walker(HEEL_TOE, view_deg=-40), distance_m=5.5),
    "camera following": Scene(Walker(HEEL_TOE), camera="follow"),
    "camera turning 40°": Scene(Walker(HEEL_TOE), camera="pan"),
}


def measure_errors(clip, height_m, speed_mps, events, are_contacts):
    analysis = analyze(clip, Settings(height_m=height_m)).require_walks()
    found, measures = analysis.event_table(), analysis.walks[0].measures
    errors_s = pd.Series(
        [
            min(
                [
                    SAME_EVENT_S,
                    *abs(found.time_s[(found.side == true.side) & (found.event == true.event)] - true.time_s),
                ]
            )
            for true in events.itertuples()
        ],
        events.event,
    )
    stride_s = events[events.event == "heel_strike"].groupby("side").time_s.diff().mean()
    errors_ms = 1000 * errors_s.groupby(level=0).mean() * (1 if are_contacts else np.nan)
    return {
        "found %": 100 * (errors_s < SAME_EVENT_S).mean(),
        "landing ms": errors_ms.get("heel_strike"),
        "lifting ms": errors_ms.get("toe_off"),
        "cadence %": 100 * abs((measures.mean("cadence_spm") or np.nan) * stride_s / 120 - 1),
        "speed %": 100 * abs((measures.mean("speed_mps") or np.nan) / speed_mps - 1),
    }


def measure_labelled(events_file, clip, progress):
    last = pd.read_csv(clip.with_suffix(".truth.csv")).iloc[-1]
    are_contacts = events_file.name.endswith(".contacts.csv")
    return measure_errors(clip, last.height_m, last.travel_m / last.time_s, pd.read_csv(events_file), are_contacts)


def measure_generated(scene, name, progress):
    footage = RenderedClip(replace(scene, size=(640, 360)))
    speed_mps = np.ptp(footage.truth.travel_m) / footage.times_s[-1]
    contacts = pd.DataFrame(footage.truth.contacts)
    contacts = contacts[contacts.time_s.between(INSIDE_S, footage.times_s[-1] - INSIDE_S)]
    with tempfile.TemporaryDirectory() as folder:
        return measure_errors(footage.write(Path(folder, "scene.mp4")), HEEL_TOE.height_m, speed_mps, contacts, True)


def main(*folders):
    files = [
        file for folder in folders for kind in ("events", "contacts") for file in Path(folder).glob(f"*.{kind}.csv")
    ]
    jobs = {file.with_suffix("").with_suffix(".mp4"): partial(measure_labelled, file) for file in sorted(files)}
    rows = []
    for clip, errors, failure in run_jobs(jobs | {Path(n): partial(measure_generated, s) for n, s in SCENES.items()}):
        if failure:
            print(failure, file=sys.stderr)
        rows.append({"kind": clip.stem.split("_")[0], "found %": 0} | (errors or {}))
    kinds = pd.DataFrame(rows).groupby("kind")
    print(kinds.mean().assign(clips=kinds.size()).round(1).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
