"""The decorator for compiled loops."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def load_without_blas() -> None:
    """Numba would load scipy's linear algebra, which takes 30 MB, only to see that it is there."""
    if (name := "scipy.linalg.cython_blas") not in sys.modules:
        sys.modules[name] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[name]


def kernel(*, inline: bool = False, fast: bool = False, borrows: bool = False) -> Callable[[Function], Function]:
    """Compile on first use, without the GIL. `fast` lets sums be reordered, so that they vectorise.

    A `fast` kernel that another one calls must be `inline`. Otherwise it is optimised twice, and rounds differently
    when it is fresh and when it comes from the cache.

    A kernel that `borrows` makes no arrays, and so need not count references to them, which can outweigh its work.
    """

    def compile_(function: Function) -> Function:
        # A cache entry imports the module that wrote it, and this package has two names.
        function.__qualname__ = f"{function.__module__}.{function.__name__}"
        compiled = numba.njit(
            nogil=True,
            error_model="numpy",
            inline="always" if inline else "never",
            fastmath=fast,
            _nrt=not borrows,
        )(function)
        with suppress(RuntimeError):  # No folder is writable: compile in every process.
            compiled.enable_caching()
        return cast(Function, compiled)

    return compile_
