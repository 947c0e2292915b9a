"""Keeping a long history within bounds.

A round runs from one contest, or one change of the rules, to the next. Plain epochs go first, and then whole rounds,
whose events pass to the next frame that stays. A frame that stays is whole, so training can go on from it.
"""

from dataclasses import replace
from itertools import chain, pairwise, starmap
from typing import Any

import numpy as np

from ..cascade.trainer import Phase
from ..events import Kind
from ..rapture.trainer import RaptureState
from .study import Frame

BUDGET = 24_000_000  # bytes
FEWEST = 100  # frames in which nothing happened but an epoch, however little of the budget is left for them
FEWEST_ROUNDS = 20  # likewise
_OVERHEAD = 1500  # bytes of a frame, apart from its arrays
_RULE = 500  # bytes of a rule in a network

Frames = tuple[Frame[Any], ...]


def _array_bytes(value: object) -> int:
    """Of an array, or of those within named tuples."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    return sum(map(_array_bytes, value)) if hasattr(value, "_fields") and isinstance(value, tuple) else 0


def _sizes(state: Any) -> tuple[int, int]:
    """The bytes of each frame like this one, and those that the frames of a round share."""
    if isinstance(state, RaptureState):
        return _OVERHEAD + state.model.cf.nbytes + _array_bytes(state.descent), _RULE * len(state.model.cf)
    weights = state.shape.weights.nbytes
    if state.phase == Phase.BACKPROP:
        return _OVERHEAD + weights + sum(unit.weights.nbytes for unit in state.shape.units), 0
    return _OVERHEAD + _array_bytes(state), 2 * weights


def _marks(frame: Frame[Any], following: Frame[Any]) -> bool:
    """Whether it has an event, or is the last before one or before another phase."""
    return bool(frame.state.events or following.state.events or frame.state.phase != following.state.phase)


def _begins_round(before: Frame[Any], frame: Frame[Any]) -> bool:
    if isinstance(frame.state, RaptureState):
        return any(event.structural for event in frame.state.events)
    return frame.state.contest is not None and before.state.contest is None


def _lasting(round_: Frames) -> bool:
    """Whether a run began or ended in it, or the user made an edit."""
    kinds = {event.kind for frame in round_ for event in frame.state.events}
    return not round_[0].state.epoch or bool(kinds & {Kind.EDITED, Kind.STOPPED})


def _fewer_rounds(frames: Frames, starts: list[int], most: int) -> Frames:
    """Each time, the round goes that leaves the shortest gap. The first and the latest few stay."""
    rounds = [frames[start:end] for start, end in pairwise([*starts, len(frames)])]
    spare = {round_[0] for round_ in rounds[1 : -max(most // 4, 1)] if not _lasting(round_)}
    for _ in range(min(len(rounds) - most, len(spare))):
        at = min(
            (index for index, round_ in enumerate(rounds) if round_[0] in spare),
            key=lambda index: rounds[index + 1][0].state.epoch - rounds[index - 1][-1].state.epoch,
        )
        gone = rounds.pop(at)
        heir, *rest = rounds[at]
        earlier = (*(dated for frame in gone for dated in frame.story), *heir.earlier)
        rounds[at] = (replace(heir, earlier=earlier), *rest)
        if heir in spare:
            spare.add(rounds[at][0])
    return tuple(chain.from_iterable(rounds))


def _fewer_epochs(frames: Frames, marks: list[bool], most: int) -> Frames:
    latest = len(frames) - most // 4
    step = 2 ** int(2 * frames[latest].state.epoch / most).bit_length()
    earlier = (frames[index] for index in range(1, latest) if marks[index] or frames[index].state.epoch % step == 0)
    return (frames[0], *earlier, *frames[latest:])


def thinned(frames: Frames) -> Frames:
    """Past the budget, earlier epochs and rounds are kept at even steps. Every event stays."""
    size, shared = max(_sizes(frame.state) for frame in frames[-3:])  # A run's last frame is smaller than the rest.
    if len(frames) * (size + shared) <= BUDGET:
        return frames
    marks = list(starmap(_marks, pairwise(frames)))
    starts = [
        0,
        *(at for at, marked in enumerate(marks) if at and marked and _begins_round(frames[at - 1], frames[at])),
    ]
    taken = marks.count(True) * size + len(starts) * shared
    most = max(len(starts) * (BUDGET - FEWEST * size) // max(taken, 1), FEWEST_ROUNDS)
    if len(starts) > most and len(fewer := _fewer_rounds(frames, starts, most)) < len(frames):
        return thinned(fewer)
    most = max((BUDGET - taken) // size, FEWEST)
    return frames if marks.count(False) <= most else _fewer_epochs(frames, marks, most)
