"""How long work reports its progress and is told to stop."""

from collections.abc import Callable

# Called with the share done. It may raise Cancelled.
Progress = Callable[[float], None]


class Cancelled(Exception):  # noqa: N818
    pass


def unwatched(_share: float) -> None:
    pass
