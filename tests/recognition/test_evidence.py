"""Each method's evidence gives back the score that it explains."""

import numpy as np
import pytest

from gaitviewer.charts.evidence import chart_evidence, chart_map, choose_mapped
from gaitviewer.recognition.evidence import gather_evidence, map_gallery
from gaitviewer.recognition.methods import METHODS

SCORE_FROM = {
    "combined": lambda evidence: evidence.own.sum(),
    "sopf": lambda evidence: np.median(evidence.own),
    "gei": lambda evidence: -np.linalg.norm(evidence.probe - evidence.enrolled),
}


@pytest.mark.parametrize("method", SCORE_FROM)
def test_the_evidence_adds_up_to_every_score(gallery, clip, method):
    answer = gallery.identify(clip("C", 2), method=method)
    for place, candidate in enumerate(answer.ranking):
        evidence = gather_evidence(answer, place)
        assert SCORE_FROM[method](evidence) == pytest.approx(candidate.score, abs=1e-4)
        assert chart_evidence(answer, place, evidence)


def test_the_bars_that_are_drawn_add_up_to_the_scores_of_the_person_and_their_rival(gallery, clip):
    answer = gallery.identify(clip("C", 2))
    for place, rival in ((0, 1), (3, 0)):
        [chart] = chart_evidence(answer, place, gather_evidence(answer, place))
        for bars, candidate in zip(chart.lines, (answer.ranking[place], answer.ranking[rival]), strict=True):
            assert np.nansum(bars.x) == pytest.approx(candidate.score, abs=1e-6)
            assert bars.label.startswith(candidate.person)


def test_the_hmm_goes_round_its_states_in_poses_like_the_walkers(gallery, clip):
    walk, answer = clip("C", 2).walks[0], gallery.identify(clip("C", 2), method="hmm")
    evidence = gather_evidence(answer, 0, walk)
    assert len(evidence.times_s) == len(evidence.states) and set(evidence.states) == set(range(6))
    assert np.isin(np.diff(evidence.states) % 6, (0, 1)).mean() > 0.9
    assert evidence.poses_deg[0, 0] > 10 and evidence.poses_deg[0, 3] < -5  # a step starts with the thighs apart
    assert np.abs(evidence.poses_deg - evidence.probe_poses_deg).mean() < 5
    assert (evidence.own > evidence.rival).all()


@pytest.mark.parametrize("figure", "CF")
def test_the_hmm_gives_the_line_that_its_match_must_pass(gallery, clip, figure):
    answer = gallery.identify(clip(figure, 2), method="hmm")
    assert (answer.strengths[0] > answer.strength_threshold) == (answer.match is not None) == (figure == "C")


@pytest.mark.parametrize("method", METHODS)
def test_on_the_map_a_probe_lies_nearest_its_own_person(gallery, clip, method):
    answer = gallery.identify(clip("C", 2), method=method)
    found = map_gallery(answer, choose_mapped(answer, 0))
    assert min(found.people, key=lambda name: np.linalg.norm(found.people[name] - found.probe)) == "C"
    assert sum(len(layer.x) for layer in chart_map(found).layers) == len(gallery.walks()) + 1


@pytest.mark.parametrize("method", METHODS)
def test_a_gallery_of_one_person_has_evidence_and_a_map(gallery, clip, method):
    for person in "ABDE":
        gallery.remove(person)
    answer = gallery.identify(clip("C", 2), method=method)
    assert chart_evidence(answer, 0, gather_evidence(answer, 0, clip("C", 2).walks[0]))
    assert np.isfinite(chart_map(map_gallery(answer, [0])).y_range).all()
