"""MP4 files that ordinary players open, with each frame at its own time."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from gaitviewer.common.arrays import Pixels
from gaitviewer.video.clip import Size

_TICK_S = Fraction(1, 120_000)  # divides the frame times of 24, 25, 29.97, 30, 60 and 240 frames/s
_BT709 = 1  # FFmpeg's number for the colours of HD video


class VideoWriter:
    """Writes H.264. A lower `crf` is a better picture, and `preset` is x264's trade of time for size."""

    def __init__(self, path: Path, size: Size, fps: float = 30, crf: int = 20, preset: str = "veryfast") -> None:
        # Without the last setting, the same pictures give a slightly different file each time on some processors.
        coding = {"crf": str(crf), "preset": preset, "x264-params": "cpu-independent=1"}
        self._container = av.open(str(path.absolute()), "w", format="mp4", options={"movflags": "+faststart"})
        self._stream = self._container.add_stream("libx264", Fraction(fps).limit_denominator(1001), coding)
        codec = self._stream.codec_context
        codec.width, codec.height = (side + side % 2 for side in size)  # players need even sides
        codec.pix_fmt = "yuv420p"
        codec.time_base = self._stream.time_base = _TICK_S
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.thread_type = "FRAME"
        self._last_tick = -1
        self._frame_ticks = round(1 / (fps * _TICK_S))

    def write(self, picture: Pixels, time_s: float) -> None:
        """Add an RGB picture, later than the one before."""
        height, width = picture.shape[:2]
        if width % 2 or height % 2:
            picture = np.pad(picture, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24").reformat(
            self._stream.codec_context.width,
            self._stream.codec_context.height,
            "yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        self._last_tick = max(round(time_s / _TICK_S), self._last_tick + 1)
        frame.pts, frame.time_base = self._last_tick, _TICK_S
        self._mux(frame)

    def close(self) -> None:
        with self._container:
            if self._last_tick >= 0:
                self._mux(None)

    def _mux(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._frame_ticks  # without one, players drop the last frame
            self._container.mux(packet)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


def write_video(
    path: Path, pictures: Iterable[Pixels], times_s: Iterable[float], crf: int = 20, preset: str = "veryfast"
) -> None:
    """Write RGB pictures of one size, each shown at its time. A failure to write raises OSError."""
    times = np.fromiter(times_s, float)
    fps = 1 / float(np.median(np.diff(times))) if len(times) > 1 else 30
    remaining = iter(pictures)
    first = next(remaining)
    with VideoWriter(path, (first.shape[1], first.shape[0]), fps, crf, preset) as writer:
        writer.write(first, 0)
        for picture, time_s in zip(remaining, times[1:] - times[0], strict=True):
            writer.write(picture, time_s)
