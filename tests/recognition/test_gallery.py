import shutil
from dataclasses import replace

import numpy as np
import pytest

from gaitviewer import editing, label_clips
from gaitviewer.errors import GaitviewerError
from gaitviewer.pipeline.stages import analyze, analyze_range, revise
from gaitviewer.recognition import gallery as gallery_module
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.inputs import enroll_paths, find_people, identify_paths
from gaitviewer.recognition.matcher import Matcher
from gaitviewer.recognition.methods import METHODS
from gaitviewer.recognition.records import HeldBackError
from gaitviewer.settings import Settings
from gaitviewer.storage import cache
from tests.analyses import with_walk


def names(answer):
    return [candidate.person for candidate in answer.ranking]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_ranks_the_right_figure_first(gallery, clip, method):
    assert [names(gallery.identify(clip(figure, 2), method=method))[0] for figure in "ABCDE"] == list("ABCDE")


def test_members_are_matched_and_a_stranger_is_not(gallery, clip):
    answers = [gallery.identify(clip(figure, 2)) for figure in "ABCDEF"]
    assert [answer.match for answer in answers] == [*"ABCDE", None]
    assert len(answers[-1].ranking) == 5 and "Nobody" in answers[-1].reason
    assert answers[0].ranking[0].walk in {walk.id for walk in gallery.walks("A")}


def test_every_method_votes_and_the_hmm_by_cycle(gallery, clip):
    answer = gallery.identify(clip("C", 2), votes=True)
    assert {method: names(vote)[0] for method, vote in answer.votes.items()} == dict.fromkeys(METHODS, "C")
    assert {cycle[0] for cycle in answer.cycle_votes} == {"C"}


def test_in_a_crowd_the_others_vote_on_a_shortlist(gallery, clip, monkeypatch):
    monkeypatch.setattr(gallery_module, "_SHORTLIST", 2)
    answer = gallery.identify(clip("C", 2), votes=True)
    assert set(names(answer.votes["hmm"])) == set(names(answer)[:2])
    assert answer.votes["hmm"].match is None and "first 2 people" in answer.notes[0]


@pytest.mark.parametrize("method", METHODS)
def test_one_person_with_one_short_walk_is_ranked_but_never_matched(tmp_path, clip, method):
    whole, gallery = clip("A", 0), Gallery(tmp_path / "one.gallery", create=True)
    gallery.enroll("Ada", whole, analyze_range(whole, 10, 27))
    answer = gallery.identify(clip("A", 2), method=method)
    assert (names(answer), answer.match, answer.calibrated) == (["Ada"], None, False)
    assert "too small" in answer.reason and np.isfinite(answer.ranking[0].score)


def test_an_empty_gallery_says_so(tmp_path, clip):
    with pytest.raises(GaitviewerError, match="gallery is empty"):
        Gallery(tmp_path / "new.gallery", create=True).identify(clip("A", 0))


def test_a_renamed_and_trimmed_copy_is_the_same_walk(gallery, take, tmp_path):
    copy = analyze(shutil.copytree(take("A", 0), tmp_path / "copy"))
    with pytest.raises(HeldBackError, match="This very footage is enrolled as A"):
        gallery.enroll("Someone else", copy, analyze_range(copy, 8, 40), force=True)
    ((walk, is_new),) = gallery.enroll("a", copy, analyze_range(copy, 8, 40))
    assert (walk.person, is_new, len(gallery.walks())) == ("A", False, 10)


def test_a_probe_is_never_matched_with_itself(gallery, clip):
    gallery.enroll("F", clip("F", 0))
    answer = gallery.identify(clip("F", 0))
    assert "F" not in names(answer) and "itself enrolled as F" in answer.notes[0]
    assert gallery.identify(clip("F", 2)).match == "F"


def test_correcting_an_enrolled_walk_updates_the_gallery(gallery, clip):
    before, (enrolled, _) = clip("A", 0), gallery.walks("A")
    score = gallery.identify(clip("A", 2)).ranking[0].score
    assert gallery.update(before) == 0
    after = revise(before, editing.exclude(before.corrections, before.walks[0], 0, 14))
    assert gallery.update(after) == 1
    assert gallery.load(enrolled.id).fit.excluded[:10].all()
    assert gallery.identify(clip("A", 2)).ranking[0].score != score


def test_a_wholly_excluded_walk_costs_only_itself(gallery, clip):
    whole = clip("F", 0)
    halves = revise(whole, editing.split(whole.corrections, whole.walks[0], 22))
    spoilt = revise(halves, editing.exclude(halves.corrections, halves.walks[0], 0, 21))
    assert [walk.location.first_frame for walk, _ in gallery.enroll("F", spoilt)] == [22]


def test_two_people_at_once_are_never_taken_for_one(gallery, clip):
    (main,), (other,) = clip("F", 2).walks, clip("B", 2).walks
    pair = replace(clip("F", 2), walks=(other, main))
    for use in (gallery.identify, lambda both: gallery.enroll("F", both)):
        with pytest.raises(GaitviewerError, match="two people walk in it at once"):
            use(pair)
    passed = replace(pair, walks=(with_walk(other, scales=other.walk.scales / 2), main))
    answer = gallery.identify(passed)
    assert answer.ranking == gallery.identify(clip("F", 2)).ranking and "walks by" in answer.notes[0]
    assert len(gallery.enroll("F", passed)) == 1


def test_splitting_an_enrolled_walk_enrols_both_parts(gallery, clip):
    whole = clip("A", 0)
    gallery.update(revise(whole, editing.split(whole.corrections, whole.walks[0], 22)))
    assert 22 in [walk.location.first_frame for walk in gallery.walks("A")]
    assert len(gallery.walks("A")) == 3


def test_a_second_window_sees_changes_at_once(gallery, clip):
    assert gallery.identify(clip("A", 2)).match == "A"
    Gallery(gallery.path).rename("A", "Ada")
    assert gallery.identify(clip("A", 2)).match == "Ada"


def test_removing_a_person_drops_their_cached_pictures_only(gallery, clip):
    for figure in "AB":
        cache.store(clip(figure, 0).fingerprint, "key", {"pictures": np.ones(3)})
    gallery.remove("A")
    assert [cache.load(clip(figure, 0).fingerprint, "key") is None for figure in "AB"] == [True, False]
    assert "A" not in names(gallery.identify(clip("A", 2)))


def test_a_probe_under_another_preset_is_refused(gallery, clip):
    with pytest.raises(GaitviewerError, match="preset"):
        gallery.identify(replace(clip("A", 2), settings=Settings("paper")))


def test_a_new_matcher_needs_one_class_and_one_line(gallery, clip, monkeypatch):
    class Cadence(Matcher):
        @staticmethod
        def signature(walk):
            return np.array([[np.ptp(walk.walk.step_phase) / np.ptp(walk.walk.times_s)]])

        def score(self, probe):
            return self.nearest(-np.abs(np.ravel(self.signatures) - np.mean(probe)))

    monkeypatch.setitem(METHODS, "cadence", Cadence)
    assert names(gallery.identify(clip("B", 2), method="cadence"))[:2] == ["B", "A"]  # 121 and 110 steps a minute


def test_a_folder_of_folders_is_enrolled_and_a_bad_file_costs_only_itself(tmp_path, take, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    for figure in "AB":
        shutil.copytree(take(figure, 0), tmp_path / "people" / f"Figure {figure}" / "take")
    (broken := tmp_path / "people" / "Figure A" / "broken.mp4").touch()
    gallery = Gallery(tmp_path / "lab.gallery", create=True)
    outcomes = list(enroll_paths(gallery, find_people(tmp_path / "people")))
    assert [outcome.path for outcome in outcomes if outcome.error] == [broken]
    failed, found = identify_paths(gallery, [broken, take("B", 2)])
    assert failed.result is None and names(found.result) == ["Figure B", "Figure A"]


def test_the_walk_shown_is_the_persons_closest(gallery, clip):
    ((enrolled, _),) = gallery.enroll("A", clip("F", 0))
    assert gallery.identify(clip("F", 2)).ranking[0].walk == enrolled.id


def test_removing_a_person_leaves_none_of_their_labels_or_their_height(gallery, clip, tmp_path, home):
    path = shutil.copytree(clip("A", 2).path, tmp_path / "visit")
    label_clips([path], person="Lovelace", height_m=1.6543)
    gallery.enroll("Z", analyze(path), force=True)
    assert b"Lovelace" not in gallery.path.read_bytes()
    gallery.remove("Z")
    left = b"".join(file.read_bytes() for folder in (tmp_path, home) for file in folder.rglob("*.json"))
    assert left and b"Lovelace" not in left and b"1.6543" not in left
