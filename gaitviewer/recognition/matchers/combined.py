"""The outline of each part of the body through a step, each judged in a space of its own, voting together."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.recognition.matcher import Scores, Signature, SilhouetteMatcher, sample_evenly
from gaitviewer.recognition.matchers.cues import PARTS, describe_walk
from gaitviewer.recognition.matchers.training import WINDOW_PARTS, Training
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import Walk
from gaitviewer.sopf.space import find_principal_axes

_MAX_TRAINING_WALKS = 200  # more hardly change the spaces
_MOST_AXES = 200
# How much a direction is discounted for each kind of variation along it. That between people counts too, or the one
# or two ways in which people differ most, such as girth, would decide everything.
_BETWEEN_WALKS, _BETWEEN_PEOPLE = 1.5, 0.3
_FLOOR = 0.002  # of the gallery's own variation: what is assumed along directions that it never shows
_ENOUGH_TRAINING = 30  # people; a training on fewer shares the score with what the gallery itself shows
_SHORTEST = np.float32(1e-9)  # added to a length that is divided by


class CombinedMatcher(SilhouetteMatcher):
    """Scores a person by the sum of the body parts' likenesses.

    A part that is unlike everybody's, as under a bag or a coat, scores near 0 for all of them, and so abstains.
    """

    label = "Combined"
    description = "The outline of each part of the body through a step, from any side. The most accurate."
    version = 2
    impostor_spread: float | None = 0.056
    impostor_freedom = 12

    def __init__(
        self, signatures: Sequence[Signature], people: Ints, preset: Preset, training: Training | None = None
    ) -> None:
        super().__init__(signatures, people, preset)
        self._owners = csr_array((np.ones(len(people), np.float32), (people, np.arange(len(people)))))
        self._spaces: list[tuple[float, _GallerySpace | _TrainedSpace]] = []
        share = min(training.people / _ENOUGH_TRAINING, 1) if training else 0
        if share < 1:
            chosen = _choose_training_set(people, _MAX_TRAINING_WALKS)
            self._spaces.append((1 - share, _GallerySpace(np.array([signatures[n] for n in chosen]), people[chosen])))
        if training:
            self._spaces.append((share, _TrainedSpace(training)))
            self.impostor_spread = None
        cues = np.array([signature[0] for signature in signatures])
        self._enrolled = [_normalise(space.embed(cues)) for _, space in self._spaces]
        self._lengths = [
            np.array([_measure_lengths(self._owners @ strip) for strip in strips]) for strips in self._enrolled
        ]

    @staticmethod
    def describe(walk: Walk) -> Signature:
        return describe_walk(walk)

    def score(self, probe: Sequence[Signature]) -> Scores:
        """Average the walks' scores, not their cues: a stranger's mean walk would come closer than any single one."""
        cues = np.array([signature[0] for signature in probe])
        parts, walks = np.zeros((len(PARTS), self.count)), np.zeros(len(self.people))
        for (share, space), enrolled, lengths in zip(self._spaces, self._enrolled, self._lengths, strict=True):
            strips = space.weigh(space.embed(cues)).mean(axis=1)
            likeness = share / len(strips) * (enrolled @ strips[..., None])[..., 0]
            parts += space.parts @ ((self._owners @ likeness.T).T / lengths)
            walks += likeness.sum(axis=0)
        return Scores(parts.sum(axis=0), walks, parts=parts.T)

    def locate(self, walks: Sequence[Signature]) -> Floats:
        cues = np.array([signature[0] for signature in walks])
        spaces = [(share, _normalise(space.embed(cues))) for share, space in self._spaces]
        return np.hstack([np.hstack(list(strips)) * (share / len(strips)) ** 0.5 for share, strips in spaces])


class _GallerySpace:
    """Whitens each part's cues by how the gallery's own walks vary."""

    parts = np.eye(len(PARTS))

    def __init__(self, signatures: Floats, people: Ints) -> None:
        self._centre = np.median(signatures[:, 0], axis=0)
        same = (people[:, None] == people).astype(np.float32)
        cues = signatures[:, 0] - self._centre
        usual = same @ cues / same.sum(axis=1, keepdims=True)
        seen = _split(np.concatenate([_BETWEEN_WALKS * (cues - usual) + _BETWEEN_PEOPLE * usual, signatures[:, 1]]))
        distortions = _split(np.concatenate(signatures[:, 2:]))
        self._axes = [_fit_whitening(*strip) for strip in zip(seen, distortions, strict=True)]
        whitened = self._whiten(signatures[:, 0])
        self._scales = np.median(_measure_lengths(whitened), axis=1)[:, None, None] / whitened.shape[2] ** 0.5
        self._usual = np.median(_measure_lengths(self.embed(signatures[:, 0])), axis=1)[:, None, None]

    def embed(self, cues: Floats) -> Floats:
        """Return (parts, walks, size). Each number is squashed, so that no few of them can decide alone."""
        return np.tanh(self._whiten(cues) / self._scales)

    def weigh(self, strips: Floats) -> Floats:
        """Return a probe's parts at lengths that fall the further they are from all that is enrolled."""
        lengths = _measure_lengths(strips)[..., None]
        return strips / lengths * np.minimum(self._usual / lengths, 1)

    def _whiten(self, cues: Floats) -> Floats:
        strips = zip(_split(cues - self._centre), self._axes, strict=True)
        return np.array([rows - rows @ axes.T @ taken for rows, (axes, taken) in strips])


class _TrainedSpace:
    parts = WINDOW_PARTS

    def __init__(self, training: Training) -> None:
        self.embed = training.embed

    def weigh(self, strips: Floats) -> Floats:
        """Return a probe's strips on one scale. One that is like none of the training's people is short already."""
        return strips / _measure_lengths(strips).mean(axis=0)[:, None]


def _split(cues: Floats) -> Floats:
    return cues.reshape(len(cues), len(PARTS), -1).transpose(1, 0, 2)


def _fit_whitening(seen: Floats, distortions: Floats) -> tuple[Floats, Floats]:
    """Return the axes along which one part varies most, and what to take from a point for each unit along them."""
    variation = np.concatenate([seen, distortions])
    axes, variances = find_principal_axes(variation, _MOST_AXES)
    floor = _FLOOR * np.square(seen).sum() / len(variation) + _SHORTEST
    return axes, axes * (1 - np.sqrt(floor / (variances + floor)))[:, None].astype(np.float32)


def _normalise(rows: Floats) -> Floats:
    return rows / _measure_lengths(rows)[..., None]


def _measure_lengths(rows: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i->...", rows, rows)) + _SHORTEST


def _choose_training_set(people: Ints, most: int) -> Ints:
    """Return at most this many walks, spread over the gallery and keeping each person's together."""
    count = int(people.max()) + 1
    chosen = np.flatnonzero(np.isin(people, sample_evenly(count, max(most * count // len(people), most // 4))))
    return chosen[sample_evenly(len(chosen), most)]
