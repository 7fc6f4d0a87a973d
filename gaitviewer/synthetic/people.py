"""Who walks: a build, clothes and a way of moving."""

from dataclasses import dataclass

from gaitviewer.skeleton import Side
from gaitviewer.synthetic.gaits import GaitPattern

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Person:
    """Lengths are parts of the height, and plain factors are 1 for an ordinary adult."""

    height_m: float = 1.75
    thigh: float = 0.245
    shank: float = 0.246
    head: float = 0.13
    girth: float = 1.0
    belly: float = 1.0

    shirt: Colour = (196, 72, 60)
    trousers: Colour = (48, 62, 96)
    shoes: Colour = (40, 38, 42)
    skin: Colour = (208, 156, 124)
    hair: Colour = (56, 40, 32)
    long_sleeves: bool = False
    long_hair: bool = False
    hat: float = 0.0  # how far it reaches above the head

    gait: GaitPattern = "walk"
    cadence_spm: float | None = None  # None is usual for the gait and the height
    stride: float = 1.0  # of the thighs' swing
    knee_lift: float = 1.0  # of the knees' bend in swing
    crouch_deg: float = 0.0  # added to the knees' bend throughout
    lean_deg: float = 2.0
    arm_swing: float = 1.0
    elbow_deg: float = 20.0
    stiff_knee: Side | None = None  # this knee bends half as far
    short_step: Side | None = None  # this leg reaches less far and lands early
    paretic: Side | None = None  # this leg is stiff and swings round the side, and this arm is held bent
    step_width: float = 0.096  # between the two feet's lines
    sway_deg: float = 0.0  # how far the trunk leans sideways over each standing leg

    @property
    def steps_per_minute(self) -> float:
        return self.cadence_spm or (166 if self.gait == "run" else 110) * (1.75 / self.height_m) ** 0.5


FIGURES = {
    "A": Person(),
    "B": Person(
        *(1.63, 0.25, 0.24, 0.135, 0.9, 0.9),
        *((232, 178, 52), (44, 46, 54), (150, 60, 48), (150, 102, 74), (28, 24, 26)),
        long_hair=True,
        cadence_spm=121,
        stride=0.95,
        knee_lift=1.06,
        lean_deg=-1,
        arm_swing=1.4,
        elbow_deg=30,
    ),
    "C": Person(
        *(1.88, 0.252, 0.256, 0.123, 0.9, 0.92),
        *((42, 122, 110), (92, 72, 56), (52, 36, 28), (226, 180, 152), (150, 104, 52)),
        long_sleeves=True,
        cadence_spm=101,
        stride=1.12,
        lean_deg=5,
        arm_swing=0.7,
        elbow_deg=14,
    ),
    "D": Person(
        *(1.72, 0.236, 0.238, 0.133, 1.2, 1.3),
        *((70, 104, 176), (62, 62, 68), (30, 28, 30), (118, 80, 58), (24, 22, 22)),
        cadence_spm=105,
        stride=0.86,
        knee_lift=0.9,
        lean_deg=-2,
        arm_swing=0.9,
    ),
    "E": Person(
        *(1.68, 0.24, 0.245, 0.132, 1.03, 1.12),
        *((120, 76, 140), (40, 72, 84), (70, 48, 36), (222, 172, 146), (110, 108, 112)),
        long_sleeves=True,
        cadence_spm=97,
        stride=0.78,
        knee_lift=0.86,
        crouch_deg=7,
        lean_deg=9,
        arm_swing=0.35,
        elbow_deg=34,
    ),
    "F": Person(
        *(1.79, 0.255, 0.244, 0.127, 1.06, 0.95),
        *((226, 116, 44), (56, 84, 60), (36, 40, 60), (186, 134, 100), (70, 36, 24)),
        long_hair=True,
        cadence_spm=116,
        stride=1.16,
        knee_lift=1.1,
        crouch_deg=3,
        arm_swing=1.6,
        elbow_deg=48,
    ),
}
CHILD = Person(1.15, thigh=0.215, shank=0.215, head=0.175, girth=1.1, belly=1.1, shirt=(60, 140, 200), knee_lift=1.1)
RUNNER = Person(gait="run", lean_deg=8, elbow_deg=88, arm_swing=1.6, girth=0.94)
HEEL_TOE = Person(gait="heel_toe")
ATYPICAL = {
    "shuffle": Person(1.7, gait="shuffle", cadence_spm=124, lean_deg=22, arm_swing=0.1, elbow_deg=55, step_width=0.07),
    "step_to": Person(
        gait="step_to", paretic="right", cadence_spm=72, lean_deg=7, arm_swing=0.4, step_width=0.13, sway_deg=4
    ),
    "toe_walk": Person(1.4, 0.235, 0.235, 0.15, gait="toe_walk", cadence_spm=128, lean_deg=4, elbow_deg=40),
    "crouch": Person(1.55, gait="crouch", cadence_spm=104, lean_deg=14, elbow_deg=45, sway_deg=7),
    "toddle": Person(
        *(0.82, 0.19, 0.19, 0.21, 1.25, 1.2),
        gait="toddle",
        cadence_spm=165,
        arm_swing=0.3,
        elbow_deg=95,
        step_width=0.19,
        sway_deg=5,
    ),
}
