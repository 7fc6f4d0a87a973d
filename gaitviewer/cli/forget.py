"""`gaitviewer forget`: erasing what the app holds of a clip."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gaitviewer.cli.terminal import exit_on_failures, print_message, print_result
from gaitviewer.errors import GaitviewerError


def forget(
    clips: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", readable=False, help="Videos or folders of frames.")
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Erase without asking.")] = False,
) -> None:
    """Erase a clip's corrections and cached pictures.

    The clip may already be deleted. The footage itself, exported files and walks enrolled in a gallery stay.
    """
    from gaitviewer.gui.recent import forget_recent
    from gaitviewer.storage.erasure import forget_clip

    if not yes and sys.stdin.isatty():
        typer.confirm("Erase the corrections for good?", abort=True, err=True)
    failures = 0
    for clip in clips:
        try:
            if forget_clip(clip):
                print_result(f"{clip}: Its corrections and cached pictures are erased.")
            elif clip.exists():
                print_result(f"{clip}: Nothing was held of it.")
            else:
                raise GaitviewerError(f"{clip}: There is no such clip, and nothing is held under that name.")
        except GaitviewerError as error:
            print_message(str(error))
            failures += 1
    forget_recent(clips)
    exit_on_failures(failures, len(clips))
