"""A walk and its fit whose every measure can be worked out on paper.

The hip moves evenly. Each foot stands still, and then swings one stride forwards along half a cosine.
"""

import numpy as np

from gaitviewer.biped.figure import JOINT, JOINTS
from gaitviewer.biped.fit import Fit
from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, CROP_WIDTH, Walk

CYCLE_S = 1.13
STRIDE = 0.8  # body heights
STATURE_PX = 200.0
FOCAL_PX = 900.0
HIP_HEIGHT = 0.52
LEAN_DEG = 4.0
FIRST_FRAME = 10
START = 0.8  # cycles; the left foot lands at whole numbers
SWING = 0.42  # cycles

# This long before it stands still and after it starts, the foot has 0.38 and 1.38 times the hip's speed.
LANDING, LEAVING = SWING / np.pi * np.arcsin(np.array([0.38, 1.38]) * 2 * SWING / np.pi)


def walker(
    seconds=4.0,
    fps=30.0,
    direction="right",
    right_lag=0.5,
    right_ahead=0.0,
    swing=SWING,
    gait="walk",
    treadmill=False,
    view_deg=0.0,
    roll_deg=0.0,
    jitter=0.0,
):
    """The right foot lands `right_lag` cycles after the left, and `right_ahead` body heights further than is even."""
    count = round(seconds * fps) + 1
    since_s = (np.arange(count) + np.random.default_rng(0).uniform(-jitter, jitter, count)) / fps
    phase = START + since_s / CYCLE_S
    sagittal = np.zeros((count, len(JOINTS), 2))
    sagittal[:, JOINT["neck"]], sagittal[:, JOINT["head"]] = (0.02, 0.3), (0.03, 0.4)
    angles = [np.full(count, LEAN_DEG)]
    for side, lag, ahead, knee_range in (("left", 0, 0, 60), ("right", right_lag, right_ahead, 40)):
        within = (phase - lag) % 1
        swung = (1 - np.cos(np.pi * np.clip((within - 1 + swing) / swing, 0, 1))) / 2
        heel = STRIDE * (swung - within + (1 - swing) / 2) - 0.04 + ahead
        lift = 0.2 * swung * (1 - swung) - HIP_HEIGHT
        points = {"heel": (heel, lift), "toe": (heel + 0.15, lift), "ankle": (heel + 0.04, lift + 0.04)}
        for joint, point in (points | {"knee": (heel / 2 + 0.05, lift / 2)}).items():
            sagittal[:, JOINT[f"{side}_{joint}"]] = np.column_stack(point)
        thigh = 5 + 20 * np.cos(2 * np.pi * (within + LANDING))
        knee = 5 + knee_range * (1 - np.cos(2 * np.pi * (within - 1 + swing))) / 2
        angles += [thigh, thigh - knee, thigh - knee + 10 * np.sin(2 * np.pi * within)]

    facing, view, roll = 1 if direction == "right" else -1, np.radians(view_deg), np.radians(roll_deg)
    along = STRIDE * (phase - phase.mean()) * (not treadmill)
    stature_px = FOCAL_PX / (FOCAL_PX / STATURE_PX - along * np.sin(view))
    across = facing * along * np.cos(view) * stature_px
    hips = np.outer(across, (np.cos(roll), np.sin(roll))) + np.array([400, 150])
    masks = np.zeros((count, CROP_HEIGHT, CROP_WIDTH), np.uint8)
    masks[:, 12:108, 48:70] = 255
    walk = Walk(
        first_frame=FIRST_FRAME,
        direction=direction,
        source="background",
        picture_size=(800, 300),
        focal_px=FOCAL_PX,
        headings_deg=np.full(count, view_deg),
        times_s=FIRST_FRAME / fps + since_s,
        masks=masks,
        origins=hips + np.outer(stature_px, (0, HIP_HEIGHT)),
        scales=stature_px / BODY_PX,
        camera_shifts=np.zeros((count, 2)),
        step_phase=2 * phase,
        seen=np.ones(count, bool),
    )
    fit = Fit(
        first_frame=FIRST_FRAME,
        gait=gait,
        near_side=direction,
        stance_frame=FIRST_FRAME,
        widths_px=np.outer(stature_px, np.full(6, 0.08)),
        lateral=np.zeros((count, len(JOINTS))),
        headings_deg=walk.picture_headings_deg,
        shows_sagittal=np.ones(count, bool),
        shows_frontal=np.zeros(count, bool),
        mended=np.zeros(count, bool),
        joints=hips[:, None] + sagittal * (facing, -1) * stature_px[:, None, None],
        sagittal=sagittal,
        angles_deg=np.column_stack(angles),
        stature_px=stature_px,
        phase=phase,
        confidence=np.full(count, 0.9),
        excluded=np.zeros(count, bool),
    )
    return walk, fit


def time_at(phase, fps=30.0):
    return FIRST_FRAME / fps + (np.asarray(phase) - START) * CYCLE_S
