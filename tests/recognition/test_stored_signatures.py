"""When a gallery's signatures are computed again, and from which masks."""

import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitviewer.pipeline import batch, versions
from gaitviewer.pipeline.stages import analyze
from gaitviewer.recognition import stored_signatures
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.inputs import identify_paths
from gaitviewer.recognition.matchers.gei import GeiMatcher
from gaitviewer.recognition.methods import METHODS
from gaitviewer.settings import Settings
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import Scene
from tests.analyses import with_walk


@pytest.fixture
def refits(monkeypatch):
    """The sources of the stored walks that are fitted again."""
    sources, analyze_walk = [], stored_signatures.analyze_walk
    monkeypatch.setattr(batch, "cpu_count", lambda: 1)
    monkeypatch.setattr(
        stored_signatures, "analyze_walk", lambda walk, *rest: sources.append(walk.source) or analyze_walk(walk, *rest)
    )
    return sources


@pytest.fixture
def film(filmed):
    def analysed(figure, source, seed=0):
        video = filmed(Scene(Walker(FIGURES[figure], seed=seed), seconds=1.4, fps=20))[0]
        return analyze(video, Settings(silhouettes=source))

    return analysed


def test_signatures_are_computed_again_once_when_their_version_or_the_fits_rises(gallery, clip, refits, monkeypatch):
    def rank():
        return Gallery(gallery.path).identify(clip("B", 2), method="gei").ranking

    before = rank()
    assert not refits
    for count, (owner, name) in enumerate([(GeiMatcher, "version"), (versions, "FIT_VERSION")], 1):
        monkeypatch.setattr(owner, name, getattr(owner, name) + 1)
        assert rank() == rank() == before
        assert len(refits) == 10 * count


def test_other_processes_do_the_work_and_a_command_sees_its_progress(gallery, take, monkeypatch):
    class Process(GeiMatcher):
        @staticmethod
        def signature(walk):
            return np.array([[os.getpid()]])

    monkeypatch.setattr(batch, "cpu_count", lambda: 2)
    monkeypatch.setitem(METHODS, "process", Process)
    steps = []
    (outcome,) = identify_paths(gallery, [take("B", 2)], "process", lambda *step: steps.append(step))
    assert len(outcome.result.ranking) == 5 and outcome.result.ranking[0].score < 0
    assert "Updating the gallery: 9 of 10 walks" in [doing for _, doing in steps]


def test_masks_from_two_sources_are_drawn_alike_if_the_network_is_there(film, network, refits, tmp_path, monkeypatch):
    gallery = Gallery(tmp_path / "lab.gallery", create=True)
    gallery.enroll("Ada", film("A", "background"))
    own, other = film("A", "background", 1), film("A", "network", 1)
    as_enrolled, resegmented = (gallery.identify(clip, method="gei") for clip in (own, other))
    assert refits == ["network"] and not resegmented.notes
    assert gallery.identify(own, method="gei").ranking == as_enrolled.ranking
    monkeypatch.delenv("GAITVIEWER_MODEL")
    unlike = gallery.identify(other, method="gei")
    assert "Install the person network" in unlike.notes[0]
    assert resegmented.ranking[0].score > unlike.ranking[0].score


@pytest.mark.parametrize("source", ["background", "network"])
def test_a_released_gallery_is_outlined_again_when_masks_change(film, network, source, refits, tmp_path, monkeypatch):
    """Its masks are stouter than today's, so that slim E passes for stout D until they are drawn again."""
    monkeypatch.setitem(versions.MASK_VERSIONS, source, 1)  # as released
    gallery = Gallery(tmp_path / "lab.gallery", create=True)
    for figure in "DE":
        clip = film(figure, source)
        stout = np.array([cv2.dilate(mask, np.ones((1, 9))) for mask in clip.walks[0].walk.masks])
        gallery.enroll(figure, replace(clip, walks=(with_walk(clip.walks[0], masks=stout),)))
    with closing(sqlite3.connect(gallery.path, isolation_level=None)) as database:
        database.execute("DROP TABLE mask_versions")

    def identify():
        return [gallery.identify(film(figure, source, 1), method="gei") for figure in "DE"]

    assert len({answer.ranking[0].person for answer in identify()}) == 1 and not refits
    monkeypatch.setitem(versions.MASK_VERSIONS, source, versions.MASK_VERSIONS[source] + 1)
    assert [(answer.ranking[0].person, answer.notes) for answer in identify()] == [("D", ()), ("E", ())]
    assert refits == ["network"] * 2
    probe = film("D", source, 1)
    monkeypatch.delenv("GAITVIEWER_MODEL")
    assert "another version" in gallery.identify(probe).notes[0]


def test_walks_are_outlined_again_for_a_network_of_other_content(film, network, refits, tmp_path, monkeypatch):
    gallery = Gallery(tmp_path / "lab.gallery", create=True)
    gallery.enroll("Ada", film("A", "network"))
    other = shutil.copy(network, tmp_path)
    monkeypatch.setenv("GAITVIEWER_MODEL", other)
    for count in range(3):  # the same content, then two others
        gallery.prepare()
        assert len(refits) == count
        with (tmp_path / network.name).open("ab") as file:
            file.write(b"\0")


def test_a_probe_is_outlined_just_as_an_outdated_gallery_is(film, network, refits, tmp_path, monkeypatch):
    gallery, clip = Gallery(tmp_path / "lab.gallery", create=True), film("A", "network")
    gallery.enroll("Ada", clip)
    monkeypatch.setitem(versions.MASK_VERSIONS, "network", versions.MASK_VERSIONS["network"] + 1)
    assert gallery.identify(replace(clip, fingerprint="another"), method="gei").ranking[0].score == 0
