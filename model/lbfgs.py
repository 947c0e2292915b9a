"""L-BFGS one step at a time, on immutable states, so that a descent can be watched, saved and resumed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Floats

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


@dataclass(frozen=True)
class Problem:
    evaluate: Callable[[Floats], tuple[float, Floats]]  # the value and its slope
    limit: Floats | float  # on the size of each coordinate
    first_step: float  # the most that a coordinate moves in the first step
    longest_step: float  # and in any other
    tolerance: float = 0.01  # a gain that counts as little, besides one part in 5,000

    def start(self, point: Floats) -> Search:
        return Search(point, *self.evaluate(point))

    def _direction(self, search: Search) -> Floats:
        movable = (np.abs(search.point) < self.limit) | (search.point * search.slope > 0)
        direction, terms = -search.slope * movable, []
        for move, change in reversed(search.memory):
            curvature = move @ change
            terms.append((move, change, curvature, weight := move @ direction / curvature))
            direction -= weight * change
        if terms:
            direction *= terms[0][2] / (terms[0][1] @ terms[0][1])
        for move, change, curvature, weight in reversed(terms):
            direction += (weight - change @ direction / curvature) * move
        direction *= movable
        longest = max(float(np.abs(direction).max(initial=0)), 1e-30)
        return np.asarray(direction * (min(self.longest_step / longest, 1) if terms else self.first_step / longest))

    def step(self, search: Search) -> Search:
        direction = self._direction(search)
        for _ in range(6 if direction @ search.slope < 0 else 0):
            point = np.minimum(np.maximum(search.point + direction, -self.limit), self.limit)
            value, slope = self.evaluate(point)
            if value < search.value:
                move, change = point - search.point, slope - search.slope
                memory = (*search.memory[1 - MEMORY :], (move, change)) if move @ change > 1e-12 else search.memory
                little = search.value - value < self.tolerance + abs(value) / 5000
                return Search(point, value, slope, memory, (search.slow + 1) * little)
            direction *= 0.3
        return search._replace(memory=(), slow=search.slow + 1 if search.memory else PATIENCE)

    def minimise(self, point: Floats, steps: int) -> Search:
        search = self.start(point)
        for _ in range(steps):
            if (search := self.step(search)).settled:
                break
        return search
