"""Times the rows that are named, or all, and prints a Markdown table. It exits with 1 unless all reach targets."""

import argparse
import os
import platform
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from joblib import cpu_count

from benchmarks.speed.bench import Bench, Figure, Skipped, run_row
from gaitviewer.common import paths
from gaitviewer.silhouette.model_file import model_path, network_installed


def find_rows() -> dict[str, str]:
    """Return each row's name and its "module:function"."""
    files = sorted(Path(__file__).parent.glob("rows_*.py"))
    modules = [import_module(f"{__package__}.{file.stem}") for file in files]
    return {
        name.removeprefix("row_").replace("_", "-"): f"{module.__name__}:{name}"
        for module in modules
        for name in vars(module)
        if name.startswith("row_")
    }


def run_alone(row: str, options: argparse.Namespace) -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn")) as process:
        os.environ["GAITVIEWER_HOME"] = str(Path(scratch, "home"))
        bench = Bench(Path(scratch), options.inputs, options.peer, options.data, options.quick, options.real)
        return process.submit(run_row, row, bench).result()


def format_line(name: str, figure: Figure) -> tuple[str, bool]:
    """Return the table's line, and whether the figure reaches its target."""
    what, value, unit, at_most, at_least, note = figure
    holds = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    unit = unit if unit[:1] in "%×" else f" {unit}"
    target = " and ".join(f"{sign} {n:g}{unit}" for sign, n in (("≥", at_least), ("≤", at_most)) if n is not None)
    measured = f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"| `{name}` | {what} | {measured}{unit} | {target}{'' if holds else ', not reached'} | {note} |", holds


def main() -> None:
    rows = find_rows()
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(rows))
    parser.add_argument("--peer", type=Path, metavar="PYTHON", help="a Python with mediapipe==0.10.21")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="time its walk_*.mp4, not generated walks")
    parser.add_argument("--real", type=Path, metavar="FOLDER", help="real clips, to time with default settings")
    parser.add_argument("--inputs", type=Path, metavar="FOLDER", default=paths.cache_folder() / "benchmark-clips")
    parser.add_argument("--quick", action="store_true", help="shrink the long inputs, only to see that the rows work")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(rows):
        parser.error(f"there is no row {', '.join(unknown)}; choose from {', '.join(rows)}")
    if network_installed():  # each row has a home of its own, where the network is not
        os.environ["GAITVIEWER_MODEL"] = str(model_path())
    print(f"{cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}\n")
    print("| Row | What | Measured | Target | Note |\n|---|---|---|---|---|", flush=True)
    start, all_hold = time.monotonic(), True
    run_alone("benchmarks.speed.bench:compile_kernels", options)
    for name in options.rows or rows:
        try:
            for text, holds in (format_line(name, figure) for figure in run_alone(rows[name], options)):
                print(text, flush=True)
                all_hold &= holds
        except Skipped as reason:
            print(f"| `{name}` | | not measured | | {reason} |", flush=True)
        except Exception:  # the other rows are still worth having
            traceback.print_exc()
            print(f"| `{name}` | | **failed** | | |", flush=True)
            all_hold = False
        print(f"{name} done after {time.monotonic() - start:.0f} s", file=sys.stderr)
    sys.exit(0 if all_hold else 1)


if __name__ == "__main__":
    main()
