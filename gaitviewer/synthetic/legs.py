"""How the legs move in the sagittal plane, and the body's travel that follows from feet that do not slide."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from gaitviewer.common.arrays import Floats
from gaitviewer.skeleton import SIDES
from gaitviewer.synthetic.gaits import CYCLES, PARETIC_CYCLE, LegCycle
from gaitviewer.synthetic.people import Person

RATE_HZ = 240  # motion is worked out on this grid, whatever the camera's rate
ANKLE_HEIGHT, HEEL_BEHIND, TOE_AHEAD = 0.039, 0.03, 0.09  # parts of the height; the toe is where the shoe bends
_CLEARANCE = 0.006  # of the height, under a swinging foot
_LOADING = 0.1  # of the cycle, in which a foot takes the weight or gives it up
_LEAST_LOAD = 0.05  # with less on both feet, the body is in flight
_EARLY_LANDING, _SHORT_STEP_LOSS = 0.04, 0.4  # a short step's parts of the cycle and of the thigh's forward reach
_DAMPING = 2e-3  # keeps the planting of a foot stable at a straight knee


@dataclass(frozen=True, eq=False)
class Legs:
    """Left, then right. Lengths are parts of the height."""

    phase: Floats  # (2, n) in cycles
    stance: Floats  # (2,) the phase at which the foot leaves the ground
    angles: Floats  # (2, n, 3) radians: thigh, knee and sole as in the curves
    travel: Floats  # (n,) of the pelvis
    hip_height: Floats  # (2, n)
    foot_out: Floats  # (2, n) from the line of travel, outwards


def locate_leg_points(person: Person, angles: Floats) -> Floats:
    """Return the knee, ankle, heel and toe from the hip, (..., 4, 2) forwards and up."""
    thigh, shank, sole = angles[..., 0], angles[..., 0] - angles[..., 1], np.exp(1j * angles[..., 2])
    knee = -1j * person.thigh * np.exp(1j * thigh)
    ankle = knee - 1j * person.shank * np.exp(1j * shank)
    heel, toe = (ankle + sole * (along - 1j * ANKLE_HEIGHT) for along in (-HEEL_BEHIND, TOE_AHEAD))
    chain = np.stack([knee, ankle, heel, toe], -1)
    return np.stack([chain.real, chain.imag], -1)


def move_legs(person: Person, cycles: Floats, vigour: Floats, stumble: Floats, curvature: float) -> Legs:
    """Work out both legs' motion.

    `vigour` is 1 in full stride and 0 standing; `stumble` rises to 1 while a foot is caught.
    `curvature` is the route's, in radians to the left for each body height.
    """
    curves = [PARETIC_CYCLE if person.paretic == side else CYCLES[person.gait] for side in SIDES]
    early = [_EARLY_LANDING * (person.short_step == side) for side in SIDES]
    phase = np.stack([cycles + early[0], cycles + 0.5 + early[1]])
    angles = np.stack([_interpolate_angles(person, *leg) for leg in zip(SIDES, curves, phase, strict=True)])
    stance = np.array([[curve.stance] for curve in curves])
    swing = np.sin(np.pi * np.clip((phase % 1 - stance) / (1 - stance), 0, 1))
    angles += (stumble * swing)[..., None] * np.radians([20, 24, 0]) + stumble[:, None] * np.radians([7, 14, 0])
    angles *= vigour[:, None]
    load = np.clip(np.minimum(phase % 1, stance - phase % 1) / _LOADING, 0, 1) ** 2
    travel, height = _move_pelvis(_locate_footprint(person, angles), load)
    # On a curve the inner foot has less far to go.
    pelvis = [np.stack([travel * (1 - left * curvature * person.step_width / 2), height], -1) for left in (1, -1)]
    angles = np.stack([_plant_foot(person, *leg) for leg in zip(angles, phase, load, pelvis, strict=True)])
    # A foot that would scrape the ground is lifted from the hip, as people with a stiff knee do.
    scrape = np.maximum(_CLEARANCE * swing * vigour - height - _locate_footprint(person, angles)[..., 1], 0) * (
        swing > 0
    )
    hitch = gaussian_filter1d(maximum_filter1d(scrape, RATE_HZ // 20), RATE_HZ / 50) * np.minimum(3 * swing, 1)
    foot_out = person.step_width / 2 + np.array([[curve.circumduction] for curve in curves]) * vigour * swing**2
    return Legs(phase, stance[:, 0], angles, travel, height + hitch, foot_out)


def _interpolate_angles(person: Person, side: str, cycle: LegCycle, phase: Floats) -> Floats:
    thigh, knee, sole = (
        PchipInterpolator([at + lap for lap in (-100, 0, 100) for at in keys], [*keys.values()] * 3)(100 * (phase % 1))
        for keys in (cycle.thigh, cycle.knee, cycle.sole)
    )
    lift = person.knee_lift * (0.5 if person.stiff_knee == side else 1)
    in_swing = np.sin(np.pi * np.clip((phase % 1 - 0.4) / 0.6, 0, 1)) ** 0.5
    extra = knee * (lift - 1) * in_swing
    thigh = person.stride * (
        thigh - (_SHORT_STEP_LOSS * np.logaddexp(0, thigh / 4) * 4 if person.short_step == side else 0)
    )
    curves = [thigh + person.crouch_deg / 2 + extra / 5, knee + person.crouch_deg + extra, sole * lift**0.7]
    return gaussian_filter1d(np.radians(np.stack(curves, -1)), RATE_HZ / 100, axis=0, mode="nearest")


def _locate_footprint(person: Person, angles: Floats) -> Floats:
    """Return where the heel would be from the hip if the foot rolled flat about its lowest point."""
    heel, toe = np.moveaxis(locate_leg_points(person, angles)[..., 2:, :], -2, 0)
    return np.where(angles[..., 2:] >= 0, heel, toe - (HEEL_BEHIND + TOE_AHEAD, 0))


def _move_pelvis(footprints: Floats, load: Floats) -> tuple[Floats, Floats]:
    """Return travel and height, from the feet that bear weight, and carried smoothly through a runner's flight."""
    grounded, samples = load.sum(0) > _LEAST_LOAD, np.arange(load.shape[1])
    share = load[:, grounded] / load[:, grounded].sum(0)
    speed = -(share * np.gradient(footprints[..., 0], axis=1)[:, grounded]).sum(0)
    speed = gaussian_filter1d(np.interp(samples, samples[grounded], speed), RATE_HZ / 10)
    height = CubicSpline(samples[grounded], -(share * footprints[:, grounded, 1]).sum(0))
    return np.cumsum(speed), gaussian_filter1d(height(np.clip(samples, *samples[grounded][[0, -1]])), RATE_HZ / 40)


def _plant_foot(person: Person, angles: Floats, phase: Floats, load: Floats, pelvis: Floats) -> Floats:
    """Return one leg's angles with the least change that holds its foot on one spot through each stance."""
    down = load > 0
    stance = np.unique(np.floor(phase[down]), return_inverse=True)[1]
    held, weight = angles[down], load[down]
    spots = np.bincount(stance, weight * (pelvis[down] + _locate_footprint(person, held))[:, 0]) / np.bincount(
        stance, weight
    )
    wanted = np.column_stack([spots[stance], np.zeros(len(held))]) - pelvis[down]
    for _ in range(12):
        # A straight knee and a flat sole have no room to give.
        freedom = np.column_stack(
            [np.ones(len(held)), np.clip(4 * held[:, 1], 0, 1), np.abs(4 * held[:, 2]).clip(0, 3)]
        )
        now = _locate_footprint(person, held)
        slopes = (
            np.stack([_locate_footprint(person, held + 1e-5 * freedom * axis) - now for axis in np.eye(3)], -1) / 1e-5
        )
        pull = np.linalg.solve(slopes @ slopes.mT + _DAMPING * np.eye(2), (wanted - now)[..., None])
        held = held + freedom * (slopes.mT @ pull)[..., 0]
    change = PchipInterpolator(phase[down], held - angles[down])(np.clip(phase, *phase[down][[0, -1]]))
    return angles + gaussian_filter1d(change, RATE_HZ / 120, axis=0)
