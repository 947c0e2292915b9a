"""How long work reports its progress and is told to stop."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import perf_counter
from typing import TypeVar

# Called with the share done. It may raise Cancelled.
Progress = Callable[[float], None]
Item = TypeVar("Item")
QUIET_SECONDS = 0.05  # between reports from checkpoints, so that short steps make none


class Cancelled(Exception):  # noqa: N818
    pass


def unwatched(_share: float) -> None:
    pass


@dataclass
class _Watch:
    progress: Progress
    share: float
    quiet: float
    since: float


_WATCH: ContextVar[_Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watched(progress: Progress, share: float = 0.0, quiet: float | None = None) -> Iterator[None]:
    """Within this, the checkpoints on this thread report `share` to `progress`, at least `quiet` seconds apart."""
    token = _WATCH.set(_Watch(progress, share, quiet or QUIET_SECONDS, perf_counter()))
    try:
        yield
    finally:
        _WATCH.reset(token)


def checkpoint() -> None:
    """A place deep in long work where it may wait, or be cancelled. No cache may be half written here."""
    if (watch := _WATCH.get()) and perf_counter() - watch.since >= watch.quiet:
        watch.progress(watch.share)
        watch.since = perf_counter()


def checked(items: Iterable[Item]) -> Iterator[Item]:
    """With a checkpoint before each."""
    for item in items:
        checkpoint()
        yield item
