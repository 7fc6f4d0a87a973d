"""What `combined` learns from people who are not in the gallery: what stays the same across views, bags and coats.

The walks are clustered by look, which sorts them by view with no label. In each cluster and each strip of the body, a
ridge regression leads from the cues to the training people's identities. Anyone else is then described by whom of
them they resemble, which is much the same from every side.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from gaitviewer.common.arrays import Floats
from gaitviewer.common.progress import Progress, silent
from gaitviewer.errors import GaitviewerError
from gaitviewer.recognition.matchers.cues import PARTS, ROWS, SIZE, STATISTICS
from gaitviewer.storage.array_archive import read_arrays
from gaitviewer.storage.atomic import atomic_write

SUFFIX = ".training"
FORMAT = 1  # raise it when the cues change

_ROW = SIZE // ROWS
_WINDOWS = [slice(row * _ROW, (row + 2) * _ROW) for row in range(ROWS - 1)]  # overlapping strips of two rows
# (parts, windows): how much of each window lies in each part of the body.
WINDOW_PARTS = (np.eye(ROWS, ROWS - 1) + np.eye(ROWS, ROWS - 1, -1)).reshape(len(PARTS), -1, ROWS - 1).sum(axis=1) / 2

_STATISTIC_GAINS = (1, 2.5, 2.5, 2.5)  # motion is fainter than build
_GAINS = np.tile(np.repeat(_STATISTIC_GAINS, _ROW // STATISTICS), ROWS).astype(np.float32)
_VIEW_AXES, _MOST_CLUSTERS, _WALKS_A_CLUSTER = 3, 12, 100
_BLENDING, _REACH = 0.15, 0.5  # in the spread of all views: between clusters for a walk, and for a regression
_RIDGE = 0.12  # of the mean variance
_MOST_OUTPUTS = 96
_NEGLIGIBLE = 1e-3  # of a walk's membership of a cluster
_TINY = 1e-9
_MAX_BYTES = 100_000_000
_LARGEST = 1e6


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """A map from a walk's cues to numbers that hardly depend on the view. It holds no name and no picture."""

    people: int  # how many it was learnt from
    view_axes: Floats  # (_VIEW_AXES, SIZE)
    centres: Floats  # (clusters, _VIEW_AXES)
    means: Floats  # (clusters, SIZE)
    weights: Floats  # (clusters, windows, cues in a window, outputs)

    def __repr__(self) -> str:
        return f"<Training on {self.people} people>"

    @classmethod
    def learn(cls, cues: Floats, names: Sequence[str], progress: Progress = silent) -> Self:
        """Learn from the cues of named walks, (walks, SIZE), or raise ValueError if they are too few."""
        from scipy.linalg import cho_factor, cho_solve
        from sklearn.cluster import KMeans
        from sklearn.utils.extmath import randomized_svd

        people = np.unique(names, return_inverse=True)[1]
        if np.count_nonzero(np.bincount(people) > 1) < 2:
            raise ValueError("training needs at least two people with two walks each.")
        progress(0, "Sorting the training walks by view")
        cues, owners = cues * _GAINS, np.eye(people.max() + 1, dtype=np.float32)[people]
        axes = randomized_svd(cues - _average(owners, cues)[people], _VIEW_AXES, random_state=0)[2]
        axes /= np.sqrt((cues @ axes.T).var(axis=0).sum()) + _TINY
        count = int(np.clip(len(cues) // _WALKS_A_CLUSTER, 1, _MOST_CLUSTERS))
        clusters = KMeans(count, n_init=5, random_state=0).fit(cues @ axes.T)
        centres, labels = clusters.cluster_centers_, clusters.labels_
        members = _assign(cues @ axes.T, centres)
        means = _average(members, cues)
        cues -= members @ means
        targets = owners - owners.mean(axis=0)
        if targets.shape[1] > _MOST_OUTPUTS:
            targets = targets @ randomized_svd(targets.T @ cues, _MOST_OUTPUTS, random_state=0)[0]
        near = np.exp(-np.linalg.norm(centres[:, None] - centres, axis=2) / _REACH)
        weights = np.empty((count, len(_WINDOWS), 2 * _ROW, targets.shape[1]), np.float32)
        for number, window in enumerate(_WINDOWS):
            progress(number / len(_WINDOWS), "Training")
            own = [(cues[labels == cluster, window], targets[labels == cluster]) for cluster in range(count)]
            scatters = np.tensordot(near, [x.T @ x for x, _ in own], 1)
            moments = np.tensordot(near, [x.T @ y for x, y in own], 1)
            for cluster, (scatter, moment) in enumerate(zip(scatters, moments, strict=True)):
                ridge = (_RIDGE * scatter.diagonal().mean() + _TINY) * np.eye(len(scatter))
                weights[cluster, number] = cho_solve(cho_factor(scatter + ridge), moment)
        return cls(owners.shape[1], axes, centres, means, weights)

    def embed(self, cues: Floats) -> Floats:
        """Return (windows, walks, outputs) for these walks' cues."""
        cues = cues * _GAINS
        members = _assign(cues @ self.view_axes.T, self.centres)
        cues -= members @ self.means
        strips = np.array([cues[:, window] for window in _WINDOWS])
        embedded = np.zeros((len(_WINDOWS), len(cues), self.weights.shape[-1]), np.float32)
        for shares, weights in zip(members.T, self.weights, strict=True):
            if len(inside := np.flatnonzero(shares > _NEGLIGIBLE)):
                embedded[:, inside] += shares[inside, None] * (strips[:, inside] @ weights)
        return embedded

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as a file of plain arrays."""
        with atomic_write(Path(path)) as draft:
            draft.write_bytes(self.encode())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that `save` wrote."""
        try:
            if not Path(path).is_file() or Path(path).stat().st_size > _MAX_BYTES:
                raise ValueError(f"it is no file of up to {_MAX_BYTES // 10**6} MB")
            return cls.decode(Path(path).read_bytes())
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise GaitviewerError(f"{path}: this cannot be read as a training: {cause}.") from error

    def encode(self) -> bytes:
        stored = io.BytesIO()
        np.savez(stored, allow_pickle=False, format=FORMAT, **vars(self))
        return stored.getvalue()

    @classmethod
    def decode(cls, stored: bytes) -> Self:
        """Return the training in these bytes, or raise ValueError with the cause."""
        names = [field.name for field in fields(cls)]
        arrays = read_arrays(stored, ["format", *names], _MAX_BYTES)
        if len(arrays) <= len(names) or any(array.dtype.kind not in "if" for array in arrays.values()):
            raise ValueError("it lacks a training's arrays")
        if arrays["format"].tolist() != FORMAT:
            raise ValueError("it is from another version of gaitviewer, so train again")
        people, *numbers = (arrays[name] for name in names)
        count, outputs = (0, *numbers[-1].shape)[-4:][0], (0, *numbers[-1].shape)[-1]
        shapes = [(_VIEW_AXES, SIZE), (count, _VIEW_AXES), (count, SIZE), (count, len(_WINDOWS), 2 * _ROW, outputs)]
        whole = count and outputs and not people.ndim and [array.shape for array in numbers] == shapes
        if not (whole and people > 1 and all((np.abs(array) < _LARGEST).all() for array in (people, *numbers))):
            raise ValueError("its arrays are damaged")
        return cls(int(people), *(array.astype(np.float32) for array in numbers))


def _assign(places: Floats, centres: Floats) -> Floats:
    """Return (walks, clusters): how much each walk belongs to each cluster."""
    squares = np.square(places[:, None] - centres).sum(axis=2)
    members = np.exp((squares.min(axis=1, keepdims=True) - squares) / (2 * _BLENDING**2))
    return (members / members.sum(axis=1, keepdims=True)).astype(np.float32)


def _average(members: Floats, cues: Floats) -> Floats:
    return members.T @ cues / (members.sum(axis=0)[:, None] + _TINY)
