"""What each rule, and each change, does to the cases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..data.table import Table
from ..progress import Progress, checked, unwatched
from ..rules.changes import Change, revert_changes
from ..rules.syntax import RuleBase
from . import kernels
from .engine import Engine
from .network import NOT, Node
from .rescoring import Reach, reach_of, rescored

SWEEP = np.linspace(-1, 1, 101).round(2)
_VALUES_AT_ONCE = 8_000_000


@dataclass(frozen=True)
class RuleUse:
    fires: Ints  # the rows that it fires on
    right: float  # the share of those whose class it speaks for
    accuracy_without: float


def _leanings(engine: Engine) -> dict[Node, Floats]:
    """For each node and class, whether more of the node speaks for (above 0) or against the class."""
    network = engine.network
    leaning: dict[Node, Floats] = {node: np.zeros(len(engine.classes)) for node in network.nodes}
    for node in checked(reversed(network.nodes)):
        if node in network.outputs:
            leaning[node] = np.eye(len(engine.classes))[network.outputs.index(node)]
        weights = engine.cf[node.rules] if node.rules else [-1 if node.kind == NOT else 1] * len(node.sources)
        for source, weight in zip(node.sources, weights, strict=True):
            leaning[source] = leaning[source] + weight * leaning[node]
    return leaning


class Effects:
    """Re-evaluates a rule base on labelled cases with one CF changed. Only the cases that it fires on can change.

    On a large table each change of conclusion costs a whole pass, so ask about the rules of one term together.
    """

    def __init__(self, engine: Engine, table: Table) -> None:
        self.engine, self.table = engine, table
        self.truth, self.right = table.truth(engine.classes), rescored(engine, table).right
        self._reach: Reach | None = None

    @cached_property
    def _values(self) -> Floats | None:
        fit = len(self.engine.network.nodes) * len(self.table) <= _VALUES_AT_ONCE
        return self.engine.values(self.table) if fit else None

    def _reach_of(self, rule: int) -> Reach:
        term = self.engine.network.conclusions[rule]
        if self._reach is None:
            self._reach = reach_of(self.engine, self.table, term)
        elif self._reach.term is not term:
            self._reach = Reach(self.engine, self.table, term, self._values)
        return self._reach

    def fires(self, rule: int) -> Ints:
        return np.flatnonzero(self._reach_of(rule).premise(rule) > self.engine.network.wiring.threshold)

    def accuracies(self, rule: int, settings: Floats = SWEEP, fires: Ints | None = None) -> Floats:
        """The accuracy with `rule` at each of `settings`."""
        rows, reach = self.fires(rule) if fires is None else fires, self._reach_of(rule)
        cases = reach.values.take(rows, axis=1)
        right = kernels.sweep(reach.wiring, self.engine.cf, rule, settings, cases, self.truth[rows])
        return np.asarray((right + np.count_nonzero(self.right) - np.count_nonzero(self.right[rows])) / len(self.truth))

    def uses(self, progress: Progress = unwatched) -> dict[str, RuleUse]:
        network, leanings, uses = self.engine.network, _leanings(self.engine), dict[str, RuleUse]()
        for index in (index for node in network.nodes for index in node.rules):
            progress(len(uses) / len(network.base))
            rule, rows = network.base.rules[index], self.fires(index)
            leaning = np.append(leanings[network.conclusions[index]] * (-1 if self.engine.cf[index] < 0 else 1), [0, 0])
            agrees = leaning > 0 if (leaning > 0).any() else leaning == 0
            right = float(agrees[self.truth[rows]].mean()) if rows.size and leaning.any() else float("nan")
            uses[rule.id] = RuleUse(rows, right, float(self.accuracies(index, np.zeros(1), rows)[0]))
        return {id_: uses[id_] for id_ in network.rule_index}

    def of_change(self, change: Change, old: RuleBase) -> int:
        """How many more cases are right than with this one change taken back."""
        index = self.engine.network.rule_index.get(change.rule.id)
        if index is not None and not change.rewritten:
            without = self.accuracies(index, np.array([change.before.cf if change.before else 0.0]))[0]
        else:
            without = self.engine.rebuilt(revert_changes(self.engine.base, [change], old)).predict(self.table).accuracy
        return int(self.right.sum() - round(without * len(self.truth)))
