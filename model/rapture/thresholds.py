"""Moving a threshold that the expert set wrongly, in the regularized method."""

from dataclasses import replace

import numpy as np

from ..data.table import Table
from ..events import Event, Kind
from ..rules.printer import print_premise
from ..rules.syntax import ORDERINGS, Not, Premise, Test, map_tests, tests_in
from ..words import brief, exact, fold
from .engine import Engine
from .findings import finding_values
from .id3 import round_between
from .network import finding_key
from .objective import Objective

MOVE_PRICE = 4.0  # nats
CUTS = 24


def _best_threshold(objective: Objective, engine: Engine, table: Table, test: Test) -> tuple[Test, float]:
    """The threshold with the least misfit, found coarsely and then finely, and by how much the misfit falls."""
    numbers = table.input(test.name).numbers()
    distinct, findings = np.unique(numbers[~np.isnan(numbers)]), objective.whole.findings.copy()
    trying = objective.whole._replace(findings=findings)
    best, least = test, objective.misfit(engine.cf)
    now, low, high = least, 0, len(distinct) - 2
    for _ in range(2 * (high >= 0)):
        places, chosen = np.unique(np.linspace(low, high, CUTS).astype(int)).tolist(), None
        for place in places:
            moved = replace(
                test, values=(exact(round_between(distinct[place].item(), distinct[place + 1].item(), test.op)),)
            )
            for literal, other in ((test, moved), (Not(test), Not(moved))):
                if node := engine.network.by_key.get(finding_key(literal)):
                    findings[node.index] = finding_values(other, objective.cases)
            if (misfit := trying.misfit(engine.cf)) < least - 1e-6:
                best, least, chosen = moved, misfit, place
        if chosen is None:
            break
        reach = (high - low) // (CUTS - 1) + 1
        low, high = max(chosen - reach, 0), min(chosen + reach, len(distinct) - 2)
    return best, now - least


def move_threshold(engine: Engine, objective: Objective, table: Table) -> tuple[Engine, list[Event]]:
    """Move one of the expert's thresholds, wherever it stands, if the cases clearly put it elsewhere."""
    network = engine.network
    best: tuple[float, Test, Test] | None = None
    # With a wrong threshold a rule has been weakened, so the expert's own CFs are tried as well.
    restored = Engine(network, objective.restored(engine.cf))
    now, start = objective.total(engine.cf), engine
    for test, users in _thresholds(engine).items():
        if (objective.free & objective.theirs)[users].all():
            for trial in (engine, restored):
                moved, fall = _best_threshold(objective, trial, table, test)
                gain = now - objective.total(trial.cf) + fall
                if fall and gain > (best[0] if best else MOVE_PRICE):
                    best, start = (gain, test, moved), trial
    if best is None:
        return engine, []
    gain, old, new = best

    def changed(test: Test) -> Premise:
        return replace(test, values=new.values) if replace(test, name=fold(test.name)) == old else test

    rules = [start.base.rules[i] for i in _thresholds(engine)[old]]
    base = start.base.replacing(
        {rule.id: replace(rule, premise=map_tests(rule.premise, changed)) for rule in rules if rule.premise}
    )
    text = f"Moved a threshold: {print_premise(old)} is now {print_premise(new)}, because the cases put the line there."
    return engine.rebuilt(base), [
        Event(Kind.MOVED, text, f"The loss fell by {brief(gain, 1)}.", tuple(rule.id for rule in rules))
    ]


def _thresholds(engine: Engine) -> dict[Test, list[int]]:
    """Each comparison with a number, and the rules that make it."""
    found: dict[Test, list[int]] = {}
    for index, rule in enumerate(engine.network.base.rules):
        for test in {replace(test, name=fold(test.name)) for test in tests_in(rule.premise) if test.op in ORDERINGS}:
            found.setdefault(test, []).append(index)
    return dict(sorted(found.items(), key=lambda item: repr(item[0])))
