"""What `combined` has learnt from a large gallery, kept in its file so that it opens ready to identify."""

import io
from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from gaitviewer.common.arrays import Array
from gaitviewer.recognition.identification import FEWEST_TO_CALIBRATE, Identifier
from gaitviewer.recognition.matchers.cues import SIZE
from gaitviewer.storage.array_archive import read_arrays
from gaitviewer.storage.gallery_database import ReadOnlyError
from gaitviewer.storage.gallery_file import GalleryFile

LEARNING_VERSION = 1  # raise it when `combined` learns something else from the same signatures
FEWEST_WALKS = 200  # a smaller gallery is learnt in under a second
_MOST_WALKS = 50_000  # SQLite holds no more in one value
_MAX_BYTES = 10**9


def keep_learnt(file: GalleryFile, key: str, revision: int, identifier: Identifier, walks: int) -> None:
    if FEWEST_WALKS <= walks <= _MOST_WALKS and len(identifier.names) >= FEWEST_TO_CALIBRATE:
        stored = io.BytesIO()
        np.savez(stored, allow_pickle=False, **identifier.to_arrays())
        with suppress(ReadOnlyError):  # it is then learnt at each opening
            file.keep_learnt(key, stored.getbuffer(), revision)


def restore_learnt(
    file: GalleryFile, key: str, build: Callable[[Mapping[str, Array]], Identifier]
) -> Identifier | None:
    """Return the identifier that was kept for the gallery as it is now, unless there is none or it is damaged."""
    if stored := file.learnt(key):
        with suppress(ValueError, LookupError, TypeError):
            identifier = build(arrays := read_arrays(stored, None, _MAX_BYTES))
            # One trial shows that the arrays fit together.
            identifier.find_closest(
                [np.zeros((1, SIZE), np.float32)], [np.median(arrays["views_deg"][arrays["usable"]])]
            )
            return identifier
    return None
