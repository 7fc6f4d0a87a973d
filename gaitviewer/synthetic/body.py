"""Flesh and clothes on a skeleton, as tapered capsules, and how they are painted."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.common.kernels import kernel
from gaitviewer.skeleton import SIDES
from gaitviewer.synthetic.motion import Motion
from gaitviewer.synthetic.people import Colour, Person

_BLEND = 0.5  # of a radius: capsules closer in depth than this share their shading, which hides the seams


def build_capsules(person: Person, motion: Motion) -> tuple[Floats, Floats]:
    """Return each capsule's ends as x, y, z and radius in metres, (frames, capsules, 2, 4), and its colour.

    The numbers here draw the figure: they are radii and offsets in parts of its height.
    """
    at, unit = motion.joints_m, person.height_m
    ahead, up = unit * motion.forwards, unit * np.array([0, 1, 0])
    left = np.cross(motion.forwards, up)
    ends, colours = [], []

    def add(colour: Colour, *chain: tuple[Floats, float], scale: float = person.girth) -> None:
        balls = [np.column_stack([centre, np.full(len(centre), radius * scale * unit)]) for centre, radius in chain]
        for pair in pairwise(balls):
            ends.append(np.stack(pair, 1))
            colours.append(colour)

    def between(start: str, end: str, part: float) -> Floats:
        return at[start] + part * (at[end] - at[start])

    size = person.head / 0.13
    head, front, top = at["head"], size * ahead, size * up
    add(person.skin, (at["neck"] - 0.004 * ahead, 0.031), (head - 0.012 * front, 0.028), scale=size**0.5)
    add(
        person.skin,
        (head + 0.012 * top + 0.004 * front, 0.048),
        (head - 0.038 * top + 0.022 * front, 0.026),
        scale=size,
    )
    add(person.skin, (head + 0.044 * front, 0.007), (head - 0.016 * top + 0.053 * front, 0.008), scale=size)
    add(person.hair, (head + 0.019 * top + 0.002 * front, 0.047), (head + 0.012 * top - 0.01 * front, 0.05), scale=size)
    if person.long_hair:
        add(person.hair, (head + 0.02 * top - 0.058 * front, 0.018), (head - 0.05 * top - 0.068 * front, 0.009))
    if person.hat:
        base = head + 0.06 * top - 0.006 * front
        add(person.shoes, (base, 0.054), (base + (person.hat - 0.05) * up - 0.012 * front, 0.058), scale=size)
    for side, outwards in zip(SIDES, (left, -left), strict=True):
        hip, knee, ankle, heel, toe, shoulder, elbow, wrist, hand = (
            f"{side}_{joint}" for joint in ("hip", "knee", "ankle", "heel", "toe", "shoulder", "elbow", "wrist", "hand")
        )
        eye = head + 0.002 * top + 0.042 * front + 0.019 * size * outwards
        add((40, 32, 30), (eye, 0.005), (eye, 0.005), scale=size)
        belly = between("hip", "neck", 0.36) + 0.035 * outwards + (0.004 + 0.04 * (person.belly - 1)) * ahead
        add(
            person.shirt,
            (between("hip", "neck", 0.14) + 0.04 * outwards - 0.003 * ahead, 0.064),
            (belly, 0.058 * person.belly**0.5),
            (between("hip", "neck", 0.7) + 0.04 * outwards + 0.004 * ahead, 0.064),
            (between("hip", "neck", 0.93) + 0.045 * outwards - 0.004 * ahead, 0.042),
        )
        add(person.shirt, (at["neck"] - 0.01 * up, 0.04), (at[shoulder], 0.031))
        add(person.trousers, (at["hip"] - 0.006 * ahead, 0.06), (at[hip] - 0.006 * ahead, 0.057))
        add(
            person.trousers,
            (at[hip], 0.055),
            (between(hip, knee, 0.4), 0.048),
            (at[knee], 0.034),
            (between(knee, ankle, 0.3), 0.034),
            (between(knee, ankle, 0.9), 0.022),
        )
        _add_shoe(add, person, at[ankle], at[heel], at[toe], left)
        sleeve = between(shoulder, elbow, 0.55)
        add(person.shirt, (at[shoulder], 0.032), (sleeve, 0.028))
        arm = person.shirt if person.long_sleeves else person.skin
        add(arm, (sleeve, 0.025), (at[elbow], 0.022), (between(elbow, wrist, 0.3), 0.0225), (at[wrist], 0.015))
        add(person.skin, (at[wrist], 0.013), (between(wrist, hand, 0.5), 0.019), (at[hand], 0.013), scale=1)
    return np.stack(ends, 1), np.array(colours, float)


def _add_shoe(add: Callable[..., None], person: Person, ankle: Floats, heel: Floats, toe: Floats, left: Floats) -> None:
    along = (toe - heel) / np.linalg.norm(toe - heel, axis=1, keepdims=True)
    up = np.cross(left, along)
    along = along * person.height_m
    tip = toe + 0.02 * along + 0.012 * up
    tip[:, 1] = np.maximum(tip[:, 1], 0.012 * person.height_m)  # the shoe bends against the floor
    back, ball = heel + 0.014 * along, toe + 0.015 * up
    add(person.shoes, (back + 0.02 * up, 0.02), (ankle, 0.02), (ball, 0.015), (tip, 0.012), scale=1)
    add(person.shoes, (back + 0.02 * up, 0.02), (ball, 0.015), scale=1)


@kernel
def paint(canvas: Pixels, ends: Floats, colours: Floats, light: Floats) -> None:
    """Shade capsules onto an RGBA canvas. Their ends are canvas x and y, depth and radius, all in pixels."""
    height, width = canvas.shape[:2]
    nearest = np.full((height, width), 1e9, np.float32)
    shades, owners = np.zeros((height, width), np.float32), np.zeros((height, width), np.int32)
    for number in range(len(ends)):
        x0, y0, z0, r0 = ends[number, 0]
        x1, y1, z1, r1 = ends[number, 1]
        length = max(np.hypot(x1 - x0, y1 - y0), 1e-6)
        ux, uy = (x1 - x0) / length, (y1 - y0) / length
        taper = min(max((r1 - r0) / length, -0.95), 0.95)
        for y in range(max(int(min(y0 - r0, y1 - r1)), 0), min(int(max(y0 + r0, y1 + r1)) + 1, height)):
            for x in range(max(int(min(x0 - r0, x1 - r1)), 0), min(int(max(x0 + r0, x1 + r1)) + 1, width)):
                px, py = x + 0.5 - x0, y + 0.5 - y0
                part = min(max((px * ux + py * uy + taper * abs(px * uy - py * ux)) / length, 0.0), 1.0)
                radius = r0 + part * (r1 - r0)
                nx, ny = (px - part * (x1 - x0)) / radius, (py - part * (y1 - y0)) / radius
                if nx * nx + ny * ny >= 1:
                    continue
                nz = np.sqrt(1 - nx * nx - ny * ny)
                depth = z0 + part * (z1 - z0) - nz * radius
                shade = 0.5 + 0.12 * nz + 0.5 * max(nx * light[0] + ny * light[1] + nz * light[2], 0.0)
                share = min(max(0.5 + (nearest[y, x] - depth) / (2 * _BLEND * radius), 0.0), 1.0)
                shades[y, x] += share * (shade - shades[y, x])
                if depth < nearest[y, x]:
                    nearest[y, x], owners[y, x] = depth, number
                for channel in range(3):
                    canvas[y, x, channel] = min(colours[owners[y, x], channel] * shades[y, x], 255.0)
                canvas[y, x, 3] = 255
