"""How healthy people of an age group walk at a pace, and how far a stride deviates from that."""

import json
import math
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.harmonics import build_basis
from gaitviewer.corrections.entries import AgeGroup
from gaitviewer.gait.strides import CYCLE_PCT, Curve, Stride

CITATION = "Bovi et al., Gait & Posture 33 (2011)"
SERIES_FILE = Path(__file__).with_suffix(".json")  # written by benchmarks/reference_bands.py
CURVES: tuple[Curve, ...] = ("thigh", "knee", "ankle", "foot")
LEG_CURVES = CURVES[:3]  # the thigh stands for the hip, whose angle would need the pelvis
AGE_GROUPS: dict[AgeGroup, str] = {"adult": "Adults", "child": "Ages 6–17"}

_SHORTEST_ADULT_M = 1.45  # where no age group is given


class ReferenceBand(NamedTuple):
    """The mean and SD over people, at `CYCLE_PCT`."""

    mean_deg: Floats
    sd_deg: Floats

    @property
    def low_deg(self) -> Floats:
        return self.mean_deg - self.sd_deg

    @property
    def high_deg(self) -> Floats:
        return self.mean_deg + self.sd_deg


@dataclass(frozen=True, eq=False)
class Reference:
    """Healthy walking of one age group at one speed."""

    age_group: AgeGroup
    speed_heights_per_s: float
    stance_pct: float
    bands: dict[Curve, ReferenceBand]

    @property
    def title(self) -> str:
        return f"{AGE_GROUPS[self.age_group]} at {self.speed_heights_per_s:.2f} heights/s"

    def list_values(self) -> dict[str, tuple[float, float]]:
        """Return the mean and SD of each quantity that the source gives. A peak's SD is the band's at that point."""
        contact = self.bands["foot"]
        values = {
            "stance_pct": (self.stance_pct, math.nan),
            "double_support_pct": (2 * self.stance_pct - 100, math.nan),
            "foot_contact_deg": (contact.mean_deg[0], contact.sd_deg[0]),
            "hip_range_deg": (np.ptp(self.bands["thigh"].mean_deg), math.nan),
        }
        for joint in LEG_CURVES[1:]:
            mean, sd = self.bands[joint]
            values |= {
                f"{joint}_range_deg": (np.ptp(mean), math.nan),
                f"{joint}_max_deg": (mean.max(), sd[mean.argmax()]),
                f"{joint}_min_deg": (mean.min(), sd[mean.argmin()]),
            }
        return values


def choose_age_group(given: AgeGroup | None, height_m: float | None) -> AgeGroup:
    return given or ("child" if height_m and height_m < _SHORTEST_ADULT_M else "adult")


def build_reference(age_group: AgeGroup, speed_heights_per_s: float) -> Reference:
    """Return the reference between the two nearest paces, the end one beyond them, or the natural one for NaN."""
    paces = _read_paces(age_group, natural=math.isnan(speed_heights_per_s))
    speeds = [pace["speed_heights_per_s"] for pace in paces]
    weights = np.array([np.interp(np.nan_to_num(speed_heights_per_s), speeds, row) for row in np.eye(len(paces))])

    def evaluate(figure: str, curve: Curve) -> Floats:
        terms = weights @ [pace[figure][curve] for pace in paces]
        return _build_cycle_basis(len(terms) // 2) @ terms

    bands = {curve: ReferenceBand(evaluate("mean", curve), evaluate("sd", curve)) for curve in CURVES}
    return Reference(age_group, float(weights @ speeds), float(weights @ [p["stance_pct"] for p in paces]), bands)


def score_deviation(stride: Stride, age_group: AgeGroup) -> Stride:
    """Return the stride with the RMS distance of its thigh, knee and ankle from the reference at its own speed."""
    bands = build_reference(age_group, stride.values["speed_heights_per_s"]).bands
    gaps = [stride.curves_deg[curve] - bands[curve].mean_deg for curve in LEG_CURVES]
    return replace(stride, values=stride.values | {"sagittal_deviation_deg": float(np.sqrt(np.mean(np.square(gaps))))})


@cache
def _build_cycle_basis(harmonics: int) -> Floats:
    return build_basis(CYCLE_PCT / 100, harmonics)


@cache
def _read_paces(age_group: AgeGroup, natural: bool) -> list[dict[str, Any]]:
    series = json.loads(SERIES_FILE.read_bytes())["series"]
    chosen = [each for each in series if each["age_group"] == age_group and (each["pace"] == "natural") == natural]
    return sorted(chosen, key=lambda each: each["speed_heights_per_s"])
