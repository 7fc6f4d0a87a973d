"""What is measured in a stride. Panels, tables and the report all take their names and units from here."""

import math
from typing import NamedTuple

from gaitviewer.corrections.entries import Gait


class Quantity(NamedTuple):
    key: str  # in Python, JSON and CSV
    label: str
    unit: str
    decimals: int  # that its error leaves worth reading
    only_in: Gait | None = None
    has_asymmetry: bool = True  # a ratio of sides means nothing for an angle that may be about zero
    is_frontal: bool = False  # only a view from the front or the back shows it

    def text(self, value: float, signed: bool = False) -> str:
        """Return the value for people to read; empty if unknown."""
        sign = "+" if signed and round(value, self.decimals) > 0 else ""
        return "" if math.isnan(value) else f"{sign}{value:z.{self.decimals}f}"

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})"


_TIMES = (
    Quantity("cadence_spm", "Cadence", "steps/min", 0, has_asymmetry=False),
    Quantity("stride_time_s", "Stride time", "s", 2),
    Quantity("step_time_s", "Step time", "s", 2),
    Quantity("stance_time_s", "Stance time", "s", 2),
    Quantity("swing_time_s", "Swing time", "s", 2),
    Quantity("stance_pct", "Stance", "% of cycle", 0),
    Quantity("double_support_s", "Double support", "s", 2, only_in="walk"),
    Quantity("double_support_pct", "Double support", "% of cycle", 0, only_in="walk"),
    Quantity("flight_time_s", "Flight time", "s", 2, only_in="run"),
)
IN_HEIGHTS = (
    Quantity("speed_heights_per_s", "Speed", "heights/s", 2, has_asymmetry=False),
    Quantity("stride_length_heights", "Stride length", "heights", 2),
    Quantity("step_length_heights", "Step length", "heights", 2),
    Quantity("step_width_heights", "Step width", "heights", 2, has_asymmetry=False, is_frontal=True),
)
IN_METRES = (
    Quantity("speed_mps", "Speed", "m/s", 2, has_asymmetry=False),
    Quantity("stride_length_m", "Stride length", "m", 2),
    Quantity("step_length_m", "Step length", "m", 2),
    Quantity("step_width_m", "Step width", "m", 2, has_asymmetry=False, is_frontal=True),
)
_ANGLES = (
    Quantity("hip_range_deg", "Hip range", "°", 0),
    Quantity("hip_max_deg", "Hip, most flexed", "°", 0, has_asymmetry=False),
    Quantity("hip_min_deg", "Hip, most extended", "°", 0, has_asymmetry=False),
    Quantity("knee_range_deg", "Knee range", "°", 0),
    Quantity("knee_max_deg", "Knee, most flexed", "°", 0),
    Quantity("knee_min_deg", "Knee, most extended", "°", 0, has_asymmetry=False),
    Quantity("ankle_range_deg", "Ankle range", "°", 0),
    Quantity("ankle_max_deg", "Ankle, most dorsiflexed", "°", 0, has_asymmetry=False),
    Quantity("ankle_min_deg", "Ankle, most plantarflexed", "°", 0, has_asymmetry=False),
    Quantity("foot_contact_deg", "Foot at contact", "°", 0, has_asymmetry=False),
    Quantity("sagittal_deviation_deg", "Sagittal deviation", "°", 0, only_in="walk", has_asymmetry=False),
    Quantity("trunk_lean_deg", "Trunk lean", "°", 0, has_asymmetry=False),
    Quantity("trunk_sway_deg", "Trunk sway", "°", 0, has_asymmetry=False, is_frontal=True),
)
QUANTITIES = (*_TIMES, *IN_METRES, *IN_HEIGHTS, *_ANGLES)


def select_quantities(gait: Gait, has_scale: bool, has_frontal: bool = False) -> tuple[Quantity, ...]:
    """Return those that apply to a walk, with lengths in one unit."""
    hidden = IN_HEIGHTS if has_scale else IN_METRES
    return tuple(q for q in QUANTITIES if q not in hidden and q.only_in in (None, gait) and q.is_frontal <= has_frontal)
