import io
import shutil
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import center_of_mass

from gaitviewer.errors import GaitviewerError
from gaitviewer.video.opening import measure_frame_rate, open_clip
from tests.video.numbered import BLUE, RED, Recipe, colour_at, number_of, picture, plainly_decoded

B_FRAMES = {"x264-params": "keyint=12:scenecut=0:bframes=3:b-adapt=0"}
OPEN_GOP = {"x264-params": "keyint=10:scenecut=0:bframes=3:b-adapt=0:open-gop=1"}
HEVC = {"preset": "ultrafast", "x265-params": "keyint=10:bframes=3:open-gop=1:log-level=none:pools=none"}
VP9 = {"g": "16", "cpu-used": "5", "auto-alt-ref": "1", "lag-in-frames": "16"}
MPEG = {"g": "12", "bf": "2", "b": "2M", "sc_threshold": "1000000000"}
UNEVEN = (0, *np.cumsum(np.random.default_rng(0).choice([2, 4, 4, 5, 13], 39)).tolist())
FASTSTART = {"movflags": "+faststart"}

KINDS = {
    **{f"h264 {s}": Recipe(s, options=B_FRAMES) for s in (".mp4", ".mov", ".mkv", ".avi", ".ts", ".m2ts", ".flv")},
    **{f"h264 open GOP {s}": Recipe(s, options=OPEN_GOP) for s in (".mp4", ".mkv", ".avi", ".ts")},
    **{f"hevc {s}": Recipe(s, "libx265", HEVC) for s in (".mp4", ".mkv", ".ts")},
    **{f"vp9 {s}": Recipe(s, "libvpx-vp9", VP9) for s in (".webm", ".mp4")},
    **{f"mpeg4 {s}": Recipe(s, "mpeg4", MPEG) for s in (".avi", ".mp4", ".3gp")},
    **{f"mjpeg {s}": Recipe(s, "mjpeg", {}, "yuvj422p") for s in (".avi", ".mov")},
    **{f"mpeg2 {s}": Recipe(s, "mpeg2video", MPEG) for s in (".mpg", ".ts")},
    **{f"variable rate {s}": Recipe(s, options=B_FRAMES, fps=120, ticks=UNEVEN) for s in (".mp4", ".mkv", ".ts")},
    **{f"{fps} fps": Recipe(fps=fps) for fps in (10, 30000 / 1001, 240)},
    "240 fps in milliseconds": Recipe(".mkv", fps=240),
    "dropped frames in avi": Recipe(".avi", "mjpeg", {}, "yuvj420p", ticks=UNEVEN),
    "hevc 10-bit": Recipe(".mov", "libx265", HEVC, "yuv420p10le"),
    "hevc temporal layers": Recipe(".mp4", "libx265", {"x265-params": "temporal-layers=3:log-level=none:pools=none"}),
    "gradual refresh": Recipe(options={"x264-params": "intra-refresh=1:keyint=10"}),
    "wmv": Recipe(".wmv", "wmv2", {"g": "12", "b": "2M"}),
    "one keyframe": Recipe(options={"g": "1000", "sc_threshold": "0"}),
    "fragmented": Recipe(options=B_FRAMES, layout={"movflags": "+frag_keyframe+empty_moov"}),
    "no container": Recipe(".h264", options=B_FRAMES),
    "odd sides": Recipe(".avi", "mjpeg", {}, "yuvj444p", (145, 97)),
    **{f"sound that runs on {s}": Recipe(s, sound_s=4) for s in (".mp4", ".mkv", ".ts")},
}


def hops(count):
    """Every frame at random, then backwards."""
    return [*np.random.default_rng(1).permutation(count).tolist(), *reversed(range(count))]


@pytest.mark.parametrize("kind", KINDS)
def test_any_frame_is_the_one_that_plain_decoding_gives_at_its_own_time(kind, tmp_path):
    recipe = KINDS[kind]
    path = recipe.write(tmp_path / "clip")
    plain = plainly_decoded(path)
    with open_clip(path) as clip:
        assert (len(clip), clip.size, clip.notes) == (recipe.frames, recipe.size, ())
        assert clip.times_s == pytest.approx(recipe.times_s, abs=0.0011)
        assert [number_of(frame) for frame in clip.frames()] == list(range(recipe.frames))
        for index in hops(len(clip)):
            frame = clip.frame(index)
            assert number_of(frame) == index
            assert np.abs(frame.astype(int) - plain[index]).mean() < 1
        assert [number_of(frame) for frame in clip.frames(13, 15, (72, 48))] == [13, 14, 15]
        assert np.abs(colour_at(clip.frame(0), 0, 0) - RED).max() < 12
        if not recipe.ticks:
            assert measure_frame_rate(clip) == pytest.approx(recipe.fps, rel=0.005)


def test_4k(tmp_path):
    path = Recipe(size=(3840, 2160), frames=3, options={"preset": "ultrafast"}).write(tmp_path / "clip")
    with open_clip(path) as clip:
        assert clip.frame(2).shape == (2160, 3840, 3)
        assert [number_of(clip.frame(index, (640, 360))) for index in (1, 2, 0)] == [1, 2, 0]


@pytest.mark.parametrize("size", [None, (72, 48), (50, 31), (300, 200)])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_rotated_clip_is_upright(turns, mirrored, size, tmp_path):
    def stored(number):
        return np.ascontiguousarray(np.rot90(picture(number)[:, :: -1 if mirrored else 1], -turns))

    recipe = Recipe(size=stored(0).shape[1::-1], frames=6, rotation=(90 * turns, mirrored))
    with open_clip(recipe.write(tmp_path / "clip", stored)) as clip:
        frame = clip.frame(5, size)
        assert (clip.size, frame.shape[1::-1], number_of(frame)) == ((144, 96), size or (144, 96), 5)
        assert np.abs([colour_at(frame, 0, 0) - RED, colour_at(frame, 0, 8) - BLUE]).max() < 12


@pytest.mark.parametrize(("rotation", "shown"), [((), (192, 96)), ((90, False), (96, 192))])
def test_pixels_are_made_square(rotation, shown, tmp_path):
    with open_clip(Recipe(pixel_aspect=Fraction(4, 3), rotation=rotation, frames=3).write(tmp_path / "c")) as clip:
        assert clip.size == clip.frame(1).shape[1::-1] == shown


def woven(size):
    """Two fields a frame, between which a bar at the bottom moves."""

    def draw(number):
        drawn = picture(number, size)
        drawn[-size[1] // 3 :] = 30
        for field in (0, 1):
            left = 8 * (2 * number + field)
            drawn[field::2][-size[1] // 6 :, left : left + 16] = 220
        return drawn

    return draw


INTERLACED = {
    "dv": Recipe(".dv", "dvvideo", {}, size=(720, 576), frames=8, pixel_aspect=Fraction(16, 15)),
    "dv in avi": Recipe(".avi", "dvvideo", {}, size=(720, 576), frames=8, pixel_aspect=Fraction(16, 15)),
    "h264": Recipe(".mts", options={"x264-params": "keyint=6:scenecut=0:tff=1"}, size=(384, 96), frames=20),
}


@pytest.mark.parametrize("kind", INTERLACED)
def test_interlaced_frames_lose_their_combs_and_keep_their_numbers(kind, tmp_path):
    def comb(frame):
        return np.mean(np.abs(np.diff(frame[-frame.shape[0] // 4 : -4, :, 1].astype(int), axis=0)) > 80)

    recipe = INTERLACED[kind]
    path = recipe.write(tmp_path / "clip", woven(recipe.size))
    with open_clip(path) as clip:
        assert clip.size == (round(recipe.size[0] * (recipe.pixel_aspect or 1)), recipe.size[1])
        assert clip.times_s == pytest.approx(recipe.times_s)
        in_order = list(clip.frames())
        assert [number_of(frame) for frame in in_order] == list(range(recipe.frames))
        assert comb(in_order[4]) < 0.1 * comb(plainly_decoded(path)[4])
        assert all(np.array_equal(clip.frame(index), in_order[index]) for index in hops(len(clip)))


@pytest.mark.parametrize("stated", [0, 7, 4000])
def test_a_wrong_frame_count_in_the_header_is_ignored(stated, tmp_path):
    path = KINDS["mpeg4 .avi"].write(tmp_path / "clip")
    data = bytearray(path.read_bytes())
    for chunk, offset in ((b"avih", 24), (b"strh", 40)):
        at = data.index(chunk) + offset
        assert int.from_bytes(data[at : at + 4], "little") == 40
        data[at : at + 4] = stated.to_bytes(4, "little")
    path.write_bytes(data)
    with open_clip(path) as clip:
        assert [number_of(clip.frame(index)) for index in (39, 3, 20)] == [39, 3, 20]
        assert len(clip) == 40


CUT = {
    "mp4": Recipe(options=B_FRAMES, layout=FASTSTART),
    **{kind: KINDS[kind] for kind in ("h264 .mkv", "h264 .ts", "mpeg4 .avi", "mjpeg .avi", "vp9 .webm")},
}


@pytest.mark.parametrize("kind", CUT)
def test_a_truncated_file_gives_what_is_there_and_says_so(kind, tmp_path):
    path = replace(CUT[kind], frames=100).write(tmp_path / "clip")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with open_clip(path) as clip:
        assert 30 < len(clip) < 80
        assert "cut short" in clip.notes[0]
        for index in hops(len(clip)):
            assert number_of(clip.frame(index)) == round(25 * clip.times_s[index])


def test_a_damaged_stretch_does_not_shift_the_frames_after_it(tmp_path):
    path = KINDS["mjpeg .mov"].write(tmp_path / "clip")
    with av.open(str(path)) as container:
        lost = list(container.demux(video=0))[10]
    data = bytearray(path.read_bytes())
    data[lost.pos : lost.pos + lost.size] = bytes(lost.size)
    path.write_bytes(data)
    with open_clip(path) as clip:
        in_order = [number_of(frame) for frame in clip.frames()]
        assert in_order[:10] + in_order[11:] == [*range(10), *range(11, 40)]
        assert all(number_of(clip.frame(index)) == in_order[index] for index in hops(40))


def test_frames_that_a_phone_has_trimmed_away_are_not_shown(tmp_path):
    path = Recipe(options=B_FRAMES, ticks=tuple(range(-5, 35))).write(tmp_path / "clip")
    with open_clip(path) as clip:
        assert len(clip) == len(plainly_decoded(path)) == 35
        assert all(number_of(clip.frame(index)) == index + 5 for index in hops(35))


def test_recordings_joined_end_to_end_play_one_after_the_other(tmp_path):
    recipe = replace(KINDS["h264 .ts"], frames=20)
    first, second = recipe.write(tmp_path / "a"), recipe.write(tmp_path / "b", lambda number: picture(number + 20))
    first.write_bytes(first.read_bytes() + second.read_bytes())
    with open_clip(first) as clip:
        assert clip.times_s == pytest.approx(np.arange(40) / 25)
        assert all(number_of(clip.frame(index)) == index for index in hops(40))


@pytest.mark.parametrize("name", ["a b.c [1] (2).mp4", "ходьба 歩行 مشي.MOV", "100%d.mp4", "-x.mp4", "no suffix"])
def test_any_name(name, tmp_path, monkeypatch):
    Recipe(frames=3).write(tmp_path / "clip").rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    with open_clip(name) as clip:
        assert number_of(clip.frame(2)) == 2


def test_the_true_rate_of_slow_motion_scales_every_interval(tmp_path):
    ticks = (*range(10), *range(11, 20))
    with open_clip(Recipe(fps=30, ticks=ticks).write(tmp_path / "clip"), fps=240) as clip:
        assert clip.times_s == pytest.approx(np.array(ticks) / 240)


@pytest.mark.parametrize(
    ("stored", "tag", "told", "true"),
    [
        (30, "240.000000", None, 240),
        (30, "240", 120, 120),
        (240, "240", None, 240),
        (15, "60", None, 15),
        (30, "?", None, 30),
        (30, "15", None, 15),
        (30, "7.5", None, 7.5),
        (30, "29.97", None, 30),
    ],
)
def test_slow_motion_and_time_lapse_that_a_phone_has_marked_get_their_true_rate(stored, tag, told, true, tmp_path):
    recipe = Recipe(
        fps=stored, frames=5, tags={"com.android.capture.fps": tag}, layout={"movflags": "use_metadata_tags"}
    )
    with open_clip(recipe.write(tmp_path / "clip"), told) as clip:
        assert measure_frame_rate(clip) == pytest.approx(true)
        assert bool(clip.notes) == (true not in (stored, told))


def test_the_fingerprint_follows_the_content_and_not_the_name(tmp_path):
    path = Recipe().write(tmp_path / "clip")
    copy = shutil.copy(path, tmp_path / "other.mov")
    with open_clip(path) as clip, open_clip(copy) as same:
        assert clip.fingerprint == same.fingerprint
        Recipe().write(tmp_path / "clip", lambda number: picture(number + 1))
        assert open_clip(path).fingerprint != clip.fingerprint
        with pytest.raises(GaitviewerError, match="has changed since it was opened"):
            clip.frame(3)


@pytest.mark.parametrize("size", [(320, 180), (213, 121), (500, 282), (80, 44)])
def test_scaling_keeps_a_spot_in_its_place(size, tmp_path):
    spot = np.zeros((360, 640, 3), np.uint8)
    spot[250:290, 500:560] = 255
    with open_clip(Recipe(size=(640, 360), frames=2).write(tmp_path / "clip", lambda _: spot)) as clip:
        middle = np.array(center_of_mass(clip.frame(1, size)[..., 1])[::-1]) + 0.5
    assert middle == pytest.approx(np.multiply((530 / 640, 270 / 360), size), abs=0.15)


@pytest.mark.parametrize("pixels", ["yuv420p", "yuvj420p", "yuv420p10le"])
@pytest.mark.parametrize("size", [None, (72, 48)])
def test_colours_survive_in_limited_and_full_range(pixels, size, tmp_path):
    with open_clip(Recipe(pixels=pixels, frames=2).write(tmp_path / "clip")) as clip:
        frame = clip.frame(1, size)
    assert np.abs([colour_at(frame, 0, 0) - RED, colour_at(frame, 1, 0) - 235, colour_at(frame, 1, 4) - 20]).max() < 7


def test_a_time_lapse_too_sparse_for_steps_is_refused(tmp_path):
    recipe = Recipe(frames=5, tags={"com.android.capture.fps": "0.5"}, layout={"movflags": "use_metadata_tags"})
    with pytest.raises(GaitviewerError, match="one picture in 2 s"):
        open_clip(recipe.write(tmp_path / "clip"))


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    path = Recipe(".avi", frames=3, tags={"title": "Zo??"}).write(tmp_path / "clip")
    path.write_bytes(path.read_bytes().replace(b"Zo??", b"Zo\xeb\xff"))
    with open_clip(path) as clip:
        assert number_of(clip.frame(2)) == 2


def test_mjpeg_whose_frames_have_exif_opens(tmp_path):
    exif = Image.Exif()
    exif[0x010F] = "A camera's maker"
    with av.open(str(tmp_path / "clip.avi"), "w") as container:
        stream = container.add_stream("mjpeg", 25, width=144, height=96, pix_fmt="yuvj420p")
        for number in range(3):
            Image.fromarray(picture(number)).save(jpeg := io.BytesIO(), "JPEG", exif=exif)
            packet = av.Packet(jpeg.getvalue())
            packet.stream, packet.pts, packet.dts, packet.time_base = stream, number, number, Fraction(1, 25)
            container.mux(packet)
    with open_clip(tmp_path / "clip.avi") as clip:
        assert [number_of(frame) for frame in clip.frames()] == [0, 1, 2]
