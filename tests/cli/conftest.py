from typing import NamedTuple

import pytest

from gaitviewer.cli import main
from gaitviewer.pipeline import batch


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch, tmp_path, tmp_path_factory):
    """`run("analyze a.mp4")` in the test's own folder, in this process, with one cache for all the tests."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GAITVIEWER_HOME", str(tmp_path_factory.getbasetemp() / "commands_home"))
    monkeypatch.setattr(batch, "cpu_count", lambda: 1)

    def command(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        return Ran(stop.value.code, *capsys.readouterr())

    return command
