"""Generated footage to time. Long clips repeat a short one without encoding it again."""

import math
import zlib
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from gaitviewer.storage.atomic import atomic_write
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import RenderedClip, Scene
from gaitviewer.video.writer import write_video

HD, FULL_HD, UHD = (1280, 720), (1920, 1080), (3840, 2160)
WALKS = tuple(f"walk_{letter}" for letter in FIGURES)

SCENES = {
    **{
        name: Scene(Walker(person, ("left", "right")[number % 2], seed=100 + number), size=HD)
        for number, (name, person) in enumerate(zip(WALKS, FIGURES.values(), strict=True))
    },
    "small": Scene(),
    "720p": Scene(seconds=5, size=HD, distance_m=6),
    # One group of pictures, in which the walker comes into view and leaves it.
    "1080p": Scene(seconds=8, size=FULL_HD, distance_m=6),
    "4k": Scene(seconds=3, size=UHD),
    # Grain gives these the bit rate of a phone's footage, which is slower to decode.
    "1080p_grainy": Scene(seconds=5, size=FULL_HD, distance_m=6, noise=4),
    "4k_grainy": Scene(seconds=3, size=UHD, noise=4),
    "empty": Scene(Walker(start_s=0, end_s=0.01, middle=(50, 0)), seconds=2, size=FULL_HD),
    "treadmill": Scene(Walker(treadmill=True), seconds=8, fps=15, size=(640, 360), distance_m=3.5),
}


def render_clip(name: str, folder: Path) -> Path:
    """Return the scene's clip. One rendered earlier is reused if the scene and its middle frame are the same."""
    footage = RenderedClip(SCENES[name])
    checksum = zlib.crc32(footage.frame(len(footage) // 2).tobytes(), zlib.crc32(repr(SCENES[name]).encode()))
    path = folder / f"{checksum:08x}" / f"{name}.mp4"
    if not path.exists():
        with atomic_write(path) as draft:
            frames = _count_loop_frames(footage) if name == "treadmill" else len(footage)
            write_video(draft, map(footage.frame, range(frames)), footage.times_s[:frames], crf=20)
    return path


def _count_loop_frames(footage: RenderedClip) -> int:
    """Return after how many frames the walker is most nearly as at the start, so that repeats are one walk."""
    cycles, half = footage.truth.phase - footage.truth.phase[0], len(footage) // 2
    return half + int(np.argmin(np.abs(cycles - cycles.round())[half:]))


def repeat_clip(clip: Path, seconds: float, folder: Path) -> Path:
    path = folder / f"{clip.stem}_{seconds:g}s.mp4"
    with av.open(str(clip)) as source, av.open(str(path), "w") as target:
        original = source.streams.video[0]
        stream = target.add_stream_from_template(original)
        packets = [(bytes(p), p.pts, p.dts, p.duration, p.is_keyframe) for p in source.demux(original) if p.size]
        ticks = max(pts + duration for _, pts, _, duration, _ in packets)
        for lap in range(math.ceil(Fraction(seconds) / (ticks * original.time_base))):
            for data, pts, dts, duration, is_keyframe in packets:
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = stream, original.time_base, is_keyframe
                packet.pts, packet.dts, packet.duration = pts + lap * ticks, dts + lap * ticks, duration
                target.mux(packet)
    return path
