import av
import numpy as np
import pytest

from gaitviewer.video.opening import open_clip

BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)  # the weights of red and blue


def shown(path, signal, weights, size, asked=None, bits=8, **tags):
    """The colour that the app shows for a flat video of this R'G'B', each from 0 to 1."""
    red, green, blue = signal
    luma = weights[0] * red + (1 - sum(weights)) * green + weights[1] * blue
    codes = 16 + 219 * luma, 128 + 112 * (blue - luma) / (1 - weights[1]), 128 + 112 * (red - luma) / (1 - weights[0])
    pixels = "yuv420p" if bits == 8 else "yuv420p10le"
    with av.open(str(path / "clip.mkv"), "w") as container:
        stream = container.add_stream("ffv1", 25, width=size[0], height=size[1], pix_fmt=pixels)
        frame = av.VideoFrame(*size, pixels)
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
            setattr(frame, name, value)
        for plane, code in zip(frame.planes, codes, strict=True):
            np.frombuffer(plane, np.uint8 if bits == 8 else np.uint16)[:] = round(code * 2 ** (bits - 8))
        for frame.pts in range(2):
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    with open_clip(path / "clip.mkv") as clip:
        return clip.frame(1, asked)[10, 10].tolist()


@pytest.mark.parametrize("asked", [None, (64, 36)])
@pytest.mark.parametrize(
    ("size", "weights", "tags"),
    [((1280, 720), BT709, {}), ((720, 576), BT601, {}), ((1280, 720), BT601, {"colorspace": 6})],
)
def test_untagged_video_has_the_colours_usual_at_its_size(size, weights, tags, asked, tmp_path):
    assert shown(tmp_path, (0.2, 0.8, 0.2), weights, size, asked, **tags) == pytest.approx((51, 204, 51), abs=3)


@pytest.mark.parametrize("color_range", [1, 2], ids=["limited", "full"])
@pytest.mark.parametrize("colorspace", [1, 4, 5, 7, 9])
def test_a_shrunken_picture_has_the_colours_that_ffmpeg_gives_the_whole(colorspace, color_range, tmp_path):
    whole, shrunken = (
        shown(tmp_path, (0.7, 0.3, 0.5), BT709, (128, 72), asked, colorspace=colorspace, color_range=color_range)
        for asked in (None, (48, 26))
    )
    assert shrunken == pytest.approx(whole, abs=3)


# ITU-R BT.2408 puts 18% grey at 38% in HLG and PQ, and white at 75% and 58%.
@pytest.mark.parametrize(("transfer", "white"), [(18, 0.75), (16, 0.58)], ids=["HLG", "PQ"])
def test_hdr_is_shown_with_ordinary_contrast(transfer, white, tmp_path):
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    greys = [shown(tmp_path, [level] * 3, BT2020, (64, 48), bits=10, **tags)[1] for level in (0, 0.38, white, 1)]
    assert greys[:2] == pytest.approx([0, 255 * (26 / 203) ** (1 / 2.4)], abs=4)
    assert 220 < greys[2] < greys[3] <= 255


def test_hdr_keeps_its_colours_saturated(tmp_path):
    nits = 80 * np.array([0.6274, 0.0691, 0.0164])  # the red of BT.709 in the primaries of BT.2020
    signal = np.sqrt(3 * (nits / 1000) ** (1 / 1.2))
    red, green, blue = shown(tmp_path, signal, BT2020, (64, 48), bits=10, colorspace=9, color_primaries=9, color_trc=18)
    assert red == pytest.approx(255 * (80 / 203) ** (1 / 2.4), abs=5)
    assert max(green, blue) < 25
