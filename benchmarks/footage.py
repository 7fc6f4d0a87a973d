"""How much of real footage gets a pose, and how near that lies to reference joints.

usage: python -m benchmarks.footage FOLDER [--silhouettes SOURCE]

FOLDER holds clips and, for each that is to be scored, NAME.reference.csv: `frame`, `height_px`, and
`{left,right}_{knee,ankle}_{x,y}`. A reference's sides are not trusted, so each frame takes the better naming. Clips are
grouped by the KTH scenario in their names, such as `_d1_`. It exits with 1 if a group is outside its limits.
"""

import argparse
import csv
import re
import sys
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.known_joints import LEG_JOINTS, show_means
from gaitviewer.biped.figure import JOINT
from gaitviewer.pipeline.batch import for_each
from gaitviewer.pipeline.stages import analyze
from gaitviewer.settings import Settings
from gaitviewer.silhouette.model_file import network_installed

COLUMNS = ("covered (%)", "joints (%)", "outlined by the network (%)")
# The least coverage and the greatest error of a group, by the first word of its name.
WITHOUT_NETWORK = dict.fromkeys(("d1", "d3", "d4"), (85, 4.5)) | dict.fromkeys(("wall", "lobby"), (85, 3.5))
WITH_NETWORK = {
    **dict.fromkeys(("d1", "d3", "d4"), (95, 3.5)),
    **dict.fromkeys(("wall", "lobby", "treadmill"), (90, 3)),
    "park": (90, 4),
}


def score_clip(settings, clip, progress):
    """Return a clip's value for each of `COLUMNS`."""
    analysis = analyze(clip, settings, progress=progress)
    with clip.with_suffix(".reference.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    fitted = {
        walk.fit.first_frame + index: joints[[[JOINT[name] for name in leg] for leg in LEG_JOINTS]]
        for walk in analysis.walks
        for index, joints in enumerate(walk.fit.joints)
    }
    errors = [measure_error(row, fitted[int(row["frame"])]) for row in rows if int(row["frame"]) in fitted]
    return [100 * len(errors) / len(rows), np.mean(errors or np.nan), 100 * (analysis.search.source == "network")]


def measure_error(row, legs):
    """Return the mean distance of knees and ankles, in % of body height."""
    known = np.array([[[float(row[f"{name}_{axis}"]) for axis in "xy"] for name in leg] for leg in LEG_JOINTS])
    distance_px = min(np.linalg.norm(known - naming, axis=2).mean() for naming in (legs, legs[::-1]))
    return 100 * distance_px / float(row["height_px"])


def label_clip(clip):
    scenario = re.search(r"_(d\d)_", clip.name)
    return f"{scenario[1]}_{clip.stem}" if scenario else clip.stem


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--silhouettes", default="auto")
    given = parser.parse_args()
    clips = [
        file
        for file in sorted(given.folder.glob("*"))
        if file.suffix != ".csv" and file.with_suffix(".reference.csv").exists()
    ]
    if not clips:
        sys.exit(f"{given.folder} holds no clip with a NAME.reference.csv.")
    outcomes = for_each(clips, partial(score_clip, Settings(silhouettes=given.silhouettes)))
    means = show_means(COLUMNS, {label_clip(clip): values or sys.exit(failure) for clip, values, failure in outcomes})
    limits = WITH_NETWORK if given.silhouettes != "background" and network_installed() else WITHOUT_NETWORK
    failed = [
        kind
        for kind, (least, most) in limits.items()
        if kind in means and not (means[kind]["covered (%)"] >= least and means[kind]["joints (%)"] <= most)
    ]
    sys.exit("Outside the limits: " + ", ".join(failed) if failed else 0)


if __name__ == "__main__":
    main()
