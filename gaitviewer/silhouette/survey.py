"""A first, rough look at a clip: how the camera moved, what the empty scene is, and what moves in it."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import count, islice

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.silhouette.background import Backdrop, Sample, Scene
from gaitviewer.silhouette.blobs import upright_shapes
from gaitviewer.silhouette.camera import camera_path, on_tripod
from gaitviewer.silhouette.footage import Footage
from gaitviewer.silhouette.linking import Linker
from gaitviewer.silhouette.sampling import SAMPLES, moving_scenes, still_samples
from gaitviewer.silhouette.sighting import Track
from gaitviewer.silhouette.warping import magnification, moved

_SMALL_AREA = 320 * 180  # enough to find people in; their outlines come from the larger picture
_LOOKS_HZ = 9.9  # enough to follow people by; their outlines are then taken from every frame
_ADVANCING, _ADVANCING_S = np.log(2), 30  # so much within so long; over longer, the errors of registration add up
_SHORTEST_SAMPLING_S = 3.5  # in less, a foot stays on its spot for much of the time


class Survey:
    """The work is done once, however many sources ask."""

    def __init__(self, footage: Footage, empty_scene: Pixels | None) -> None:
        self.footage = footage
        self.surveyed = 0  # frames
        self.spacing = 1 if footage.clip.is_silhouette else max(int(footage.rate_hz / _LOOKS_HZ), 1)  # frames
        self.empty_scene = empty_scene
        shrink = max(round((footage.size[0] * footage.size[1] / _SMALL_AREA) ** 0.5), 1)
        self._small_size = footage.size[0] // shrink, footage.size[1] // shrink
        self._backdrops: list[Backdrop] = []
        self._tracks: list[Track] = []
        self._progress: Progress = silent
        self._unfinished = self._search()
        self._growth = [0.0]  # the logarithm of the scene's scale, in each frame in which the camera moves
        self._distant: dict[int, Sample] = {}

    @property
    def camera_advances(self) -> bool:
        """Whether the scene has grown or shrunk by much, which a zoom does too."""
        frames = round(_ADVANCING_S * self.footage.rate_hz)
        starts = range(0, len(self._growth), frames // 4)
        return any(np.ptp(self._growth[start : start + frames]) > _ADVANCING for start in starts)

    def tracks(self, progress: Progress) -> Iterator[Track]:
        """Of everything upright that differs from the scene, each as soon as it ends."""
        self._progress = progress
        for number in count():
            if number == len(self._tracks):
                self._tracks += islice(self._unfinished, 1)
            if number == len(self._tracks):
                return
            yield self._tracks[number]

    def backdrop(self, frame: int) -> Backdrop:
        return self._backdrops[bisect_right(self._backdrops, frame, key=lambda backdrop: backdrop.frames.start) - 1]

    def _search(self) -> Iterator[Track]:
        footage, linker = self.footage, Linker(self.footage, self.spacing)
        masks_of = self._given if footage.clip.is_silhouette else self._changes
        for stretch in footage.stretches:
            ended, progress = (
                [],
                scale_progress(self._progress, stretch.start / len(footage), stretch.stop / len(footage)),
            )
            for frame, mask in masks_of(stretch, progress):
                ended += linker.add(frame, upright_shapes(frame, mask, footage.clip.size[1] / len(mask)))
            self.surveyed = stretch.stop
            yield from ended
        yield from linker.finish()

    def _given(self, stretch: range, progress: Progress) -> Iterator[tuple[int, Pixels]]:
        for frame, picture in zip(stretch, self.footage.read(stretch), strict=True):
            progress((frame - stretch.start) / len(stretch), "Reading silhouettes")
            yield frame, cv2.extractChannel(picture, 0)

    def _changes(self, stretch: range, progress: Progress) -> Iterator[tuple[int, Pixels]]:
        views: list[Sample] = []
        smalls = np.empty((len(stretch), *self._small_size[::-1], 3), np.uint8)
        for picture in self.footage.read(stretch):
            progress(len(views) / len(stretch) / 2, "Reading the video")
            repeated = views and picture is views[-1].picture
            views.append(views[-1] if repeated else self._sample(picture, smalls[len(views)]))
        for scene in self._scenes(stretch, views):
            self._backdrops.append(scene.backdrop())
            latest = None
            for frame in filter(self._is_looked_at, scene.frames):
                progress((1 + (frame - stretch.start) / len(stretch)) / 2, "Looking for walkers")
                if views[frame - stretch.start] is not latest:
                    latest = views[frame - stretch.start]
                    changed = scene.changes(frame, latest.small)
                yield frame, changed

    def _is_looked_at(self, frame: int) -> bool:
        return frame % self.spacing == 0 or frame == len(self.footage) - 1

    def _sample(self, picture: Pixels, into: Pixels | None = None) -> Sample:
        return Sample(picture, cv2.resize(picture, self._small_size, into, interpolation=cv2.INTER_AREA), np.eye(3))

    def _scenes(self, stretch: range, views: list[Sample]) -> Iterator[Scene]:
        small = [view.small for view in views]
        shifts = self.footage.camera_shifts
        if on_tripod(small):
            empty = None if self.empty_scene is None else self._sample(self.empty_scene)
            samples = still_samples(self._around(stretch, views), empty)
            yield Scene(stretch, None, samples, self._small_size)
            return
        path, centre = camera_path(small), np.array([self._small_size]) / 2
        changes = np.linalg.solve(path[1:], path[:-1])
        steps = [moved(centre, change)[0] - centre[0] for change in changes]
        self._growth += list(self._growth[-1] + np.cumsum([np.log(magnification(centre[0], c)) for c in changes]))
        travel = np.cumsum([np.zeros(2), *steps], axis=0) * self.footage.clip.size[0] / self._small_size[0]
        # The step between two stretches is not measured; it is taken to be like the next.
        shifts[stretch.start : stretch.stop] += travel + travel[min(1, len(steps))] * (stretch.start > 0)
        shifts[stretch.stop :] = shifts[stretch.stop - 1]
        yield from moving_scenes(stretch.start, views, path)

    def _around(self, stretch: range, views: list[Sample]) -> list[Sample]:
        """The frames to learn a still scene from. At a high frame rate a stretch is too brief, so others are added."""
        footage = self.footage
        needed = min(round(_SHORTEST_SAMPLING_S * footage.rate_hz), len(footage))
        if len(stretch) >= needed:
            return views
        spacing, stop = max(needed // SAMPLES, 1), max(stretch.stop, needed)

        def sample(frame: int) -> Sample:
            own = views[frame - stretch.start].picture.copy() if frame in stretch else None
            return self._sample(footage.clip.frame(frame, footage.size) if own is None else own)

        frames = range(-(-(stop - needed) // spacing) * spacing, stop, spacing)
        self._distant = {frame: self._distant.get(frame) or sample(frame) for frame in frames}
        distant = list(self._distant.values())
        return distant if on_tripod([view.small for view in (views[0], *distant)]) else views
