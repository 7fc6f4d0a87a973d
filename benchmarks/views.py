"""Generated walks in every view, and gaits unlike the fit's prior: python -m benchmarks.views

It needs the person network.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitviewer import Settings, analyze
from gaitviewer.skeleton import SIDES
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import ATYPICAL, HEEL_TOE
from gaitviewer.synthetic.scene import RenderedClip, Scene

GAITS = {
    name: Scene(Walker(person), seconds=4, distance_m=max(2.6 * person.height_m, 3.5))
    for name, person in ATYPICAL.items()
}
ROUTES = {
    "loop": Scene(Walker(HEEL_TOE, radius_m=1.5, middle=(0, 1)), seconds=7),
    "there and back": Scene(Walker(HEEL_TOE, turns_s=(2.8,)), seconds=5.6),
    "pause": Scene(Walker(replace(HEEL_TOE, cadence_spm=70), stands_s=((2.8, 4.4),)), seconds=7),
}
CORRIDOR = {
    f"{way}, {width:.2f}, {sway}°": Scene(
        Walker(replace(HEEL_TOE, step_width=width, sway_deg=sway), view_deg=view_deg, middle=(0, 1.2), seed=sway),
        seconds=3.5,
        size=(480, 480),
    )
    for way, view_deg in (("towards", 90), ("away", -90))
    for width, sway in ((0.05, 1), (0.09, 3), (0.15, 6))
}


def film(scene, folder):
    clip = RenderedClip(scene)
    return analyze(clip.write(Path(folder) / "walk.mp4"), Settings(use_cache=False)), clip.truth


def measure_angle_errors_deg(analysis, truth):
    """The mean absolute error of thigh, knee and ankle, over the frames that are measured."""
    frames = analysis.frame_table().query("confidence >= 0.5")
    columns = [[f"{side}_{angle}" for side in SIDES] for angle in ("thigh", "knee", "ankle")]
    return [np.nanmean([abs(frames[f"{n}_deg"] - truth.angles_deg[n][frames.frame]) for n in both]) for both in columns]


def measure_contact_errors_s(analysis, truth, kind):
    """For each true contact well inside the clip, how late the nearest found one of that foot is."""
    found = [event for walk in analysis.walks for event in walk.measures.events if event.event == kind]
    return np.array(
        [
            min((event.time_s - true.time_s for event in found if event.side == true.side), key=abs, default=np.inf)
            for true in truth.contacts
            if true.event == kind and 0.3 < true.time_s < analysis.times_s[-1] - 0.3
        ]
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        print("| Walk | Walks | Thigh ° | Knee ° | Ankle ° | Cadence | True | Landing ms |\n|---|" + "--:|" * 7)
        for name, scene in (GAITS | ROUTES).items():
            analysis, truth = film(scene, folder)
            cadence = np.mean([walk.measures.mean("cadence_spm") or np.nan for walk in analysis.walks])
            landing_ms = 1000 * np.median(np.abs(measure_contact_errors_s(analysis, truth, "heel_strike")))
            row = (
                *measure_angle_errors_deg(analysis, truth),
                cadence,
                scene.walkers.person.steps_per_minute,
                landing_ms,
            )
            print(f"| {name} | {len(analysis.walks)} | " + " | ".join(f"{value:.1f}" for value in row) + " |")
        print("\n| Walk | Cadence | True | Step width | True | Sway ° | True | Landing ms |\n|---|" + "--:|" * 7)
        for name, scene in CORRIDOR.items():
            analysis, truth = film(scene, folder)
            mean, person = analysis.require_walks().walks[0].measures.spread, scene.walkers.person
            late_ms = 1000 * np.median(measure_contact_errors_s(analysis, truth, "heel_strike"))
            print(
                f"| {name} | {mean('cadence_spm').mean:.1f} | {person.steps_per_minute:.1f} "
                f"| {mean('step_width_heights').mean:.3f} | {person.step_width:.3f} "
                f"| {mean('trunk_sway_deg').mean:.1f} | {np.ptp(truth.angles_deg['trunk_sway']):.1f} | {late_ms:+.0f} |"
            )


if __name__ == "__main__":
    main()
