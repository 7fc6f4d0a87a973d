"""A name for footage that depends on its pictures, and not on its file's name, tags, sound or timestamps.

The pictures are hashed as they are stored, since decoding is slow and not the same to the bit on every computer.
Stored corrections and galleries hold these names, so the rules can never change.
"""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np

_BLOCK_BYTES = 4096
_BLOCKS = 4096  # 16 MB in all: a short clip is read whole, and a long one is named as quickly
_FEWEST_BLOCKS = 3  # enough for a compressed picture, in which a change moves all that follows
_UNCOMPRESSED_BLOCKS = 64
_PACKET_SAMPLES = 2048  # bytes
_PNG_CLOSING_CHUNK = re.compile(rb"....(?:tEXt|zTXt|iTXt|eXIf|tIME|IEND)", re.DOTALL)


class Fingerprint(str):
    """32 hexadecimal digits that name footage. One that comes from an open clip can also name it in other ways."""

    file_hash: str  # of the files' bytes, which is the fingerprint in version 1 of corrections and galleries
    _layout: bytes
    _checksums: np.ndarray

    @classmethod
    def compute(cls, files: Sequence[Path], layout: Iterable[int], checksums: Iterable[int]) -> Self:
        """Return the fingerprint of frames with these checksums, shown at the size and turn that `layout` gives."""
        shown, frames = np.fromiter(layout, "<u4").tobytes(), np.fromiter(checksums, "<u4")
        made = cls(_hash([shown, frames.tobytes()]))
        made.file_hash, made._layout, made._checksums = _hash(_sample_files(files)), shown, frames
        return made

    @property
    def frames(self) -> int:
        return len(self._checksums)

    def truncate(self, frames: int) -> str:
        """Return the fingerprint that the footage would have if it ended after so many frames."""
        return _hash([self._layout, self._checksums[:frames].tobytes()])


def list_names(fingerprint: str) -> tuple[str, str]:
    """Return what the footage is stored under today, and in version 1 if that is known."""
    return str(fingerprint), fingerprint.file_hash if isinstance(fingerprint, Fingerprint) else fingerprint


def checksum_packet(packet: memoryview) -> int:
    """Return a checksum of a packet's length and of bytes spread evenly through it."""
    data = np.frombuffer(packet, np.uint8)
    return zlib.crc32(data[:: len(data) // _PACKET_SAMPLES | 1].tobytes(), len(data))


def checksum_picture(file: BinaryIO, kind: str | None) -> int:
    """Return a checksum of a picture file whose header has just been read. A PNG's or JPEG's tags are left out."""
    start, end, blocks = file.tell(), file.seek(0, 2), _FEWEST_BLOCKS
    if kind == "PNG":
        tail = file.seek(max(start, end - _BLOCK_BYTES))
        if closing := _PNG_CLOSING_CHUNK.search(file.read()):
            end = tail + closing.start()
    elif kind not in ("JPEG", "MPO"):
        start, blocks = 0, _UNCOMPRESSED_BLOCKS
    return zlib.crc32(b"".join(_sample(file, start, end - start, blocks)))


def _sample_files(files: Sequence[Path]) -> Iterator[bytes]:
    for path in files:
        with path.open("rb") as file:
            yield from _sample(file, 0, path.stat().st_size, max(_BLOCKS // len(files), _FEWEST_BLOCKS))


def _sample(file: BinaryIO, start: int, length: int, blocks: int) -> Iterator[bytes]:
    """Yield the length of a part of a file, and blocks spread evenly through it."""
    yield length.to_bytes(8, "little")
    if length <= blocks * _BLOCK_BYTES:
        file.seek(start)
        yield file.read(length)
        return
    for block in range(blocks):
        file.seek(start + block * (length - _BLOCK_BYTES) // (blocks - 1))
        yield file.read(_BLOCK_BYTES)


def _hash(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]
