"""Tracking against a motion capture system: python -m benchmarks.real_people FOLDER

The folder holds NAME.mp4 and NAME.truth.csv. If that has `view_deg`, frames are grouped by their view, and otherwise
by the first word of the clip's name. Heel strikes are counted where there is a NAME.events.csv.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import gaitviewer
from gaitviewer.skeleton import SIDES

VIEWS, VIEWS_DEG = ("Side, 0 to 30°", "Oblique, 30 to 60°", "Front or back"), (0, 30, 60, 91)
ANGLES = ("thigh", "knee", "ankle")
WRONG_DEG = (12, 20)  # at a thigh and at a knee
WALKING_MPS, SAME_STRIKE_S = 0.4, 0.15


def compare_frames(analysis):
    """A row for each frame of walking, with each angle's signed error.

    Where the truth has a view it is a capture skeleton's, whose zero differs between people, so that offset is removed.
    """
    truth = pd.read_csv(analysis.path.with_suffix(".truth.csv")).set_index("frame")
    if "speed_mps" in truth:
        truth = truth[truth.speed_mps > WALKING_MPS]
    ours = analysis.frame_table().drop_duplicates("frame").set_index("frame").reindex(truth.index)
    columns = [name for side in SIDES for angle in ANGLES if (name := f"{side}_{angle}_deg") in truth]
    errors = ours[columns] - truth[columns]
    if "view_deg" in truth:
        errors -= errors[ours.confidence >= 0.5].median()
    limits = {f"{side}_{angle}_deg": limit for side in SIDES for angle, limit in zip(ANGLES, WRONG_DEG, strict=False)}
    return errors.assign(
        badness=(errors[list(limits)].abs() / pd.Series(limits)).max(axis=1),
        group=pd.cut(truth.view_deg.abs(), VIEWS_DEG, labels=VIEWS, right=False)
        if "view_deg" in truth
        else analysis.path.stem.split("_")[0],
        tracked=ours.left_knee_x.notna(),
        measured=ours.left_knee_deg.notna() & (ours.confidence >= 0.5),
    )


def compare_strikes(analysis):
    """Whether each true heel strike was found on the right leg, and whether each found one is true."""
    if not analysis.path.with_suffix(".events.csv").exists():
        return np.zeros((2, 0), bool)
    true, found = (
        table[table.event == "heel_strike"]
        for table in (pd.read_csv(analysis.path.with_suffix(".events.csv")), analysis.event_table())
    )
    close = np.abs(np.subtract.outer(true.time_s.to_numpy(), found.time_s.to_numpy())) < SAME_STRIKE_S
    same = close & np.equal.outer(true.side.to_numpy(str), found.side.to_numpy(str))
    return same.any(axis=1), same.any(axis=0)


def compare(analysis):
    return compare_frames(analysis), *compare_strikes(analysis)


def main(folder):
    outcomes = list(gaitviewer.analyze_many(sorted(Path(folder).glob("*.mp4")), then=compare))
    frames, hits, real = zip(*(outcome.result for outcome in outcomes), strict=True)
    frames = pd.concat(frames)
    print("| Group | Tracked % | Measured % | Thigh ° | Knee ° | Ankle ° | Silently wrong % |\n|---|" + "--:|" * 6)
    for group, here in frames.groupby("group", observed=True):
        sure = here[here.measured]
        errors = [sure.filter(like=f"_{angle}_deg").abs().mean(axis=None) for angle in ANGLES]
        row = (100 * here.tracked.mean(), 100 * here.measured.mean(), *errors, 100 * (sure.badness > 1).mean())
        print(f"| {group} | " + " | ".join(f"{value:.1f}" for value in row) + " |")
    hits, real = np.concatenate(hits), np.concatenate(real)
    if len(hits):
        print(f"\nHeel strikes found: {hits.mean():.1%}. False: {1 - real.mean():.1%}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
