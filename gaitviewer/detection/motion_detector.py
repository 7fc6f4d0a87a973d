"""A first, coarse pass over a clip: the camera's motion, the background, and tracks of what moves."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import count, islice

import cv2
import numpy as np

from gaitviewer.common.arrays import Pixels
from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.detection.background import BackgroundModel, BackgroundPlate, BackgroundSample
from gaitviewer.detection.background_samples import SAMPLE_COUNT, build_moving_models, select_static_samples
from gaitviewer.detection.blobs import detect_blobs
from gaitviewer.detection.camera_motion import estimate_camera_path, is_static
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.linker import Linker
from gaitviewer.detection.tracks import Track
from gaitviewer.detection.transforms import measure_magnification, transform_points

_SMALL_AREA = 320 * 180  # enough to find people in; their outlines come from the larger picture
_SEARCH_HZ = 9.9  # enough to follow people by; their outlines are then taken from every frame
_ADVANCING, _ADVANCING_S = np.log(2), 30  # so much within so long; over longer, the errors of registration add up
_ZOOMING = 0.06  # logarithm; less may be the errors of registration
_SHORTEST_SAMPLING_S = 3.5  # in less, a foot stays on its spot for much of the time


class MotionDetector:
    """Finds tracks by background subtraction. The work is done once, however many sources of masks ask."""

    def __init__(self, store: FrameStore, empty_scene: Pixels | None) -> None:
        self.store = store
        self.frames_done = 0  # frames
        self.spacing = 1 if store.clip.is_silhouette else max(int(store.rate_hz / _SEARCH_HZ), 1)  # frames
        self.empty_scene = empty_scene
        shrink = max(round((store.size[0] * store.size[1] / _SMALL_AREA) ** 0.5), 1)
        self._small_size = store.size[0] // shrink, store.size[1] // shrink
        self._plates: list[BackgroundPlate] = []
        self._tracks: list[Track] = []
        self._progress: Progress = silent
        self._unfinished = self._search()
        self._growth = [0.0]  # the logarithm of the scene's scale, in each frame in which the camera moves
        self._distant: dict[int, BackgroundSample] = {}

    @property
    def camera_advances(self) -> bool:
        """Whether the scene has grown or shrunk by much, which a zoom does too."""
        frames = round(_ADVANCING_S * self.store.rate_hz)
        starts = range(0, len(self._growth), frames // 4)
        return any(np.ptp(self._growth[start : start + frames]) > _ADVANCING for start in starts)

    def find_tracks(self, progress: Progress) -> Iterator[Track]:
        """Yield the track of everything upright that differs from the background, each as soon as it ends."""
        self._progress = progress
        for number in count():
            if number == len(self._tracks):
                self._tracks += islice(self._unfinished, 1)
            if number == len(self._tracks):
                return
            yield self._tracks[number]

    def get_plate(self, frame: int) -> BackgroundPlate:
        return self._plates[bisect_right(self._plates, frame, key=lambda background: background.frames.start) - 1]

    def _search(self) -> Iterator[Track]:
        store, linker = self.store, Linker(self.store, self.spacing)
        masks_of = self._read_masks if store.clip.is_silhouette else self._subtract_background
        for chunk in store.chunks:
            ended, progress = (
                [],
                scale_progress(self._progress, chunk.start / len(store), chunk.stop / len(store)),
            )
            for frame, mask in masks_of(chunk, progress):
                ended += linker.add(frame, detect_blobs(frame, mask, store.clip.size[1] / len(mask)))
            self.frames_done = chunk.stop
            yield from ended
        yield from linker.finish()

    def _read_masks(self, chunk: range, progress: Progress) -> Iterator[tuple[int, Pixels]]:
        for frame, picture in zip(chunk, self.store.read(chunk), strict=True):
            progress((frame - chunk.start) / len(chunk), "Reading silhouettes")
            yield frame, cv2.extractChannel(picture, 0)

    def _subtract_background(self, chunk: range, progress: Progress) -> Iterator[tuple[int, Pixels]]:
        pictures: list[Pixels] = []
        for picture in self.store.read(chunk):
            progress(len(pictures) / len(chunk) / 2, "Reading the video")
            pictures.append(picture)
        made: dict[int, BackgroundSample] = {}

        def view(frame: int) -> BackgroundSample:
            picture = pictures[frame - chunk.start]  # one may stand for many
            return made.get(id(picture)) or made.setdefault(id(picture), self._make_sample(picture))

        for model in self._build_models(chunk, view):
            self._plates.append(model.build_plate())
            latest = None
            for frame in filter(self._is_searched, model.frames):
                progress((1 + (frame - chunk.start) / len(chunk)) / 2, "Looking for walkers")
                if view(frame) is not latest:
                    latest = view(frame)
                    changed = model.detect_foreground(frame, latest.small)
                yield frame, changed

    def _is_searched(self, frame: int) -> bool:
        return frame % self.spacing == 0 or frame == len(self.store) - 1

    def _make_sample(self, picture: Pixels) -> BackgroundSample:
        return BackgroundSample(picture, cv2.resize(picture, self._small_size, interpolation=cv2.INTER_AREA), np.eye(3))

    def _build_models(self, chunk: range, view: Callable[[int], BackgroundSample]) -> Iterator[BackgroundModel]:
        searched, shifts = [view(frame) for frame in chunk if self._is_searched(frame)], self.store.camera_shifts
        if is_static([sample.small for sample in searched]):
            empty = None if self.empty_scene is None else self._make_sample(self.empty_scene)
            samples = select_static_samples(self._extend_samples(chunk, searched), empty)
            yield BackgroundModel(chunk, None, samples, self._small_size)
            return
        views = list(map(view, chunk))
        path, centre = estimate_camera_path([sample.small for sample in views]), np.array([self._small_size]) / 2
        changes = np.linalg.solve(path[1:], path[:-1])
        steps = [transform_points(centre, change)[0] - centre[0] for change in changes]
        growth = np.cumsum([0, *(np.log(measure_magnification(centre[0], change)) for change in changes)])
        self._growth += list(self._growth[-1] + growth[1:])
        if np.ptp(growth) > _ZOOMING:
            self.store.zooms[chunk.start : chunk.stop] *= np.exp(growth)
            self.store.zooms[chunk.stop :] = self.store.zooms[chunk.stop - 1]
        travel = np.cumsum([np.zeros(2), *steps], axis=0) * self.store.clip.size[0] / self._small_size[0]
        # The step between two chunks is not measured; it is taken to be like the next.
        shifts[chunk.start : chunk.stop] += travel + travel[min(1, len(steps))] * (chunk.start > 0)
        shifts[chunk.stop :] = shifts[chunk.stop - 1]
        yield from build_moving_models(chunk.start, views, path)

    def _extend_samples(self, chunk: range, views: list[BackgroundSample]) -> list[BackgroundSample]:
        """Return the frames to learn a static background from, with others where a chunk is too brief."""
        store = self.store
        needed = min(round(_SHORTEST_SAMPLING_S * store.rate_hz), len(store))
        if len(chunk) >= needed:
            return views
        spacing, stop = max(needed // SAMPLE_COUNT, 1), max(chunk.stop, needed)

        def sample(frame: int) -> BackgroundSample:
            own = store[frame].copy() if frame in chunk else None
            return self._make_sample(store.clip.frame(frame, store.size) if own is None else own)

        frames = range(-(-(stop - needed) // spacing) * spacing, stop, spacing)
        self._distant = {frame: self._distant.get(frame) or sample(frame) for frame in frames}
        distant = list(self._distant.values())
        return distant if is_static([view.small for view in (views[0], *distant)]) else views
