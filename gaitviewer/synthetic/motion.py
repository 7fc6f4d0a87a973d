"""A walker's route through the room, and every joint along it.

The room's axes are in metres: x to the picture's right, y up from the floor, z away from the camera.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from gaitviewer.common.arrays import Bools, Floats
from gaitviewer.corrections.entries import Direction, EventKind
from gaitviewer.skeleton import SIDES, Side
from gaitviewer.synthetic.legs import ANKLE_HEIGHT, RATE_HZ, Legs, locate_leg_points, move_legs
from gaitviewer.synthetic.people import FIGURES, Person

_MARGIN_S = 1.5  # worked out before and after the clip, so that its ends are like its middle
_HIP_APART, _SHOULDER_APART, _UPPER_ARM, _FOREARM, _HAND = 0.048, 0.105, 0.172, 0.15, 0.06  # parts of the height
_LEG_POINTS = ("knee", "ankle", "heel", "toe")
_NECK = 0.045  # from the chin down to the shoulders' middle
_TURN_S, _STUMBLE_S = 1.2, 0.16
_TURN_VIGOUR, _FULL_STRIDE, _STUMBLE_HASTE = 0.3, 0.8, 0.3  # parts of the usual stride, and of the usual pace
_PACE_DRIFT, _VIGOUR_DRIFT, _DRIFT_RATES = 0.01, 0.015, (1.3, 1.7)  # so that no two strides are alike; radians/s
_PELVIS_SWAY, _USUAL_TRUNK = 0.008, 0.295  # parts of the height
_TRUNK_LAG = 0.05  # cycles behind the feet
_PARETIC_ELBOW_DEG = 85


@dataclass(frozen=True)
class Walker:
    """One person's part in a scene."""

    person: Person = FIGURES["A"]
    direction: Direction = "right"
    view_deg: float = 0  # 0 from the side, 90 straight at the camera, negative going away
    middle: tuple[float, float] = (0, 0)  # x and z of the middle of the ground covered
    start_s: float = 0  # absent before this
    end_s: float = np.inf  # and after this
    turns_s: tuple[float, ...] = ()  # the middle of each turn round
    stands_s: tuple[tuple[float, float], ...] = ()  # from and to
    stumble_s: float | None = None
    radius_m: float = np.inf  # of a curve or loop, positive to the left; `view_deg` then holds at the clip's middle
    treadmill: bool = False
    seed: int = 0  # where in the cycle the walk starts, and how one stride differs from the next


class TrueEvent(NamedTuple):
    time_s: float
    side: Side
    event: EventKind


@dataclass(frozen=True, eq=False)
class Motion:
    """One row for each frame."""

    joints_m: dict[str, Floats]  # (n, 3)
    forwards: Floats  # (n, 3)
    angles_deg: dict[
        str, Floats
    ]  # trunk, trunk_sway (to the left), and each side's thigh, shank, foot, hip, knee, ankle
    phase: Floats  # in cycles, whole at the left foot's landings
    travel_m: Floats  # over the ground or the belt
    present: Bools
    events: tuple[TrueEvent, ...]  # by Zeni's rule
    contacts: tuple[TrueEvent, ...]  # when each foot really meets and leaves the ground
    step_width_m: float


def move(walker: Walker, times_s: Floats) -> Motion:
    person, random = walker.person, np.random.default_rng(walker.seed)
    fine_s = np.arange(-_MARGIN_S, times_s[-1] + _MARGIN_S, 1 / RATE_HZ)
    vigour, heading = _plan_route(walker, fine_s)
    stumble = np.exp(-0.5 * ((fine_s - (walker.stumble_s or np.inf)) / _STUMBLE_S) ** 2)
    start, *drift = random.uniform(0, 2 * np.pi, 3)
    pace = (
        person.steps_per_minute
        / 120
        * (1 + _PACE_DRIFT * np.sin(_DRIFT_RATES[0] * fine_s + drift[0]) + _STUMBLE_HASTE * stumble)
    )
    vigour *= 1 + _VIGOUR_DRIFT * np.sin(_DRIFT_RATES[1] * fine_s + drift[1])
    curvature = person.height_m / walker.radius_m
    legs = move_legs(person, start + np.cumsum(pace) / RATE_HZ, vigour, stumble, curvature)
    heading -= curvature * (legs.travel - np.interp(times_s.mean(), fine_s, legs.travel))
    lean = np.radians(person.lean_deg + vigour * np.cos(4 * np.pi * (legs.phase[0] - _TRUNK_LAG)) + 16 * stumble)

    def filmed(values: Floats) -> Floats:
        columns = [np.interp(times_s, fine_s, column) for column in values.reshape(len(fine_s), -1).T]
        return np.stack(columns, -1).reshape(len(times_s), *values.shape[1:])

    present = (walker.start_s <= times_s) & (times_s <= walker.end_s)
    forwards = np.column_stack([np.cos(heading), np.zeros_like(heading), -np.sin(heading)])
    path = person.height_m * np.cumsum(np.gradient(legs.travel)[:, None] * forwards, 0)
    if walker.treadmill:
        path -= gaussian_filter1d(path, RATE_HZ / 3, axis=0)
    covered = filmed(path)[present]
    path += (walker.middle[0], 0, walker.middle[1]) - (covered.min(0) + covered.max(0)) / 2
    axes = np.stack([forwards, np.broadcast_to([0, 1, 0], forwards.shape), np.cross(forwards, [0, 1, 0])], 1)
    skeleton = _pose_skeleton(person, legs, lean, vigour, curvature)
    joints_m = {n: filmed(path + person.height_m * np.einsum("ni,nij->nj", at, axes)) for n, at in skeleton.items()}
    striding = (fine_s >= times_s[present][0]) & (fine_s <= times_s[present][-1]) & (vigour > _FULL_STRIDE)
    travel_m = person.height_m * filmed(legs.travel)
    return Motion(
        joints_m,
        filmed(forwards),
        {name: filmed(values) for name, values in _measure_angles(skeleton).items()},
        filmed(legs.phase[0]),
        travel_m - travel_m[0],
        present,
        _find_zeni_events(skeleton, legs, fine_s, striding),
        _find_contacts(legs, fine_s, striding),
        person.step_width * person.height_m,
    )


def _plan_route(walker: Walker, times_s: Floats) -> tuple[Floats, Floats]:
    """Return how fully the person strides, and their heading from x towards the camera."""
    view = np.radians(walker.view_deg)
    heading = np.full(len(times_s), view if walker.direction == "right" else np.pi - view)
    vigour = np.ones(len(times_s))
    for turn_s in walker.turns_s:
        heading += np.pi * np.clip((times_s - turn_s) / _TURN_S + 0.5, 0, 1)
        vigour[np.abs(times_s - turn_s) < _TURN_S / 2] = _TURN_VIGOUR
    for from_s, to_s in walker.stands_s:
        vigour[(times_s >= (from_s or -np.inf)) & (times_s <= to_s)] = 0
    return gaussian_filter1d(vigour, RATE_HZ / 6), gaussian_filter1d(heading, RATE_HZ / 8)


def _pose_skeleton(person: Person, legs: Legs, lean: Floats, vigour: Floats, curvature: float) -> dict[str, Floats]:
    """Return each joint forwards, up and to the walker's left of the spot under the pelvis, in parts of the height."""

    def along(angle: Floats, length: float) -> Floats:
        return length * np.column_stack([np.sin(angle), -np.cos(angle), np.zeros_like(angle)])

    over_left = np.sin(2 * np.pi * (legs.phase[0] - _TRUNK_LAG))
    sway = _PELVIS_SWAY * vigour * over_left
    hip = np.column_stack([np.zeros_like(sway), legs.hip_height.mean(0), sway])
    trunk = 1 - ANKLE_HEIGHT - person.shank - person.thigh - person.head - _NECK
    neck = hip - along(-lean, trunk)
    joints = {"hip": hip, "neck": neck, "head": neck - along(-lean / 2 - 0.14, _NECK + person.head / 2)}
    for index, (side, outwards) in enumerate(zip(SIDES, (1, -1), strict=True)):
        own = np.column_stack([hip[:, 0], legs.hip_height[index], sway + outwards * _HIP_APART])
        joints[f"{side}_hip"] = own
        chain = locate_leg_points(person, legs.angles[index])
        for number, name in enumerate(_LEG_POINTS):
            out = (legs.foot_out[index] + _HIP_APART) / 2 if name == "knee" else legs.foot_out[index]
            joints[f"{side}_{name}"] = _bend(own[:, :2] + chain[:, number], outwards * out, curvature)
        arm_swing, elbow_deg = (
            (0, _PARETIC_ELBOW_DEG) if person.paretic == side else (person.arm_swing, person.elbow_deg)
        )
        swing = -vigour * arm_swing * np.cos(2 * np.pi * (legs.phase[index] + 0.02))
        arm = np.radians(14 * swing - elbow_deg / 4)
        forearm = arm + np.radians(elbow_deg + 9 * swing).clip(0.05)
        shoulder = neck + along(-lean, 0.018) + np.outer(swing, (0.006, 0, 0))
        joints[f"{side}_shoulder"] = shoulder + np.array([0, 0, outwards * _SHOULDER_APART * person.girth**0.5])
        out = np.array([0, 0, outwards * 0.012 * person.girth**2])
        joints[f"{side}_elbow"] = joints[f"{side}_shoulder"] + along(arm, _UPPER_ARM * trunk / _USUAL_TRUNK) + out
        joints[f"{side}_wrist"] = joints[f"{side}_elbow"] + along(forearm, _FOREARM * trunk / _USUAL_TRUNK)
        joints[f"{side}_hand"] = joints[f"{side}_wrist"] + along(forearm + 0.15, _HAND)
    roll = Rotation.from_rotvec(np.outer(person.sway_deg * vigour * over_left, (1, 0, 0)), degrees=True)
    for name in joints:
        if name.endswith(("neck", "head", "shoulder", "elbow", "wrist", "hand")):
            from_hip = joints[name] - hip
            joints[name] = joints[name] + (roll.apply(from_hip) - from_hip)
    return joints


def _bend(point: Floats, left: Floats, curvature: float) -> Floats:
    """Lay a leg's point, given forwards and up, along the curve that runs `left` of the route."""
    ahead, up = point.T
    turn = ahead * curvature / (1 - left * curvature)
    return np.column_stack(
        [ahead * np.sinc(turn / np.pi), up, left + ahead * turn / 2 * np.sinc(turn / 2 / np.pi) ** 2]
    )


def _measure_angles(skeleton: dict[str, Floats]) -> dict[str, Floats]:
    """Return the angles in degrees that the exported columns of the same names estimate."""
    ahead, up, left = (skeleton["neck"] - skeleton["hip"]).T
    angles = {"trunk": np.arctan2(ahead, up), "trunk_sway": np.arctan2(left, up)}
    for side in SIDES:
        hip, knee, ankle, heel, toe = (skeleton[f"{side}_{joint}"][:, :2] @ (1, 1j) for joint in ("hip", *_LEG_POINTS))
        thigh, shank, foot = np.angle([1j * (knee - hip), 1j * (ankle - knee), toe - heel])
        segments = {"thigh": thigh, "shank": shank, "foot": foot}
        joints = {"hip": thigh + angles["trunk"], "knee": thigh - shank, "ankle": foot - shank}
        angles |= {f"{side}_{name}": values for name, values in (segments | joints).items()}
    return {name: np.degrees(values) for name, values in angles.items()}


def _find_contacts(legs: Legs, times_s: Floats, striding: Bools) -> tuple[TrueEvent, ...]:
    """Return the start and end of each span through which a foot is held on the ground."""
    events = []
    for side, phase, stance in zip(SIDES, legs.phase, legs.stance, strict=True):
        down = phase % 1 < stance
        for at in np.flatnonzero((down[:-1] != down[1:]) & striding[1:]):
            events.append(TrueEvent(float(times_s[at : at + 2].mean()), side, "toe_off" if down[at] else "heel_strike"))
    return tuple(sorted(events))


def _find_zeni_events(
    skeleton: dict[str, Floats], legs: Legs, times_s: Floats, striding: Bools
) -> tuple[TrueEvent, ...]:
    """Return events by Zeni's rule: a heel strikes furthest ahead of the pelvis, and a toe leaves furthest behind."""
    kinds: tuple[tuple[EventKind, str, int, float], ...] = (("heel_strike", "heel", 1, 0), ("toe_off", "toe", -1, 0.55))
    events = []
    for side, phase in zip(SIDES, legs.phase, strict=True):
        for kind, joint, sign, usual_phase in kinds:
            cycle = np.round(phase - usual_phase)
            for number in np.unique(cycle):
                within = np.flatnonzero(cycle == number)
                extreme = within[np.argmax(sign * skeleton[f"{side}_{joint}"][within, 0])]
                if striding[extreme]:
                    events.append(TrueEvent(float(times_s[extreme]), side, kind))
    return tuple(sorted(events))
