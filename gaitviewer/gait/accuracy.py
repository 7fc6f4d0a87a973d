"""The method's measured errors, and the differences that they could explain."""

import math
from typing import NamedTuple


class MeasuredError(NamedTuple):
    value: float
    unit: str
    label: str


# The report prints these, and every "within the measured error" follows from them. See docs/benchmarks.
MEASURED_ERRORS = {
    "thigh": MeasuredError(3.5, "°", "thigh"),  # mean absolute, against Vicon on real people
    "knee": MeasuredError(5.4, "°", "knee"),
    "ankle": MeasuredError(4, "°", "ankle"),
    "event": MeasuredError(15, " ms", "events"),
    "length": MeasuredError(3, "%", "speed and stride length"),  # on rendered motion capture
    "knee_max_deg": MeasuredError(4, "°", "peak knee flexion"),  # SD of the near minus the far leg, in healthy people
    "hip_range_deg": MeasuredError(5, "°", "hip range"),
}
_ANGLE_ERRORS = {"hip": "thigh", "trunk": "thigh", "knee": "knee", "ankle": "ankle", "foot": "ankle"}
_ERRORS_IN_A_DIFFERENCE = 2


def describe_errors() -> str:
    """Return the table in sentences."""

    def join(*keys: str) -> str:
        return ", ".join(f"{label} {value:g}{unit}" for value, unit, label in map(MEASURED_ERRORS.__getitem__, keys))

    return (
        f"Mean absolute error against motion capture of real people: {join('thigh', 'knee', 'ankle')}. "
        f"On rendered motion: {join('event', 'length')}. In healthy people the near leg differs from the far one by "
        f"an SD of: {join('knee_max_deg', 'hip_range_deg')}."
    )


def find_error_limit(key: str, level: float, stride_time_s: float, stride_length: float, people: int = 1) -> float:
    """Return the largest difference in a quantity that the method's error could explain; NaN if that is unknown.

    Args:
        key: The quantity's.
        level: Its value.
        stride_time_s: Of which an event's error is a part.
        stride_length: In the quantity's unit. A step's ends are no more exact than a stride's.
        people: Over whom it is averaged. That removes the random part, so the limit falls, but not below one error.
    """
    event_s = MEASURED_ERRORS["event"].value / 1000
    event_s *= 2 if key.startswith("double_support") else 1  # it is two periods added
    if key in MEASURED_ERRORS:
        error = MEASURED_ERRORS[key].value
    elif key == "sagittal_deviation_deg":  # it cannot change by more than the curves do
        error = math.hypot(*(MEASURED_ERRORS[name].value for name in ("thigh", "knee", "ankle"))) / math.sqrt(3)
        error /= _ERRORS_IN_A_DIFFERENCE
    elif key.endswith("_deg"):
        error = MEASURED_ERRORS[_ANGLE_ERRORS[key.partition("_")[0]]].value
    elif key.startswith(("speed", "stride_length", "step_length", "step_width")):
        error = MEASURED_ERRORS["length"].value / 100 * abs(level if key.startswith("speed") else stride_length)
    elif key.endswith("_s"):
        error = event_s
    else:
        error = (100 if key.endswith("_pct") else level) * event_s / stride_time_s
    return error * max(_ERRORS_IN_A_DIFFERENCE / math.sqrt(people), 1)
