"""`gaitviewer enroll` and `gaitviewer identify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from gaitviewer.cli.options import AsJson, EmptyScene, Fps, GalleryPath, Inputs, NoCache, Silhouettes
from gaitviewer.cli.terminal import (
    check_usage,
    exit_on_failures,
    print_json,
    print_message,
    print_result,
    print_table,
    show_progress,
)
from gaitviewer.settings import Settings

if TYPE_CHECKING:
    from gaitviewer.pipeline.batch import Outcome
    from gaitviewer.recognition.identification import Identification

METHOD_HELP = "A method, such as combined (the default), hmm, sopf or gei"  # a wrong name gets the whole list

_SHOWN = 5  # people in a printed ranking; the JSON has all


def enroll(
    gallery: GalleryPath,
    person: Annotated[str, Argument(metavar="PERSON", help="Their name.")],
    inputs: Inputs,
    force: Annotated[bool, Option("--force", help="Also enrol walks that seem to be somebody else's.")] = False,
    fps: Fps = None,
    silhouettes: Silhouettes = "auto",
    empty_scene: EmptyScene = None,
    no_cache: NoCache = False,
) -> None:
    """Add a person's walks to a gallery, new or old.

    A walk that is unlike the clip's others, or like another person's, is held back with the reason.
    """
    if not person.strip():
        raise BadParameter("The person needs a name.")
    with check_usage():
        settings = Settings(silhouettes=silhouettes, fps=fps, empty_scene=empty_scene, use_cache=not no_cache)
    from gaitviewer.recognition.gallery import Gallery
    from gaitviewer.recognition.inputs import enroll_paths

    people, failures = dict.fromkeys(map(Path, inputs), person), 0
    with show_progress() as progress:
        for path, admission, error in enroll_paths(Gallery(gallery, True, settings), people, progress, force):
            enrolled, held = admission or ([], [])
            for walk, is_new in enrolled:
                done = "enrolled" if is_new else "already enrolled"
                doubts = f" ({', '.join(walk.doubts)})" if walk.doubts else ""
                print_result(f"{path}, frames {walk.location.span}: {done} as {walk.person}{doubts}")
            for each in held:
                print_message(f"{each}{' Add --force to enrol it all the same.' if each.can_be_forced else ''}")
            if error:
                print_message(error)
            failures += bool(error or held)
    exit_on_failures(failures, len(people))


def identify(
    gallery: GalleryPath,
    inputs: Inputs,
    method: Annotated[str | None, Option(metavar="M", help=f"{METHOD_HELP}.")] = None,
    as_json: AsJson = False,
    fps: Fps = None,
    silhouettes: Silhouettes = "auto",
    empty_scene: EmptyScene = None,
    no_cache: NoCache = False,
) -> None:
    """Rank a gallery's people for each input.

    It names a match only when a stranger would rarely come as close. A match is a lead, not proof of identity.
    """
    from gaitviewer.recognition.gallery import Gallery
    from gaitviewer.recognition.inputs import identify_paths
    from gaitviewer.recognition.methods import DEFAULT_METHOD, get_matcher

    method = (method or DEFAULT_METHOD).lower()
    with check_usage():
        settings = Settings(silhouettes=silhouettes, fps=fps, empty_scene=empty_scene, use_cache=not no_cache)
        get_matcher(method)
    with show_progress() as progress:
        outcomes = {o.path: o for o in identify_paths(Gallery(gallery, False, settings), inputs, method, progress)}
    for path, answer, error in outcomes.values():
        for message in [f"{path}: {note}" for note in answer.notes] if answer else [str(error)]:
            print_message(message)
        if answer and not as_json:
            _show_ranking(str(path), answer)
    if as_json:
        print_json([{"path": typed} | _as_json(outcomes[Path(typed)]) for typed in inputs])
    exit_on_failures(sum(outcome.result is None for outcome in outcomes.values()), len(outcomes))


def _as_json(outcome: "Outcome[Identification]") -> dict[str, object]:
    return outcome.result.to_json() if outcome.result else {"match": None, "reason": outcome.error, "ranking": []}


def _show_ranking(name: str, answer: "Identification") -> None:
    print_result(f"{name}: {'no match' if answer.match is None else answer.match}. {answer.reason}")
    rows = ((str(rank), who.person, f"{who.score:.3f}") for rank, who in enumerate(answer.ranking[:_SHOWN], 1))
    print_table(("Rank", "Person", "Score"), rows, names=2)
