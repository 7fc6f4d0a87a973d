import csv

import numpy as np

from gaitviewer import editing
from gaitviewer.biped.figure import JOINT
from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.pipeline.stages import analyze, revise
from gaitviewer.skeleton import HANDLES, LINK_ENDS
from gaitviewer.synthetic import sample
from gaitviewer.synthetic.sample_clips import list_scenes
from gaitviewer.synthetic.scene import RenderedClip
from gaitviewer.video.opening import open_clip


def test_the_sample_is_small_and_is_what_the_generator_draws():
    assert set(sample.FOLDER.rglob("*.mp4")) == set(list_scenes())
    assert sum(path.stat().st_size for path in list_scenes()) < 4_000_000
    for path in (sample.PROBE, sample.DAMAGED, sample.gallery_clips()["Figure F"][0]):
        with open_clip(path) as clip:
            difference = np.abs(clip.frame(20).astype(int) - RenderedClip(list_scenes()[path][1]).frame(20))
        assert np.mean(difference > 40) < 0.001


def test_the_manifest_names_each_clips_figure():
    rows = csv.DictReader(sample.MANIFEST.read_text().splitlines())
    named = {sample.FOLDER / row["path"]: row["person"] for row in rows}
    assert named == {path: person for path, (person, _) in list_scenes().items() if path != sample.DAMAGED}
    assert (named[sample.PROBE], len(sample.gallery_clips())) == (sample.PROBE_PERSON, 6)


def test_the_damaged_clip_is_fitted_badly_until_its_stance_is_dragged_right():
    truth = RenderedClip(list_scenes()[sample.DAMAGED][1]).truth

    def worst_joint_error(analysis, joints):
        (walk,) = analysis.walks
        frames = slice(walk.walk.first_frame, walk.walk.last_frame + 1)
        apart_px = [np.hypot(*(walk.fit.joints[:, JOINT[h]] - truth.joints_px[h][frames]).T) for h in joints]
        return np.mean(apart_px / truth.height_px[frames], axis=1).max()

    automatic = analyze(sample.DAMAGED, corrections=NO_CORRECTIONS)
    (walk,) = automatic.walks
    frame = walk.fit.stance_frame
    assert worst_joint_error(automatic, LINK_ENDS) > 0.12
    for dragged, judged in ((("hip", "neck"), LINK_ENDS), (LINK_ENDS, HANDLES)):  # feet need their ankles placed
        figure = walk.fit.figure(frame)
        for handle in dragged:
            figure = figure.dragged(handle, tuple(truth.joints_px[handle][frame]), keep_lengths=False)
        mended = revise(automatic, editing.set_stance(NO_CORRECTIONS, walk, frame, figure))
        assert worst_joint_error(mended, judged) < 0.05
