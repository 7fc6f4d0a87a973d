"""Enrolling and identifying many files at once, over all cores."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path

from natsort import natsorted

from gaitviewer.common.progress import Progress, scale_progress, silent
from gaitviewer.errors import GaitviewerError, NoWalkError
from gaitviewer.pipeline.batch import Outcome, analyze_many, for_each
from gaitviewer.pipeline.stages import analyze
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.identification import Identification
from gaitviewer.recognition.methods import DEFAULT_METHOD, get_matcher, needs_fit
from gaitviewer.recognition.records import Admission, Probe, build_probe, build_records
from gaitviewer.video.opening import is_clip

_DEEPEST = 3  # below a person's folder; it also ends a loop of links
_ANALYSIS_SHARE = 0.5  # of the progress shown; the rest is for a gallery that must be updated


def find_people(folder: Path) -> dict[Path, str]:
    """Return the clips under a folder that holds one folder for each person, with that folder's name."""
    people = {clip: own.name for own in natsorted(folder.glob("[!.]*")) if own.is_dir() for clip in _find_clips(own)}
    if not people:
        raise GaitviewerError(f"{folder}: no clips were found. It should hold a folder of clips for each person.")
    return people


def _find_clips(path: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    if is_clip(path):
        yield path
    elif depth and path.is_dir():
        for inner in natsorted(path.glob("[!.]*")):
            yield from _find_clips(inner, depth - 1)


def enroll_paths(
    gallery: Gallery, people: Mapping[Path, str], progress: Progress = silent, force: bool = False
) -> Iterator[Outcome[Admission]]:
    """Enrol the walks of each input under its person, as `Gallery.admit` does. Each input is saved as it is done."""
    for outcome in analyze_many(people, gallery.settings, progress, build_records):
        if outcome.result is None:
            yield Outcome(outcome.path, error=outcome.error)
        else:
            yield Outcome(outcome.path, gallery.admit(people[outcome.path], outcome.result, force))


def identify_paths(
    gallery: Gallery, paths: Iterable[str | PathLike[str]], method: str = DEFAULT_METHOD, progress: Progress = silent
) -> Iterator[Outcome[Identification]]:
    """Yield one answer for each input, from all of its walks together."""
    get_matcher(method)
    gallery.require_people()
    settings, sources, fit = gallery.settings, gallery.sources(), needs_fit([method])

    def describe(path: Path, share: Progress) -> Probe:
        return build_probe(analyze(path, settings, progress=share, fit=fit), None, [method], sources)

    for outcome in list(for_each(paths, describe, scale_progress(progress, 0, _ANALYSIS_SHARE))):
        if outcome.result is None:
            yield Outcome(outcome.path, error=outcome.error)
            continue
        try:
            yield Outcome(
                outcome.path, gallery.identify_probe(outcome.result, scale_progress(progress, _ANALYSIS_SHARE, 1))
            )
        except NoWalkError as error:
            yield Outcome(outcome.path, error=f"{outcome.path}: {error}")
        except GaitviewerError as error:
            yield Outcome(outcome.path, error=str(error))
