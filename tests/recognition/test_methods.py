from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitviewer.pipeline.stages import analyze
from gaitviewer.recognition.matchers.cues import PARTS, compute_edge_histograms
from gaitviewer.recognition.matchers.frames import select_frames
from gaitviewer.recognition.matchers.gei import align_silhouette
from gaitviewer.recognition.matchers.hmm import score_n_best
from gaitviewer.recognition.matchers.side_view import warp_to_side_view, weigh_by_view
from gaitviewer.recognition.methods import compute_signature
from gaitviewer.settings import Settings
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import RenderedClip, Scene
from gaitviewer.video.pictures import Pictures
from tests.analyses import with_walk


def test_a_rectangles_outline_faces_four_ways():
    mask = np.zeros((1, 64, 64), np.uint8)
    mask[:, 8:56, 24:40] = 255
    lengths = compute_edge_histograms(mask).sum(axis=(0, 1, 2))
    assert lengths[::3] / lengths.sum() == pytest.approx(np.array([48, 16, 48, 16]) / 128, abs=0.03)


def test_the_parts_add_up_to_the_score_and_a_bag_costs_only_its_own(gallery, clip):
    walk = clip("D", 2).walks[0]
    masks = np.array([cv2.ellipse(mask.copy(), (45, 42), (12, 5), 0, 0, 360, 255, -1) for mask in walk.walk.masks])
    plain, laden = (gallery.identify(clip("D", 2), [each]) for each in (walk, with_walk(walk, masks=masks)))
    assert plain.parts.sum(axis=1) == pytest.approx([candidate.score for candidate in plain.ranking])
    assert PARTS[(plain.parts[0] - laden.parts[0]).argmax()] == "chest"


def test_n_best_lets_two_cycles_outvote_one_however_sure():
    assert score_n_best(np.array([[1, 0, -5], [1, 0, -5], [-900, 0, -5]])) == pytest.approx([58 / 3, 58 / 3, 55 / 3])
    assert score_n_best(-np.arange(25.0)[None])[[0, 1, 19, 20, 24]].tolist() == [20, 19, 1, 0, 0]


def test_the_energy_image_ignores_place_and_size():
    small, large = np.zeros((2, 120, 112), np.uint8)
    small[20:52, 10:18], large[30:94, 60:76] = 255, 255
    assert align_silhouette(small) == pytest.approx(align_silhouette(large))
    assert align_silhouette(large).sum(axis=0).nonzero()[0].tolist() == list(range(14, 30))


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_combined_sees_nothing_of_the_clothes(clip, preset):
    walk = replace(clip("A", 0).walks[0], settings=Settings(preset))
    noise = np.random.default_rng(0).integers(0, 255, (len(walk.walk), 120, 112, 3), np.uint8)
    dressed = with_walk(walk, pictures=Pictures.of(noise))
    assert np.array_equal(compute_signature(dressed, "combined"), compute_signature(walk, "combined"))


def test_the_hmm_sees_nothing_of_the_outline(clip):
    walk = clip("A", 0).walks[0]
    stout = with_walk(walk, masks=np.array([cv2.dilate(mask, np.ones((1, 3))) for mask in walk.walk.masks]))
    assert np.array_equal(compute_signature(stout, "hmm"), compute_signature(walk, "hmm"))


def test_a_rucksack_does_not_change_who_is_ranked_first(gallery, clip):
    for figure in "ABCDE":
        walk = clip(figure, 2).walks[0]
        masks = np.array([cv2.ellipse(mask.copy(), (45, 42), (10, 14), 0, 0, 360, 255, -1) for mask in walk.walk.masks])
        assert gallery.identify(clip(figure, 2), [with_walk(walk, masks=masks)]).ranking[0].person == figure


def test_an_oblique_walk_is_found_in_a_gallery_from_the_side(gallery, tmp_path):
    scene = Scene(Walker(FIGURES["D"], view_deg=35), seconds=2.4, fps=25, size=(320, 180))
    assert gallery.identify(analyze(RenderedClip(scene).write_silhouettes(tmp_path / "d"))).ranking[0].person == "D"


def test_the_papers_sopf_keeps_what_the_fitted_body_cannot_reach(clip):
    walk = with_walk(clip("A", 0).walks[0], source="background")
    masks = walk.walk.masks.copy()
    masks[:, :12, :6] = 255
    for preset in ("default", "paper"):
        plain, stray = (replace(each, settings=Settings(preset)) for each in (walk, with_walk(walk, masks=masks)))
        assert np.array_equal(plain.distributions, stray.distributions) == (preset == "default")


def test_only_the_papers_sopf_sees_the_clothes(clip):
    walk = clip("A", 0).walks[0]
    noise = np.random.default_rng(0).integers(0, 255, (len(walk.walk), 120, 112, 3), np.uint8)
    dressed = with_walk(walk, pictures=Pictures.of(noise))
    assert np.array_equal(dressed.distributions, walk.distributions)
    assert not np.array_equal(replace(dressed, settings=Settings("paper")).distributions, walk.distributions)


def test_frames_that_are_hidden_or_cut_by_the_border_do_not_count(clip):
    walk = clip("A", 0).walks[0]
    origins = walk.walk.origins.copy()
    origins[25, 0] = 0
    spoilt = with_walk(walk, origins=origins, seen=np.arange(len(origins)) != 20)
    assert set(select_frames(walk)) - set(select_frames(spoilt)) == {20, 25}


def test_an_oblique_trunk_is_narrowed_and_the_most_side_on_frames_count_most(clip):
    walk = clip("A", 0).walks[0].walk
    masks = np.zeros_like(walk.masks)
    masks[..., 41:71] = 255
    oblique = replace(walk, masks=masks, headings_deg=np.full(len(walk), 45.0))
    (mask,) = warp_to_side_view(oblique, [0])
    assert mask[22].sum() / 255 == pytest.approx(30 / 1.25 * 64 / 96, abs=0.5)
    assert (np.diff(weigh_by_view(oblique)) > 0).all()
