"""`gaitviewer gallery`: looking after a gallery's people and its training."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from gaitviewer.cli.options import AsJson, GalleryPath
from gaitviewer.cli.terminal import FAILED, print_json, print_result, print_table, show_progress
from gaitviewer.errors import GaitviewerError

if TYPE_CHECKING:
    from gaitviewer.recognition.gallery import Gallery

gallery_commands = Typer(help="List, check, rename, merge or remove a gallery's people.", rich_markup_mode=None)

Person = Annotated[str, Argument(metavar="PERSON", help="Their name in the gallery.")]
WalkId = Annotated[int | None, Option("--walk", metavar="N", help="Only this walk of theirs, as `list` numbers it.")]


@gallery_commands.command("list")
def list_walks(gallery: GalleryPath, as_json: AsJson = False) -> None:
    """List the people and their walks."""
    walks = sorted(_open(gallery).walks(), key=lambda walk: walk.person.casefold())
    if as_json:
        frames = ("first_frame", "last_frame")
        print_json(
            [
                {"person": walk.person, "walk": walk.id, "clip": walk.clip}
                | {name: getattr(walk.location, name) for name in frames}
                for walk in walks
            ]
        )
    else:
        rows = ((walk.person, walk.clip, walk.location.span, str(walk.id)) for walk in walks)
        print_table(("Person", "Clip", "Frames", "Walk"), rows, names=2)


@gallery_commands.command()
def check(gallery: GalleryPath) -> None:
    """Look for duplicates and misfiled walks. Exits with 1 if there are any."""
    with show_progress() as progress:
        findings = _open(gallery).check(progress)
    print_result("\n".join(map(str, findings)) or "No duplicate and no misfiled walk was found.")
    if findings:
        raise Exit(FAILED)


@gallery_commands.command()
def rename(gallery: GalleryPath, person: Person, name: Annotated[str, Argument(metavar="NEW_NAME")]) -> None:
    """Give a person another name."""
    _open(gallery).rename(person, name)
    print_result(f"{person} is now {name}.")


@gallery_commands.command()
def merge(
    gallery: GalleryPath,
    person: Person,
    into: Annotated[str, Argument(metavar="INTO", help="Who gets the walks.")],
    walk: WalkId = None,
) -> None:
    """Give a person's walks to another person."""
    opened = _open(gallery)
    if walk is None:
        opened.merge(person, into)
    else:
        opened.move_walk(_require_own(opened, person, walk), into)
    print_result(f"{_describe(person, walk)} is now filed under {into}.")


@gallery_commands.command()
def remove(gallery: GalleryPath, person: Person, walk: WalkId = None) -> None:
    """Erase a person, or one of their walks."""
    opened = _open(gallery)
    if walk is None:
        opened.remove(person)
    else:
        opened.remove_walk(_require_own(opened, person, walk))
    print_result(f"{_describe(person, walk)} is removed.")


@gallery_commands.command()
def attach(
    gallery: GalleryPath, file: Annotated[Path, Argument(metavar="FILE", help="What `gaitviewer train` saved.")]
) -> None:
    """Keep a training in the gallery, for `combined` to use."""
    from gaitviewer.recognition.matchers.training import Training

    _open(gallery).attach(training := Training.load(file))
    print_result(f"{gallery} now uses a training on {training.people} people.")


@gallery_commands.command()
def detach(gallery: GalleryPath) -> None:
    """Take the training out of the gallery."""
    _open(gallery).attach(None)
    print_result(f"{gallery} now uses no training.")


def _open(path: Path) -> "Gallery":
    from gaitviewer.recognition.gallery import Gallery

    return Gallery(path)


def _require_own(gallery: "Gallery", person: str, walk_id: int) -> int:
    if all(walk.id != walk_id for walk in gallery.walks(person)):
        raise GaitviewerError(f"{gallery.path}: “{person}” has no walk {walk_id}.")
    return walk_id


def _describe(person: str, walk_id: int | None) -> str:
    return person if walk_id is None else f"Walk {walk_id} of {person}"
