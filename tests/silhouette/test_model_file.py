"""Getting the person network's file. Downloads come from a server on loopback only."""

import hashlib
import importlib.util
import socket
import threading
import zipfile
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gaitviewer.errors import CancelledError, GaitviewerError
from gaitviewer.silhouette.model_file import download_model, model_path, network_installed
from gaitviewer.silhouette.network import install_model

BODY = bytes(range(256)) * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write({"/whole": BODY, "/other": BODY[::-1], "/cut": BODY[:100_000]}.get(self.path, b""))


@pytest.fixture
def download(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        checked = partial(download_model, sha256=hashlib.sha256(BODY).hexdigest())
        yield lambda name, **options: checked(url=f"http://127.0.0.1:{server.server_port}/{name}", **options)
        server.shutdown()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_download_reports_its_progress_and_is_kept(download, home):
    fractions = []
    assert download("whole", progress=lambda fraction, _: fractions.append(fraction)).read_bytes() == BODY
    assert files_in(home) == [model_path()]
    assert fractions == sorted(fractions)
    assert 0 < fractions[0] < fractions[-1] == 1


@pytest.mark.parametrize(("name", "cause"), [("other", "SHA-256"), ("cut", "failed"), ("missing", "failed")])
def test_a_bad_download_names_its_cause_and_leaves_nothing(download, home, name, cause):
    with pytest.raises(GaitviewerError, match=cause):
        download(name)
    assert not files_in(home)


def test_a_cancelled_download_leaves_nothing(download, home):
    def cancel(*_):
        raise CancelledError

    with pytest.raises(CancelledError):
        download("whole", progress=cancel)
    assert not files_in(home)


def test_only_the_real_network_replaces_the_installed_one(network_file, tmp_path):
    install_model(network_file)
    (tmp_path / "text.task").write_text("no archive")
    with zipfile.ZipFile(tmp_path / "hollow.task", "w") as archive:
        archive.writestr("pose_detector.tflite", "no weights")
        archive.writestr("pose_landmarks_detector.tflite", "no weights")
    for name in ("text.task", "hollow.task", "absent.task"):
        with pytest.raises(GaitviewerError, match=name):
            install_model(tmp_path / name)
    assert network_installed()
    assert model_path().read_bytes() == network_file.read_bytes()


@pytest.mark.skipif(bool(importlib.util.find_spec("socks")), reason="with PySocks such a proxy works")
def test_a_socks_proxy_is_named_as_the_cause(download, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"socks5://127.0.0.1:{proxy.getsockname()[1]}")
        with pytest.raises(GaitviewerError, match=r"SOCKS proxy.*pysocks"):
            download("whole")
