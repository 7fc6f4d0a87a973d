"""The second process that compiles the sampler on the first run."""

import subprocess
import sys

import numba
import pytest

from gaitviewer.biped.fitting import compilation, sampler
from gaitviewer.biped.fitting.tracking import track_body
from gaitviewer.common.progress import silent
from tests.versions.stages import load_walk

KERNELS = (sampler._score_poses, sampler._sample_poses, sampler._sample_shape, sampler._render_parts)


def test_it_compiles_the_kernels_with_the_types_that_a_fit_calls_them_with():
    track_body(load_walk("network")[0])
    used = [len(kernel.signatures) for kernel in KERNELS]
    compilation.run_every_kernel()
    assert all(used) and [len(kernel.signatures) for kernel in KERNELS] == used


@pytest.mark.parametrize("compiles", [False, True])
def test_it_is_started_by_a_compilation_alone_and_has_ended_with_the_search(monkeypatch, compiles):
    monkeypatch.setattr(compilation, "_helpers", helpers := [])
    monkeypatch.setattr(compilation, "count_workers", lambda: 2)
    monkeypatch.setattr(sampler, "is_loaded", lambda: False)
    with compilation.compile_fit_meanwhile(silent):
        if compiles:
            numba.njit(lambda: 1)()
    assert [helper.returncode for helper in helpers] == [0] * compiles


_IMPORTING_AT_ONCE = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

class Pause:
    def find_spec(self, name, *rest):
        time.sleep(0.5 * (name == "numba._version"))  # numba has begun, and the other thread catches up

sys.meta_path.insert(0, Pause())
with ThreadPoolExecutor(2) as pool:
    first = pool.submit(import_module, "numba")
    while "numba" not in sys.modules:
        time.sleep(0.001)
    import_module("gaitviewer.biped.fitting.compilation"), first.result()
"""


def test_it_can_be_imported_while_another_thread_imports_numba():
    subprocess.run([sys.executable, "-c", _IMPORTING_AT_ONCE], check=True, timeout=60)
