"""From no rules: how the classes differ. A short race tells sharp rules, soft thresholds and many findings apart."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.blurring import discrete
from ..data.table import Table
from ..progress import checked
from ..rules.syntax import ids_after, tests_in
from ..scoring import softmax
from .adding import Additions
from .engine import Engine
from .id3 import Tests
from .objective import Objective, Tuning
from .prices import Prices, is_sharp
from .proposals import propose
from .soft_proposals import propose_soft
from .trials import add_worthwhile

ROUNDS, EPOCHS = 6, 15
MOST_RULES = 90  # A round adds about one for each class.
PRICES = Prices(2.0, 2.0, threshold=3.0, value=0.3, alone=True)  # about what it takes to name a test
CLEARLY = 0.92  # Soft thresholds predict better unless sharp ones cost less than this share.
CASES_A_TEST = 7
FEW_EACH = 60  # cases of a class, up to which they may be mixed
AS_GOOD = 1.1  # the share of the rules' cost below which naive Bayes shows that each finding counts by itself
MIXED = 0.4  # the share of categories that copies then take from other cases of their class
PRIOR = 0.2  # cases
EXACT = 6.0  # nats that sharp ones, which are easier to read, may cost more if they get every case right


class _Finish(NamedTuple):
    cost: float  # the loss and the price of the rules
    bare: float  # without the penalty on CFs
    exact: bool  # whether a few tests get every case right


def _raced(objective: Objective, tests: Tests, *, soft: bool) -> _Finish:
    """After a few rounds of adding."""
    cf, others = objective.network.cf, any(map(discrete, objective.table.inputs))
    for left in range(min(max(MOST_RULES // len(objective.network.classes), 2), ROUNDS), -1, -1):
        found = objective.refit(cf, EPOCHS)
        engine = Engine(objective.network, found.point)
        new = Additions(engine, objective.table, tests, ids_after(objective.network.base.by_id))
        probabilities = softmax(objective.tuning.sharpness * new.scores)
        for thorough in (False, True)[: bool(left) * (1 if soft else 2)]:
            if new.rules:
                break
            proposals = propose(new, probabilities, PRICES, thorough=thorough) if others or not soft else []
            if soft:
                proposals = [each for each in proposals if not any(map(is_sharp, tests_in(each.premise)))]
                proposals += propose_soft(new, objective, probabilities, PRICES)
            add_worthwhile(new, objective, proposals, PRICES, found.value)
        if not new.rules:
            break
        objective = replace(objective, network=engine.rebuilt(new.base).network)
        cf = objective.network.cf
    premises = [rule.premise for rule in objective.network.base.rules]
    price, length = sum(map(PRICES.of, premises)), sum(1 for premise in premises for _ in tests_in(premise))
    exact = bool((new.choice == new.truth).all()) and length * CASES_A_TEST <= len(new.truth)
    return _Finish(found.value + price, objective.misfit(found.point) + price, exact)


def _independent(table: Table, noise: float) -> float:
    """The leave-one-out loss of naive Bayes, in which each category counts by itself."""
    truth = table.truth(table.classes)
    own = np.arange(len(table.classes))[:, None] == truth
    scores = np.log(own.sum(axis=1, keepdims=True) - own + PRIOR)
    for column in checked(filter(discrete, table.inputs)):
        values, codes = np.unique(column.cells, return_inverse=True)
        counts = np.zeros((len(own), len(values)))
        np.add.at(counts, (truth, codes), 1)
        scores += np.log((counts[:, codes] - own + PRIOR) / (counts.sum(axis=1)[:, None] - own + PRIOR * len(values)))
    return float(-np.log((1 - noise) * softmax(scores)[own] + noise / len(own)).sum())


def raced(objective: Objective, cases: int) -> Tuning:
    """`objective` may have only some of the `cases`."""
    table, tuning = objective.table, objective.tuning
    tests = Tests(table, objective.network.base)
    mixable = cases <= FEW_EACH * len(table.classes) and cases == len(table) and any(map(discrete, table.inputs))
    if not (tests.soft.tests or mixable):
        return tuning
    sharp = _raced(objective, tests, soft=False)
    soft = _raced(objective, tests, soft=True) if tests.soft.tests else sharp
    by_degree = soft is not sharp and sharp.cost > (soft.cost + EXACT if sharp.exact else CLEARLY * soft.cost)
    mixed = mixable and not sharp.exact and _independent(table, tuning.noise) < AS_GOOD * min(sharp.bare, soft.bare)
    return tuning._replace(soft=by_degree, blur=MIXED * mixed, in_class=mixed)
