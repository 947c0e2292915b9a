"""How long work reports its progress and is told to stop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import perf_counter

# Called with the share done. It may raise Cancelled.
Progress = Callable[[float], None]
QUIET_SECONDS = 0.05  # between reports from checkpoints, so that short steps make none


class Cancelled(Exception):  # noqa: N818
    pass


def unwatched(_share: float) -> None:
    pass


@dataclass
class _Watch:
    progress: Progress
    share: float
    since: float


_WATCH: ContextVar[_Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watched(progress: Progress, share: float = 0.0) -> Iterator[None]:
    """Within this, the checkpoints on this thread report `share` to `progress`."""
    token = _WATCH.set(_Watch(progress, share, perf_counter()))
    try:
        yield
    finally:
        _WATCH.reset(token)


def checkpoint() -> None:
    """A place deep in a trainer's step where it may be cancelled. No cache may be half written here."""
    if (watch := _WATCH.get()) and perf_counter() - watch.since >= QUIET_SECONDS:
        watch.progress(watch.share)
        watch.since = perf_counter()
