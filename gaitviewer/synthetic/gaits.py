"""The key-framed leg curves of each gait. They are drawn after clinical descriptions, not measured."""

from typing import Literal, NamedTuple

GaitPattern = Literal["walk", "heel_toe", "run", "shuffle", "step_to", "toe_walk", "crouch", "toddle"]


class LegCycle(NamedTuple):
    """One leg's stride. Curves give degrees at each per cent of the cycle from the foot's landing."""

    thigh: dict[int, int]  # elevation
    knee: dict[int, int]  # flexion
    sole: dict[int, int]  # pitch, toes up
    stance: float  # of the cycle
    circumduction: float = 0  # how far the foot swings outwards, as a part of the height


CYCLES: dict[GaitPattern, LegCycle] = {
    "walk": LegCycle(
        {0: 22, 10: 20, 20: 12, 30: 2, 40: -8, 52: -16, 60: -11, 70: 6, 80: 21, 88: 25, 95: 23},
        {0: 4, 5: 10, 14: 18, 25: 13, 40: 6, 50: 13, 60: 37, 72: 63, 80: 55, 90: 21, 97: 3},
        {0: 20, 5: 7, 10: 0, 32: 0, 42: -7, 50: -19, 57: -42, 64: -64, 71: -55, 80: -26, 90: 4, 97: 21},
        stance=0.6,
    ),
    # In "walk" the leading heel reaches the ground only by pitching the sole up to 55°. Here the ankle stays natural.
    "heel_toe": LegCycle(
        {0: 21, 10: 19, 20: 11, 30: 1, 40: -10, 52: -19, 60: -13, 70: 6, 80: 21, 88: 25, 95: 22},
        {0: 5, 5: 11, 14: 19, 25: 14, 40: 7, 50: 13, 60: 31, 72: 63, 80: 56, 90: 23, 97: 5},
        {0: 18, 5: 7, 10: 0, 32: 0, 42: -6, 50: -19, 57: -44, 64: -62, 71: -55, 80: -28, 90: 3, 97: 18},
        stance=0.6,
    ),
    "run": LegCycle(
        {0: 25, 10: 22, 20: 7, 33: -17, 42: -21, 55: -6, 70: 24, 83: 39, 93: 31},
        {0: 18, 14: 42, 25: 32, 37: 17, 48: 48, 62: 92, 70: 96, 82: 62, 94: 19},
        {0: 10, 6: 0, 15: 0, 25: -16, 35: -52, 48: -90, 60: -100, 72: -62, 85: -12, 94: 12},
        stance=0.34,
    ),
    # Parkinsonian: the foot lands flat, the knees never straighten and the thigh never trails.
    "shuffle": LegCycle(
        {0: 19, 15: 17, 35: 11, 55: 4, 67: 4, 80: 17, 92: 22},
        {0: 19, 12: 23, 35: 23, 55: 22, 68: 30, 79: 41, 92: 27},
        {0: 0, 50: 0, 60: -3, 70: -11, 82: -7, 94: 0},
        stance=0.68,
    ),
    # Hemiplegic: the sound leg stands for long, then hurries up beside the paretic one.
    "step_to": LegCycle(
        {0: 8, 12: 4, 30: 0, 52: -4, 70: -7, 78: -4, 88: 15, 95: 15},
        {0: 16, 12: 14, 30: 11, 52: 12, 70: 17, 78: 26, 88: 50, 95: 32},
        {0: 0, 58: 0, 70: -7, 79: -22, 88: -22, 96: -2},
        stance=0.78,
    ),
    # Equinus: the heel never comes down.
    "toe_walk": LegCycle(
        {0: 25, 10: 22, 22: 12, 35: 0, 50: -13, 59: -9, 70: 11, 82: 30, 92: 31},
        {0: 21, 10: 27, 22: 22, 35: 16, 50: 18, 59: 26, 72: 60, 82: 58, 93: 31},
        {0: -28, 10: -24, 25: -27, 40: -35, 50: -43, 60: -64, 68: -72, 80: -52, 92: -30},
        stance=0.6,
    ),
    "crouch": LegCycle(
        {0: 39, 10: 38, 25: 31, 40: 21, 54: 11, 64: 10, 76: 31, 88: 46, 95: 43},
        {0: 46, 12: 53, 25: 55, 40: 54, 54: 57, 64: 62, 77: 80, 88: 68, 96: 50},
        {0: 0, 30: 0, 42: -5, 54: -16, 65: -37, 73: -40, 85: -16, 95: 0},
        stance=0.65,
    ),
    # The first months of walking: a high step, a flat landing and hardly any push-off.
    "toddle": LegCycle(
        {0: 25, 12: 20, 28: 10, 45: -1, 58: -6, 66: 2, 78: 32, 87: 39, 95: 30},
        {0: 20, 12: 24, 28: 20, 45: 16, 58: 21, 66: 39, 78: 70, 87: 59, 95: 30},
        {0: 0, 42: 0, 55: -7, 66: -28, 76: -30, 88: -10, 96: 0},
        stance=0.65,
    ),
}
# The other leg of the step-to gait: a stiff knee and a dropped foot, swung round the side.
PARETIC_CYCLE = LegCycle(
    {0: 20, 12: 16, 28: 9, 50: 1, 60: 3, 75: 14, 90: 22},
    {0: 12, 12: 11, 28: 7, 50: 6, 60: 15, 74: 25, 90: 17},
    {0: -6, 8: 0, 48: 0, 60: -9, 72: -17, 88: -11},
    stance=0.6,
    circumduction=0.05,
)
