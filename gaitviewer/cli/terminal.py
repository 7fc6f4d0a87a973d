"""Results go to standard output, progress and messages to standard error. Users' text is never markup."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError

FAILED = 1

_NEVER_WRAP = 1000  # columns, for output that goes to a file or a program


def print_message(message: str) -> None:
    print(_make_printable(message, sys.stderr.encoding), file=sys.stderr)


def print_result(result: str) -> None:
    print(_make_printable(result, sys.stdout.encoding), flush=True)


def print_json(result: object) -> None:
    print(json.dumps(result, indent=1))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1) -> None:
    """Print a table whose first `names` columns are text, and the others numbers."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    headers = (Column(Text(title), justify="left" if n < names else "right") for n, title in enumerate(columns))
    table = Table(*headers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(_make_printable(cell, sys.stdout.encoding)) for cell in row))
    Console(width=None if sys.stdout.isatty() else _NEVER_WRAP).print(table)


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Draw a progress bar while the work lasts, if there is a terminal."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(
        *columns,
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda fraction, doing: bar.update(task, completed=fraction, description=doing)


@contextmanager
def check_usage() -> Iterator[None]:
    """Treat what is refused in here as a wrong call, not a failed input."""
    try:
        yield
    except GaitviewerError as error:
        raise typer.BadParameter(str(error)) from error


def exit_on_failures(failures: int, inputs: int) -> None:
    if failures:
        if inputs > 1:
            print_message(f"{failures} of {inputs} inputs failed.")
        raise typer.Exit(FAILED)


def _make_printable(text: str, encoding: str | None) -> str:
    """Replace a terminal's control codes, and letters that the stream lacks, which a name may hold."""
    harmless = "".join("?" if unicodedata.category(letter) == "Cc" and letter != "\n" else letter for letter in text)
    return harmless.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")
