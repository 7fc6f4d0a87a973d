import shutil

from gaitviewer.common.paths import cache_folder
from gaitviewer.gui.recent import read_recent, store_recent
from gaitviewer.storage.corrections_copies import corrections_path
from tests.storage.test_erasure import work_on


def test_forget_erases_corrections_pictures_and_the_recent_entry(run, walk_video, home, monkeypatch):
    monkeypatch.setenv("GAITVIEWER_HOME", str(home))
    work_on(walk_video)
    store_recent([walk_video, home / "other.mp4"])
    ran = run("forget walk.mp4 mistyped.mp4")
    assert (ran.code, "erased" in ran.out, "mistyped.mp4: There is no such clip" in ran.err) == (1, True, True)
    assert walk_video.exists() and not corrections_path(walk_video).exists()
    assert not [*home.rglob("*.json"), *home.rglob("*.npz")]
    assert read_recent() == [home / "other.mp4"]


def test_any_command_drops_the_pictures_of_footage_that_is_gone(run, walk_video, home, monkeypatch):
    monkeypatch.setenv("GAITVIEWER_HOME", str(home))
    assert run("analyze walk.mp4 --out out").code == 0
    assert any(cache_folder().rglob("*.npz"))
    walk_video.unlink()
    run("model --remove")
    assert not any(cache_folder().rglob("*.npz"))


def test_analyze_says_that_a_copy_has_inherited_corrections(run, walk_video, home, monkeypatch):
    monkeypatch.setenv("GAITVIEWER_HOME", str(home))
    work_on(walk_video)
    shutil.copy(walk_video, "copy.mp4")
    assert f"This copy has the corrections of {walk_video}" in run("analyze copy.mp4 --out out").err
