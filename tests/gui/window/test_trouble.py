import hashlib
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numba
import pytest
from PySide6.QtWidgets import QMessageBox

from gaitviewer.gui import faults
from gaitviewer.gui.jobs import Runner
from gaitviewer.silhouette import model_file
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.scene import Scene

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def launched(before="", **variables):
    plain = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    code = f"import sys; {before}\nfrom gaitviewer.cli import main; main([])"
    done = subprocess.run([sys.executable, "-c", code], env=plain | variables, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr


@on_linux
def test_no_display_and_missing_libraries_give_advice():
    assert "no display" in launched()
    assert "apt-get install" in launched("sys.modules['PySide6.QtWidgets'] = None", QT_QPA_PLATFORM="offscreen")
    assert "apt-get install" in launched(QT_QPA_PLATFORM="absent")


def test_an_unexpected_error_is_logged_and_shown_once_and_the_work_stays(at_work, monkeypatch):
    user = at_work
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    faults.install_handler(user.window)
    user.press("K")
    for _ in range(2):
        Runner(user.window).run(lambda progress: 1 / 0)
        user.settle()
    [box] = user.window.findChildren(QMessageBox)
    assert "ZeroDivisionError" in box.text()
    assert faults.get_log_path().read_text().count("ZeroDivisionError") == 1
    box.close()
    user.focus()
    user.press("Ctrl+Z")
    assert user.document.corrections.pins == ()


def test_the_network_is_offered_checked_and_then_used(user, filmed, network_file, monkeypatch):
    files = partial(SimpleHTTPRequestHandler, directory=network_file.parent)
    download, clip = model_file.download_model, filmed(Scene(Walker(treadmill=True), seconds=2.4, fps=15))[0]
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/{network_file.name}"
        try:
            monkeypatch.setattr(model_file, "download_model", partial(download, url=url, sha256="0" * 64))
            offer = user.open(clip).window.notices.offer
            assert "9.4 MB" in offer.text and "Apache" in offer.text
            user.click("Download")
            assert "SHA-256" in user.window.notices.problem.text
            right = hashlib.sha256(network_file.read_bytes()).hexdigest()
            monkeypatch.setattr(model_file, "download_model", partial(download, url=url, sha256=right))
            user.click("Download")
        finally:
            server.shutdown()
    assert "person network" in user.window.status.about_walk.text()
    assert not offer.isVisible()


def test_a_compilation_is_announced(user):
    user.window.warming._listen()
    numba.njit(lambda: 1)()
    user.settle()
    assert user.window.status.compiling.isVisible()
