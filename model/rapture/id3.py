"""ID3's information gain: which test of one column best tells two sets of cases apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor, log10

import numpy as np

from ..arrays import Floats, Ints
from ..data.table import Column, Table
from ..rules.syntax import Not, Premise, RuleBase, Test, tests_in
from ..words import exact, fold
from .findings import finding_values


@dataclass(frozen=True)
class Candidate:
    test: Premise
    gain: float  # bits
    positives: float  # how many of the wanted cases pass
    negatives: float


def _information(part: Floats | float, rest: Floats | float) -> Floats:
    """The entropy of a two-way split of cases, times their number."""
    total, x, y = (np.maximum(each, 1e-12) for each in (part + rest, part, rest))
    return np.asarray(total * np.log2(total) - x * np.log2(x) - y * np.log2(y))


def information_gain(p: Floats, n: Floats, positives: int, negatives: int) -> Floats:
    """The gain of tests that `p` of the positive and `n` of the negative cases pass."""
    after = _information(p, n) + _information(positives - p, negatives - n)
    return (_information(positives, negatives) - after) / (positives + negatives)


def round_between(low: float, high: float) -> float:
    """A threshold t with low <= t < high, near the middle and with few digits."""
    middle, gap = (low + high) / 2, high - low
    for digits in range(-floor(log10(gap)) - 1, 17 - floor(log10(gap))):
        if low < (rounded := round(middle, digits)) < high and abs(rounded - middle) <= 0.4 * gap:
            return rounded
    return low


class Tests:
    """All the tests that a table offers and a rule base allows."""

    __test__ = False  # not a pytest class

    def __init__(self, table: Table, base: RuleBase) -> None:
        barred, bare = self.depends_on(table, base)
        columns = [column for column in table.inputs if fold(column.name) not in barred]
        answers = [c for c in columns if c.known.any() and (c.yes_no or fold(c.name) in bare)]
        self._answers: list[Premise] = [each for c in answers for each in (Test(c.name), Not(Test(c.name)))]
        self._answer_values = _stack([np.maximum(finding_values(t, table), 0) for t in self._answers], len(table))
        self._numeric = [column for column in columns if column.numeric and not column.yes_no]
        self._numbers = _stack([column.numbers() for column in self._numeric], len(table))
        self._order = np.argsort(self._numbers, axis=1, kind="stable")
        nominal = [column for column in columns if not column.numeric and not column.yes_no]
        self._values = [(column, value) for column in nominal for value in column.values or ()]
        sizes = [len(column.values or ()) for column in nominal]
        self._column_of = np.repeat(np.arange(len(nominal)), sizes)
        codes = [np.where(c.known, c.codes + end - size, len(self._values)) for c, size, end in _spans(nominal, sizes)]
        self._codes = np.ascontiguousarray(_stack(codes, len(table)).astype(np.intp).T)

    @staticmethod
    def depends_on(table: Table, base: RuleBase) -> tuple[set[str], set[str]]:
        """The columns that may not be tested, and the graded ones that the rules read as certainties."""
        barred = {*map(fold, [*base.setting("forbid"), *base.setting("classes")]), *base.concluded_names}
        bare = {fold(test.name) for rule in base.rules for test in tests_in(rule.premise) if not test.op}
        return barred & set(table.by_name), {
            name for name in bare & set(table.by_name) if not table.by_name[name].yes_no
        }

    def ranked(self, positives: Ints, negatives: Ints, *, unequal: bool = False) -> Iterator[Candidate]:
        """Tests that are commoner among the positive cases, the highest gain first. `unequal` adds `!=`."""
        total = len(positives), len(negatives)
        answered = [self._answer_values[:, rows].sum(axis=1) for rows in (positives, negatives)]
        bins = len(self._values)
        equal = [np.bincount(self._codes[rows].ravel(), minlength=bins + 1)[:bins] for rows in (positives, negatives)]
        other = [(np.bincount(self._column_of, each)[self._column_of] - each) * unequal for each in equal]
        *passing, cuts = self._thresholds(positives, negatives)
        p, n = (np.concatenate(counts) for counts in zip(answered, equal, other, passing, strict=True))
        gain = np.where(_commoner(p, n, *total), information_gain(p, n, *total), 0).round(12)
        for index in np.argsort(-gain, kind="stable").tolist():
            if gain[index] <= 0:
                return
            yield Candidate(self._test(index, cuts), float(gain[index]), float(p[index]), float(n[index]))

    def _test(self, index: int, cuts: Floats) -> Premise:
        if index < len(self._answers):
            return self._answers[index]
        index -= len(self._answers)
        if index < 2 * len(self._values):
            column, value = self._values[index % len(self._values)]
            return Test(column.name, "=" if index < len(self._values) else "!=", (value,))
        index -= 2 * len(self._values)
        above, place = divmod(index, len(self._numeric))
        return Test(self._numeric[place].name, ">" if above else "<=", (exact(round_between(*cuts[index].tolist())),))

    def _thresholds(self, positives: Ints, negatives: Ints) -> tuple[Floats, Floats, Floats]:
        """The best `<=` and then the best `>` of each numeric column: cases passing, and the numbers either side."""
        if not self._numeric or len(positives) + len(negatives) < 2:
            return np.empty(0), np.empty(0), np.empty((0, 2))
        side = np.zeros(self._numbers.shape[1], np.int8)
        side[positives], side[negatives] = 1, -1
        order = self._order[side[self._order] != 0].reshape(len(self._numeric), -1)
        numbers, sides = np.take_along_axis(self._numbers, order, axis=1), side[order]
        p, n = (np.cumsum((sides == wanted) & ~np.isnan(numbers), axis=1, dtype=float) for wanted in (1, -1))
        p, n = (np.concatenate([each[:, :-1], each[:, -1:] - each[:, :-1]]) for each in (p, n))
        # The best cut lies where the side changes or beside equal numbers, so most need no logarithm.
        rising = numbers[:, :-1] < numbers[:, 1:]
        plain = (sides[:, :-1] == sides[:, 1:]) & _shifted(rising, 1) & _shifted(rising, -1)
        cuts = np.tile(rising & ~plain, (2, 1)) & _commoner(p, n, len(positives), len(negatives))
        gain = np.zeros(p.shape)
        gain[cuts] = information_gain(p[cuts], n[cuts], len(positives), len(negatives))
        rows, best = np.arange(len(gain)), gain.argmax(axis=1)
        columns, usable = rows % len(numbers), cuts[rows, best]
        either_side = np.stack([numbers[columns, best], numbers[columns, best + 1]], axis=1)
        return p[rows, best] * usable, n[rows, best] * usable, either_side


def _shifted(rising: np.ndarray, by: int) -> np.ndarray:
    moved = np.roll(rising, by, axis=1)
    moved[:, 0 if by > 0 else -1] = False
    return moved


def _commoner(p: Floats, n: Floats, positives: int, negatives: int) -> np.ndarray:
    return np.asarray(p * negatives > n * positives)


def _spans(columns: list[Column], sizes: list[int]) -> Iterator[tuple[Column, int, int]]:
    return zip(columns, sizes, np.cumsum(sizes).tolist(), strict=True)


def _stack(rows: list[np.ndarray], cases: int) -> Floats:
    return np.array(rows, float).reshape(len(rows), cases)
