"""The soft thresholds that a table offers, for classes that differ by degree."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import floor, log10

import numpy as np

from ..arrays import Floats
from ..data.table import Column, Table
from ..progress import checked
from ..rules.syntax import Test
from ..words import exact
from .findings import finding_values

SHARES = np.array([0.01, 0.25, 0.5, 0.75, 0.99])  # of a column's cases
SPANS = ((0, 4, ">"), (0, 2, "<"), (2, 4, ">"), (1, 3, ">"))  # from one of those to another
STIFFNESS = 15.0  # of the CF of a threshold that spans its column
FEW = 300  # cases, below which it is held more firmly


def _offered(column: Column, numbers: Floats) -> Iterator[Test]:
    """`numbers` are its known cells in order."""
    if np.count_nonzero(numbers[1:] != numbers[:-1]) < 2:
        return
    marks = np.interp(SHARES * (len(numbers) - 1), np.arange(len(numbers)), numbers).tolist()
    # A missing cell gives 0 either way, so only where there is one do the two directions differ.
    for low, high, op in SPANS + ((0, 4, "<"),) * (len(numbers) < len(column.cells)):
        if 1e-100 < (margin := (marks[high] - marks[low]) / 2) < 1e100:
            digits = -floor(log10(margin / 3))
            middle, rounded = (exact(round(each, digits) + 0.0) for each in (marks[low] + margin, margin))
            yield Test(column.name, op, (middle,), rounded)


def _spread(numbers: Floats) -> float:
    return float(numbers.clip(-1e100, 1e100).std()) if numbers.size else 0.0


def _stiffness(test: Test, spread: float, cases: int) -> float:
    """A steeper threshold is held more firmly. One that spans a column reaches 2.3 standard deviations each way."""
    return STIFFNESS * max(FEW / cases, 1) * min(max(2.3 * spread / float(test.margin), 1), 4)


def soft_stiffness(tests: Sequence[Test], table: Table) -> list[float]:
    """Of learned rules on these tests."""
    columns = {name: table.input(name).numbers() for name in {test.name for test in tests}}
    spreads = {name: _spread(numbers[~np.isnan(numbers)]) for name, numbers in columns.items()}
    return [_stiffness(test, spreads[test.name], len(table)) for test in tests]


class SoftTests:
    def __init__(self, table: Table, columns: Sequence[Column]) -> None:
        self._table, held = table, dict[Test, float]()
        for column in checked(columns):
            numbers = np.sort(column.numbers()[column.known])
            spread = _spread(numbers)
            held |= {test: _stiffness(test, spread, len(table)) for test in _offered(column, numbers)}
        self.tests, self.stiffness = list(held), np.array(list(held.values()))

    @cached_property
    def values(self) -> Floats:
        """Tests × cases."""
        values = np.empty((len(self.tests), len(self._table)), np.float32)
        for row, test in zip(values, checked(self.tests), strict=True):
            row[:] = finding_values(test, self._table)
        return values
