import os
import tempfile
import time
from pathlib import Path
from unittest import mock

import pytest

from gaitviewer.detection import thread_pool
from gaitviewer.errors import CancelledError, GaitviewerError
from gaitviewer.pipeline import batch


@pytest.fixture(params=[1, 2], ids=["one core", "two cores"])
def cores(request, monkeypatch):
    monkeypatch.setattr(batch, "cpu_count", lambda: request.param)


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(batch, "cpu_count", lambda: 2)


def test_each_input_is_done_once_in_order_and_a_failure_stops_no_other(cores):
    def work(path, progress):
        if path.name == "refused":
            raise GaitviewerError("refused: Too dark.")
        return 6 // len(path.suffix)

    fractions = []
    paths = ["a.b", "refused", "a.b", "faulty", "c.de"]
    outcomes = list(batch.for_each(paths, work, lambda fraction, doing: fractions.append(fraction)))
    assert [(o.path.name, o.result) for o in outcomes] == [("a.b", 3), ("refused", None), ("faulty", None), ("c.de", 2)]
    assert outcomes[1].error == "refused: Too dark."
    assert outcomes[2].error.startswith("faulty: An unexpected error")
    assert fractions == sorted(fractions)


def test_cancelling_stops_work_in_the_middle_and_starts_no_more(cores, tmp_path):
    def work(path, progress):
        path.touch()
        for _ in range(2000):
            progress(0.5, "Working")
            time.sleep(0.01)
        path.write_text("finished")

    def cancel(fraction, doing):
        if fraction > 0:
            raise CancelledError

    with pytest.raises(CancelledError):
        list(batch.for_each([tmp_path / str(number) for number in range(9)], work, cancel))
    assert [path.read_text() for path in tmp_path.iterdir()] in ([""], ["", ""])


def test_workers_follow_the_callers_folder_and_variables(two_cores, tmp_path, monkeypatch):
    def surroundings(path, progress):
        return Path.cwd(), os.environ["GAITVIEWER_HOME"], os.getpid()

    for name in "ab":
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        monkeypatch.setenv("GAITVIEWER_HOME", name)
        for _, (folder, home, process), _ in batch.for_each("xy", surroundings):
            assert (folder, home) == (tmp_path / name, name)
            assert process != os.getpid()


def test_a_worker_that_dies_costs_only_its_own_input(two_cores):
    outcomes = list(batch.for_each("abc", lambda path, progress: os._exit(1) if path.name == "b" else path.name))
    assert [outcome.result for outcome in outcomes] == ["a", None, "c"]
    assert outcomes[1].error.startswith("b: Its analysis was ended")


def test_no_inputs_give_no_outcomes():
    assert list(batch.analyze_many([])) == []


def test_a_small_batch_does_not_break_a_larger_one_that_is_running(monkeypatch):
    monkeypatch.setattr(batch, "cpu_count", lambda: 3)
    larger = batch.for_each(map(str, range(20)), lambda path, progress: time.sleep(0.05) or path.name)
    first = next(larger)
    assert [outcome.result for outcome in batch.for_each("ab", lambda path, progress: path.name)] == ["a", "b"]
    assert [outcome.result for outcome in (first, *larger)] == list(map(str, range(20)))


def test_a_batch_leaves_no_file_behind(two_cores, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert len(list(batch.for_each("abc", lambda path, progress: progress(0.5, "Working")))) == 3
    assert not list(tmp_path.rglob("progress"))


def test_a_worker_keeps_to_its_share_of_the_cores_where_opencv_ignores_the_limit(two_cores):
    def count(path, progress):
        time.sleep(0.2)
        progress(0.5, "Working")
        with mock.patch("cv2.getNumThreads", return_value=8):  # as on macOS
            return thread_pool.count_workers()

    assert [outcome.result for outcome in batch.for_each("abcd", count)][:2] == [1, 1]


def test_the_last_job_of_a_batch_takes_over_the_idle_cores(two_cores):
    def count(path, progress):
        deadline_s = time.monotonic() + 30 * (path.name == "b")
        while thread_pool.count_workers() == 1 and time.monotonic() < deadline_s:
            progress(0.5, "Working")
        return thread_pool.count_workers()

    assert [outcome.result for outcome in batch.for_each("ab", count)] == [1, 2]
