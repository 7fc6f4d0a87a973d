"""Joints that are known, from a file or from the generator, and a fit's errors against them."""

import csv
import sys
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gaitviewer.biped.figure import JOINT
from gaitviewer.cli.terminal import print_table
from gaitviewer.skeleton import SIDES

LEG_JOINTS = [[f"{side}_{joint}" for joint in ("knee", "ankle")] for side in SIDES]
WELL_APART = 0.15  # body heights between the ankles, from which exchanged legs can be told


class Known(NamedTuple):
    """One row for each frame of the clip."""

    hip: np.ndarray  # (n, 2)
    legs: np.ndarray  # (n, side, knee and ankle, 2)
    angles_deg: np.ndarray  # (n, side, thigh and knee)
    height_px: np.ndarray

    @classmethod
    def read(cls, path):
        with path.open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        columns = {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}
        points = {name[:-2]: np.c_[columns[name], columns[name[:-1] + "y"]] for name in columns if name.endswith("_x")}
        return cls._of(points, {name.removesuffix("_deg"): columns[name] for name in columns}, columns["height_px"])

    @classmethod
    def generated(cls, truth):
        return cls._of(truth.joints_px, truth.angles_deg, truth.height_px)

    @classmethod
    def _of(cls, points, angles_deg, height_px):
        legs = np.array([[points[name] for name in leg] for leg in LEG_JOINTS]).transpose(2, 0, 1, 3)
        angles = np.array([[angles_deg[f"{side}_{link}"] for link in ("thigh", "knee")] for side in SIDES])
        return cls(points["hip"], legs, angles.transpose(2, 0, 1), height_px)


class Errors(NamedTuple):
    """Of each frame of a fit, under the naming of the legs that suits the whole walk better."""

    joints: np.ndarray  # mean of knees and ankles, % of body height
    angles_deg: np.ndarray  # (n, side, thigh and knee), absolute
    swapped: np.ndarray  # of the frames in which the ankles are well apart
    peak_knee_deg: float
    sides_right: bool

    @classmethod
    def of(cls, fit, known):
        _, legs, true_deg, height_px = (values[fit.first_frame :][: len(fit)] for values in known)
        fitted = fit.joints[:, [[JOINT[name] for name in leg] for leg in LEG_JOINTS]]
        fitted_deg = np.array([[fit.angle_deg(f"{s}_thigh"), fit.knee_deg(s)] for s in SIDES]).transpose(2, 0, 1)
        chosen, other = (
            100 * np.linalg.norm(legs - option, axis=3).mean(axis=(1, 2)) / height_px
            for option in (fitted, fitted[:, ::-1])
        )
        sides_right = bool(chosen.mean() <= other.mean())
        if not sides_right:
            chosen, other, fitted_deg = other, chosen, fitted_deg[:, ::-1]
        apart = np.linalg.norm(legs[:, 0, 1] - legs[:, 1, 1], axis=1) > WELL_APART * height_px
        peak = np.abs(fitted_deg[..., 1].max(axis=0) - true_deg[..., 1].max(axis=0)).max()
        return cls(chosen, np.abs(fitted_deg - true_deg), (other < chosen)[apart], peak, sides_right)


def clips_in(folder):
    clips = [file.with_name(file.name.replace(".truth.csv", ".mp4")) for file in sorted(folder.glob("*.truth.csv"))]
    if not clips:
        sys.exit(f"{folder} holds no NAME.truth.csv.")
    return clips


def show_means(columns, rows):
    """`rows` maps a clip's name to its figures. Returns their means by the names' first word."""
    groups = defaultdict(list)
    for name, values in rows.items():
        groups[name.split("_")[0]].append(values)
    means = {kind: np.mean(values, axis=0) for kind, values in groups.items()}
    lines = rows | {f"mean of {kind}": values for kind, values in means.items() if len(groups[kind]) > 1}
    print_table(("Clip", *columns), ((name, *(f"{value:.1f}" for value in values)) for name, values in lines.items()))
    return {kind: dict(zip(columns, values, strict=True)) for kind, values in means.items()}
