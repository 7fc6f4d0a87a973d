"""Centred silhouettes from three sides, laid out as CASIA B is."""

import json

import cv2
import numpy as np
import pytest

import gaitviewer
from gaitviewer import GaitviewerError, Gallery, Training
from gaitviewer.cli import main
from gaitviewer.pipeline import stages
from gaitviewer.recognition.evaluation.results import CrossView
from gaitviewer.recognition.matchers.cues import SIZE
from gaitviewer.recognition.matchers.gei import align_silhouette
from gaitviewer.recognition.matchers.side_view import estimate_view_deg
from gaitviewer.recognition.records import list_walks
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import RenderedClip, Scene


def write_centred(folder, walker):
    clip = RenderedClip(Scene(walker, seconds=1.8, fps=20, size=(240, 135), distance_m=5))
    folder.mkdir(parents=True)
    for index in range(len(clip)):
        square = np.pad(align_silhouette(clip.mask(index)), ((0, 0), (10, 10)))
        cv2.imwrite(str(folder / f"{index:03}.png"), np.uint8(255) * (square > 0.5))
    return folder


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("views")
    for figure in "ABCDEF":
        for take in (1, 5):
            for view in (0, 90):
                walker = Walker(FIGURES[figure], "left", 90 - view, seed=ord(figure) + take)
                write_centred(root / figure / f"nm-{take:02}" / f"{view:03}", walker)
    return root


@pytest.fixture(autouse=True)
def _one_process(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.mark.parametrize(("direction", "view_deg"), [("left", 0), ("right", 0), ("left", -35), ("right", 60)])
def test_facing_and_view_are_read_from_the_silhouettes(tmp_path, direction, view_deg):
    folder = write_centred(tmp_path / "090", Walker(FIGURES["A"], direction, view_deg))
    (walk,) = list_walks(gaitviewer.analyze(folder, fit=False))
    assert (walk.direction, walk.is_measurable) == (direction, abs(view_deg) < 45)
    assert estimate_view_deg(walk) == pytest.approx(abs(view_deg), abs=20)


def test_a_walk_from_the_front_is_identified_but_not_measured(data, tmp_path):
    gallery, probe = Gallery(tmp_path / "lab.gallery", create=True), gaitviewer.analyze(data / "D/nm-05/000")
    assert not probe.walks and "can still be enrolled" in probe.notes[0]
    for view in ("090", "000"):
        for figure in "BCDEF":
            gallery.enroll(figure, gaitviewer.analyze(data / figure / "nm-01" / view))
        answer = gallery.identify(probe, votes=True)
        assert (answer.is_new_view, set(answer.votes)) == (view == "090", {"combined", "gei"})
    assert answer.ranking[0].person == "D" and answer.calibrated
    with pytest.raises(GaitviewerError, match="needs a fitted body"):
        gallery.identify(probe, method="hmm")


def test_someone_who_comes_straight_at_the_camera_is_kept_and_someone_who_stands_is_not(tmp_path):
    for name, walker in (("comes", Walker(view_deg=90)), ("stands", Walker(view_deg=90, stands_s=((-9, 9),)))):
        folder = RenderedClip(Scene(walker, seconds=2, fps=20, size=(240, 135))).write_silhouettes(tmp_path / name)
        views_deg = [estimate_view_deg(walk) for walk in gaitviewer.analyze(folder).unfitted]
        assert views_deg == ([pytest.approx(90, abs=10)] if name == "comes" else [])


def test_evaluate_trains_on_the_first_people_and_fits_no_body(data, monkeypatch, capsys):
    monkeypatch.setattr(stages, "track_body", None)
    with pytest.raises(SystemExit, match="0"):
        main(["evaluate", str(data), "--train", "2", "--json"])
    result = json.loads(capsys.readouterr().out)["methods"]["combined"]
    assert {probe["person"] for probe in result["probes"]} == set("CDEF")
    assert result["conditions"]["normal"]["rank1"] == 1
    assert result["cross_view"]["normal"] == np.mean(list(result["cross_view_by_view"]["normal"].values()))


def test_the_mean_across_views_leaves_out_the_same_view():
    table = CrossView(("a", "b", "c"), {"bag": np.array([[1, 0.5, 0.3], [0.2, 1, np.nan], [0, 0, 1]])})
    assert (table.average_by_view("bag"), table.average("bag")) == ([0.4, 0.2, 0], 0.2)


@pytest.mark.parametrize(("train", "words"), [(5, "holds one person"), (6, "set aside"), (7, "has 6 people")])
def test_too_few_people_to_test_are_refused(data, train, words):
    with pytest.raises(GaitviewerError, match=words):
        gaitviewer.evaluate(data, train=train)


def test_nobody_is_both_trained_on_and_tested(data, tmp_path):
    rows = ("A/nm-01/000,A,train", "A/nm-01/090,A,gallery", "B/nm-01/090,B,gallery", "B/nm-05/090,B,probe")
    (manifest := tmp_path / "leak.csv").write_text("\n".join(["path,person,role", *(f"{data}/{row}" for row in rows)]))
    with pytest.raises(GaitviewerError, match="“A” is both trained on and tested"):
        gaitviewer.evaluate(manifest)


def test_training_finds_what_two_views_share_in_people_it_never_saw():
    random = np.random.default_rng(0)
    looks, (backdrops, *ways) = random.standard_normal((40, 8)), random.standard_normal((9, 2, SIZE))
    seen = np.array([looks @ np.array(ways)[:, view] + 9 * backdrops[view] for view in (0, 1)], np.float32)
    walks = np.tile(np.concatenate(seen[:, :30]), (4, 1)) + random.standard_normal((240, SIZE), np.float32) / 3
    training = Training.decode(Training.learn(walks, [str(n % 30) for n in range(240)]).encode())
    front, side = (np.hstack(training.embed(view[30:])) for view in seen)
    assert (front @ side.T / np.linalg.norm(side, axis=1)).argmax(axis=1).tolist() == list(range(10))


def test_a_saved_training_is_attached_and_detached(data, gallery, clip, tmp_path):
    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, words)))
        return ended.value.code, gallery.identify(clip("D", 2)).ranking[0][:2]

    file = tmp_path / "lab.training"
    code, untrained = run("train", data, "--people", 3, "--out", file)
    assert code == 0
    code, trained = run("gallery", "attach", gallery.path, file)
    assert (code, trained[0], gallery.training().people) == (0, "D", 3) and trained != untrained
    file.write_bytes(file.read_bytes()[:-99])
    assert run("gallery", "attach", gallery.path, file) == (1, trained)
    assert run("gallery", "detach", gallery.path) == (0, untrained)
