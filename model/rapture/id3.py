"""ID3's information gain: which test of one column best tells two sets of cases apart.

The sets are given as a weight for each case, so that a case can be partly missed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import floor, isclose, log2, log10

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..compiled import kernel
from ..data.table import Table
from ..progress import checkpoint
from ..rules.syntax import Not, Premise, RuleBase, Test, tests_in
from ..words import exact, fold
from .findings import finding_values
from .soft import SoftTests

KNOWN_VALUES = 2_000_000  # tests × cases
MOST_VALUES = 5  # in a test with `in`
FINENESS = 128  # A cut is tried each time that this part of either set has gone by.


@dataclass(frozen=True)
class Candidate:
    test: Premise
    gain: float  # bits
    positives: float  # how much of the wanted cases passes
    negatives: float


@kernel(inline=True)
def _information(part: float, rest: float) -> float:
    """The entropy of a two-way split of cases, times their number."""
    if part <= 1e-12 or rest <= 1e-12:
        return 0.0
    return (part + rest) * log2(part + rest) - part * log2(part) - rest * log2(rest)


@kernel()
def information_gain(p: float, n: float, positives: float, negatives: float) -> float:
    """The gain of a test that `p` of the positives and `n` of the negatives pass, or 0 if it favours the negatives."""
    if p * negatives <= n * positives * (1 + 1e-12):
        return 0.0
    after = _information(p, n) + _information(positives - p, negatives - n)
    return (_information(positives, negatives) - after) / (positives + negatives)


@kernel(inline=True)
def _gain_above(best: float, p: float, n: float, positives: float, negatives: float) -> float:
    """The gain, or 0 if it cannot beat `best`. φ² / ln 2 bounds it, and needs no logarithm."""
    lead, spread = p * negatives - n * positives, positives * negatives * (p + n) * (positives + negatives - p - n)
    return information_gain(p, n, positives, negatives) if lead > 0 and 1.4427 * lead**2 > best * spread else 0.0


@kernel()
def _gains(passing: Floats, positives: float, negatives: float) -> Floats:
    return np.array([information_gain(p, n, positives, negatives) for p, n in passing])


@kernel()
def _tally(codes: Ints, bins: int, weights: Floats) -> Floats:
    """The weight of both sets in each bin. `codes` is cases × columns, and `weights` cases × 2."""
    passing = np.zeros((bins + 1, 2))
    for case in range(len(codes)):
        for side in range(2):
            if weights[case, side]:
                for code in codes[case]:
                    passing[code, side] += weights[case, side]
    return passing[:bins]


@kernel()
def _best_cuts(numbers: Floats, order: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's best `<=` and best `>`: the weights that pass, and the numbers on either side of the cut.

    Each row of `numbers` is sorted, with the missing ones last, and `order` has their cases.
    """
    passing, sides = np.zeros((len(order), 2, 2)), np.zeros((len(order), 2, 2))
    positives, negatives = weights[:, 0].sum(), weights[:, 1].sum()
    best = np.zeros((len(order), 2))
    for column in range(len(order)):
        known, known_p, known_n = len(weights), positives, negatives
        while known and np.isnan(numbers[column, known - 1]):
            known -= 1
            known_p, known_n = known_p - weights[order[column, known], 0], known_n - weights[order[column, known], 1]
        p = n = tried_p = tried_n = 0.0
        below, due = np.nan, False
        for place in range(known):
            case, number = order[column, place], numbers[column, place]
            more_p, more_n = weights[case, 0], weights[case, 1]
            if more_p + more_n == 0:
                continue
            moves = ((p + more_p - tried_p) * FINENESS > positives) | ((n + more_n - tried_n) * FINENESS > negatives)
            if (number > below) & (due | moves | (tried_p + tried_n == 0)):
                tried_p, tried_n = p, n
                for above in range(2):
                    a, b = (known_p - p, known_n - n) if above else (p, n)
                    gain = _gain_above(best[column, above], a, b, positives, negatives)
                    if gain > best[column, above]:
                        best[column, above] = gain
                        passing[column, above, 0], passing[column, above, 1] = a, b
                        sides[column, above, 0], sides[column, above, 1] = below, number
            p, n, below, due = p + more_p, n + more_n, number, moves
    return passing.reshape(-1, 2), sides.reshape(-1, 2)


@kernel()
def _best_groups(equal: Floats, ends: Ints, positives: float, negatives: float) -> tuple[Floats, Mask]:
    """Each column's best set of values, from the weights of each value: the weights that pass, and its members."""
    passing, members = np.zeros((len(ends), 2)), np.zeros(len(equal), np.bool_)
    chosen, start = np.zeros(MOST_VALUES, np.intp), 0
    taken = np.zeros(len(equal), np.bool_)
    for column in range(len(ends)):
        end, best, p, n = ends[column], 0.0, 0.0, 0.0
        for size in range(min(MOST_VALUES, (end - start) // 2)):
            most = 0.0
            for value in range(start, end):
                lead = equal[value, 0] * negatives - equal[value, 1] * positives
                lead /= equal[value, 0] + equal[value, 1] + (positives + negatives) / (end - start)
                if lead > most and not taken[value]:
                    most, chosen[size] = lead, value
            if not most:
                break
            taken[chosen[size]] = True
            p, n = p + equal[chosen[size], 0], n + equal[chosen[size], 1]
            gain = information_gain(p, n, positives, negatives)
            if gain > best * 1.15:
                best = gain
                for place in range(size + 1 if size else 0):
                    members[chosen[place]], passing[column, 0], passing[column, 1] = True, p, n
        start = end
    return passing, members


def round_between(low: float, high: float, op: str = ">") -> float:
    """A threshold at which `op` tells the two apart, near the middle and with few digits."""
    middle, gap, end = (low + high) / 2, high - low, low if op in (">", "<=") else high
    places = max(len(exact(each).partition(".")[2]) for each in (low, high))
    if isclose(gap, 10.0**-places):  # Nothing that was measured so finely lies between them.
        return end
    for digits in range(-floor(log10(gap)) - 2, 17 - floor(log10(gap))):
        if low < (rounded := round(middle, digits)) < high and abs(rounded - middle) <= 0.45 * gap:
            return rounded
    return end


class Tests:
    """All the tests that a table offers and a rule base allows."""

    __test__ = False  # not a pytest class

    def __init__(self, table: Table, base: RuleBase) -> None:
        barred, bare = self.depends_on(table, base)
        self._table, self._known = table, dict[Premise, Floats]()
        columns = [column for column in table.inputs if fold(column.name) not in barred and column.known.any()]
        answers = [Test(column.name) for column in columns if column.yes_no or fold(column.name) in bare]
        self._answers: list[Premise] = [each for test in answers for each in (test, Not(test))]
        self._answer_values = _stack([np.maximum(finding_values(each, table), 0) for each in self._answers], len(table))
        self.numeric = [column for column in columns if column.numeric and not column.yes_no]
        numbers = _stack([column.numbers() for column in self.numeric], len(table))
        self._order = np.argsort(numbers, axis=1, kind="stable").astype(np.uint32)
        self._numbers = np.take_along_axis(numbers, self._order, axis=1)
        nominal = [column for column in columns if not column.numeric and not column.yes_no]
        self._values = [(column, value) for column in nominal for value in column.values or ()]
        sizes = np.array([len(column.values or ()) for column in nominal], np.intp)
        self._column_of = np.repeat(np.arange(len(nominal)), sizes)
        self._ends = np.cumsum(sizes)
        starts = self._ends - sizes
        codes = [
            np.where(c.known, c.codes + start, len(self._values)) for c, start in zip(nominal, starts, strict=True)
        ]
        self._codes = np.ascontiguousarray(_stack(codes, len(table)).T, np.uint32)

    @staticmethod
    def depends_on(table: Table, base: RuleBase) -> tuple[set[str], set[str]]:
        """The columns that may not be tested, and the graded ones that the rules read as certainties."""
        barred = {*map(fold, base.setting("forbid")), *base.concluded_names}
        bare = {fold(test.name) for rule in base.rules for test in tests_in(rule.premise) if not test.op}
        names = set(table.by_name)
        return barred & names, {name for name in bare & names if not table.by_name[name].yes_no}

    def __len__(self) -> int:
        """About how many different tests there are."""
        return len(self._answers) + len(self._values) + 4 * len(self.numeric)

    def values(self, test: Premise) -> Floats:
        """How far each case passes. Searches ask for the same few tests again and again."""
        if len(self._known) * len(self._table) > KNOWN_VALUES:
            self._known.clear()
        if test not in self._known:
            self._known[test] = np.maximum(finding_values(test, self._table), 0)
        return self._known[test]

    @cached_property
    def plain(self) -> list[Premise]:
        """A test of each answer and value, and of each numeric column at its median."""
        medians = [(column.name, exact(float(f"{np.nanmedian(column.cells):.3g}"))) for column in self.numeric]
        tests = [Test(name, op, (median,)) for name, median in medians for op in ("<=", ">")]
        return [*self._answers, *(Test(column.name, "=", (value,)) for column, value in self._values), *tests]

    @cached_property
    def soft(self) -> SoftTests:
        return SoftTests(self._table, self.numeric)

    def ranked(
        self, positives: Floats, negatives: Floats, *, unequal: bool = False, groups: bool = False
    ) -> Iterator[Candidate]:
        """Tests that are commoner among the positives, the highest gain first. `unequal` adds `!=`, `groups` `in`."""
        checkpoint()
        weights = np.stack([positives, negatives], axis=1).astype(float)
        equal = _tally(self._codes, len(self._values), weights)
        other = np.zeros_like(equal)
        if unequal and len(equal):
            other = np.stack([np.bincount(self._column_of, each)[self._column_of] - each for each in equal.T], axis=1)
        beside, sides = _best_cuts(self._numbers, self._order, weights)
        totals = weights.sum(axis=0)
        among, members = _best_groups(equal, self._ends[: None if groups else 0], *totals)
        passing = np.concatenate([self._answer_values @ weights, equal, other, beside, among])
        gains = _gains(passing, *totals).round(12) if len(passing) else np.empty(0)
        for index in np.argsort(-gains, kind="stable").tolist():
            if gains[index] <= 0:
                return
            yield Candidate(self._test(index, sides, members), float(gains[index]), *passing[index].tolist())

    def _test(self, index: int, sides: Floats, members: Mask) -> Premise:
        if index < len(self._answers):
            return self._answers[index]
        index -= len(self._answers)
        if index < 2 * len(self._values):
            column, value = self._values[index % len(self._values)]
            return Test(column.name, "=" if index < len(self._values) else "!=", (value,))
        index -= 2 * len(self._values)
        if index >= len(sides):
            chosen = [
                self._values[value] for value in np.flatnonzero(members & (self._column_of == index - len(sides)))
            ]
            return Test(chosen[0][0].name, "in", tuple(value for _, value in chosen))
        threshold = exact(round_between(*sides[index].tolist()))
        return Test(self.numeric[index // 2].name, ">" if index % 2 else "<=", (threshold,))


def _stack(rows: list[Floats] | list[Ints], cases: int) -> Floats:
    return np.array(rows, float).reshape(len(rows), cases)
