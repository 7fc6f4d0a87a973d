"""The commands. Each imports the pipeline only when it runs, so that `--help` answers at once."""

import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from gaitviewer import __version__
from gaitviewer.cli.analysis import analyze
from gaitviewer.cli.evaluation import evaluate, train
from gaitviewer.cli.forget import forget
from gaitviewer.cli.gallery import gallery_commands
from gaitviewer.cli.model import model
from gaitviewer.cli.recognition import enroll, identify
from gaitviewer.cli.study import compare, label
from gaitviewer.cli.terminal import FAILED, print_message, print_result
from gaitviewer.cli.window import demo, live, open_window
from gaitviewer.errors import GaitviewerError

_HELP = ("-h", "--help")


class _DefaultOpenGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_named = args and args[0] in (*self.commands, *_HELP, "--version")
        return super().parse_args(ctx, args if is_named else ["open", *args])


app = typer.Typer(
    cls=_DefaultOpenGroup,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": _HELP},
)
# A misspelt command lands here, and deserves a better answer than that its options are unknown.
app.command("open", context_settings={"ignore_unknown_options": True})(open_window)
for _command in (demo, live, analyze, label, compare, enroll, identify, evaluate, train, forget, model):
    app.command()(_command)
app.add_typer(gallery_commands, name="gallery")


def _show_version(asked: bool) -> None:
    if asked:
        print_result(f"gaitviewer {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """See, correct and recognise how people walk.

    Without a command, `gaitviewer [PATH]...` opens the window.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Exit with 0 on success, 1 when an input failed, 2 on a wrong call and 130 when interrupted."""
    try:
        app(arguments, prog_name="gaitviewer")
    except GaitviewerError as error:
        print_message(str(error))
        sys.exit(FAILED)
    except OSError as error:
        print_message(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(FAILED)
    finally:
        if {*_HELP, "--version"}.isdisjoint(sys.argv[1:] if arguments is None else arguments):
            from gaitviewer.storage import cache

            cache.drop_orphans()
