"""Renders `sample_data/`: python -m gaitviewer.synthetic.sample_clips"""

import csv
from dataclasses import replace
from pathlib import Path

from gaitviewer.skeleton import SIDES
from gaitviewer.synthetic import sample
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import RenderedClip, Scene

_STAGE = Scene(size=(960, 540), distance_m=4.0, field_deg=66, noise=1.0)
_CROSSING_S = {"A": 3.3, "B": 3.4, "C": 3.0, "D": 4.0, "E": 4.6, "F": 2.7}  # the time that each takes to cross it
_CRF = 23  # keeps all the clips under 4 MB


def list_scenes() -> dict[Path, tuple[str, Scene]]:
    """Return each clip's path, with who is in it and its scene."""
    clips = {}
    people = list(FIGURES.values())
    for number, (letter, person) in enumerate(FIGURES.items()):
        name, stage = f"Figure {letter}", replace(_STAGE, seconds=_CROSSING_S[letter])
        for lap, direction in enumerate(SIDES):
            walker = Walker(person, direction, middle=(0, 0.2 * lap), seed=10 * number + lap)
            path = sample.FOLDER / "gallery" / name / f"{letter.lower()}_going_{direction}.mp4"
            clips[path] = name, replace(stage, walkers=walker)
        # A probe wears another figure's shirt and walks a little differently, as on another day.
        changed = replace(person, shirt=people[(number + 2) % 6].shirt, cadence_spm=1.02 * person.steps_per_minute)
        walker = Walker(changed, SIDES[1 - number % 2], middle=(0, 0.1), seed=10 * number + 2)
        clips[sample.PROBE.with_name(f"probe_{number + 1}.mp4")] = name, replace(stage, walkers=walker)
    # No silhouette tells a tall hat from a head, so the body is fitted too tall until a hand corrects it.
    in_a_hat = Walker(replace(FIGURES["A"], hat=0.2), seed=7)
    clips[sample.DAMAGED] = "Figure A", replace(_STAGE, walkers=in_a_hat, seconds=_CROSSING_S["A"])
    return clips


def main() -> None:
    with sample.MANIFEST.open("w", newline="", encoding="utf-8") as file:
        manifest = csv.writer(file, lineterminator="\n")
        manifest.writerow(["path", "person", "role", "condition"])
        for path, (person, scene) in list_scenes().items():
            path.parent.mkdir(parents=True, exist_ok=True)
            RenderedClip(scene).write(path, _CRF, "medium")
            part = ("probe", "other shirt") if path.parent == sample.PROBE.parent else ("gallery", "")
            if path != sample.DAMAGED:
                manifest.writerow([path.relative_to(sample.FOLDER).as_posix(), person, *part])


if __name__ == "__main__":
    main()
