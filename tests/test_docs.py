"""Runs the examples in the README and under docs/.

A page's blocks run in order, in a folder that holds `sample_data/` and `walk.mp4`. A block with `<!-- file: NAME -->`
above it is saved there under that name. Blocks marked `text` are output or diagrams.
"""

import json
import re
import shlex
import shutil
from contextlib import redirect_stdout
from itertools import dropwhile, pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from gaitviewer.cli import app, main
from gaitviewer.pipeline import batch
from gaitviewer.synthetic import sample

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
COMMANDS = get_command(app).commands
ONLY_PARSED = ("open", "demo", "live", "model")  # they need a screen or the internet, and have tests of their own
INSTALLING = ("pip", "pipx", "venv", "git", "cd", "sudo", "apt-get", "source")  # left to scripts/check-install

each_page = pytest.mark.parametrize("page", PAGES, ids=[page.relative_to(ROOT).as_posix() for page in PAGES])


def parsed(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


@pytest.fixture
def desk(walk_video, tmp_path, tmp_path_factory, monkeypatch):
    shutil.copytree(sample.FOLDER, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GAITVIEWER_HOME", str(tmp_path_factory.getbasetemp() / "docs_home"))  # one cache for all pages
    monkeypatch.setattr(batch, "cpu_count", lambda: 1)


def run_gaitviewer(words):
    if ">" in words:
        with Path(words[-1]).open("w", encoding="utf-8") as file, redirect_stdout(file):
            return run_gaitviewer(words[:-2])
    name, *rest = words if words and words[0] in (*COMMANDS, "--help", "--version") else ["open", *words]
    if name in ONLY_PARSED:
        return COMMANDS[name].make_context(name, rest)
    expanded = [str(found) for word in words for found in (sorted(Path().glob(word)) if "*" in word else [word])]
    with pytest.raises(SystemExit) as stop:
        main(expanded)
    assert stop.value.code == 0, shlex.join(words)


def run_line(line):
    program, *words = dropwhile(re.compile(r"\w+=").match, shlex.split(line, comments=True))
    if Path(program).name.startswith("python"):
        program, *words = words[1:] if words[0] == "-m" else words
    if Path(program).name == "gaitviewer" or program == "scripts/run":
        run_gaitviewer(words)
    elif Path(program).name not in (*INSTALLING, "pytest"):
        places = (program, program.replace(".", "/"), program.replace(".", "/") + ".py")
        assert any((ROOT / place).exists() for place in places), f"{line}: the project has no {program}"


@each_page
def test_examples_run(page, desk):
    names = {"__name__": "example"}
    for before, block in pairwise([None, *parsed(page)]):
        if block.type != "fence":
            continue
        if saved := before and re.match(r"<!-- file: (.+) -->", before.content):
            Path(saved[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(saved[1]).write_text(block.content, encoding="utf-8")
        elif block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)
        elif block.info == "sh":
            for line in re.split(r"\n|&&", block.content.replace("\\\n", " ")):
                if shlex.split(line, comments=True):
                    run_line(line)
        elif block.info == "json":
            json.loads(block.content)
        else:
            assert block.info == "text", f"line {block.map[0] + 1}: a block is python, sh, json, text or a file"


@each_page
def test_links_lead_somewhere(page):
    inline = [child for token in parsed(page) for child in token.children or ()]
    for link in (urlsplit(target) for token in inline if (target := token.attrGet("href") or token.attrGet("src"))):
        target = page.parent / unquote(link.path) if link.path else page
        assert link.scheme or target.exists(), f"{link.path} is missing"
        if link.fragment and not link.scheme:
            titles = [title.content for opening, title in pairwise(parsed(target)) if opening.type == "heading_open"]
            assert link.fragment in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_every_option_format_measure_and_name_is_documented():
    import gaitviewer
    from gaitviewer.export.formats import FORMATS
    from gaitviewer.gait.quantities import QUANTITIES

    options = [name for command in COMMANDS.values() for p in command.params for name in p.opts if name[:2] == "--"]
    for page, names in {
        "commands.md": options,
        "formats/exports.md": FORMATS,
        "measures.md": [quantity.key for quantity in QUANTITIES],
        "reference.md": gaitviewer.__all__,
    }.items():
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        assert [name for name in names if f"`{name}" not in text] == []
