"""Whether confidence finds the wrong frames of damaged clips, and how many corrections mend them.

usage: python -m benchmarks.damage FOLDER [--seed N] [--keep FOLDER]

FOLDER holds NAME.mp4 and NAME.truth.csv. Each clip from a still camera is copied with an occluder, with holes and with
blur. It exits with 1 if a bar is missed.
"""

import argparse
import sys
import tempfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.known_joints import LEG_JOINTS, Errors, Known, clips_in
from gaitviewer import editing
from gaitviewer.cli.terminal import print_table
from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.pipeline.batch import for_each
from gaitviewer.pipeline.stages import analyze, revise
from gaitviewer.synthetic.scene import Damage, spoil
from gaitviewer.video.opening import open_clip
from gaitviewer.video.writer import write_video

KINDS = ("occluder", "hole", "blur")
STILL_CAMERA = ("walk", "stiffknee", "run")
WRONG_PERCENT = 4  # of body height
LEAST_CAUGHT = 0.7
MENDED_DEG, MOST_CORRECTIONS, GIVE_UP = 1.0, 2, 5


def damage_for(kind, known, size, times_s, random):
    """Over the legs, somewhere in the middle of the walk, for between a third and a half of a second."""
    first = random.integers(len(times_s) // 5, len(times_s) * 3 // 5)
    last = min(np.searchsorted(times_s, times_s[first] + random.uniform(0.33, 0.5)), len(times_s) - 1)
    height, (left, right) = known.height_px[first], np.sort(known.hip[[first, last], 0])
    top = known.hip[first, 1] + random.uniform(0, 0.25) * height
    if kind == "occluder":  # it stands there throughout, like a bin or a bench
        return Damage(kind, (left / size[0], top / size[1], right / size[0], 1))
    reach = random.uniform(0, 0.3, 2) * height if kind == "hole" else (height, height)
    box = ((left - reach[0]) / size[0], top / size[1] if kind == "hole" else 0, (right + reach[1]) / size[0], 1)
    return Damage(kind, box, times_s[first], times_s[last])


def write_damaged(source, known, kind, seed, target):
    with open_clip(source) as clip:
        random = np.random.default_rng([seed, zlib.crc32(target.name.encode())])
        damage = damage_for(kind, known, clip.size, clip.times_s, random)
        room = np.median([clip.frame(index) for index in range(0, len(clip), len(clip) // 8)], axis=0).astype(np.uint8)

        def frames():
            for time_s, picture in zip(clip.times_s, map(np.array, clip.frames()), strict=True):
                if damage.start_s <= time_s <= damage.end_s:
                    spoil(picture, room, damage)
                yield picture

        write_video(target, frames(), clip.times_s, 18, "ultrafast")


def angle_error_deg(analysis, known):
    return np.concatenate([Errors.of(walk.fit, known).angles_deg for walk in analysis.walks]).mean()


def with_true_pose(analysis, known):
    """Go to the least confident frame and drag hip, knees and ankles to their places, or swap misnamed legs."""
    walk = min(analysis.walks, key=lambda walk: walk.fit.confidence.min())
    frame = walk.fit.first_frame + int(walk.fit.confidence.argmin())
    if not Errors.of(walk.fit, known).sides_right:
        return revise(analysis, editing.swap_legs(analysis.corrections, walk))
    legs = known.legs[frame]
    places = {"hip": known.hip[frame], **dict(zip(np.ravel(LEG_JOINTS).tolist(), legs.reshape(-1, 2), strict=True))}
    figure = walk.fit.figure(frame)
    for handle, place in places.items():
        figure = figure.dragged(handle, place, keep_lengths=False)
    return revise(analysis, editing.pin(analysis.corrections, walk, frame, figure, places))


def trials(seed, folder, source, progress):
    known = Known.read(source.with_suffix(".truth.csv"))
    undamaged_deg = angle_error_deg(analyze(source, corrections=NO_CORRECTIONS).require_walks(), known)
    results = {}
    for kind in KINDS:
        copy = folder / f"{source.stem}_{kind}.mp4"
        if not copy.exists():
            write_damaged(source, known, kind, seed, copy)
        analysis = analyze(copy)
        if not analysis.walks:
            results[copy.stem] = (len(known.hip), np.empty(0), np.empty(0), [np.nan] * (GIVE_UP + 1))
            continue
        errors = np.concatenate([Errors.of(walk.fit, known).joints for walk in analysis.walks])
        confidence = np.concatenate([walk.fit.confidence for walk in analysis.walks])
        excess_deg = [angle_error_deg(analysis, known) - undamaged_deg]
        while excess_deg[-1] > MENDED_DEG and len(excess_deg) <= GIVE_UP:
            analysis = with_true_pose(analysis, known)
            excess_deg.append(angle_error_deg(analysis, known) - undamaged_deg)
        results[copy.stem] = (len(known.hip) - len(errors), errors, confidence, excess_deg)
    return results


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="where to keep the damaged clips, and find them again")
    given = parser.parse_args()
    clips = [clip for clip in clips_in(given.folder) if clip.stem.split("_")[0] in STILL_CAMERA]
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for _, result, error in for_each(clips, partial(trials, given.seed, given.keep or Path(scratch))):
            results |= result or sys.exit(error)
    print_table(
        ("Clip", "frames left out", "wrong frames", "excess error (°), then after each correction"),
        (
            (name, str(missed), str(np.sum(errors > WRONG_PERCENT)), " ".join(f"{value:.1f}" for value in excess_deg))
            for name, (missed, errors, _, excess_deg) in results.items()
        ),
    )
    _, errors, confidence, excesses_deg = zip(*results.values(), strict=True)
    wrong, confidence = np.concatenate(errors) > WRONG_PERCENT, np.concatenate(confidence)
    caught = wrong[np.argsort(confidence)[: len(wrong) // 10]].sum() / wrong.sum()
    needed = np.bincount([len(excess_deg) - 1 for excess_deg in excesses_deg])
    print(f"{wrong.sum()} of {len(wrong)} frames are wrong; the least confident tenth holds {caught:.0%} of them.")
    print("Clips that need 0, 1, 2, … corrections:", *needed)
    sys.exit(0 if caught >= LEAST_CAUGHT and len(needed) <= MOST_CORRECTIONS + 1 else "Missed a bar.")


if __name__ == "__main__":
    main()
