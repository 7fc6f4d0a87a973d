"""The pipeline's two slow stages, answered from the cache when their version and their inputs are unchanged."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from gaitviewer.biped.fitting.tracking import Hints, Tracking
from gaitviewer.common.arrays import Array
from gaitviewer.corrections.entries import MarkedWalk
from gaitviewer.pipeline import versions
from gaitviewer.settings import Settings
from gaitviewer.silhouette.search_result import SearchResult
from gaitviewer.silhouette.walk import Walk
from gaitviewer.storage import cache
from gaitviewer.video.clip import Clip
from gaitviewer.video.folder_clip import read_picture


def cache_search(
    search: Callable[[], SearchResult], clip: Clip, settings: Settings, marks: Sequence[MarkedWalk]
) -> SearchResult:
    """Return the stored result of `search` for these inputs, or run it and store that."""
    if not settings.use_cache:
        return search()
    scene = read_picture(settings.empty_scene) if settings.empty_scene else np.empty(0)
    inputs = (settings.silhouettes, marks, _hash_arrays({"times_s": clip.times_s, "scene": scene}))
    key = f"search {versions.SEARCH_VERSION} {versions.MASK_VERSIONS} {versions.hash_network()} {inputs}"
    cache.note_source(clip.fingerprint, clip.path)
    if (arrays := cache.load(clip.fingerprint, key)) is not None:
        return _unpack_search(arrays)
    result = search()
    cache.store(clip.fingerprint, key, _pack_search(result))
    cache.drop_orphans_once()
    return result


def cache_tracking(
    track: Callable[[], Tracking], fingerprint: str | None, walk: Walk, hints: Hints, settings: Settings
) -> Tracking:
    """Return the stored result of `track` for these inputs, or run it and store that."""
    if not settings.use_cache or fingerprint is None:  # with no fingerprint, nothing could later find it to delete it
        return track()
    key = f"fit {versions.FIT_VERSION} {settings.preset} {hints!r} {_hash_arrays(walk.to_arrays())}"
    if (arrays := cache.load(fingerprint, key)) is not None:
        return Tracking.from_arrays(walk, arrays)
    result = track()
    cache.store(fingerprint, key, result.to_arrays())
    return result


def _hash_arrays(arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256()
    for name, array in arrays.items():
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def _pack_search(search: SearchResult) -> dict[str, Array]:
    plain = (field.name for field in fields(search) if field.name not in ("walks", "unmeasurable"))
    arrays = {name: np.asarray(getattr(search, name)) for name in plain}
    for number, walk in enumerate((*search.walks, *search.unmeasurable)):
        arrays |= {f"{number}/{name}": array for name, array in walk.to_arrays().items()}
    return arrays


def _unpack_search(arrays: Mapping[str, Array]) -> SearchResult:
    walks: dict[str, dict[str, Array]] = {}
    others: dict[str, Any] = {}
    for key, array in arrays.items():
        number, _, name = key.rpartition("/")
        if number:
            walks.setdefault(number, {})[name] = array
        else:
            others[name] = tuple(array.tolist()) if array.ndim else array.item()
    found = list(map(Walk.from_arrays, walks.values()))
    measurable, unmeasurable = (tuple(walk for walk in found if walk.is_measurable == kind) for kind in (True, False))
    return SearchResult(measurable, unmeasurable=unmeasurable, **others)
