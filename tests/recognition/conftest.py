"""A small data set of generated silhouettes: each figure goes right, left, and right again."""

from functools import cache

import pytest

from gaitviewer.pipeline.stages import analyze
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.records import build_record
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import RenderedClip, Scene


@pytest.fixture(scope="session")
def take(tmp_path_factory):
    """`take("A", 0)` gives a folder of silhouettes."""
    root = tmp_path_factory.mktemp("takes")

    @cache
    def folder(figure, number):
        walker = Walker(FIGURES[figure], "left" if number == 1 else "right", seed=10 * ord(figure) + number)
        return RenderedClip(Scene(walker, seconds=1.8, fps=25, size=(320, 180))).write_silhouettes(
            root / f"{figure}{number}"
        )

    return folder


@pytest.fixture(scope="session")
def clip(take):
    return cache(lambda figure, number: analyze(take(figure, number)))


@pytest.fixture(scope="session")
def _records(clip):
    return {figure: [build_record(clip(figure, n), clip(figure, n).walks[0]) for n in (0, 1)] for figure in "ABCDE"}


@pytest.fixture
def gallery(_records, tmp_path):
    """Figures A to E with their first two takes. F is a stranger."""
    gallery = Gallery(tmp_path / "lab.gallery", create=True)
    for figure, records in _records.items():
        gallery.add(figure, records)
    return gallery
