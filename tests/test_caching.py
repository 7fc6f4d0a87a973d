from dataclasses import replace

import numpy as np
import pytest

from gaitviewer.pipeline import stages, versions
from tests.versions.stages import HERE, load_walk


@pytest.fixture
def runs(monkeypatch):
    """The slow stages, in the order in which they are really run."""
    names = []
    for name in ("find_walks", "track_body"):
        stage = getattr(stages, name)
        monkeypatch.setattr(stages, name, lambda *given, name=name, stage=stage: names.append(name) or stage(*given))
    return names


def test_each_stage_runs_again_only_for_its_own_version(runs, monkeypatch):
    def run():
        runs.clear()
        stages.analyze(HERE / "walk.mp4")
        return runs

    assert run() == ["find_walks", "track_body"]
    assert run() == []
    monkeypatch.setattr(versions, "FIT_VERSION", -1)
    assert run() == ["track_body"]
    monkeypatch.setattr(versions, "SEARCH_VERSION", -1)
    assert run() == ["find_walks"]
    monkeypatch.setitem(versions.MASK_VERSIONS, "background", -1)
    assert run() == ["find_walks"]


def test_the_search_is_keyed_by_the_networks_content_and_not_its_name(runs, network, tmp_path, monkeypatch):
    for name, ending, searches in (("one", b"", 1), ("copy", b"", 1), ("one", b"\0", 2)):
        (tmp_path / name).write_bytes(network.read_bytes() + ending)
        monkeypatch.setenv("GAITVIEWER_MODEL", str(tmp_path / name))
        stages.analyze(HERE / "walk.mp4")
        assert runs.count("find_walks") == searches


@pytest.mark.parametrize("name", ["landmarks", "step_phase", "scales", "headings_deg", "seen", "pictures"])
def test_the_fit_is_keyed_by_all_that_it_reads(runs, name):
    walk = load_walk("network")[0]
    others = {"seen": np.arange(len(walk)) != 5, "pictures": None}
    for each in (walk, walk, replace(walk, **{name: others[name] if name in others else getattr(walk, name) + 0.1})):
        stages.analyze_walk(each, fingerprint="clip")
    assert len(runs) == 2
