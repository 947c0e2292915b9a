"""What each rule, and each change, does to the cases."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.table import Table
from ..progress import Progress, unwatched
from ..rules.changes import Change, revert_changes
from ..rules.syntax import RuleBase
from . import kernels
from .engine import Engine
from .findings import findings_matrix
from .network import FINDING, NOT, Node

SWEEP = np.linspace(-1, 1, 101).round(2)
_VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class RuleUse:
    fires: Ints  # the rows that it fires on
    right: float  # the share of those whose class it speaks for
    accuracy_without: float


def _leanings(engine: Engine) -> dict[Node, Floats]:
    """For each node and class, whether more of the node speaks for (above 0) or against the class."""
    network = engine.network
    leaning: dict[Node, Floats] = {node: np.zeros(len(engine.classes)) for node in network.nodes}
    for node in reversed(network.nodes):
        if node in network.outputs:
            leaning[node] = np.eye(len(engine.classes))[network.outputs.index(node)]
        weights = engine.cf[node.rules] if node.rules else [-1 if node.kind == NOT else 1] * len(node.sources)
        for source, weight in zip(node.sources, weights, strict=True):
            leaning[source] = leaning[source] + weight * leaning[node]
    return leaning


class Effects:
    """Re-evaluates a rule base on labelled cases with one CF changed. Only the cases that it fires on can change."""

    def __init__(self, engine: Engine, table: Table) -> None:
        self.engine, self.table = engine, table
        self.findings, self.truth = findings_matrix(engine.network, table), table.truth(engine.classes)
        self.right = engine.propagate(self.findings)[1] == self.truth
        self._holds: dict[int, Mask] = {}  # by node

    def fires(self, rule: int) -> Ints:
        network = self.engine.network
        node = network.premises[rule].index
        if node < len(self.findings):
            return np.flatnonzero(self.findings[node] > network.base.threshold)
        if node not in self._holds:  # A pass costs the same for one node as for many, and the next rules will follow.
            following = (each.index for each in network.premises[rule:] if each.kind != FINDING)
            nodes = list(dict.fromkeys(following))[: max(_VALUES_AT_ONCE // max(len(self.truth), 1), 1)]
            values = self.engine.propagate(self.findings, np.array(nodes))[0]
            self._holds = dict(zip(nodes, values > network.base.threshold, strict=True))
        return np.flatnonzero(self._holds[node])

    def accuracies(self, rule: int, settings: Floats = SWEEP, fires: Ints | None = None) -> Floats:
        """The accuracy with `rule` at each of `settings`."""
        rows = self.fires(rule) if fires is None else fires
        cases = self.findings.take(rows, axis=1)
        right = kernels.sweep(self.engine.network.wiring, self.engine.cf, rule, settings, cases, self.truth[rows])
        return np.asarray((right + np.count_nonzero(self.right) - np.count_nonzero(self.right[rows])) / len(self.truth))

    def uses(self, progress: Progress = unwatched) -> dict[str, RuleUse]:
        network, leanings, uses = self.engine.network, _leanings(self.engine), {}
        for index, rule in enumerate(network.base.rules):
            progress(index / len(network.base))
            rows = self.fires(index)
            leaning = np.append(leanings[network.conclusions[index]] * (-1 if self.engine.cf[index] < 0 else 1), [0, 0])
            agrees = leaning > 0 if (leaning > 0).any() else leaning == 0
            right = float(agrees[self.truth[rows]].mean()) if rows.size and leaning.any() else float("nan")
            uses[rule.id] = RuleUse(rows, right, float(self.accuracies(index, np.zeros(1), rows)[0]))
        return uses

    def of_change(self, change: Change, old: RuleBase) -> int:
        """How many more cases are right than with this one change taken back."""
        index = self.engine.network.rule_index.get(change.rule.id)
        if index is not None and not change.rewritten:
            without = self.accuracies(index, np.array([change.before.cf if change.before else 0.0]))[0]
        else:
            without = self.engine.rebuilt(revert_changes(self.engine.base, [change], old)).predict(self.table).accuracy
        return int(self.right.sum() - round(without * len(self.truth)))
