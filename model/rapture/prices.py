"""What a learned rule must bring to the regularized method, in nats of loss."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from math import log

from ..arrays import Floats
from ..rules.syntax import ORDERINGS, Gate, Not, Premise, Test, tests_in
from .objective import NOISE, Objective

FURTHER = 2.3  # nats for each further test of a rule, from no rules
SHARP = 3.5  # nats for a threshold that is the best of many, from no rules
SOFT = 0.3  # nats for a soft one, where the classes differ by degree
EARLY = 1.0  # nats for a soft threshold, before any other test is tried
READABLE = 26  # rules, besides two for each class; with few columns, two for each of those


def is_sharp(test: Test) -> bool:
    return test.op in ORDERINGS and not test.margin


class Search(Enum):
    """Each comes only when those before it find nothing. An early sharp threshold would stand in a soft one's way."""

    SOFT = auto()
    QUICK = auto()
    THOROUGH = auto()


@dataclass(frozen=True)
class Prices:
    first: float  # of a rule with one test
    further: float  # of each further test
    denial: float = 0.0  # of each `not`: experts mostly write about what is there
    threshold: float = 0.0  # of each comparison with a number
    sharpness: float = 0.0  # of a rule with any threshold that is not soft; half of it in a conjunction
    softness: float = 0.0  # of a rule with a soft one
    crowding: float = 0.0  # to be added to a long rule base, but not to stay in it
    value: float = 0.0  # of each further value in a set, besides half of `first`
    haste: float = 0.0  # on top of `further` while single tests still pay: an early conjunction stands in their way
    alone: bool = False  # whether revision started from no rules

    def during(self, search: Search) -> "Prices":
        if search is Search.SOFT:
            return replace(self, first=max(self.first, EARLY))
        return replace(self, further=self.further + self.haste) if search is Search.QUICK else self

    def of(self, premise: Premise | None) -> float:
        parts = premise.parts if isinstance(premise, Gate) else (premise,)
        tests = list(tests_in(premise))
        values, thresholds = sum(len(test.values[1:]) for test in tests), sum(map(is_sharp, tests))
        denials = sum(isinstance(part, Not) for part in parts)
        sharp = self.threshold * thresholds + self.sharpness * bool(thresholds) / min(len(parts), 2)
        length = self.further * (len(parts) - 1) + (min(self.first, 2) / 2 + self.value) * values
        return self.first + length + self.denial * denials + sharp + self.softness * any(t.margin for t in tests)

    def to_add(self, premise: Premise | None) -> float:
        return self.of(premise) + self.crowding


def prices_at(objective: Objective, cf: Floats, tests: int) -> Prices:
    """Beside an expert's rules, a test must stand out from all `tests`: less so, the more have been found.

    From no rules, many weak rules predict better than a few strong ones. They come cheap while the base is readable,
    and then must beat what the doubt that is left would give by chance.
    """
    classes, cases, search = len(objective.network.classes), len(objective.table), log(max(tests, 2))
    doubt = max(objective.misfit(cf) / classes - cases * NOISE * (classes - 1) / classes**2, 0)
    doubt /= doubt + 30
    slight = cases / 1000  # Among very many cases, countless rules are real but too slight to be worth reading.
    chance = max(0.3 + 5 * doubt, slight)
    if not (covered := min(sum(rule.premise is not None for rule in objective.expert.rules) / classes, 1)):
        cheap = max(0.04 + 0.6 * doubt, slight)
        readable = min(READABLE, 2 * len(objective.table.inputs)) + 2 * classes
        crowded = max((0.3 + 5 * doubt) * max(len(cf) / (60 + 2 * classes), 1), slight)
        crowding = (crowded - cheap) * (len(cf) >= readable)
        sharp = SHARP * min(cases / (8 * classes), 1) ** 2  # Very few cases offer few places for one.
        soft = SOFT if objective.tuning.soft else SHARP
        return Prices(
            cheap,
            max(FURTHER, slight / 4),
            sharpness=sharp,
            softness=soft,
            crowding=crowding,
            value=0.3,
            haste=3 * search,
            alone=True,
        )
    standing_out = max(search - log(max((~objective.theirs).sum() - 1, 1)), 2, slight)
    return Prices(chance + (standing_out - chance) * covered, 0.85 * search, 0.7)
