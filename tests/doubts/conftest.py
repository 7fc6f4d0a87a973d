"""One small walk, filmed once and spoilt in many ways."""

from functools import cache
from itertools import count

import numpy as np
import pytest

from gaitviewer.pipeline.stages import analyze
from gaitviewer.settings import Settings
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.scene import RenderedClip, Scene
from gaitviewer.video.writer import write_video


class Studio:
    FPS = 20

    def __init__(self, folder):
        self._paths = (folder / f"{number}.mp4" for number in count())
        self._shoot = cache(self._render)
        self.footage, self.pictures = self.shoot()

    def shoot(self, walkers=Walker(), **options):  # noqa: B008  it is frozen
        return self._shoot(Scene(walkers, **{"size": (320, 180), "fps": self.FPS, "distance_m": 5} | options))

    def _render(self, scene):
        footage = RenderedClip(scene)
        return footage, list(footage.frames())

    def write(self, pictures, fps=FPS):
        pictures, path = [np.ascontiguousarray(picture) for picture in pictures], next(self._paths)
        write_video(path, pictures, np.arange(len(pictures)) / fps)
        return path

    def analyze(self, pictures, fps=FPS, **settings):
        return analyze(self.write(pictures, fps), Settings(**settings))

    def paint(self, draw):
        """The usual walk, with `draw(picture, place, frame)` on each frame. `place` takes body heights from the hip."""
        truth = self.footage.truth
        for frame, picture in enumerate(map(np.copy, self.pictures)):
            hip, height = truth.joints_px["hip"][frame], truth.height_px[frame]
            draw(picture, lambda *to, hip=hip, height=height: (hip + height * np.array(to)).round().astype(int), frame)
            yield picture

    def row(self, height):
        """The picture's row at this share of the walker's height."""
        truth = self.footage.truth
        return round(truth.joints_px["right_heel"][:, 1].max() - height * truth.height_px.mean())


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    return Studio(tmp_path_factory.mktemp("studio"))


@pytest.fixture(scope="session")
def unspoilt(studio):
    (walk,) = studio.analyze(studio.pictures).walks
    assert not walk.doubts
    return walk
