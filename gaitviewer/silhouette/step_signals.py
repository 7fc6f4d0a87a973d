"""The signals that show a walk's steps, and the choice of the one that shows them best."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from gaitviewer.common.arrays import Bools, Floats, Pixels
from gaitviewer.common.smoothing import average
from gaitviewer.silhouette.step_phase import Oscillation, demodulate, estimate_rates
from gaitviewer.silhouette.walk import BODY_PX, CENTRE_X, GROUND_Y, StepSignal

LEG_ROWS = slice(round(GROUND_Y - 0.36 * BODY_PX), round(GROUND_Y - 0.03 * BODY_PX))  # above any shadow on the floor
STEP_LENGTHS = (0.04, 1.4)  # body heights, from a shuffle to a sprint

_FOOT_ROWS, _THINNEST_FOOT_PX = slice(round(GROUND_Y - 0.1 * BODY_PX), None), 2
_OPENING_STEPS = (0.12, 1.3)  # body heights; shorter steps hardly open the silhouette
_USUAL_STEP, _STEP_VARIETY = 0.42, 0.7  # body heights, and the deviation of its logarithm
_STEP_RATES_HZ, _STRIDE_RATES_HZ = (0.6, 5.0), (0.15, 2.7)  # where no distance says more
_WINDOW_STEPS, _WINDOW_STRIDES = (1.0, 0.6, 0.6), (0.6, 0.35, 0.3)  # of each round of demodulation
_MOST_FROM_HALF = 1.5  # of a rate's own power, lest twice the true rate win on its half alone
_WIDEST_GAP_PX = 6  # in a broken leg
_DRIFT_S = 0.4
_OPEN_SWING, _OPEN_LEAD, _REGULAR = 0.02, 0.04, 0.5  # a spread or a lead with at least these is plain
_SIDE_ON, _MOSTLY, _PARTLY = 0.36, 0.85, 0.5  # of the sagittal share; and of the frames
_STEP_TO = (1.8, 2.2)  # landings for each opening of the legs, when one foot only catches up with the other
_FASTEST_STEP_TO_HZ = 2.5  # beyond it, twice the openings is an ordinary walk's overtone
_CLEARLY_MORE_REGULAR = 0.1


class StepRhythm(NamedTuple):
    signal: StepSignal
    phase: Floats  # in steps; whole numbers where the legs are furthest apart
    swing: float  # the signal's amplitude, in body heights
    regularity: float  # the share of its variance that the rhythm explains

    @property
    def steps(self) -> float:
        return float(np.ptp(self.phase))


def find_rhythm(
    times_s: Floats, masks: Pixels, weights: Floats, pace: float | None, sagittal_share: Floats, lead: Floats | None
) -> StepRhythm:
    """Return the steps by the best signal.

    `pace` is in body heights a second, `sagittal_share` the squared cosine of each frame's view, and `lead` how far
    landmarks have the left foot ahead of the right. That shows in any view, but networks exchange legs from the side.
    """
    side_on, options = np.mean(sagittal_share > _SIDE_ON), []
    if lead is not None:
        strides = demodulate(
            times_s, lead, weights, estimate_rates(times_s, lead, weights, _STRIDE_RATES_HZ), _WINDOW_STRIDES
        )
        options.append(StepRhythm("lead", 2 * strides.phase, *strides[1:]))
        is_plain = options[0].swing > _OPEN_LEAD and options[0].regularity > _REGULAR
        if side_on < (_MOSTLY if is_plain else _PARTLY):
            return options[0]
    spread = StepRhythm("spread", *_find_spread_rhythm(times_s, masks, weights, pace))
    feet = StepRhythm("feet", *_find_feet_rhythm(times_s, masks, weights * sagittal_share**2 + 1e-6))
    if spread.swing > _OPEN_SWING and spread.regularity > _REGULAR and (side_on > _MOSTLY or lead is None):
        steps_to = _STEP_TO[0] < feet.steps / spread.steps < _STEP_TO[1] and feet.regularity > _REGULAR
        return feet if steps_to and feet.steps / np.ptp(times_s) < _FASTEST_STEP_TO_HZ else spread
    if lead is None and spread.swing > _OPEN_SWING and feet.regularity < spread.regularity + _CLEARLY_MORE_REGULAR:
        return spread
    doubt = _CLEARLY_MORE_REGULAR * (side_on > _MOSTLY)
    return max([*options, feet], key=lambda rhythm: rhythm.regularity - doubt * (rhythm.signal == "lead"))


def measure_leg_spread(masks: Pixels, rows: slice = LEG_ROWS) -> Floats:
    """Return the standard deviation of x over the lower legs, in heights of a crop's body; 0 where there are none."""
    columns = masks[:, rows].sum(axis=1, dtype=float)
    columns /= np.maximum(columns.sum(axis=1, keepdims=True), 1)
    x = np.arange(masks.shape[2]) / BODY_PX
    return np.sqrt(np.maximum(columns @ x**2 - (columns @ x) ** 2, 0))


def _find_spread_rhythm(times_s: Floats, masks: Pixels, weights: Floats, pace: float | None) -> Oscillation:
    """Return the oscillation of the legs' spread."""
    spread = measure_leg_spread(masks[:, LEG_ROWS] * _find_body_columns(masks)[:, None], slice(None))

    def score(rates_hz: Floats, powers: Floats) -> Floats:
        likely = np.exp(-0.5 * (np.log(pace / rates_hz / _USUAL_STEP) / _STEP_VARIETY) ** 2) if pace else 1
        return _count_halves(rates_hz, powers) * likely

    range_hz = (pace / _OPENING_STEPS[1], pace / _OPENING_STEPS[0]) if pace else _STEP_RATES_HZ
    return demodulate(
        times_s, spread, weights, estimate_rates(times_s, spread, weights, range_hz, score), _WINDOW_STEPS
    )


def _find_body_columns(masks: Pixels) -> Bools:
    """Return (n, columns): those that no wide gap parts from the trunk, as one does a wheel or the tip of a stick."""
    filled = maximum_filter1d(masks.max(axis=1) > 127, _WIDEST_GAP_PX + 1)
    runs = np.cumsum(~filled, axis=1)
    return (runs == runs[:, [round(CENTRE_X)]]) | ~filled[:, [round(CENTRE_X)]]


def _find_feet_rhythm(times_s: Floats, masks: Pixels, weights: Floats) -> Oscillation:
    """Return the oscillation of the point midway between the foremost toe and the hindmost heel.

    A planted foot falls behind the trunk and a swinging one catches up, so it peaks at each landing, however short.
    """
    depth = np.minimum(masks[:, _FOOT_ROWS].sum(axis=1, dtype=float) / (255 * _THINNEST_FOOT_PX), 1)
    past_rear, short_of_front = (np.maximum.accumulate(depth[:, ::way], axis=1).sum(axis=1) for way in (1, -1))
    middle = (short_of_front - past_rear) / 2 / BODY_PX
    middle -= average(times_s, middle, _DRIFT_S)
    rates_hz = estimate_rates(times_s, middle, weights, _STEP_RATES_HZ, _count_halves)
    return demodulate(times_s, middle, weights, rates_hz, _WINDOW_STEPS)


def _count_halves(rates_hz: Floats, powers: Floats) -> Floats:
    """Return scores for step rates. A limp or an oblique view makes the stride as strong, so a rate counts its half."""
    halves = np.array([np.interp(rates_hz / 2, rates_hz, power, left=0) for power in powers])
    return powers + np.minimum(halves, _MOST_FROM_HALF * powers)
