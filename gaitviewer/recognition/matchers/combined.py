"""The outline of each part of the body through a step, each judged in a space of its own, voting together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gaitviewer.common.arrays import Array, Floats, Ints
from gaitviewer.recognition.matcher import Scores, Signature, SilhouetteMatcher, choose_training_set
from gaitviewer.recognition.matchers.cues import PARTS, describe_walk
from gaitviewer.recognition.matchers.training import WINDOW_PARTS, Training
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import Walk
from gaitviewer.sopf.space import find_principal_axes

_MAX_TRAINING_WALKS = 200  # more hardly change the spaces
_MOST_AXES = 200
_AT_ONCE = 256  # walks that are embedded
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
    scores_first_rows = True

    def __init__(
        self,
        signatures: Sequence[Signature],
        people: Ints,
        preset: Preset,
        training: Training | None = None,
        learnt: Mapping[str, Array] | None = None,
    ) -> None:
        """With `learnt`, from `to_arrays` of a matcher of the same walks, the signatures are not read."""
        super().__init__(signatures, people, preset)
        self._owners = csr_array((np.ones(len(people), np.float32), (people, np.arange(len(people)))))
        self._spaces: list[tuple[float, _GallerySpace | _TrainedSpace]] = []
        share = min(training.people / _ENOUGH_TRAINING, 1) if training else 0
        if share < 1:
            space = _GallerySpace.from_arrays(learnt) if learnt else _GallerySpace.learn(signatures, people)
            self._spaces.append((1 - share, space))
        if training:
            self._spaces.append((share, _TrainedSpace(training)))
            self.impostor_spread = None
        if learnt:
            self._enrolled = [learnt[f"enrolled {n}"].astype(np.float32) for n in range(len(self._spaces))]
            self._lengths = [learnt[f"lengths {n}"] for n in range(len(self._spaces))]
        else:
            self._enrolled = [_embed_all(space, signatures) for _, space in self._spaces]
            self._lengths = [
                np.array([_measure_lengths(self._owners @ strip) for strip in strips]) for strips in self._enrolled
            ]

    def to_arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for number, (_, space) in enumerate(self._spaces):
            arrays |= space.to_arrays()
            arrays[f"enrolled {number}"] = self._enrolled[number].astype(np.float16)
            arrays[f"lengths {number}"] = self._lengths[number]
        return arrays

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


@dataclass(eq=False)
class _GallerySpace:
    """Whitens each part's cues by how the gallery's own walks vary."""

    parts = np.eye(len(PARTS))
    _centre: Floats
    _axes: list[tuple[Floats, Floats]]
    _scales: Floats = field(default_factory=lambda: np.ones(1))
    _usual: Floats = field(default_factory=lambda: np.ones(1))

    @classmethod
    def learn(cls, walks: Sequence[Signature], people: Ints) -> Self:
        """Learn from some of the walks whose signatures are whole."""
        whole = np.flatnonzero([len(signature) > 1 for signature in walks])
        chosen = whole[choose_training_set(np.unique(people[whole], return_inverse=True)[1], _MAX_TRAINING_WALKS)]
        signatures, people = np.array([walks[n] for n in chosen]), people[chosen]
        centre = np.median(signatures[:, 0], axis=0)
        same = (people[:, None] == people).astype(np.float32)
        cues = signatures[:, 0] - centre
        usual = same @ cues / same.sum(axis=1, keepdims=True)
        seen = _split(np.concatenate([_BETWEEN_WALKS * (cues - usual) + _BETWEEN_PEOPLE * usual, signatures[:, 1]]))
        distortions = _split(np.concatenate(signatures[:, 2:]))
        space = cls(centre, [_fit_whitening(*strip) for strip in zip(seen, distortions, strict=True)])
        whitened = space._whiten(signatures[:, 0])
        space._scales = np.median(_measure_lengths(whitened), axis=1)[:, None, None] / whitened.shape[2] ** 0.5
        space._usual = np.median(_measure_lengths(space.embed(signatures[:, 0])), axis=1)[:, None, None]
        return space

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        axes = [(arrays[f"axes {part}"], arrays[f"taken {part}"]) for part in PARTS]
        return cls(arrays["centre"], axes, arrays["scales"], arrays["usual"])

    def to_arrays(self) -> dict[str, Array]:
        arrays = {"centre": self._centre, "scales": self._scales, "usual": self._usual}
        for part, (axes, taken) in zip(PARTS, self._axes, strict=True):
            arrays |= {f"axes {part}": axes, f"taken {part}": taken}
        return arrays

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

    def to_arrays(self) -> dict[str, Array]:
        """Return nothing, since the gallery keeps the training itself."""
        return {}

    def weigh(self, strips: Floats) -> Floats:
        """Return a probe's strips on one scale. One that is like none of the training's people is short already."""
        return strips / _measure_lengths(strips).mean(axis=0)[:, None]


def _embed_all(space: _GallerySpace | _TrainedSpace, signatures: Sequence[Signature]) -> Floats:
    """Return (strips, walks, size) at unit length, with the precision at which a gallery keeps them."""
    embedded = None
    for start in range(0, len(signatures), _AT_ONCE):
        some = _normalise(space.embed(np.array([signature[0] for signature in signatures[start : start + _AT_ONCE]])))
        embedded = np.empty((len(some), len(signatures), some.shape[2]), np.float32) if embedded is None else embedded
        embedded[:, start : start + _AT_ONCE] = some.astype(np.float16)
    assert embedded is not None
    return embedded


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
