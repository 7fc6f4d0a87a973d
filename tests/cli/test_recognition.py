import json
import shutil
from pathlib import Path

import pytest

from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import Scene


@pytest.fixture
def clips(filmed, walk_video, tmp_path):
    """walk.mp4 and probe.mp4 show one person, and other.mp4 another."""
    shutil.copy(filmed(Scene(Walker(seed=1)))[0], tmp_path / "probe.mp4")
    shutil.copy(filmed(Scene(Walker(FIGURES["E"])))[0], tmp_path / "other.mp4")


def test_enrol_then_identify(run, clips):
    assert run("enroll lab.gallery [b]Ada walk.mp4").code == 0
    code, _, err = run("enroll lab.gallery Ben missing.mp4 other.mp4")
    assert (code, err.split(":")[0]) == (1, "missing.mp4")
    assert "already enrolled as [b]Ada" in run("enroll lab.gallery [b]Ada walk.mp4").out

    code, out, _ = run("identify lab.gallery ./probe.mp4 missing.mp4 --json")
    probe, missing = json.loads(out)
    assert (code, probe["path"], probe["match"]) == (1, "./probe.mp4", None)  # two people are too few for a match
    assert [rank["person"] for rank in probe["ranking"]] == ["[b]Ada", "Ben"]
    assert probe["ranking"][0]["score"] > probe["ranking"][1]["score"]
    assert (missing["match"], missing["ranking"]) == (None, [])

    code, out, _ = run("identify lab.gallery probe.mp4 --method GEI")
    assert (code, out.splitlines()[2].split()[:2]) == (0, ["1", "[b]Ada"])


def test_a_missing_gallery_is_not_made_by_identify(run, walk_video):
    code, out, err = run("identify lab.gallery walk.mp4")
    assert (code, out, Path("lab.gallery").exists()) == (1, "", False)
    assert "lab.gallery" in err


def test_a_forgotten_gallery_argument_does_not_harm_the_clip(run, walk_video):
    before = walk_video.read_bytes()
    assert run("enroll walk.mp4 Ada walk.mp4").code == 1
    assert walk_video.read_bytes() == before


def test_evaluate(run, clips):
    rows = ["walk.mp4,007,gallery,", "other.mp4,8,gallery,", "probe.mp4,007,probe,same", "bad.mp4,8,probe,same"]
    Path("m.csv").write_text("\n".join(["path,person,role,condition", *rows]))
    Path("bad.mp4").write_text("This is no video.")
    code, out, err = run("evaluate m.csv --method gei,sopf --json")
    assert (code, "bad.mp4" in err) == (1, True)
    methods = json.loads(out)["methods"]
    assert list(methods) == ["gei", "sopf"]
    same, (probe, bad) = methods["gei"]["conditions"]["same"], methods["gei"]["probes"]
    assert (same["probes"], same["rank1"]) == (2, 0.5)
    assert (probe["path"], probe["ranking"][0]["person"], bad["ranking"]) == ("probe.mp4", "007", [])
    assert run("evaluate m.csv").out.splitlines()[1].split()[:4] == ["combined", "same", "2", "50.0"]
