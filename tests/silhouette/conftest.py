import cv2
import numpy as np
import pytest

from gaitviewer.settings import Settings
from gaitviewer.silhouette.search import find_walks
from gaitviewer.silhouette.walk import CROP_SIZE
from gaitviewer.synthetic.scene import RenderedClip, Scene
from gaitviewer.video.clip import Clip


class Drawn(Clip):
    """Pictures as a clip, which spares the tests encoding and decoding. It counts the frames asked for."""

    notes, fingerprint, keyframes, path = (), "drawn", np.zeros(1, int), None

    def __init__(self, pictures, fps=20, is_silhouette=False):
        self.pictures, self.is_silhouette, self.asked = list(pictures), is_silhouette, []
        self.size, self.times_s = self.pictures[0].shape[1::-1], np.arange(len(self.pictures)) / fps

    def frame(self, index, size=None):
        self.asked.append(index)
        return cv2.resize(self.pictures[index], size or self.size, interpolation=cv2.INTER_AREA)

    def close(self):
        pass


class Shoot:
    """A small generated scene, whose pictures a test may spoil before they are searched."""

    def __init__(self, *walkers, **options):
        self.footage = RenderedClip(Scene(*walkers, **{"size": (320, 180), "fps": 20} | options))
        self.pictures = list(self.footage.frames())

    def clip(self):
        return Drawn(self.pictures, self.footage.scene.fps)

    def find(self, silhouettes="background", marks=(), **settings):
        return find_walks(self.clip(), Settings(silhouettes=silhouettes, **settings), marks)

    def strays(self, walk, walker=0):
        """The furthest that the crops' middle is from the true hips, in body heights."""
        truth, frames = self.footage.truths[walker], slice(walk.first_frame, walk.last_frame + 1)
        return (np.abs(walk.origins[:, 0] - truth.joints_px["hip"][frames, 0]) / truth.height_px[frames]).max()

    def overlap(self, walk):
        """Intersection over union with the true masks."""
        both = either = 0
        corners = np.array([[0, 0], [100, 0], [0, 100]], np.float32)
        for index in np.flatnonzero(walk.whole)[::4]:
            placed = cv2.getAffineTransform(np.float32(walk.to_picture(corners + 0.5, index) - 0.5), corners)
            true = cv2.warpAffine(self.footage.mask(walk.first_frame + index), placed, CROP_SIZE) > 127
            found = walk.masks[index] > 127
            both, either = both + (true & found).sum(), either + (true | found).sum()
        return both / either


@pytest.fixture(scope="session")
def shoot():
    return Shoot


@pytest.fixture(scope="session")
def drawn():
    return Drawn


@pytest.fixture(scope="session")
def plain():
    """One ordinary pass, and its walk."""
    scene = Shoot()
    (walk,) = scene.find().walks
    return scene, walk
