"""How kernels are compiled.

Numba's cache notices a change only in the file of the cached function, so a kernel calls no
compiled code from another file, except that of `arithmetic.py`.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba

from hedgerow.errors import HedgerowError

if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
    raise HedgerowError("hedgerow's kernels must be compiled. Unset NUMBA_DISABLE_JIT.")


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, release the GIL, and keep the code on disk where that is allowed."""
    usual: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(**usual | options)(function)
    with suppress(RuntimeError):  # a read-only install with no home has nowhere to keep it
        compiled.enable_caching()
    return compiled


summing_kernel = partial(kernel, fastmath=True)
"""A kernel whose sums may be reordered into vector lanes. It must see no NaN or infinity."""

lean_kernel = partial(kernel, _nrt=False)
"""A kernel that makes no array. Numba then counts no references to the arrays that it is handed,
which is slow to compile, and in a tight loop costs more than the work."""

inner_kernel = partial(lean_kernel, no_cpython_wrapper=True)
"""A lean kernel that only other kernels call."""
