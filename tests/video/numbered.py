"""Clips in which each frame shows its own number, encoded with PyAV directly rather than by the app."""

from dataclasses import dataclass, field
from fractions import Fraction

import av
import cv2
import numpy as np

BITS = 9
RED, BLUE = (200, 40, 40), (40, 40, 200)


def picture(number, size=(144, 96)):
    """The number's bits as bars across the middle, a red top left and a blue top right, and a sliding ramp below."""
    cells = np.full((3, BITS, 3), 128, np.uint8)
    cells[0, :2], cells[0, -2:] = RED, BLUE
    cells[1] = np.array([235 if number >> bit & 1 else 20 for bit in range(BITS)])[:, None]
    drawn = cv2.resize(cells, size, interpolation=cv2.INTER_NEAREST)
    drawn[-size[1] // 3 :] = ((np.arange(size[0]) + 2 * number) % 64 * 3).astype(np.uint8)[:, None]
    return drawn


def colour_at(drawn, row, column):
    return drawn[int((row + 0.5) / 3 * drawn.shape[0]), int((column + 0.5) / BITS * drawn.shape[1])].astype(int)


def number_of(drawn):
    return sum(int(colour_at(drawn, 1, bit).mean() > 128) << bit for bit in range(BITS))


@dataclass(frozen=True)
class Recipe:
    suffix: str = ".mp4"
    codec: str = "libx264"
    options: dict = field(default_factory=lambda: {"g": "12", "sc_threshold": "0"})
    pixels: str = "yuv420p"
    size: tuple = (144, 96)
    fps: float = 25
    frames: int = 40
    ticks: tuple = ()  # each frame's time in frame periods, if not regular
    layout: dict = field(default_factory=dict)  # the container's options
    pixel_aspect: Fraction | None = None
    rotation: tuple = ()  # degrees anticlockwise, then whether it is mirrored left to right
    sound_s: float = 0
    tags: dict = field(default_factory=dict)

    @property
    def times_s(self):
        ticks = np.array(self.ticks or range(self.frames), float)
        return (ticks - ticks[0]) / self.fps

    def write(self, path, draw=None):
        rate = Fraction(self.fps).limit_denominator(1001)
        path = path.with_name(path.name + self.suffix)
        with av.open(str(path), "w", options=self.layout) as container:
            container.metadata.update(self.tags)
            stream = container.add_stream(self.codec, rate, dict(self.options))
            stream.width, stream.height, stream.pix_fmt = *self.size, self.pixels
            if self.pixel_aspect:
                stream.codec_context.sample_aspect_ratio = self.pixel_aspect
            if self.rotation:
                stream.set_display_rotation(self.rotation[0], hflip=self.rotation[1])
            if self.sound_s:
                _add_silence(container, self.sound_s)
            for number, tick in enumerate(self.ticks or range(self.frames)):
                frame = av.VideoFrame.from_ndarray(draw(number) if draw else picture(number, self.size), "rgb24")
                frame.pts, frame.time_base = tick, 1 / rate
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return path


def _add_silence(container, seconds):
    stream = container.add_stream("aac", 8000, layout="mono")
    silence = av.AudioFrame.from_ndarray(np.zeros((1, round(8000 * seconds)), np.float32), "fltp", "mono")
    silence.sample_rate, silence.pts = 8000, 0
    container.mux(stream.encode(silence) + stream.encode(None))


def plainly_decoded(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def rewrap(source, target, frames=None, rotation=0, **tags):
    """Copy a video's pictures into another file as they are, as a program that edits tags does."""
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        new.metadata.update(tags)
        stream = new.add_stream_from_template(old.streams.video[0])
        if rotation:
            stream.set_display_rotation(rotation)
        for packet in [packet for packet in old.demux(video=0) if packet.size][:frames]:
            packet.stream = stream
            new.mux(packet)
    return target
