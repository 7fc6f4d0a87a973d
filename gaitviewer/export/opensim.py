"""A walk as OpenSim's markers (TRC) and as a motion of its planar model gait10dof18musc (MOT)."""

from pathlib import Path

import numpy as np

from gaitviewer.biped.figure import JOINT, JOINTS
from gaitviewer.biped.fit import ANGLES
from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.export.files import write_rows
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.skeleton import SIDES

# A side view does not show width, so the legs go where the model has its hips. Both are in body heights.
_HIP_FROM_MIDLINE = 0.046
_PELVIS_FROM_HIP = (0.039, 0.037)  # the model's pelvis has its origin this far in front of and above the hips

_TRC_KEYS = ("DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units", "OrigDataRate", "OrigDataStartFrame")


def write_trc(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    """Write metres, with X forwards, Y up from the ground and Z to the walker's right. Unmeasured frames are blank."""
    walk = analysis.walks[0]
    markers = compute_markers_m(walk, analysis.path, "TRC")
    times_s, count = walk.times_s, len(walk.walk)
    rate, first = float((count - 1) / (times_s[-1] - times_s[0])), walk.first_frame + 1
    header: list[list[object]] = [
        ["PathFileType", 4, "(X/Y/Z)", "gaitviewer.trc"],
        [*_TRC_KEYS, "OrigNumFrames"],
        [rate, rate, count, len(JOINTS), "m", rate, first, count],
        ["Frame#", "Time", *(name for joint in JOINTS for name in (joint, "", ""))],
        ["", "", *(f"{axis}{number}" for number in range(1, len(JOINTS) + 1) for axis in "XYZ")],
        [],
    ]
    rows = np.column_stack([times_s, markers.reshape(count, -1)]).tolist()
    # OpenSim overlooks one empty cell at the end of a row, so a blank last marker needs a further tab.
    write_rows(path, [*header, *([frame, *row, ""] for frame, row in enumerate(rows, first))], "\t")


def write_mot(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    """Write only what was measured: no lower back, no place without a scale, and no unmeasured frame."""
    walk = analysis.walks[0]
    fit, scale = walk.fit, walk.measures.scale
    columns = {"time": walk.times_s, "pelvis_tilt": -fit.angle_deg("trunk")}
    pelvis = (_compute_hip_path(walk) + _PELVIS_FROM_HIP) * (scale.height_m if scale else np.nan)
    if np.isfinite(pelvis).all():
        columns |= {"pelvis_tx": pelvis[:, 0], "pelvis_ty": pelvis[:, 1]}
    for side in reversed(SIDES):
        columns |= {f"hip_flexion_{side[0]}": fit.hip_deg(side), f"knee_angle_{side[0]}": -fit.knee_deg(side)}
        columns[f"ankle_angle_{side[0]}"] = fit.ankle_deg(side)
    rows = np.column_stack(list(columns.values()))[~_find_unmeasured(walk, analysis.path)].tolist()
    header = (
        "Coordinates",
        "version=1",
        f"nRows={len(rows)}",
        f"nColumns={len(columns)}",
        "inDegrees=yes",
        "endheader",
    )
    write_rows(path, [*([line] for line in header), columns, *rows], "\t")


def compute_markers_m(walk: WalkAnalysis, clip: Path, kind: str) -> Floats:
    """Return (n, joints, 3) forwards, up and to the right, for a file of this kind; NaN in unmeasured frames."""
    if walk.measures.scale is None:
        raise GaitviewerError(
            f"{clip}: a {kind} file is in metres, so it needs the person's height (--height) or a drawn scale."
        )
    across = [{"left": -1, "right": 1}.get(joint.split("_")[0], 0) * _HIP_FROM_MIDLINE for joint in JOINTS]
    in_plane = walk.fit.sagittal + _compute_hip_path(walk)[:, None]
    markers = walk.measures.scale.height_m * np.dstack([in_plane, np.broadcast_to(across, in_plane.shape[:2])])
    markers[_find_unmeasured(walk, clip)] = np.nan
    return markers


def _find_unmeasured(walk: WalkAnalysis, clip: Path) -> Bools:
    """Return the frames that are excluded, partly hidden, or seen from the front or the back."""
    if not walk.fit.shows_sagittal.any():
        raise GaitviewerError(
            f"{clip}: TRC, MOT and C3D files hold sagittal motion, which a view from the front or back lacks."
        )
    hidden = np.any([walk.fit.is_hidden(link) for link in ANGLES], axis=0)
    if hidden.all():
        raise GaitviewerError(f"{clip}: OpenSim's files hold the whole body, and a part of it is out of sight.")
    return walk.fit.excluded | ~walk.fit.shows_sagittal | hidden


def _compute_hip_path(walk: WalkAnalysis) -> Floats:
    """Return (n, 2) in body heights. The lowest point of the feet is on the ground, except in a runner's flight."""
    feet = [JOINT[f"{side}_{end}"] for side in SIDES for end in ("heel", "toe")]
    height = -walk.fit.sagittal[:, feet, 1].min(axis=1)
    frames = walk.first_frame + np.arange(len(height))
    grounded = np.full(len(height), walk.fit.gait == "walk")
    for _, first, last in walk.measures.contacts:
        grounded[slice(*np.searchsorted(frames, [first, last]))] = True
    if grounded.any():
        height = np.interp(frames, frames[grounded], height[grounded])
    return np.column_stack([walk.measures.travel.heights, height])
