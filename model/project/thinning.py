"""Keeping a long history within bounds."""

from itertools import pairwise, starmap
from typing import Any

import numpy as np

from ..rapture.trainer import RaptureState
from .study import Frame

BUDGET = 24_000_000  # bytes
FEWEST = 100  # frames in which nothing happened but an epoch, however little of the budget is left for them
_OVERHEAD = 1500  # bytes of a frame, apart from its arrays


def _array_bytes(value: object) -> int:
    """Of an array, or of those within named tuples."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    return sum(map(_array_bytes, value)) if hasattr(value, "_fields") and isinstance(value, tuple) else 0


def _size(state: Any) -> int:
    parts = (state.model.cf, state.descent) if isinstance(state, RaptureState) else (state,)
    return _OVERHEAD + sum(map(_array_bytes, parts))


def _marks(frame: Frame[Any], following: Frame[Any]) -> bool:
    """Whether it has an event, or is the last before one or before another phase."""
    return bool(frame.state.events or following.state.events or frame.state.phase != following.state.phase)


def thinned(frames: tuple[Frame[Any], ...]) -> tuple[Frame[Any], ...]:
    """Past the budget, earlier epochs are kept at even steps. The first, the latest and all around events stay."""
    room = BUDGET // _size(frames[-1].state)
    if len(frames) <= room:
        return frames
    marks = list(starmap(_marks, pairwise(frames)))
    if marks.count(False) <= (most := max(room - marks.count(True), FEWEST)):
        return frames
    latest = len(frames) - most // 4
    step = 2 ** int(2 * frames[latest].state.epoch / most).bit_length()
    earlier = (frames[index] for index in range(1, latest) if marks[index] or frames[index].state.epoch % step == 0)
    return (frames[0], *earlier, *frames[latest:])
