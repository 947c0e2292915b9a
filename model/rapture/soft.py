"""The soft thresholds that a table offers, for classes that differ by degree."""

from collections.abc import Iterable, Iterator
from math import floor, log10

import numpy as np

from ..data.table import Column, Table
from ..progress import checked
from ..rules.syntax import Test
from ..words import exact
from .findings import finding_values

SPANS = ((0.01, 0.99), (0.01, 0.5), (0.5, 0.99), (0.25, 0.75))  # shares of a column's cases
STIFFNESS = 15.0  # of the CF of a threshold that spans its column
FEW = 300  # cases, below which it is held more firmly


def _offered(column: Column) -> Iterator[Test]:
    numbers = column.numbers()[column.known]
    if len(np.unique(numbers)) < 3:
        return
    for span, (low, high) in zip(SPANS, np.quantile(numbers, SPANS).tolist(), strict=True):
        if 1e-100 < (margin := (high - low) / 2) < 1e100:
            digits = -floor(log10(margin / 3))
            middle, margin = (exact(round(each, digits) + 0.0) for each in (low + margin, margin))
            # A missing cell gives 0 either way, so only there do the two directions differ.
            for op in "><" if span == SPANS[0] and not column.known.all() else ">" if span[1] > 0.5 else "<":
                yield Test(column.name, op, (middle,), margin)


def soft_stiffness(tests: Iterable[Test], table: Table) -> list[float]:
    """Of learned rules on these tests. A steeper threshold is held more firmly."""
    tests = list(tests)
    spreads = {name: float(np.nanstd(table.input(name).numbers())) for name in {test.name for test in tests}}
    firm = STIFFNESS * max(FEW / len(table), 1)
    return [firm * min(max(2.3 * spreads[test.name] / float(test.margin), 1), 4) for test in tests]


class SoftTests:
    def __init__(self, table: Table, columns: Iterable[Column]) -> None:
        self.tests = list(dict.fromkeys(test for column in checked(list(columns)) for test in _offered(column)))
        self.stiffness = np.array(soft_stiffness(self.tests, table))
        self.values = np.empty((len(self.tests), len(table)), np.float32)
        for row, test in zip(self.values, checked(self.tests), strict=True):
            row[:] = finding_values(test, table)
