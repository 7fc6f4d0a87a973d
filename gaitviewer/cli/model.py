"""`gaitviewer model`: getting the person network."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gaitviewer.cli.terminal import print_message, print_result, show_progress
from gaitviewer.errors import GaitviewerError


def model(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", readable=False, help="Install this copy; download nothing.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Download without asking.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Delete the installed network.")] = False,
) -> None:
    """Get the person network, for treadmills and hard light.

    The download is the app's only use of the internet, and sends nothing about you or your clips.
    """
    from gaitviewer.silhouette import model_file, network

    if remove and file:
        raise typer.BadParameter("Give either FILE or --remove.")
    if remove:
        model_file.remove_model()
        print_result("The person network is not installed any more.")
    elif not model_file.network_supported():
        raise GaitviewerError("The person network's runtime, ai-edge-litert, is not installed on this computer.")
    elif file:
        print_result(f"The person network is installed at {network.install_model(file)}.")
    elif model_file.network_installed():
        print_result(f"The person network is already installed at {model_file.model_path()}.")
    else:
        print_message(
            f"{model_file.NAME}: {model_file.SIZE_MB} MB, {model_file.LICENCE} licence, from\n{model_file.URL}"
        )
        if not yes and sys.stdin.isatty():
            typer.confirm("Download it?", default=True, abort=True, err=True)
        with show_progress() as progress:
            path = model_file.download_model(progress)
        print_result(f"The person network is installed at {path}.")
