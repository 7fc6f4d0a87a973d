"""Which packet of a video file is which frame, and when it is shown.

Headers miscount frames and seeking by time misses, so the packets themselves are listed once.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from gaitviewer.common.arrays import Floats, Ints
from gaitviewer.errors import GaitviewerError
from gaitviewer.video.clip import Size
from gaitviewer.video.fingerprint import Fingerprint, checksum_packet
from gaitviewer.video.limits import MAX_FPS, MAX_FRAMES, MAX_SIDE_PX, check_length, check_size
from gaitviewer.video.masks import could_be_mask, take_brightest_channel
from gaitviewer.video.orientation import Orientation

# Old cameras write tags that are not UTF-8. From version 19 on, PyAV reads those without being told to.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_USUAL_FPS = 25.0  # of a stream that states no rate at all
_PROBED_FRAMES = 12  # enough to see whether each frame takes one packet or two
_GLIMPSE_PX = 640  # the longer side of the first frame, as it is looked at
_TRANSPORT_CELL_BYTES = (188, 192, 204)
_MISSING_S = 0.5  # a file that ends this long before its header says is cut short
_MISSING_SHARE = 0.1  # the same for a file of a few seconds


class _PacketInfo(NamedTuple):
    pts: int | None
    stamp: int | None
    is_key: bool
    is_shown: bool
    is_partial: bool
    checksum: int


@dataclass(frozen=True, eq=False)
class VideoIndex:
    """A file's packets, numbered in its own order, and its frames, numbered in the order of showing."""

    fingerprint: Fingerprint
    orientation: Orientation
    is_interlaced: bool
    times_s: Floats  # for each frame
    frame_of_packet: Ints  # -1 where a packet shows nothing
    key_packets: Ints  # where decoding can start
    key_frames: Ints  # the first frame that each of those gives, rising
    stamps: tuple[int | None, ...]  # each packet's `get_stamp`
    packet_of_stamp: dict[int | None, int]  # empty if stamps do not tell the packets apart
    notes: tuple[str, ...]
    filmed_fps: float | None  # where the camera wrote it down
    may_be_silhouettes: bool  # by its first frame


def open_video(path: Path) -> tuple[InputContainer, VideoStream]:
    # A playlist named like a video must not make the app fetch anything.
    container = av.open(str(path.absolute()), "r", container_options={"protocol_whitelist": "file"}, **_ANY_TAGS)
    streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    if not streams or streams[0].codec_context is None or container.format.name in ("tty", "concat", "hls"):
        container.close()
        raise GaitviewerError(f"{path}: The file holds no video that can be decoded.")
    streams[0].codec_context.options = {"max_pixels": str(MAX_SIDE_PX**2)}
    return container, streams[0]


def get_stamp(container: InputContainer, packet: av.Packet) -> int | None:
    """Return the timestamp that a packet is known by after a seek. AVI stores only the order of decoding."""
    return packet.dts if container.format.name == "avi" else packet.pts


def read_packets(container: InputContainer, *streams: VideoStream) -> Iterator[av.Packet]:
    """Yield packets from the present position to the end, or to where the file is too damaged to go on."""
    with suppress(av.FFmpegError, IndexError):  # PyAV raises the second when a stream appears in mid-file
        yield from (packet for packet in container.demux(*streams) if packet.size)


def decode_packets(stream: VideoStream, numbered: Iterable[tuple[int, av.Packet]]) -> Iterator[av.VideoFrame]:
    """Yield frames in the order of showing, each with its packet's number as `pts`. Damaged packets give none."""
    for number, packet in chain(numbered, [(0, None)]):
        if packet is not None:
            packet.pts = packet.dts = number
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError:
            continue
        yield from (frame for frame in frames if frame.pts is not None)


def read_index(path: Path) -> VideoIndex:
    """Return a file's index, which is built again only if the file has changed."""
    status = path.stat()
    return _build_index(path.absolute(), (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


@lru_cache(maxsize=8)
def _build_index(path: Path, _version: tuple[int, ...]) -> VideoIndex:
    container, stream = open_video(path)
    with container:
        if all(stated_size := (stream.codec_context.width, stream.codec_context.height)):
            check_size(path, stated_size)
        listed = [
            _PacketInfo(
                packet.pts,
                get_stamp(container, packet),
                packet.is_keyframe,
                not packet.is_discard,
                packet.is_corrupt,
                checksum_packet(memoryview(packet)),
            )
            for packet in islice(read_packets(container, stream), MAX_FRAMES + 1)
        ]
        check_length(path, len(listed))
        is_cut = bool(listed) and (listed[-1].is_partial or _ends_in_mid_packet(path, container))
        if is_cut:
            listed.pop()  # it would decode to half a picture
        first, has_a_packet_a_frame = _probe(path)
        orientation = Orientation.from_frame(first, stream.sample_aspect_ratio)
        check_size(path, orientation.size)
        pts = [packet.pts for packet in listed]
        order_is_stored = container.format.name != "avi" or not stream.codec_context.has_b_frames
        if order_is_stored and has_a_packet_a_frame and None not in pts and _never_restarts(listed):
            order = sorted((n for n, packet in enumerate(listed) if packet.is_shown), key=lambda n: pts[n] or 0)
            shown = order[order.index(first.pts) :] if first.pts in order else order
        else:
            shown = _order_by_decoding(path, len(listed))
        if len(shown) < 2:
            raise GaitviewerError(f"{path}: The file holds a single still picture, not a video.")
        times_s = _compute_times_s([listed[number].stamp for number in shown], stream)
        check_length(path, len(shown), times_s[-1])
        filmed_fps = _read_filmed_fps(container)
        is_cut = is_cut or _is_shorter_than_stated(path, container, stream, len(listed), times_s)
    frame_of_packet = np.full(len(listed), -1)
    frame_of_packet[shown] = np.arange(len(shown))
    keys = [0] + [n for n, packet in enumerate(listed) if n and packet.is_key and frame_of_packet[n] > 0]
    stamps = tuple(packet.stamp for packet in listed)
    distinct = None not in stamps and len(set(stamps)) == len(stamps)
    layout = (*orientation.size, orientation.transposed, orientation.flip_x, orientation.flip_y)
    glimpse = take_brightest_channel(orientation.render(first, _fit_glimpse(orientation.size), VideoReformatter()))
    return VideoIndex(
        Fingerprint.compute([path], layout, (listed[number].checksum for number in shown)),
        orientation,
        bool(first.interlaced_frame),
        times_s,
        frame_of_packet,
        np.array(keys),
        np.maximum.accumulate([0, *frame_of_packet[keys[1:]]]),
        stamps,
        {known: number for number, known in enumerate(stamps)} if distinct else {},
        (f"The file is cut short. The {times_s[-1]:.1f} s that it holds were used.",) if is_cut else (),
        filmed_fps,
        could_be_mask(glimpse),
    )


def _fit_glimpse(size: Size) -> Size:
    scale = min(_GLIMPSE_PX / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _never_restarts(listed: list[_PacketInfo]) -> bool:
    """Return False for recordings joined end to end, whose clocks start again."""
    keys = [packet.pts or 0 for packet in listed if packet.is_key]
    return keys == sorted(keys) and len({packet.pts for packet in listed}) == len(listed)


def _probe(path: Path) -> tuple[av.VideoFrame, bool]:
    """Return the first frame, and False if the fields of a frame come in packets of their own, as from camcorders."""
    container, stream = open_video(path)
    with container:
        frames = decode_packets(stream, enumerate(read_packets(container, stream)))
        first = next(frames, None)
        if first is None:
            raise GaitviewerError(f"{path}: No picture in the file can be decoded; it is damaged or empty.")
        if not first.interlaced_frame:
            return first, True
        numbers = [frame.pts or 0 for frame in islice(frames, _PROBED_FRAMES)]
        return first, len({number % 2 for number in numbers}) > 1


def _order_by_decoding(path: Path, count: int) -> list[int]:
    container, stream = open_video(path)
    with container:
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.options |= {"skip_loop_filter": "all", "skip_idct": "all"}  # no picture is looked at
        frames = decode_packets(stream, enumerate(islice(read_packets(container, stream), count)))
        return list(dict.fromkeys(frame.pts or 0 for frame in frames))


def _compute_times_s(stamps: list[int | None], stream: VideoStream) -> Floats:
    if None not in stamps and len(set(stamps)) == len(stamps) and stream.time_base:
        ticks = np.sort(np.array(stamps, float))
        times_s = (ticks - ticks[0]) * stream.time_base.numerator / stream.time_base.denominator
    else:
        times_s = np.arange(len(stamps)) / float(stream.guessed_rate or _USUAL_FPS)
    times_s.flags.writeable = False  # every clip opened on this file shares it
    return times_s


def _read_filmed_fps(container: InputContainer) -> float | None:
    with suppress(KeyError, ValueError):
        if 0 < (fps := float(container.metadata["com.android.capture.fps"])) <= MAX_FPS:
            return fps
    return None


def _ends_in_mid_packet(path: Path, container: InputContainer) -> bool:
    """Return whether a transport stream, which states no length, ends within one of its cells."""
    return container.format.name == "mpegts" and all(path.stat().st_size % cell for cell in _TRANSPORT_CELL_BYTES)


def _is_shorter_than_stated(
    path: Path, container: InputContainer, stream: VideoStream, found: int, times_s: Floats
) -> bool:
    def falls_short(held_s: float, stated_s: float) -> bool:
        return bool(stated_s - held_s - np.diff(times_s).max() > min(_MISSING_S, _MISSING_SHARE * stated_s))

    if container.format.name == "avi":
        return falls_short(times_s[-1], stream.frames * float(stream.time_base or 0))
    if stream.frames:
        return falls_short(times_s[-1], times_s[-1] * stream.frames / found)
    stated_s = (container.duration or 0) / av.time_base
    return falls_short(times_s[-1], stated_s) and falls_short(_measure_longest_stream_s(path), stated_s)


def _measure_longest_stream_s(path: Path) -> float:
    """Return the length of the longest stream, which is what a file states where its sound runs on."""
    container, _ = open_video(path)
    with container:
        ends_s = [
            float((p.pts + (p.duration or 0)) * p.time_base) for p in read_packets(container) if p.pts and p.time_base
        ]
        return max(ends_s, default=0) - (container.start_time or 0) / av.time_base
