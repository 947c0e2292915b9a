"""Adding rules in the regularized method: ID3 proposes, and a rule is taken if the loss falls by its price."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from math import log

import numpy as np

from ..arrays import Floats
from ..events import Event, Kind
from ..lbfgs import Search
from ..rules.printer import print_link, print_premise
from ..rules.syntax import Gate, Not, Premise, Rule, folded
from ..words import brief, count
from .adding import NAMED_CASES, Additions, conjunction
from .engine import Engine
from .findings import finding_values
from .id3 import Candidate, information_gain
from .objective import Objective, penalty

LONGEST = 3  # tests in a conjunction
MOST_SEEDS = 60
WIDE = 1_500_000  # tests × cases × classes, past which conjunctions wait until single tests run out
_LOG_ODDS = np.array([0.5, 1, 2, 4, 8, 16, 32])  # that a new rule is tried at


@dataclass(frozen=True)
class Prices:
    """In nats."""

    first: float  # of a rule with one test
    further: float  # of each further test
    denial: float = 0.0  # of each `not`: experts mostly write about what is there

    def of(self, premise: Premise | None) -> float:
        parts = premise.parts if isinstance(premise, Gate) else (premise,)
        return self.first + self.further * (len(parts) - 1) + self.denial * sum(isinstance(p, Not) for p in parts)


@dataclass(frozen=True)
class Proposal:
    premise: Premise
    index: int  # of its class
    sign: int
    gain: float  # bits
    promise: float  # the fall in loss that the gain suggests, less the price
    runners_up: list[Candidate]


def _conjunctions(new: Additions, weights: Floats, seed: Premise) -> Iterator[tuple[Premise, float]]:
    """Join the best further tests to `seed`. Gives all of them, and each pair, with its information gain."""
    values = {seed: np.maximum(finding_values(seed, new.table), 0)}
    for _ in range(LONGEST - 1):
        more = next(new.tests.ranked(*(weights * np.min(list(values.values()), axis=0)), unequal=True), None)
        if more is not None:
            values[more.test] = np.maximum(finding_values(more.test, new.table), 0)
    for size in range(2, len(values) + 1):
        for tests in combinations(values, size):
            p, n = weights @ np.min([values[test] for test in tests], axis=0)
            yield conjunction(list(tests)), information_gain(p, n, *weights.sum(axis=1))


def propose(new: Additions, probabilities: Floats, prices: Prices, *, thorough: bool) -> list[Proposal]:
    """The most promising rule for and against each class. A case counts as missed as far as its class is doubted.

    `thorough` also starts conjunctions from tests that have no gain alone.
    """
    found, wide = [], len(new.tests) * len(new.truth) * len(new.terms) > WIDE
    for index, term in enumerate(new.terms):
        own = new.truth == index
        missed, taken = own * (1 - probabilities[index]), ~own * probabilities[index]
        if missed.sum() + taken.sum() < prices.first / 2:
            continue
        for sign, weights in ((1, np.stack([missed, taken])), (-1, np.stack([taken, missed]))):
            ranked = list(islice(new.tests.ranked(*weights), 6))
            seeds = [each.test for each in ranked[: int(thorough) if wide else 4 if thorough else 2]] + (
                new.tests.plain() if thorough and not wide and len(new.tests) <= MOST_SEEDS else []
            )
            options = [(each.test, each.gain) for each in ranked]
            options += [option for seed in dict.fromkeys(seeds) for option in _conjunctions(new, weights, seed)]
            options = list({folded(premise): (premise, gain) for premise, gain in options}.values())
            nats = float(weights.sum()) * log(2) * 2
            proposals = [
                Proposal(premise, index, sign, gain, gain * nats - prices.of(premise), ranked)
                for premise, gain in options
            ]
            best = sorted(
                (each for each in proposals if new.allowed(each.premise, term)), key=lambda each: -each.promise
            )
            single = [each for each in best if not isinstance(each.premise, Gate)][
                :1
            ]  # The simplest always gets a try.
            picks = single + [each for each in best if each not in single][:2]
            found += [each for each in picks if each.promise > -prices.first / 2]
    return sorted(found, key=lambda each: -each.promise)


def add_worthwhile(new: Additions, objective: Objective, proposals: list[Proposal], prices: Prices, bar: float) -> None:
    """Try each proposal with all CFs refitted. Take the best, and others that bring as much beside it as alone.

    `bar` is the total that they must improve on.
    """
    proposals = proposals[: 10 + len(new.terms)] if objective.costly else proposals
    trials = [Rule(f"trial {i}", each.premise, new.terms[each.index], 0.0) for i, each in enumerate(proposals)]
    engine = new.engine.rebuilt(new.base.adding(trials))
    wider = Objective.of(engine.network, new.table, objective.tuning, objective.expert)
    first, cf = len(new.engine.cf), engine.cf
    held, total = np.arange(len(cf)) >= first, bar
    epochs = 24 if bar < wider.total(cf) - 1 else 8  # Starting from afar takes longer.
    if wider.costly:  # Among many classes, one rule hardly moves the others.
        epochs = 0 if len(new.terms) > 10 else epochs // 2
    of = dict(enumerate(proposals, start=first))

    def refitted(place: int, start: float) -> Search:
        here = np.arange(len(cf)) == place
        return wider.refit(np.where(here, start, cf), epochs, held & ~here)

    opening = {}  # each proposal's best CF while no other moves, and what that brings beyond its price
    for place, proposal in of.items():
        settings = np.unique(np.minimum(_LOG_ODDS / objective.tuning.sharpness, 0.9)) * proposal.sign
        falls = -wider.sweep(cf, place, settings.tolist()) - penalty(settings, wider.stiffness[place])
        if falls.max() > (price := prices.of(proposal.premise)) / 4:
            opening[place] = float(settings[falls.argmax()]), float(falls.max()) - price / 2
    likely = sorted(opening, key=lambda place: -opening[place][1])[: 6 + len(new.terms)]
    alone = {place: refitted(place, opening[place][0]) for place in likely}
    falls_alone = {place: total - search.value for place, search in alone.items()}
    taken: dict[int, float] = {}
    for place in sorted(likely, key=lambda place: prices.of(of[place].premise) - falls_alone[place]):
        price = prices.of(of[place].premise)
        if falls_alone[place] > price and all(of[other].index != of[place].index for other in taken):
            search = refitted(place, alone[place].point[place]) if taken else alone[place]
            if (fall := total - search.value) > max(price, 0.8 * falls_alone[place]):
                cf, total, held[place], taken[place] = search.point, search.value, False, fall
    new.engine = Engine(new.engine.network, cf[:first])
    for place, fall in taken.items():
        rule = new.add(of[place].premise, new.terms[of[place].index], float(cf[place]))
        new.events.append(_told(new, rule, of[place], fall, prices.of(rule.premise), wider.fires([place])[0]))


def _told(new: Additions, rule: Rule, proposal: Proposal, fall: float, price: float, fires: np.ndarray) -> Event:
    name, own, chosen = new.engine.classes[proposal.index], new.truth == proposal.index, new.choice == proposal.index
    cases = np.flatnonzero(fires & (own & ~chosen if proposal.sign > 0 else chosen & ~own))
    were = "was" if len(cases) == 1 else "were"
    because = (
        f"{count(len(cases), f'{name} case')} {were} missed"
        if proposal.sign > 0
        else f"{count(len(cases), 'case')} {were} taken for {name}"
    )
    others = [(print_premise(each.test), each.gain) for each in proposal.runners_up if each.test != proposal.premise]
    return Event(
        Kind.ADDED,
        f"Added: {print_link(rule)} (CF {brief(rule.cf)}), because "
        f"{because if len(cases) else f'it makes close calls on {name} clearer'}.",
        f"The loss fell by {brief(fall, 1)}, and a rule of this length must bring {brief(price, 1)}.",
        (rule.id,),
        new.table.case_names(cases[:NAMED_CASES]),
        proposal.gain,
        tuple(others[:3]),
    )
