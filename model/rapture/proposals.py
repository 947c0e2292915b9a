"""The rules that ID3 proposes to the regularized method."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice
from math import log
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..rules.syntax import Gate, Not, Premise, Test, folded, tests_in
from .adding import Additions, conjunction
from .id3 import Candidate, information_gain
from .network import FINDING
from .prices import Prices

LONGEST = 3  # tests in a conjunction
MOST_SEEDS, MOST_KNOWN = 60, 6
ECHO = 0.72  # r² between two tests
WIDE = 1_500_000  # tests × cases × classes, past which conjunctions wait until single tests run out
_OPPOSITES = {">": "<=", "<=": ">", "<": ">=", ">=": "<", "=": "!=", "!=": "="}


class Opening(NamedTuple):
    """Where a trial starts."""

    cf: float
    fall: float  # in loss, as far as it can be told
    others: Floats | None = None  # how the other CFs move with this one


@dataclass(frozen=True, eq=False)
class Proposal:
    premise: Premise
    index: int  # of its class
    sign: int
    gain: float | None  # bits
    promise: float  # the fall in loss that the gain suggests, less the price
    runners_up: list[Candidate]
    opening: Opening | None = None  # where it is known beforehand


def conjunctions(new: Additions, weights: Floats, seed: Premise) -> Iterator[tuple[Premise, float]]:
    """Join the best further tests to `seed`. Gives all of them, and each pair, with its information gain."""
    values = {seed: new.tests.values(seed)}
    for _ in range(LONGEST - 1):
        more = next(new.tests.ranked(*(weights * np.min(list(values.values()), axis=0)), unequal=True), None)
        if more is not None:
            values[more.test] = new.tests.values(more.test)
    for size in range(2, len(values) + 1):
        for tests in combinations(values, size):
            p, n = weights @ np.min([values[test] for test in tests], axis=0)
            yield conjunction(list(tests)), information_gain(p, n, *weights.sum(axis=1))


def _echoes(new: Additions, premise: Premise, index: int) -> bool:
    """Whether a test of the same column already draws much the same line. A second would only share its penalty."""
    if isinstance(premise, Gate):
        return False
    outputs, test, values = new.engine.network.outputs, next(tests_in(premise)), new.tests.values(premise)
    for node in outputs if len(outputs) == 2 else outputs[index : index + 1]:
        for source in node.sources:
            if source.kind == FINDING and source.premise and next(tests_in(source.premise)).name == test.name:
                one, other = values - values.mean(), new.tests.values(source.premise)
                if (one @ other) ** 2 > ECHO * (one @ one) * (other @ (other - other.mean())):
                    return True
    return False


def _opposite(part: Premise) -> Premise:
    if not isinstance(part, Test):
        return part.part if isinstance(part, Not) else part
    return replace(part, op=_OPPOSITES.get(part.op, part.op)) if part.op else Not(part)


def _known_tests(new: Additions) -> list[Premise]:
    """The tests of the strongest rules and their opposites, unless most cases pass. Alone, they have no gain left."""
    premises = [rule.premise for rule in sorted(new.engine.base.rules, key=lambda rule: -abs(rule.cf)) if rule.premise]
    parts = (part for premise in premises for part in (premise.parts if isinstance(premise, Gate) else (premise,)))
    tests = dict.fromkeys(test for part in parts for test in (part, _opposite(part)))
    return list(islice((test for test in tests if new.tests.values(test).mean() < 0.6), MOST_KNOWN))


def _usable(new: Additions, proposals: Iterator[Proposal], most: int) -> list[Proposal]:
    allowed = (each for each in proposals if new.allowed(each.premise, new.terms[each.index]))
    return list(islice((each for each in allowed if not _echoes(new, each.premise, each.index)), most))


def propose(new: Additions, probabilities: Floats, prices: Prices, *, thorough: bool) -> list[Proposal]:
    """The most promising rules for and against each class, the best single test always among them.

    A case counts as missed as far as its class is doubted. `thorough` also starts conjunctions from tests that have
    no gain alone.
    """
    found, wide = [], len(new.tests) * len(new.truth) * len(new.terms) > WIDE
    more = new.tests.plain if thorough and not wide and len(new.tests) <= MOST_SEEDS else []
    if thorough and prices.alone and not wide:
        more = more + _known_tests(new)
    signs = 1 if prices.alone and len(new.terms) == 2 else 2  # A rule for one reads better than against the other.
    for index in range(len(new.terms)):
        own = new.truth == index
        missed, taken = own * (1 - probabilities[index]), ~own * probabilities[index]
        if missed.sum() + taken.sum() < prices.first / 2:
            continue
        for sign, weights in ((1, np.stack([missed, taken])), (-1, np.stack([taken, missed])))[:signs]:
            ranked = list(islice(new.tests.ranked(*weights, groups=True), 6))
            seeds = [each.test for each in ranked[: int(thorough) if wide else 4 if thorough else 2]] + more
            options = [(each.test, each.gain) for each in ranked]
            options += [option for seed in dict.fromkeys(seeds) for option in conjunctions(new, weights, seed)]
            nats, least = float(weights.sum()) * log(2) * 2, -prices.first / 2
            enough = (prices.first + prices.crowding + least) / nats  # No rule costs less.
            distinct = {folded(premise): (premise, gain) for premise, gain in options if gain > enough}.values()
            proposals = [
                Proposal(premise, index, sign, gain, gain * nats - prices.to_add(premise), ranked)
                for premise, gain in distinct
            ]
            proposals = sorted((each for each in proposals if each.promise > least), key=lambda each: -each.promise)
            simplest = _usable(new, (each for each in proposals if not isinstance(each.premise, Gate)), 1)
            found += simplest + _usable(new, (each for each in proposals if each not in simplest), 2)
    return found
