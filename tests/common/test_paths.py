import os
import subprocess
import sys
from pathlib import Path

import pytest

# File modes do not stop root, so the program is told that it may write only where the test says.
READ_ONLY = """
import os, sys, tempfile
allowed = os.access
os.access = lambda path, mode: str(path).startswith((sys.argv[1], tempfile.gettempdir())) and allowed(path, mode)
import gaitviewer.common.smoothing as kernels, numba
print(next(k for k in vars(kernels).values() if isinstance(k, numba.core.dispatcher.Dispatcher)).stats.cache_path)
"""


@pytest.mark.parametrize("has_home", [True, False])
def test_a_read_only_installation_keeps_its_kernels_in_the_cache_or_else_for_one_run(has_home, home, tmp_path):
    variables = os.environ | {"NUMBA_CACHE_DIR": "", "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", READ_ONLY, str(home if has_home else tmp_path)]
    folder = Path(subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stdout.strip())
    assert folder.is_relative_to(home / "cache" if has_home else tmp_path)
    assert folder.exists() == has_home
