"""Every test gets its own data and cache folders, no person network and no screen."""

import errno
import os
import shutil
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from gaitviewer.synthetic.scene import RenderedClip, Scene

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
_NETWORK_FILE = os.environ.get("GAITVIEWER_MODEL")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_session_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAITVIEWER_HOME", str(tmp_path_factory.mktemp("session_home")))
        patch.delenv("GAITVIEWER_MODEL", raising=False)
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GAITVIEWER_HOME", str(folder))
    return folder


@pytest.fixture
def full_disk():
    """Inside `with full_disk(room_bytes):` the system cuts off every write that would make a file longer."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited(room_bytes=0):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limited


@pytest.fixture
def read_only(monkeypatch):
    """`read_only(folder)` refuses new files in it until the test ends, even to root, whom no file mode stops."""

    def protect(folder):
        allowed = os.open

        def guarded(path, flags, *arguments, **options):
            if flags & os.O_CREAT and Path(path).parent == folder:
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
            return allowed(path, flags, *arguments, **options)

        monkeypatch.setattr(os, "open", guarded)

    return protect


@pytest.fixture(scope="session")
def network_file():
    """The person network that `scripts/test` obtains, or that GAITVIEWER_MODEL named when the tests began."""
    if not _NETWORK_FILE:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("GAITVIEWER_MODEL names no person network")
    return Path(_NETWORK_FILE)


@pytest.fixture
def network(network_file, monkeypatch):
    """For this test, the app has the person network."""
    monkeypatch.setenv("GAITVIEWER_MODEL", str(network_file))
    return network_file


@pytest.fixture(scope="session")
def filmed(tmp_path_factory):
    """`filmed(scene)` gives the path of its MP4 and its `RenderedClip`. Copy the file before correcting it."""

    @cache
    def film(scene):
        footage = RenderedClip(scene)
        return footage.write(tmp_path_factory.mktemp("filmed") / "walk.mp4"), footage

    return film


@pytest.fixture(scope="session")
def walk_footage(filmed):
    """Figure A going right for three seconds: 90 frames of 480×270."""
    return filmed(Scene())[1]


@pytest.fixture
def walk_video(filmed, tmp_path):
    """The test's own copy of `walk_footage` as an MP4."""
    return Path(shutil.copy(filmed(Scene())[0], tmp_path))
