"""A video file as a clip."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from gaitviewer.common.arrays import Pixels
from gaitviewer.errors import GaitviewerError
from gaitviewer.video.clip import Clip, Size
from gaitviewer.video.index import decode_packets, get_stamp, open_video, read_index, read_packets

_Numbered = tuple[int, av.VideoFrame]
_Packets = Iterator[tuple[int, av.Packet]]
_MOST_THREADS = 16  # that FFmpeg can use
_SEEK_TRIES = 3  # some containers land after the keyframe asked for, so earlier ones are tried


class FileClip(Clip):
    """A video file. A frame that cannot be decoded shows as its neighbour, so that the others keep their numbers."""

    is_silhouette = False

    def __init__(self, path: Path) -> None:
        self._index = read_index(path)
        self.may_be_silhouettes = self._index.may_be_silhouettes
        self.path, self.size, self.times_s = path, self._index.orientation.size, self._index.times_s
        self.fingerprint, self.notes = self._index.fingerprint, self._index.notes
        self.keyframes, self.filmed_fps = self._index.key_frames, self._index.filmed_fps
        self._scalers: dict[Size | None, VideoReformatter] = {}
        self._opened: tuple[InputContainer, VideoStream] | None = None
        self._ahead: Generator[_Numbered, None, None] | None = None
        self._held: av.VideoFrame | None = None  # the frame decoded last, which stands for those in `_covers`
        self._covers = range(0)
        self._wanted = 0

    def frame(self, index: int, size: Size | None = None) -> Pixels:
        if not 0 <= index < len(self):
            raise IndexError(f"frame {index} of {len(self)}")
        try:
            frame = self._decode_frame(index)
            if size not in self._scalers:
                self._scalers = {**dict(list(self._scalers.items())[-2:]), size: VideoReformatter()}
            return self._index.orientation.render(frame, size, self._scalers[size])
        except (av.FFmpegError, OSError) as error:
            self.close()
            raise GaitviewerError(f"{self.path}: Frame {index} cannot be read ({error.strerror}).") from error

    def close(self) -> None:
        if self._ahead:
            self._ahead.close()
        if self._opened:
            self._opened[0].close()
        self._opened, self._ahead, self._held, self._covers = None, None, None, range(0)

    def _decode_frame(self, index: int) -> av.VideoFrame:
        # The deinterlacer looks at the frame before, so that one is decoded too.
        self._wanted = max(index - self._index.is_interlaced, 0)
        key = int(np.searchsorted(self.keyframes, self._wanted, "right")) - 1
        if not self._ahead or index < self._covers.start or self.keyframes[key] > self._covers.stop:
            self._restart(key, index)
        assert self._ahead and self._held
        while index >= self._covers.stop:
            number, self._held = next(self._ahead, (len(self) - 1, self._held))
            if number >= self._covers.stop:
                self._covers = range(min(index, number), number + 1)
        return self._held

    def _restart(self, key: int, index: int) -> None:
        """Decode from this keyframe, or from an earlier one if it is damaged or only begins a gradual refresh."""
        for earlier in range(key, -1, -1):
            if self._ahead:
                self._ahead.close()
            self._ahead = self._decode_from(earlier)
            number, self._held = next(self._ahead, (0, None))
            if self._held and (number <= index or not earlier):
                self._covers = range(min(index, number), number + 1)
                return
        self.close()
        raise GaitviewerError(f"{self.path}: Frame {index} cannot be decoded; the file is damaged.")

    def _decode_from(self, key: int) -> Generator[_Numbered, None, None]:
        stream, numbered = self._seek(key)
        frames = decode_packets(stream, self._skip_unneeded(stream, numbered))
        for frame in _deinterlace(frames) if self._index.is_interlaced else frames:
            number = int(self._index.frame_of_packet[frame.pts])
            if number >= self.keyframes[key]:  # earlier ones lean on pictures before the keyframe
                yield number, frame

    def _skip_unneeded(self, stream: VideoStream, numbered: _Packets) -> _Packets:
        """Yield the packets, telling the decoder to skip frames before the wanted one on which no other depends."""
        # HEVC may mark a frame as needed by none although a higher temporal layer needs it.
        may_skip = stream.codec_context.name == "h264" and not self._index.is_interlaced
        for number, packet in numbered:
            if may_skip:
                is_passed = self._index.frame_of_packet[number] < self._wanted
                stream.codec_context.skip_frame = "NONREF" if is_passed else "DEFAULT"
            yield number, packet

    def _seek(self, key: int) -> tuple[VideoStream, _Packets]:
        index, wanted = self._index, int(self._index.key_packets[key])
        if key and index.packet_of_stamp:
            container, stream = self._opened or self._reopen()
            for earlier in index.key_packets[key::-1][:_SEEK_TRIES]:
                with suppress(av.FFmpegError, StopIteration):
                    container.seek(index.stamps[earlier] or 0, stream=stream)
                    following = read_packets(container, stream)
                    first = next(following)
                    landed = index.packet_of_stamp.get(get_stamp(container, first), wanted + 1)
                    if landed <= wanted:
                        numbered = enumerate(chain([first], following), landed)
                        return stream, islice(numbered, wanted - landed, len(index.stamps) - landed)
        container, stream = self._reopen()
        return stream, islice(enumerate(read_packets(container, stream)), wanted, len(index.stamps))

    def _reopen(self) -> tuple[InputContainer, VideoStream]:
        if self._opened:
            self._opened[0].close()
        self._opened = None
        index = read_index(self.path)
        if (index.fingerprint, index.stamps) != (self.fingerprint, self._index.stamps):
            raise GaitviewerError(f"{self.path}: The file has changed since it was opened. Open it again.")
        self._opened = open_video(self.path)
        self._opened[1].codec_context.thread_type = "AUTO"
        # This process's share of the cores: threads that wait for one cost a third more.
        self._opened[1].codec_context.thread_count = int(np.clip(cv2.getNumThreads(), 1, _MOST_THREADS))
        return self._opened


def _deinterlace(frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """Yield one whole picture for each frame, at the moment of its first field."""
    first = next(frames, None)
    if first is None:
        return
    graph = av.filter.Graph()
    source = graph.add_buffer(width=first.width, height=first.height, format=first.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
    numbers = []
    for frame in chain([first], frames, [None]):
        if frame is not None:
            numbers.append(frame.pts)
        graph.vpush(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while numbers:
                whole = graph.vpull()
                whole.pts = numbers.pop(0)
                yield whole
