"""The commands that open the window."""

import difflib
from pathlib import Path
from typing import Annotated

import typer


def open_window(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH", help="Clips to open.")] = None,
) -> None:
    """Open the window. The word `open` may be left out."""
    for path in paths or ():
        if not path.exists():
            commands = getattr(context.find_root().command, "commands", ())
            hint = "".join(f" Did you mean `{name}`?" for name in difflib.get_close_matches(str(path), commands, 1))
            context.fail(f"There is no command, option, file or folder “{path}”.{hint}")
    from gaitviewer.gui.app import run

    raise typer.Exit(run(paths or []))


def demo(
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Save a picture of the window, and close it.")
    ] = None,
) -> None:
    """Enrol the sample figures and identify a probe.

    With no display, it prints the probe's ranking and saves a picture of the window.
    """
    from gaitviewer.gui.demo import run

    raise typer.Exit(run(screenshot))


def live(
    videos: Annotated[
        list[Path] | None,
        typer.Argument(metavar="VIDEO", exists=True, help="Play these in real time, in place of a camera."),
    ] = None,
    gallery: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Whom to name; by default the last one open."),
    ] = None,
) -> None:
    """Follow and name people as they walk past a camera.

    Nothing is written to disk until you enrol or keep a pass.
    """
    from gaitviewer.gui.app import run_live

    raise typer.Exit(run_live(videos or [], gallery))
