"""Erasing what the app holds of a clip: its cached pictures, and every copy of its corrections."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gaitviewer.errors import GaitviewerError
from gaitviewer.storage import cache
from gaitviewer.storage.corrections_copies import (
    corrections_path,
    get_spares_folder,
    is_same_place,
    locate,
    lock_for_writing,
    make_absolute,
    read_orphans,
)
from gaitviewer.storage.corrections_format import StoredCorrections, read_stored, write_stored
from gaitviewer.storage.gallery_records import EnrolledWalk
from gaitviewer.video.fingerprint import list_names
from gaitviewer.video.opening import open_clip

_Spares = dict[Path, StoredCorrections | None]  # None for a file that is damaged


def forget_clip(path: str | os.PathLike[str]) -> bool:
    """Erase a clip's corrections and cached pictures, and return whether there were any. The footage itself stays.

    The clip need not exist any more. A copy of it that has its own corrections keeps them, and so does a gallery.

    Args:
        path: The video file or the folder of frames.
    """
    clip, names = make_absolute(Path(path)), set[str]()
    with suppress(GaitviewerError), open_clip(clip) as opened:
        names.update(list_names(opened.fingerprint))
    with lock_for_writing():
        spares, beside = _read_all_spares(), corrections_path(clip)
        for stored in (_read_if_whole(beside), *(s for s in spares.values() if s and locate(s, clip) == "here")):
            names.update(stored.names if stored else ())
        for source in cache.list_sources():
            names.update(source.names if is_same_place(Path(source.path), clip) else ())
        doomed = {
            file: spare
            for file, spare in _select(spares, names).items()
            if not (spare and spare.only_copy and locate(spare, clip) == "elsewhere")
        }
        had_pictures = _drop_pictures(names)
        damaged = [file for file in clip.parent.glob("*.kept*") if file.name.startswith(f"{beside.name}.kept")]
        return _delete([beside, *damaged, *_list_left_behind(doomed, [clip], names), *doomed]) or had_pictures


def erase_traces(removed: Sequence[EnrolledWalk], remaining: Iterable[EnrolledWalk]) -> None:
    """Erase what the app's own folders hold of walks that have left a gallery.

    Corrections stay for a clip that still has a walk in the gallery, and beside any video that is still there.
    """
    names = {walk.location.fingerprint for walk in removed}
    _drop_pictures(names)
    kept = {walk.location.fingerprint for walk in remaining}
    with lock_for_writing():
        spares = _read_all_spares()
        needed = _select(spares, kept)
        doomed = {file: spare for file, spare in _select(spares, names).items() if file not in needed}
        _delete([*_list_left_behind(doomed, [Path(walk.clip) for walk in removed], names - kept), *doomed])


def erase_labels(removed: Sequence[EnrolledWalk]) -> None:
    """Take the labels and the height out of the corrections that outlast a person's removal from a gallery."""
    names = {walk.location.fingerprint for walk in removed}
    with lock_for_writing():
        spares = _select(_read_all_spares(), names)
        beside = {file: _read_if_whole(file) for file in {corrections_path(Path(walk.clip)) for walk in removed}}
        for file, stored in (spares | _select(beside, names)).items():
            if stored:
                bare = stored.corrections.without_labels().changed(height_m=None)
                if bare != stored.corrections:
                    write_stored(file, stored.model_copy(update={"corrections": bare}), private=file in spares)


def _drop_pictures(names: set[str]) -> bool:
    cached = {source.names[0] for source in cache.list_sources() if names.intersection(source.names)}
    for fingerprint in names | cached:
        cache.drop(fingerprint)
    return bool(cached)


def _read_all_spares() -> _Spares:
    return {file: _read_if_whole(file) for file in get_spares_folder().rglob("*.json*")}


def _read_if_whole(file: Path) -> StoredCorrections | None:
    with suppress(GaitviewerError):
        return read_stored(file)
    return None


def _select(spares: _Spares, names: set[str]) -> _Spares:
    """Return the spares of this footage, with those from before its tags or its length were changed."""
    histories = {spare.history_id for spare in spares.values() if spare and spare.names & names}
    names = names.union(*(spare.names for spare in spares.values() if spare and spare.history_id in histories))
    return {
        file: spare
        for file, spare in spares.items()
        if names & (spare.names if spare else {file.parent.name, file.name.partition(".")[0]})
    }


def _list_left_behind(spares: _Spares, clips: Iterable[Path], names: set[str]) -> Iterator[Path]:
    """Yield the footage's corrections files that lie where it has been, with no clip beside them."""
    whole = [spare for spare in spares.values() if spare]
    names = names.union(*(spare.names for spare in whole))
    for folder in {clip.parent for clip in (*clips, *(spare.clip_path for spare in whole)) if clip}:
        yield from (corrections_path(orphan.clip_path) for orphan in read_orphans(folder, names) if orphan.clip_path)


def _delete(files: Iterable[Path]) -> bool:
    """Delete those that exist, and return whether any did. One that cannot be deleted does not save the others."""
    present, failures = [file for file in dict.fromkeys(files) if os.path.isfile(file)], []  # noqa: PTH113
    for file in present:
        try:
            file.unlink()
        except OSError as error:
            failures.append(f"{file}: The file cannot be deleted ({error.strerror}).")
        if file.parent.parent == get_spares_folder():
            with suppress(OSError):
                file.parent.rmdir()
    if failures:
        raise GaitviewerError("\n".join(failures))
    return bool(present)
