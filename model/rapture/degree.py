"""From no rules: whether the classes differ by degree, or at sharp thresholds. A short race between the two tells."""

from dataclasses import replace

from ..rules.syntax import ids_after
from ..scoring import softmax
from .adding import Additions
from .engine import Engine
from .id3 import Tests
from .objective import Objective
from .prices import Prices, sharp_thresholds
from .proposals import propose
from .soft_proposals import propose_soft
from .trials import add_worthwhile

ROUNDS, EPOCHS = 6, 15
PRICES = Prices(2.0, 2.0, threshold=3.0, value=0.3, alone=True)  # about what it takes to name a test
CLEARLY = 0.92  # Soft thresholds predict better unless sharp ones cost less than this share.
EXACT = 6.0  # nats that sharp ones, which are easier to read, may cost more if they get every case right


def _raced(objective: Objective, tests: Tests, *, soft: bool) -> tuple[float, bool]:
    """The loss after a few rounds of adding, with the price of the rules, and whether every case is right."""
    cf = objective.network.cf
    for left in range(ROUNDS, -1, -1):
        found = objective.refit(cf, EPOCHS)
        engine = Engine(objective.network, found.point)
        new = Additions(engine, objective.table, tests, ids_after(objective.network.base.by_id))
        if left:
            probabilities = softmax(objective.tuning.sharpness * new.scores)
            proposals = propose(new, probabilities, PRICES, thorough=False)
            if soft:
                proposals = [each for each in proposals if not sharp_thresholds(each.premise)]
                proposals += propose_soft(new, objective, probabilities, PRICES)
            add_worthwhile(new, objective, proposals, PRICES, found.value)
        if not new.rules:
            break
        objective = replace(objective, network=engine.rebuilt(new.base).network)
        cf = objective.network.cf
    price = sum(PRICES.of(rule.premise) for rule in objective.network.base.rules)
    return found.value + price, bool((new.choice == new.truth).all())


def by_degree(objective: Objective) -> bool:
    tests = Tests(objective.table, objective.network.base)
    if not tests.soft.tests:
        return False
    (soft, _), (sharp, exact) = (_raced(objective, tests, soft=soft) for soft in (True, False))
    return sharp > (soft + EXACT if exact else CLEARLY * soft)
