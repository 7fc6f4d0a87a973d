"""Each versioned stage's output for inputs that never change, and its comparison with the recorded output.

Nothing is encoded or generated here: the inputs are committed files. Tolerances are well over what another processor's
rounding does. For the fit that is as much as running the sampler again, so a change of under about 1° goes unseen.
"""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import cv2
import numpy as np

from gaitviewer.biped.fitting.correction import apply_corrections
from gaitviewer.biped.fitting.tracking import Tracking
from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.pipeline import versions
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.pipeline.stages import analyze, analyze_walk
from gaitviewer.recognition.methods import METHODS, compute_signature, get_signature_key
from gaitviewer.settings import Settings
from gaitviewer.storage.gallery_file import GalleryFile
from gaitviewer.storage.stored_walk import decode_walk

HERE = Path(__file__).parent
RECORDS = HERE / "recorded"
PRESETS = ("default", "paper")

_MASK_FRAMES = range(6, 26, 4)  # of the clip; away from its ends, which are the search's business
_RUNS = 7
_MOST_RECORDED = 5000  # numbers of a signature

# The largest mean difference that is not a change. Of the other arrays only the shape is compared.
_MASKS = {"masks": 0.4}
_SEARCH = {
    **dict.fromkeys(("first_frame", "direction", "source", "picture_size", "seen", "notes"), 0),
    **{"times_s": 1e-6, "focal_px": 1e-3, "view_deg": 1.5, "origins": 0.3, "scales": 0.005, "step_phase": 0.02},
    **{"camera_shifts": 0.1, "landmarks": 0.3},
}
_FIT = {
    "gait": 0,
    "angles_deg": 1.2,
    "joints": 0.7,
    "left_thigh_deg": 2,
    "phase": 0.02,
    "widths": 0.005,
    "confidence": 0.02,
}
_PAPER_FIT = _FIT | {"angles_deg": 2.5, "joints": 1.2, "widths": 0.01, "confidence": 0.05}  # chance carries on


class Stage(NamedTuple):
    constant: str  # what to raise when the output changes
    get_version: Callable
    compute: Callable
    tolerances: dict
    needs_network: bool = False
    summarise: Callable = np.mean  # of the absolute differences


def compute_output(name):
    """With the person network only if the stage needs it, so that having it changes no other."""
    stage = STAGES[name]
    with mock.patch.dict(os.environ, {} if stage.needs_network else {"GAITVIEWER_MODEL": str(HERE / "absent")}):
        return {key: np.asarray(value) for key, value in stage.compute().items()}


def load_record(name):
    """Return the recorded version and output, or (None, {})."""
    if not (RECORDS / f"{name}.npz").exists():
        return None, {}
    with np.load(RECORDS / f"{name}.npz") as stored:
        output = dict(stored)
    return output.pop("version").item(), output


def list_changes(name, recorded, output):
    stage, changes = STAGES[name], [f"{key} came or went" for key in recorded.keys() ^ output.keys()]
    for key in sorted(recorded.keys() & output.keys()):
        old, new, tolerance = recorded[key], output[key], stage.tolerances.get(key)
        if old.shape != new.shape or (tolerance == 0 and not np.array_equal(old, new)):
            changes.append(f"{key} differs")
        elif tolerance:
            difference = stage.summarise(np.abs(np.nan_to_num(old.astype(float)) - np.nan_to_num(new)))
            if difference > tolerance:
                changes.append(f"{key} differs by {difference:.3g}, over {tolerance}")
    return changes


def record(name):
    """Store the stage's output if its version is new, and say what was done. Raise if only the output is."""
    stage, output = STAGES[name], compute_output(name)
    version, recorded = load_record(name)
    if version != stage.get_version():
        np.savez_compressed(RECORDS / f"{name}.npz", version=stage.get_version(), **output)
        return "recorded"
    if changes := list_changes(name, recorded, output):
        raise ValueError(f"{'; '.join(changes)}. Raise {stage.constant}.")
    return "unchanged"


def load_walk(source):
    """Return a stored walk with masks from this source, and its corrections: for "background", a pin among them."""
    if source == "network":
        return decode_walk((HERE / "network_walk.npz").read_bytes()), NO_CORRECTIONS
    with tempfile.TemporaryDirectory() as folder:
        file = GalleryFile(shutil.copy(HERE.parent / "storage" / "version_1.gallery", folder))
        (walk,) = (walk for walk in file.walks() if walk.source == source)
        return file.walk(walk.id), file.corrections(walk.id)


@cache
def _search(source):
    if source != "given":
        return analyze(HERE / "walk.mp4", Settings(silhouettes=source, use_cache=False), NO_CORRECTIONS).search
    with tempfile.TemporaryDirectory() as folder:
        for number, mask in enumerate(load_walk("network")[0].masks):
            margins = ((20, 20), (4 * number, 140 - 4 * number))
            cv2.imwrite(f"{folder}/{number:02}.png", np.pad(255 * (mask > 127).view(np.uint8), margins))
        return analyze(folder, Settings(fps=20, use_cache=False), NO_CORRECTIONS).search


def _compute_masks(source):
    (walk,) = _search(source).walks
    return {"masks": walk.masks[np.subtract(_MASK_FRAMES, walk.first_frame)]}


def _compute_search(source):
    (walk,) = _search(source).walks
    arrays = {name: array for name, array in walk.to_arrays().items() if name not in ("masks", "pictures")}
    return arrays | {"notes": "".join(_search(source).notes)}


def _compute_fit(source, preset):
    """The median of several runs, on masks that differ by a grey level, which takes out most of the sampler's noise."""
    (walk, corrections), runs = load_walk(source), []
    for seed in range(_RUNS):
        dither = np.random.default_rng(seed).integers(0, 2, walk.masks.shape, np.uint8)
        runs.append(
            analyze_walk(replace(walk, masks=walk.masks ^ dither * (walk.masks > 1)), corrections, Settings(preset))
        )
    summaries = [_summarise_fit(run.fit, source) for run in runs]
    medians = {name: np.median([summary[name] for summary in summaries], axis=0) for name in summaries[0]}
    tracking = {f"tracking.{name}": array for name, array in runs[0].tracking.to_arrays().items()}
    return tracking | medians | {"gait": runs[0].fit.gait}


def _summarise_fit(fit, source):
    """Sorting makes the values the same whichever leg is called left, which a bare silhouette leaves to chance."""
    return {
        "angles_deg": np.sort(fit.angles_deg, axis=1),
        "joints": np.sort(fit.joints, axis=1),
        "left_thigh_deg": 0 if source == "given" else fit.angle_deg("left_thigh"),
        "phase": fit.phase - fit.phase[0],
        "widths": (fit.widths_px / fit.stature_px[:, None]).mean(axis=0),
        "confidence": fit.confidence,
    }


def _compute_signature(method, preset):
    """From the recorded fit, so that the sampler's noise cannot hide a small change."""
    fit = load_record("fit-background-default")[1]
    arrays = {name.removeprefix("tracking."): array for name, array in fit.items() if name.startswith("tracking.")}
    tracking = Tracking.from_arrays(load_walk("background")[0], arrays)
    analysis = WalkAnalysis(tracking, apply_corrections(tracking, NO_CORRECTIONS), NO_CORRECTIONS, Settings(preset))
    signature = compute_signature(analysis, method)
    return {"shape": signature.shape, "values": signature.ravel()[:_MOST_RECORDED]}


def _list_stages():
    for source in versions.MASK_VERSIONS:
        yield (
            f"masks-{source}",
            Stage(
                f'MASK_VERSIONS["{source}"] in pipeline/versions.py',
                lambda source=source: str(versions.MASK_VERSIONS[source]),
                partial(_compute_masks, source),
                _MASKS,
                source == "network",
            ),
        )
    for source in (*versions.MASK_VERSIONS, "given"):
        yield (
            f"search-{source}",
            Stage(
                "SEARCH_VERSION in pipeline/versions.py",
                lambda: f"{versions.SEARCH_VERSION} {versions.MASK_VERSIONS}",
                partial(_compute_search, source),
                _SEARCH,
                source == "network",
            ),
        )
    for source, preset in (*((source, "default") for source in ("background", "network", "given")), ("given", "paper")):
        yield (
            f"fit-{source}-{preset}",
            Stage(
                "FIT_VERSION in pipeline/versions.py",
                lambda: str(versions.FIT_VERSION),
                partial(_compute_fit, source, preset),
                _PAPER_FIT if preset == "paper" else _FIT,
            ),
        )
    for method, preset in ((method, preset) for method in METHODS for preset in PRESETS):
        yield (
            f"signature-{method}-{preset}",
            Stage(
                f"{METHODS[method].__name__}.version",
                lambda method=method, preset=preset: get_signature_key(method, preset).feature_version,
                partial(_compute_signature, method, preset),
                {"shape": 0, "values": 5e-4},
                summarise=np.max,
            ),
        )


STAGES = dict(_list_stages())  # in order: signatures need the fit's record
