"""The second process that compiles the sampler on the first run."""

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
