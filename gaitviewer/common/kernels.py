"""How numba compiles the package's kernels. Every option here shortens either a run or the first run's wait."""

from typing import Any

from numba import njit

_SHARED: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _SHARED | {"no_cpython_wrapper": True, "_nrt": False}

kernel: Any = njit(cache=True, **_SHARED)
# Only kernels can call these kinds. They allocate nothing, and so need not count references to their arrays.
inner_kernel: Any = njit(**_INNER)
inlined_kernel: Any = njit(forceinline=True, **_INNER)
