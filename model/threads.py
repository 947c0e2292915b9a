"""Keeping the BLAS library to one thread while a learner trains.

Its products are small, and on a busy machine its threads spend many times as long waiting for each other.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_lock, _limit = Lock(), ExitStack()
_users: list[None] = []


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last thread to leave lifts it."""
    with _lock:
        if not _users:
            _limit.enter_context(_blas().limit(limits=1))
        _users.append(None)
    try:
        yield
    finally:
        with _lock:
            _users.pop()
            if not _users:
                _limit.close()
