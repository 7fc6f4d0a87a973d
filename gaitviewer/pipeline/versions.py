"""The stated versions of the pipeline's stages, which key the cache and the signatures in galleries.

Raise a stage's number when its output for the same input changes, then run `python -m tests.versions` to record the
new output. `tests/versions` fails until both are done. Each method of identification has its own `Matcher.version`.
"""

import hashlib
from functools import lru_cache
from pathlib import Path

from gaitviewer.silhouette.model_file import model_path, network_installed
from gaitviewer.storage.gallery_records import MaskVersion

# What each source draws for a person. Raising one makes galleries outline their walks again, which is slow.
MASK_VERSIONS = {"background": 2, "network": 2}
SEARCH_VERSION = 11  # the rest of `find_walks`, and the turning round and step count that follow it
FIT_VERSION = 8  # `track_body` and `apply_corrections`


def get_mask_version(source: str) -> MaskVersion:
    """Return the version of the masks that this source makes now. Ready-made ones never change."""
    return MaskVersion(MASK_VERSIONS.get(source, 1), hash_network() if source == "network" else "")


def hash_network() -> str:
    """Return a hash of the person network's file, or "" if none is installed."""
    if not network_installed():
        return ""
    status = model_path().stat()
    return _hash_file(model_path(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1)
def _hash_file(file: Path, size: int, modified_ns: int) -> str:
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError:  # whoever needs the network reports it
        return "unreadable"
