"""Distances between traces, each (frames, dimensions), as in section 4 of the SoPF paper."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitviewer.common.arrays import Floats

_SIMILAR_SPEED = 0.05  # the part by which two cycles may differ in length and still be compared frame for frame
_ROUNDING = 1e-9  # frames; keeps a sample that falls on the end from counting by chance


def unnormalised_distance(part: Floats, trace: Floats) -> float:
    """Return the mean squared distance, frame for frame, at the offset where the shorter trace fits the longer best.

    The paper writes a maximum over offsets, but means the best match.
    """
    part, trace = sorted((part, trace), key=len)
    windows = sliding_window_view(trace, len(part), axis=0)
    return float(np.square(windows - part.T).sum(axis=1).mean(axis=1).min())


def normalised_distance(cycle: Floats, trace: Floats, trace_cycle_frames: float) -> float:
    """Return that distance after stretching the trace evenly, so that its cycles are as long as this one."""
    at = np.arange(0, len(trace) - _ROUNDING, trace_cycle_frames / len(cycle))
    stretched = np.column_stack([np.interp(at, np.arange(len(trace)), column) for column in trace.T])
    return unnormalised_distance(cycle, stretched)


def multi_cycle_distance(trace: Floats, other: Floats, cycle_frames: float, other_cycle_frames: float) -> float:
    """Return the median over the first trace's cycles of each one's best match anywhere in the other.

    As in the paper, time is normalised only if the two differ in speed.
    """
    length = max(min(round(cycle_frames), len(trace)), 1)
    cycles = [trace[start : start + length] for start in range(0, len(trace) - length + 1, length)]
    slower = other_cycle_frames / cycle_frames
    if abs(slower - 1) <= _SIMILAR_SPEED:
        return float(np.median([unnormalised_distance(cycle, other) for cycle in cycles]))
    return float(np.median([normalised_distance(cycle, other, slower * length) for cycle in cycles]))
