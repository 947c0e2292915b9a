"""Places where a thread that compiles a kernel can wait, since the compiler has no checkpoints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from numba.core import event

_WAIT: ContextVar[Callable[[], None] | None] = ContextVar("wait", default=None)


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, _event: object) -> None:
        if wait := _WAIT.get():
            wait()

    on_end = on_start


for _kind in ("compiler_lock", "llvm_lock", "run_pass"):
    event.register(f"numba:{_kind}", _Listener())


@contextmanager
def between_passes(wait: Callable[[], None]) -> Iterator[None]:
    """Within this, the compiler calls `wait` on this thread, thousands of times a second. It must not raise."""
    token = _WAIT.set(wait)
    try:
        yield
    finally:
        _WAIT.reset(token)
