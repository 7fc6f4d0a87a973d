"""A gallery's signatures: read from its file where they are current, and otherwise computed again on all cores."""

from collections.abc import Sequence, Set
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path

import numpy as np

from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.pipeline.batch import run_in_order
from gaitviewer.pipeline.stages import analyze_walk
from gaitviewer.recognition.matcher import Signature, choose_training_set
from gaitviewer.recognition.methods import METHODS, Extractors, get_extractors, get_signature_key
from gaitviewer.recognition.outlines import classify_masks
from gaitviewer.settings import Settings
from gaitviewer.silhouette.network_crops import segment_with_network
from gaitviewer.storage.gallery_database import ReadOnlyError
from gaitviewer.storage.gallery_file import GalleryFile
from gaitviewer.storage.gallery_records import EnrolledWalk

_MOST_WHOLE = 800  # walks, for a method that needs only the first row of the others


def load_signatures(
    file: GalleryFile,
    walks: Sequence[EnrolledWalk],
    methods: Sequence[str],
    resegmented_sources: Set[str],
    settings: Settings,
    revision: int,
    progress: Progress,
) -> list[list[Signature]]:
    """Return each method's signature of each walk. New ones are stored, unless the gallery changed after `revision`."""
    classify, get_key = cache(classify_masks), cache(partial(get_signature_key, preset=settings.preset))
    resegmented = {w.id: classify(w.source, w.mask_version) in resegmented_sources for w in walks}
    people = np.unique([walk.person for walk in walks], return_inverse=True)[1]
    first_rows = resegmented.keys() - {walks[n].id for n in choose_training_set(people, _MOST_WHOLE)}
    shortened = {
        method: first_rows if method in METHODS and METHODS[method].scores_first_rows else () for method in methods
    }
    known = {
        method: file.signatures(
            {w.id: get_key(method, resegmented=resegmented[w.id]) for w in walks}, shortened[method]
        )
        for method in methods
    }
    stale, done = [walk.id for walk in walks if any(walk.id not in own for own in known.values())], 0

    def report(fraction: float, doing: str) -> None:
        progress(fraction, f"Updating the gallery: {done} of {len(stale)} walks")

    # The fit takes most of the time, so every method's signature is made from it at once.
    work = partial(_compute_stored, file=file, extractors=get_extractors(METHODS), settings=settings)
    jobs = [(file.path, partial(work, walk_id=walk_id, resegmented=resegmented[walk_id])) for walk_id in stale]
    with closing(run_in_order(jobs, report)) as outcomes:
        for _, fresh, error in outcomes:
            if fresh is None:
                raise GaitviewerError(error)
            walk_id, done = stale[done], done + 1
            for method in methods:
                known[method][walk_id] = fresh[method][:1].copy() if walk_id in shortened[method] else fresh[method]
            by_key = {get_key(name, resegmented=resegmented[walk_id]): fresh[name] for name in fresh}
            with suppress(ReadOnlyError):  # a gallery that cannot be written can still answer
                file.keep_signatures(walk_id, by_key, revision)
    return [[known[method][walk.id] for walk in walks] for method in methods]


def _compute_stored(
    path: Path,
    progress: Progress,
    file: GalleryFile,
    walk_id: int,
    resegmented: bool,
    extractors: Extractors,
    settings: Settings,
) -> dict[str, Signature]:
    walk = segment_with_network(file.walk(walk_id)) if resegmented else file.walk(walk_id)
    analysis = analyze_walk(walk, file.corrections(walk_id), settings, progress) if walk.is_measurable else walk
    return {name: extractor(analysis) for name, extractor in extractors.items()}
