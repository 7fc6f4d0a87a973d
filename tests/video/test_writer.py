import av
import numpy as np
import pytest

from gaitviewer.video.opening import open_clip
from gaitviewer.video.writer import write_video
from tests.video.numbered import RED, colour_at, number_of, picture


def test_each_frame_is_shown_at_its_time_in_a_form_that_players_know(tmp_path):
    times_s = np.array([0, 0.033, 0.07, 0.2, 0.21, 0.25])
    write_video(tmp_path / "out.mp4", (picture(n, (145, 97)) for n in range(6)), times_s + 3)
    with av.open(str(tmp_path / "out.mp4")) as container:
        frames = list(container.decode(video=0))
        assert container.streams.video[0].codec_context.name == "h264"
    assert (frames[0].format.name, frames[0].width, frames[0].height) == ("yuv420p", 146, 98)
    assert [frame.time for frame in frames] == pytest.approx(times_s, abs=1e-4)
    assert [number_of(frame.to_ndarray(format="rgb24")) for frame in frames] == list(range(6))


@pytest.mark.parametrize("size", [None, (72, 48)])
def test_hd_colours_come_back_as_they_went_in(size, tmp_path):
    write_video(tmp_path / "out.mp4", map(picture, range(2)), [0, 0.04])
    with open_clip(tmp_path / "out.mp4") as clip:
        assert np.abs(colour_at(clip.frame(0, size), 0, 0) - RED).max() < 7
