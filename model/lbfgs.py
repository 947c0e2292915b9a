"""L-BFGS one step at a time, on immutable states, so that a descent can be watched, saved and resumed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .compiled import kernel
from .progress import checkpoint

MEMORY = 8
PATIENCE = 3


class Search(NamedTuple):
    point: Floats
    value: float
    slope: Floats
    memory: tuple[tuple[Floats, Floats], ...] = ()  # recent moves, each with the change of slope along it
    slow: int = 0  # steps in a row that gained little

    @property
    def settled(self) -> bool:
        return self.slow >= PATIENCE


@kernel(inline=True, fast=True)
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for index in range(len(one)):
        total += one[index] * other[index]
    return total


@kernel(inline=True, fast=True)
def _add(to: Floats, factor: float, other: Floats) -> None:
    for index in range(len(to)):
        to[index] += factor * other[index]


@kernel(fast=True)
def _direction(point: Floats, slope: Floats, limit: Floats, memory: Floats, longest: float) -> Floats:
    """The two-loop recursion, for the coordinates that are not pressed against their limit."""
    direction, movable, weights = np.empty(len(point)), np.empty(len(point)), np.empty(len(memory))
    for index in range(len(point)):
        movable[index] = abs(point[index]) < limit[index] or point[index] * slope[index] > 0
        direction[index] = -slope[index] * movable[index]
    for age in range(len(memory) - 1, -1, -1):
        move, change = memory[age, 0], memory[age, 1]
        weights[age] = _dot(move, direction) / _dot(move, change)
        _add(direction, -weights[age], change)
    scale = _dot(memory[-1, 0], memory[-1, 1]) / _dot(memory[-1, 1], memory[-1, 1]) if len(memory) else 1.0
    for index in range(len(point)):
        direction[index] *= scale
    for age in range(len(memory)):
        move, change = memory[age, 0], memory[age, 1]
        _add(direction, weights[age] - _dot(change, direction) / _dot(move, change), move)
    size = 1e-30
    for index in range(len(point)):
        size = max(size, abs(direction[index] * movable[index]))
    for index in range(len(point)):
        direction[index] *= movable[index] * (min(longest / size, 1.0) if len(memory) else longest / size)
    return direction


@dataclass(frozen=True)
class Problem:
    evaluate: Callable[[Floats], tuple[float, Floats]]  # the value and its slope
    limit: Floats  # on the size of each coordinate
    first_step: float  # the most that a coordinate moves in the first step
    longest_step: float  # and in any other
    tolerance: float = 0.01  # a gain that counts as little, besides one part in 5,000

    def start(self, point: Floats) -> Search:
        return Search(point, *self.evaluate(point))

    def step(self, search: Search) -> Search:
        checkpoint()
        memory = np.array(search.memory).reshape(len(search.memory), 2, len(search.point))
        longest = self.longest_step if search.memory else self.first_step
        direction = _direction(search.point, search.slope, self.limit, memory, longest)
        for _ in range(6 if direction @ search.slope < 0 else 0):
            point = np.minimum(np.maximum(search.point + direction, -self.limit), self.limit)
            value, slope = self.evaluate(point)
            if value < search.value:
                move, change = point - search.point, slope - search.slope
                kept = (*search.memory[1 - MEMORY :], (move, change)) if move @ change > 1e-12 else search.memory
                little = search.value - value < self.tolerance + abs(value) / 5000
                return Search(point, value, slope, kept, (search.slow + 1) * little)
            direction *= 0.3
        return search._replace(memory=(), slow=search.slow + 1 if search.memory else PATIENCE)

    def minimise(self, point: Floats, steps: int) -> Search:
        search = self.start(point)
        for _ in range(steps):
            if (search := self.step(search)).settled:
                break
        return search
