"""Keeping glibc from holding on to freed memory. Other C libraries are left alone."""

import ctypes
import platform

_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Each thread would get a heap of its own, where what one job has freed is of no use to the next."""
    if _LIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """The gaps that short-lived arrays leave between lasting ones would otherwise stay with the process."""
    if _LIBC:
        _LIBC.malloc_trim(0)
