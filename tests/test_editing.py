import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.known_joints import Errors, Known
from gaitviewer import editing
from gaitviewer.biped.figure import JOINT, Figure
from gaitviewer.biped.fitting.double_stance import fit_double_stance
from gaitviewer.biped.fitting.sampler import compute_joints
from gaitviewer.corrections.entries import Annotation, Corrections
from gaitviewer.errors import GaitviewerError, NoWalkError
from gaitviewer.pipeline.stages import analyze, analyze_range, revise
from gaitviewer.settings import Settings
from gaitviewer.skeleton import HANDLES
from gaitviewer.synthetic import sample
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.sample_clips import list_scenes
from gaitviewer.synthetic.scene import RenderedClip, Scene


@pytest.fixture(scope="module")
def analysis(filmed):
    return analyze(filmed(Scene())[0])


def edited(analysis, edit, *arguments):
    return revise(analysis, edit(analysis.corrections, analysis.walks[0], *arguments))


def nudged(analysis, frame, handle, dx, dy, edit=editing.pin):
    figure = analysis.walks[0].fit.figure(frame)
    figure = figure.dragged(handle, np.add(figure.point(handle), (dx, dy)), keep_lengths=edit is editing.pin)
    return edited(analysis, edit, frame, figure, *([[handle]] if edit is editing.pin else []))


def shown(analysis):
    fits = [walk.fit for walk in analysis.walks]
    return [
        (f.first_frame, f.joints.tobytes(), f.angles_deg.tobytes(), f.confidence.tobytes(), f.excluded.tobytes())
        for f in fits
    ]


frames, shifts = st.integers(25, 60), st.floats(-12, 12)
pins = st.tuples(frames, st.sampled_from(HANDLES), shifts, shifts)
edits = st.one_of(
    pins.map(lambda pin: (nudged, *pin)),
    pins.map(lambda pin: (nudged, *pin, editing.set_stance)),
    st.tuples(st.just(edited), st.just(editing.swap_legs), st.none() | frames),
    st.tuples(st.just(edited), st.just(editing.exclude), frames, st.just(62)),
    st.tuples(st.just(edited), st.just(editing.trim_end), st.integers(65, 80)),
)


@given(pins)
def test_a_pin_is_met_and_far_frames_stay_exactly_as_they_were(analysis, pin):
    frame, handle, dx, dy = pin
    before, after = analysis.walks[0].fit, nudged(analysis, *pin).walks[0].fit
    target = np.add(before.figure(frame).point(handle), (dx, dy))
    assert after.figure(frame).point(handle) == pytest.approx(target, abs=0.01)
    far = np.abs(before.first_frame + np.arange(len(before)) - frame) > 11  # a third of a cycle
    assert np.array_equal(after.joints[far], before.joints[far])


def test_a_pin_carries_its_neighbours_along(analysis):
    before, after = analysis.walks[0].fit, nudged(analysis, 40, "left_knee", 12, 0).walks[0].fit
    moved = (after.joints - before.joints)[40 - before.first_frame + np.array([-1, 1]), JOINT["left_knee"], 0]
    assert (moved > 2).all()


@settings(max_examples=10)
@given(st.lists(edits, min_size=1, max_size=4))
def test_undoing_restores_the_fit_exactly_and_reopening_gives_what_was_shown(analysis, series):
    history = [analysis]
    for step, *arguments in series:
        history.append(step(history[-1], *arguments))
    now = history.pop()
    stored = Corrections.model_validate_json(now.corrections.model_dump_json())
    assert shown(analyze(analysis.path, corrections=stored)) == shown(now)
    for earlier in reversed(history):
        now = revise(now, earlier.corrections)
        assert shown(now) == shown(earlier)


def test_the_order_of_pins_does_not_matter(analysis):
    both = nudged(nudged(analysis, 40, "left_knee", 6, 0), 43, "right_ankle", 0, -6)
    other_way = both.corrections.changed(pins=both.corrections.pins[::-1])
    assert shown(revise(analysis, other_way)) == shown(both)


def test_a_pin_outlives_a_change_of_settings(analysis):
    pinned = nudged(analysis, 40, "left_knee", 8, 0)
    other = analyze(analysis.path, Settings("paper"), pinned.corrections).walks[0].fit
    assert other.figure(40).point("left_knee") == pytest.approx(pinned.walks[0].fit.figure(40).point("left_knee"))


@pytest.mark.parametrize("from_frame", [None, 45])
def test_swapping_exchanges_the_legs_and_twice_restores_them(analysis, from_frame):
    swapped = edited(analysis, editing.swap_legs, from_frame)
    before, after = analysis.walks[0].fit, swapped.walks[0].fit
    row = (from_frame or before.first_frame) - before.first_frame
    assert np.array_equal(after.joints[row:, JOINT["left_ankle"]], before.joints[row:, JOINT["right_ankle"]])
    assert np.array_equal(after.joints[:row], before.joints[:row])
    assert shown(edited(swapped, editing.swap_legs, from_frame)) == shown(analysis)


def test_swapping_exchanges_the_curves_and_makes_nothing_doubtful(analysis):
    before, swapped = analysis.walks[0], edited(analysis, editing.swap_legs).walks[0]
    assert swapped.fit.knee_deg("left") == pytest.approx(before.fit.knee_deg("right"), abs=1)
    one_frame = edited(edited(analysis, editing.swap_legs, 45), editing.swap_legs, 46).walks[0]
    assert one_frame.fit.doubtful.sum() <= before.fit.doubtful.sum()


def test_dragging_a_toe_turns_the_foot_and_leaves_the_body(analysis):
    before, after = analysis.walks[0].fit, nudged(analysis, 45, "left_toe", -2, -8).walks[0].fit
    row = 45 - before.first_frame
    assert after.angle_deg("left_foot")[row] > before.angle_deg("left_foot")[row] + 8
    for joint in ("hip", "neck", "right_ankle"):
        assert after.figure(45).point(joint) == pytest.approx(before.figure(45).point(joint), abs=1.5)


@pytest.mark.parametrize("is_marked", [False, True])
def test_facing_and_gait_can_be_overridden(analysis, is_marked):
    if is_marked:
        figure = analysis.walks[0].fit.figure(45)
        analysis = revise(analysis, editing.mark_walk(Corrections(), 45, figure))
    assert (analysis.walks[0].walk.direction, analysis.walks[0].fit.gait) == ("right", "walk")
    (turned,) = edited(analysis, editing.turn_round).walks
    assert turned.walk.direction == "left"
    assert turned.measures.backwards
    assert edited(analysis, editing.set_gait, "run").walks[0].fit.gait == "run"


def test_a_pin_stays_on_its_leg_when_the_legs_are_swapped(analysis):
    pinned = nudged(analysis, 40, "left_knee", 8, 0)
    after = edited(pinned, editing.swap_legs).walks[0].fit
    assert after.figure(40).point("right_knee") == pytest.approx(pinned.walks[0].fit.figure(40).point("left_knee"))


def test_trimming_splitting_and_deleting(analysis):
    def extents(revised):
        return [(walk.walk.first_frame, walk.walk.last_frame) for walk in revised.walks]

    ((first, last),) = extents(analysis)
    assert extents(edited(analysis, editing.trim_start, 20)) == [(20, last)]
    assert extents(edited(analysis, editing.split, 45)) == [(first, 44), (45, last)]
    with pytest.raises(NoWalkError, match="deleted"):
        edited(analysis, editing.delete_walk).require_walks()


@pytest.mark.parametrize("from_frame", [None, 30])
def test_both_halves_of_a_split_walk_keep_its_sides_shape_and_exclusions(analysis, from_frame):
    whole = nudged(analysis, 25, "neck", 0, 8, editing.set_stance)
    whole = edited(edited(whole, editing.swap_legs, from_frame), editing.exclude, 40, 50)
    fit, height_px = whole.walks[0].fit, whole.walks[0].fit.stature_px.mean()
    halves = edited(whole, editing.split, 45).walks
    assert len(halves) == 2
    for half in (*halves, *analyze_range(whole, 45, None)):
        before = fit.section(half.walk.first_frame, half.walk.last_frame)
        assert np.array_equal(half.fit.excluded, before.excluded)
        for joint in ("neck", "left_ankle"):
            assert np.abs(half.fit.joints - before.joints)[:, JOINT[joint]].mean() < 0.015 * height_px


def test_corrections_hold_when_other_settings_find_the_walk_a_little_shorter(analysis):
    walk = analysis.walks[0].walk
    shorter = replace(analysis.search, walks=(walk.section(walk.first_frame + 2, walk.last_frame - 2),))

    def found_shorter(edit, *arguments):
        corrections = edit(analysis.corrections, analysis.walks[0], *arguments)
        return revise(replace(analysis, search=shorter, walks=()), corrections).walks

    assert not found_shorter(editing.delete_walk)
    assert found_shorter(editing.trim_start, 20)[0].walk.first_frame == 20
    assert found_shorter(editing.trim_end, 70)[0].walk.last_frame == 70
    assert found_shorter(editing.exclude, walk.first_frame, 30)[0].fit.excluded[0]


@pytest.mark.parametrize(("handle", "dx"), [("left_knee", -16), ("left_knee", 16), ("left_ankle", 16)])
def test_dragging_one_leg_leaves_the_other_on_its_silhouette(analysis, handle, dx):
    before = analysis.walks[0].fit
    after = np.array([nudged(analysis, frame, handle, dx, -4).walks[0].fit.joints for frame in range(26, 60, 2)])
    moved = np.linalg.norm((after - before.joints)[:, :, JOINT["right_ankle"]], axis=2)
    assert moved.max() < 0.06 * before.stature_px.mean()


def test_a_correction_goes_to_the_person_it_was_made_on(filmed):
    two = analyze(filmed(Scene((Walker(), Walker(direction="left", middle=(0, 1), seed=1))))[0])
    revised = nudged(two, 15, "left_knee", 5, 0)
    assert [len(walk.corrections.pins) for walk in revised.walks] == [1, 0]
    assert shown(revised)[1] == shown(two)[1]


def test_one_double_stance_by_hand_mends_the_damaged_sample():
    truth = RenderedClip(list_scenes()[sample.DAMAGED][1]).truth
    known, damaged = Known.generated(truth), analyze(sample.DAMAGED, corrections=Corrections())
    frame = damaged.walks[0].fit.stance_frame
    figure = damaged.walks[0].fit.figure(frame)
    for handle in HANDLES:
        figure = figure.dragged(handle, truth.joints_px[handle][frame], keep_lengths=False)
    mended = edited(damaged, editing.set_stance, frame, figure).walks[0].fit
    before, after = (
        np.abs(fit.joints[:, JOINT["hip"], 1] - known.hip[:, 1]).mean() for fit in (damaged.walks[0].fit, mended)
    )
    assert after < 0.02 * known.height_px.mean() < before / 2.5
    assert Errors.of(mended, known).joints.mean() < 1.5
    assert mended.stature_px.mean() == pytest.approx(known.height_px.mean(), rel=0.04)


def test_snap_pulls_a_misplaced_figure_onto_the_person(analysis, walk_footage):
    walk = analysis.walks[0]
    frame, truth = walk.fit.stance_frame, walk_footage.truth
    snapped = editing.snap(walk, frame, walk.fit.figure(frame).moved(0.05 * truth.height_px[frame], 0))
    errors = [np.linalg.norm(snapped.point(handle) - truth.joints_px[handle][frame]) for handle in HANDLES]
    assert np.mean(errors) < 0.025 * truth.height_px[frame]


def test_a_walk_that_was_deleted_or_missed_can_be_marked(analysis, walk_footage):
    truth = walk_footage.truth
    frame = analysis.walks[0].fit.stance_frame
    figure = Figure.striding(tuple(truth.joints_px["hip"][frame]), truth.height_px[frame], "right")
    gone = edited(analysis, editing.delete_walk)
    marked = editing.mark_walk(gone.corrections, frame, figure)
    (walk,) = revise(gone, editing.uncut_at(marked, gone, marked.marked_walks[-1])).walks
    assert Errors.of(walk.fit, Known.generated(truth)).joints.mean() < 4


def test_corrections_are_not_applied_to_a_replaced_file(walk_video):
    opened = analyze(walk_video)
    shutil.copy(sample.PROBE, walk_video)
    with pytest.raises(GaitviewerError, match="replaced"):
        revise(opened, Corrections(fps=60))


def test_the_sampler_that_is_shown_is_the_one_that_fits(analysis):
    walk = analysis.walks[0]
    frame, tracking = walk.fit.stance_frame, walk.tracking
    run, fitted = editing.settle(walk, frame), fit_double_stance(tracking.walk, tracking.views)
    joints = compute_joints(tracking.views[[fitted.row]], fitted.shape, fitted.pose[None])[0, :, :2]
    in_picture = tracking.walk.to_picture(joints, fitted.row)
    assert sorted(run.figures[run.best].joints.tolist()) == sorted(in_picture.tolist())
    assert run.energies[run.best] < min(run.energies[:10]) - 20
    assert len(set(run.energies)) > 80
    assert (np.diff(run.temperatures) <= 0).all()
    own = walk.fit.figure(frame).moved(6, 0)
    run = editing.settle(walk, frame, own)
    assert run.figures[0].point("left_knee") == pytest.approx(own.point("left_knee"), abs=1)
    assert (run.figures[run.best].joints == editing.snap(walk, frame, own).joints).all()


def test_a_chosen_double_stance_replaces_a_drawn_body_and_outlives_a_trim(analysis):
    frame = analysis.walks[0].fit.stance_frame
    chosen = edited(nudged(analysis, frame, "neck", 0, 9, editing.set_stance), editing.choose_stance, frame - 16)
    assert (chosen.walks[0].fit.stance_frame, chosen.corrections.stances) == (frame - 16, ())
    assert edited(chosen, editing.trim_end, 75).walks[0].fit.stance_frame == frame - 16


def test_annotations_refit_nothing_and_are_no_corrections_to_the_fit(analysis):
    note = Annotation(kind="note", first_frame=30, last_frame=40, points=[(10, 20)], text="=1+1")
    revised = revise(analysis, editing.annotate(analysis.corrections, note))
    assert revised.walks[0] is analysis.walks[0]
    assert list(revised.corrections.placed()) == []
    assert editing.reset_walk(revised.corrections, revised.walks[0]).annotations == (note,)
    assert [len(revised.corrections.annotations_in(frame, frame)) for frame in (29, 30, 40, 41)] == [0, 1, 1, 0]
    for damage in ({"kind": "angle"}, {"last_frame": 29}, {"text": "x" * 301}):
        with pytest.raises(ValueError, match="Annotation"):
            note.changed(**damage)
