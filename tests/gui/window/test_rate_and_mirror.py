import numpy as np
import pytest

from gaitviewer.synthetic.scene import RenderedClip, Scene
from gaitviewer.video.writer import write_video


def test_a_doubted_rate_is_confirmed_or_set_and_a_mirror_is_undone(user, tmp_path):
    footage = RenderedClip(Scene(size=(320, 180), fps=20))
    write_video(tmp_path / "slow.mp4", footage.frames(), np.arange(len(footage)) / 10)
    document = user.open(tmp_path / "slow.mp4").document
    assert document.walk.cadence_spm is None
    assert "slow motion" in user.window.statusBar().about_walk.text()

    user.choose("Confirm this walk's frame rate")
    assert document.walk.cadence_spm == pytest.approx(55, abs=1)

    document.select_span((0, 59))
    user.will_type(20)
    user.choose("Set the frame rate of the selected frames…")
    assert document.walk.cadence_spm == pytest.approx(110, abs=2)

    user.choose("This clip is mirrored")
    assert user.fit.near_side == "left"
    user.press("Ctrl+Z")
    assert user.fit.near_side == "right"
