import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import gaitviewer


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("analyze --out o", "INPUT"),
        ("analyze a.mp4", "--out"),
        ("analyze a.mp4 --out o --height 175", "in metres"),
        ("analyze a.mp4 --out o --height nan", "in metres"),
        ("analyze a.mp4 --out o --fps 0", "frame rate"),
        ("analyze a.mp4 --out o --export csv,xls", "xls"),
        ("analyze a.mp4 --out o --silhouettes magic", "magic"),
        ("identify g a.mp4 --method face", "face"),
        ("evaluate m.csv --method face", "face"),
        ("evaluate m.csv --study astrology", "astrology"),
        ("model a.task --remove", "either"),
        ("analyse", "Did you mean `analyze`?"),
        ("analyse a.mp4 --out o", "Did you mean `analyze`?"),
        ("missing.mp4", "missing.mp4"),
    ],
)
def test_a_wrong_call_exits_with_2_and_touches_nothing(run, tmp_path, line, cause):
    code, out, err = run(line)
    assert (code, out, list(tmp_path.iterdir())) == (2, "", [])
    assert cause in err


def test_an_experiment_that_could_not_be_saved_is_not_run(run):
    Path("file").touch()
    code, _, err = run("evaluate missing.csv --out file/figures")
    assert (code, "cannot be written" in err) == (1, True)


def test_a_name_cannot_drive_the_terminal(run):
    assert "a?[2J?2J[bold].mp4" in run("analyze --out o", "a\x1b[2J\x9b2J[bold].mp4").err


def test_version(run):
    assert run("--version") == (0, f"gaitviewer {gaitviewer.__version__}\n", "")


@pytest.mark.parametrize(("line", "paths"), [("", []), ("a.mp4", ["a.mp4"]), ("open a.mp4", ["a.mp4"])])
def test_without_a_command_the_window_opens(run, monkeypatch, line, paths):
    opened = []
    monkeypatch.setitem(sys.modules, "gaitviewer.gui.app", SimpleNamespace(run=lambda given: opened.append(given) or 0))
    Path("a.mp4").touch()
    assert (run(line).code, opened) == (0, [list(map(Path, paths))])


def test_help_loads_none_of_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "gaitviewer", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in ("demo", "analyze", "enroll", "identify", "evaluate", "model"))
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pydantic", "PySide6", "rich"}
