"""Why a method scored a person as it did, from the very matcher and signatures that gave the answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.recognition.identification import Identification, Trial
from gaitviewer.recognition.matcher import sample_evenly
from gaitviewer.recognition.matchers.frames import select_frames
from gaitviewer.recognition.matchers.gei import GeiMatcher
from gaitviewer.recognition.matchers.hmm import HmmMatcher
from gaitviewer.recognition.matchers.motion import LEADING_COLUMNS, POSE_COLUMNS
from gaitviewer.recognition.matchers.sopf import SopfMatcher
from gaitviewer.sopf.space import find_principal_axes

_MOST_MAPPED = 100  # walks of the people who are not named on the map


class PartEvidence(NamedTuple):
    """`combined`: what each of `cues.PARTS` adds to a score."""

    own: Floats
    rival: Floats | None


class TraceEvidence(NamedTuple):
    """`sopf`: steps as (steps, phases, dimensions) in the gallery's space."""

    probe: Floats
    enrolled: Floats
    matched: Ints  # for each of the probe's steps, the closest enrolled one
    own: Floats  # and their similarity, whose median is the score
    rival: Floats | None


class StateEvidence(NamedTuple):
    """`hmm`: a pose is the leading thigh, shank and foot, the trailing ones, and the trunk, in degrees."""

    times_s: Floats  # of the shown walk's frames that count
    states: Ints  # their likeliest, in the person's model
    poses_deg: Floats  # (states, 7) of the model
    probe_poses_deg: Floats  # the mean of the frames in each state; NaN if there is none
    own: Floats  # each cycle's log-likelihood for a frame
    rival: Floats | None


class EnergyEvidence(NamedTuple):
    """`gei`: the images whose distance is minus the score."""

    probe: Floats
    enrolled: Floats


Evidence = PartEvidence | TraceEvidence | StateEvidence | EnergyEvidence


class GalleryMap(NamedTuple):
    """Walks in the plane along which the leading people and the probe differ most."""

    probe: Floats  # (walks, 2)
    people: dict[str, Floats]
    others: Floats


def choose_rival(answer: Identification, place: int) -> int | None:
    """Return the place in the ranking against which this one is shown: the runner-up, or else the first."""
    return None if len(answer.ranking) == 1 else int(place == 0)


def gather_evidence(answer: Identification, place: int, walk: WalkAnalysis | None = None) -> Evidence | None:
    """Return the evidence for the person at a place in the ranking, from 0; None for the papers' own matchers.

    `hmm` needs the `walk` of the probe whose states are wanted.
    """
    trial, rival = answer.trial, choose_rival(answer, place)
    if answer.parts is not None:
        return PartEvidence(answer.parts[place], None if rival is None else answer.parts[rival])
    assert trial
    matcher, person, other = trial.matcher, trial.order[place], None if rival is None else trial.order[rival]
    if isinstance(matcher, GeiMatcher):
        assert trial.scores.walks is not None
        closest = np.argmax(np.where(matcher.people == person, trial.scores.walks, -np.inf))
        return EnergyEvidence(np.mean(trial.probe, axis=0), matcher.signatures[int(closest)])
    if matcher.preset == "paper":
        return None
    if isinstance(matcher, SopfMatcher):
        against = None if other is None else matcher.match_steps(trial.probe, other)[3]
        return TraceEvidence(*matcher.match_steps(trial.probe, person), against)
    return _decode_states(matcher, trial, walk, person, other) if isinstance(matcher, HmmMatcher) and walk else None


def map_gallery(answer: Identification, places: Sequence[int]) -> GalleryMap:
    """Return the map, with the people at these places of the ranking by name."""
    trial = answer.trial
    assert trial
    matcher, people = trial.matcher, [trial.order[place] for place in places]

    def locate(walks: Ints) -> Floats:
        return matcher.locate([matcher.signatures[walk] for walk in walks[sample_evenly(len(walks), _MOST_MAPPED)]])

    probe, named = matcher.locate(trial.probe), [locate(np.flatnonzero(matcher.people == each)) for each in people]
    unnamed = np.flatnonzero(~np.isin(matcher.people, people))
    means = np.array([points.mean(axis=0) for points in (probe, *named)])
    axes = find_principal_axes(means - means.mean(axis=0), 2)[0]

    def project(points: Floats) -> Floats:
        return np.pad((points - means.mean(axis=0)) @ axes.T, ((0, 0), (0, 2 - len(axes))))

    by_name = {answer.ranking[place].person: project(points) for place, points in zip(places, named, strict=True)}
    return GalleryMap(project(probe), by_name, project(locate(unnamed)) if len(unnamed) else np.empty((0, 2)))


def _decode_states(matcher: HmmMatcher, trial: Trial, walk: WalkAnalysis, person: int, rival: int | None) -> Evidence:
    signature, cycles = matcher.signature(walk), trial.scores.cycles
    assert cycles is not None
    states, means = matcher.decode(signature, person)
    frames = states == np.arange(len(means))[:, None]
    counts = frames.sum(axis=1, keepdims=True)
    seen = frames @ signature[:, LEADING_COLUMNS:] / np.where(counts, counts, np.nan)
    times_s, against = walk.times_s[select_frames(walk)], None if rival is None else cycles[:, rival]
    return StateEvidence(times_s, states, means[:, POSE_COLUMNS], seen[:, POSE_COLUMNS], cycles[:, person], against)
