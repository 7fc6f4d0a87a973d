"""A name for footage that depends on its bytes alone.

Stored corrections and galleries hold these names, so the rule can never change.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

_BLOCK_BYTES = 4096
_BLOCKS = 4096  # 16 MB in all: a short clip is read whole, and a long one is named as quickly


def compute_fingerprint(files: Sequence[Path]) -> str:
    """Return a hash of each file's length and of blocks spread evenly through it."""
    digest = hashlib.sha256()
    blocks = max(_BLOCKS // len(files), 3)
    for path in files:
        length = path.stat().st_size
        digest.update(length.to_bytes(8, "little"))
        with path.open("rb") as file:
            if length <= blocks * _BLOCK_BYTES:
                digest.update(file.read())
                continue
            for block in range(blocks):
                file.seek(block * (length - _BLOCK_BYTES) // (blocks - 1))
                digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()[:32]
