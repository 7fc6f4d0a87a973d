"""When each foot meets and leaves the ground, to a fraction of a frame."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from gaitviewer.biped.figure import JOINT
from gaitviewer.biped.fit import ANGLES, Fit
from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.common.smoothing import smooth
from gaitviewer.corrections.entries import EventEdit, EventKind
from gaitviewer.skeleton import SIDES, Side

_SMOOTHING = 0.015  # cycles; evens out the fit's jitter at high frame rates without moving a peak
_SPEED_SMOOTHING = 0.045  # cycles; a speed needs more of it than a place
_ALONE = 0.5  # cycles either side in which a foot has no second extreme
_PROMINENCE = 0.2  # of a foot's usual swing; less is a tremor or the fit's jitter
_SWING_PERCENTILES = (5, 95)
_LONGEST_LANDING = 0.3  # cycles from a runner's landing to the foot's being under the hip
_SAME_EVENT = 0.25  # cycles; an edit still finds its event after a refit has moved that a little
# A planted foot goes back from the pelvis at the walker's speed. A foot has landed once it does so at this part of that
# speed, and has left once it comes forwards at the next. Both were chosen against a gait laboratory's contacts.
_STOPPED, _UNDER_WAY = 0.62, 0.38
_PLANTED_PERCENTILE = 70  # of a foot's speed backwards
_USUAL_DELAY_S = 0.03  # frames further apart than twice this smear a landing, which would then seem late
_LONGEST_DELAY = 0.15  # cycles from an extreme to its contact
_LANDED = 0.75  # of a planted foot's speed backwards, which a runner's foot has reached when it lands
_PUSHING = 0.4  # of its reach behind the hip, which the ankle has passed when a runner's foot leaves
_LONGEST_PUSH = 0.4  # cycles from under the hip to leaving the ground


class Event(NamedTuple):
    time_s: float
    moment: float  # a fractional frame number of the clip
    side: Side
    event: EventKind
    by_hand: bool = False


class Contact(NamedTuple):
    """A foot's stance, from heel strike to toe-off or to an end of the walk, in fractional frame numbers."""

    side: Side
    first_moment: float
    last_moment: float


def find_events(
    fit: Fit, times_s: Floats, edits: Iterable[EventEdit] = (), backwards: bool = False
) -> tuple[Event, ...]:
    """Return heel strikes and toe-offs in order of time, with the user's edits applied.

    Going backwards, the toe lands and the heel leaves; the events keep their names for landing and leaving.
    """
    frames = fit.first_frame + np.arange(len(fit))
    cycle_frames = (len(fit) - 1) / (fit.phase[-1] - fit.phase[0])
    detect = _find_backward_events if backwards else _find_running_events if fit.gait == "run" else _find_walking_events
    events = [
        Event(float(time_s), float(np.interp(time_s, times_s, frames)), side, kind)
        for side in SIDES
        for kind, times in detect(fit, times_s, side, cycle_frames).items()
        for time_s in times
    ]
    # From the front, a foot is seen to land, but its leaving is only the cycle's guess.
    events = [e for e in events if e.event == "heel_strike" or fit.shows_sagittal[round(e.moment) - fit.first_frame]]
    added = []
    for edit in edits:
        events = [
            event
            for event in events
            if (event.side, event.event) != (edit.side, edit.event)
            or abs(event.moment - edit.moment) > _SAME_EVENT * cycle_frames
        ]
        if edit.action == "add" and frames[0] <= edit.moment <= frames[-1]:
            time_s = float(np.interp(edit.moment, frames, times_s))
            added.append(Event(time_s, edit.moment, edit.side, edit.event, by_hand=True))
    return tuple(sorted({*events, *added}))


def find_contacts(events: Iterable[Event], first_frame: int, last_frame: int) -> tuple[Contact, ...]:
    """Return the feet's stances. Between two strikes or two toe-offs of a foot in a row, nothing is claimed."""
    found = []
    landed: dict[Side, float | None] = dict.fromkeys(SIDES, first_frame)
    for event in events:
        since = landed[event.side]
        if event.event == "toe_off" and since is not None:
            found.append(Contact(event.side, since, event.moment))
        landed[event.side] = event.moment if event.event == "heel_strike" else None
    found += [Contact(side, since, last_frame) for side, since in landed.items() if since not in (None, first_frame)]
    return tuple(sorted(found, key=lambda contact: contact.first_moment))


def _find_walking_events(fit: Fit, times_s: Floats, side: Side, cycle_frames: float) -> dict[EventKind, Floats]:
    return _find_foot_contacts(fit.sagittal, times_s, side, cycle_frames)


def _find_backward_events(fit: Fit, times_s: Floats, side: Side, cycle_frames: float) -> dict[EventKind, Floats]:
    """Return the contacts of the same walk played in reverse, in which each landing is a leaving."""
    reverse = _find_foot_contacts(fit.sagittal[::-1], -times_s[::-1], side, cycle_frames)
    return {"heel_strike": -reverse["toe_off"], "toe_off": -reverse["heel_strike"]}


def _find_foot_contacts(sagittal: Floats, times_s: Floats, side: Side, cycle_frames: float) -> dict[EventKind, Floats]:
    """Return when a walker's foot has all but stopped over the ground, and when it is under way again.

    Each comes a little after the foot's extreme against the pelvis, where it still moves at the walker's speed.
    Whichever part of the foot touches first, its middle stops with it.
    """
    middle = sagittal[:, [JOINT[f"{side}_heel"], JOINT[f"{side}_toe"]], 0].mean(axis=1)
    ahead, between_s = _smooth(middle, cycle_frames), (times_s[:-1] + times_s[1:]) / 2
    speed, is_coarse = np.diff(ahead) / np.diff(times_s), np.median(np.diff(times_s)) > 2 * _USUAL_DELAY_S

    def follow(way: int, threshold: float) -> Floats:
        found, peaks = [], _find_peaks(-way * ahead, cycle_frames)
        for peak, extreme_s in zip(peaks.tolist(), _time_peaks(-way * ahead, times_s, peaks), strict=True):
            around = speed[max(peak - round(cycle_frames), 0) : peak + round(cycle_frames)]
            needed = threshold * np.percentile(-around, _PLANTED_PERCENTILE)
            soon = slice(peak - 1, peak + round(_LONGEST_DELAY * cycle_frames) + 1)
            reached = soon.start + np.flatnonzero(way * speed[soon] >= needed)
            if needed > 0 and len(reached):
                pair = slice(reached[0] - 1, reached[0] + 1)
                delay_s = np.interp(needed, way * speed[pair], between_s[pair]) - extreme_s
                found.append(extreme_s + (min(delay_s, _USUAL_DELAY_S) if is_coarse else delay_s))
            elif soon.stop < len(speed):  # the walker stops with this step
                found.append(extreme_s)
        return np.array(found)

    return {"heel_strike": follow(-1, _STOPPED), "toe_off": follow(1, _UNDER_WAY)}


def _find_running_events(fit: Fit, times_s: Floats, side: Side, cycle_frames: float) -> dict[EventKind, Floats]:
    """Return a runner's contacts. The foot turns round in the air at both ends, so they are not its extremes.

    It has landed once it moves back nearly as fast as when under the hip, and leaves when the knee is straightest
    behind it.
    """
    ankle = _smooth(fit.sagittal[:, JOINT[f"{side}_ankle"], 0], cycle_frames, _SPEED_SMOOTHING)
    straightness = -_smooth(
        np.subtract(*(fit.angles_deg[:, ANGLES.index(f"{side}_{link}")] for link in ("thigh", "shank"))), cycle_frames
    )
    backwards = -np.gradient(ankle, times_s)
    straight = 1 + np.flatnonzero((straightness[1:-1] > straightness[:-2]) & (straightness[1:-1] >= straightness[2:]))
    straight = straight[ankle[straight] < _PUSHING * np.percentile(ankle, _SWING_PERCENTILES[0])]
    strikes, straightest = [], []
    for under in np.flatnonzero((ankle[:-1] > 0) & (ankle[1:] <= 0)).tolist():
        landed = _LANDED * backwards[under : under + 2].mean()
        start = max(under - round(_LONGEST_LANDING * cycle_frames), 0)
        slower = start + np.flatnonzero(backwards[start:under] < landed)
        if len(slower):
            around = slice(slower[-1], slower[-1] + 2)
            strikes.append(np.interp(landed, backwards[around], times_s[around]))
        after = straight[(straight > under) & (straight < under + _LONGEST_PUSH * cycle_frames)]
        if len(after):
            straightest.append(after[straightness[after].argmax()])
    return {
        "heel_strike": np.array(strikes),
        "toe_off": _time_peaks(straightness, times_s, np.unique(straightest).astype(int)),
    }


def _smooth(curve: Floats, cycle_frames: float, cycles: float = _SMOOTHING) -> Floats:
    reach = min(int(3 * cycles * cycle_frames) + 1, len(curve) - 1)
    return smooth(np.pad(curve, reach, "reflect", reflect_type="odd"), cycles * cycle_frames)[reach:-reach]


def _find_peaks(curve: Floats, cycle_frames: float) -> Ints:
    """Return the frames of the curve's one prominent peak in each cycle, at neither end."""
    low, high = np.percentile(curve, _SWING_PERCENTILES)
    # Beyond its ends the curve falls to the middle of its swing, so that a peak near an end still stands out.
    padded = np.pad(curve, 1, constant_values=(low + high) / 2)
    peaks = find_peaks(padded, distance=max(_ALONE * cycle_frames, 1), prominence=_PROMINENCE * (high - low))[0] - 1
    return peaks[(peaks > 0) & (peaks < len(curve) - 1)]


def _time_peaks(curve: Floats, times_s: Floats, peaks: Ints) -> Floats:
    """Return the top of the parabola through each peak and its neighbours, which need not be evenly spaced."""
    slopes, middles = np.diff(curve) / np.diff(times_s), (times_s[:-1] + times_s[1:]) / 2
    rising, falling = slopes[peaks - 1], slopes[peaks]
    return middles[peaks - 1] + (middles[peaks] - middles[peaks - 1]) * rising / (rising - falling)
