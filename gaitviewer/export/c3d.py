"""A walk as a C3D file: joint centres, sagittal angles and events, as gait laboratories exchange them."""

import tempfile
from pathlib import Path

import numpy as np

from gaitviewer.biped.figure import JOINTS
from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.export.opensim import compute_markers_m
from gaitviewer.pipeline.analysis import ClipAnalysis
from gaitviewer.skeleton import SIDES

_EVENT_LABELS = {"heel_strike": "Foot Strike", "toe_off": "Foot Off"}
_MOST_EVENTS, _MOST_FRAMES = 255, 32_767  # the format counts them in one byte and in two
_INDEX_DECIMALS = 3  # so that a sample on a frame takes nothing from its neighbour, which may be unmeasured


def write(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    """Write millimetres at an even rate from the walk's start, with X forwards, Y to the left and Z up."""
    try:
        import ezc3d
    except ImportError as error:
        raise GaitviewerError("C3D files need the library ezc3d, which has no build for this computer.") from error

    walk = analysis.walks[0]
    forwards, up, rightwards = 1000 * compute_markers_m(walk, analysis.path, "C3D").T
    events, since_s = walk.measures.included_events, walk.times_s - walk.times_s[0]
    if len(events) > _MOST_EVENTS or len(since_s) > _MOST_FRAMES:
        raise GaitviewerError(
            f"{analysis.path}: A C3D file holds {_MOST_EVENTS} events and {_MOST_FRAMES} frames. Split the walk."
        )
    angles = {
        f"{side[0].upper()}{joint.capitalize()}Angles": np.where(
            np.isnan(up[0]), np.nan, walk.fit.joint_deg(joint, side)
        )
        for side in SIDES
        for joint in ("hip", "knee", "ankle")
    }
    sagittal = np.array(list(angles.values()))
    points = np.concatenate([[forwards, -rightwards, up], [sagittal, 0 * sagittal, 0 * sagittal]], axis=1)
    frames = np.arange(len(since_s))
    at = np.interp(np.linspace(0, since_s[-1], len(frames)), since_s, frames).round(_INDEX_DECIMALS)

    file = ezc3d.c3d()
    point = file["parameters"]["POINT"]
    point["RATE"]["value"], point["UNITS"]["value"] = [float(frames[-1] / since_s[-1])], ["mm"]
    point["LABELS"]["value"] = [*JOINTS, *angles]
    file.add_parameter("POINT", "ANGLES", list(angles))
    file.add_parameter("POINT", "ANGLE_UNITS", ["deg"])
    file.add_parameter("GAITVIEWER", "START_S", [float(walk.times_s[0])])
    file["data"]["points"] = np.apply_along_axis(lambda row: np.interp(at, frames, row), 2, points)
    for event in events:
        minutes_and_seconds = list(divmod(float(event.time_s - walk.times_s[0]), 60))
        file.add_event(minutes_and_seconds, event.side.capitalize(), _EVENT_LABELS[event.event])
    with tempfile.TemporaryDirectory() as folder:  # the library insists on its suffix, and reports no failed write
        file.write(str(Path(folder, "walk.c3d")))
        path.write_bytes(Path(folder, "walk.c3d").read_bytes())
