"""Errors of the fitted joints against known motion.

usage: python -m benchmarks.accuracy [FOLDER] [--silhouettes SOURCE] [--preset paper]

FOLDER holds NAME.mp4 and NAME.truth.csv, and clips are grouped by the first word of their names. Without a folder it
films generated walks that differ from the fit's prior. It exits with 1 if a group's mean misses a bar.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.known_joints import Errors, Known, clips_in, show_means
from gaitviewer.pipeline.batch import for_each
from gaitviewer.pipeline.stages import analyze
from gaitviewer.settings import Settings
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import Person
from gaitviewer.synthetic.scene import RenderedClip, Scene

COLUMNS = ("missed (%)", "joints (%)", "thigh (°)", "knee (°)", "peak knee (°)", "swapped (%)", "wrong sides (%)")
EVERY_KIND = {"missed (%)": 5, "swapped (%)": 0}
MOST = {
    "walk": {"thigh (°)": 2.7, "knee (°)": 3.5, "joints (%)": 1.5},
    "stiffknee": {"thigh (°)": 2.7, "knee (°)": 3.3, "peak knee (°)": 5},
    "run": {"thigh (°)": 3.3, "knee (°)": 5},
    "pan": {"thigh (°)": 3.3},
    "treadmill": {"thigh (°)": 3.3},
}

UNUSUAL = {
    "ordinary": Scene(),
    "limp": Scene(Walker(Person(stiff_knee="left"))),
    "short step": Scene(Walker(Person(short_step="right"), "left")),
    "stumble": Scene(Walker(stumble_s=1.5)),
    "shuffle": Scene(Walker(Person(stride=0.5, knee_lift=0.6))),
    "crouch": Scene(Walker(Person(crouch_deg=25, lean_deg=15), "left")),
    "child": Scene(Walker(Person(height_m=1.1, thigh=0.215, shank=0.215, head=0.19, girth=1.1)), distance_m=3),
    "30° view": Scene(Walker(view_deg=30)),
    "tilted camera": Scene(roll_deg=5),
}


def figures(walks, known):
    if not walks:
        return [100, *[np.nan] * (len(COLUMNS) - 1)]
    fit = max((walk.fit for walk in walks), key=len)
    errors = Errors.of(fit, known)
    thigh, knee = errors.angles_deg.mean(axis=(0, 1))
    missed, swapped = 100 - 100 * len(fit) / len(known.hip), 100 * errors.swapped.sum() / max(len(errors.swapped), 1)
    return [missed, errors.joints.mean(), thigh, knee, errors.peak_knee_deg, swapped, 100 * (not errors.sides_right)]


def recorded(settings, clip, progress):
    return figures(analyze(clip, settings).walks, Known.read(clip.with_suffix(".truth.csv")))


def generated(settings, clip, progress):
    footage = RenderedClip(UNUSUAL[clip.stem])
    return figures(analyze(footage.write(clip), settings).walks, Known.generated(footage.truth))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--silhouettes", default="auto")
    parser.add_argument("--preset", default="default")
    given = parser.parse_args()
    settings = Settings(given.preset, given.silhouettes)
    with tempfile.TemporaryDirectory() as scratch:
        if given.folder:
            outcomes = list(for_each(clips_in(given.folder), partial(recorded, settings)))
        else:
            clips = [Path(scratch, f"{name}.mp4") for name in UNUSUAL]
            outcomes = list(for_each(clips, partial(generated, replace(settings, use_cache=False))))
    means = show_means(COLUMNS, {clip.stem: values or sys.exit(error) for clip, values, error in outcomes})
    missed = [
        f"{kind}: {column}"
        for kind, values in means.items()
        for column, most in (EVERY_KIND | MOST.get(kind, {})).items()
        if not values[column] <= most and (kind, given.silhouettes) != ("treadmill", "background")
    ]
    sys.exit("Missed: " + "; ".join(missed) if missed else 0)


if __name__ == "__main__":
    main()
