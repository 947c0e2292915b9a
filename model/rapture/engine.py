"""A network with its CFs: the thing that answers cases."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..data.table import Table
from ..errors import InputError
from ..progress import checked
from ..rules.syntax import Line, Rule, RuleBase
from ..scoring import Predictions
from . import kernels
from .classes import check_classes, class_terms
from .findings import findings_matrix
from .network import Network


def _same_but_cf(one: Line, other: Line) -> bool:
    if one is not other and isinstance(one, Rule) and isinstance(other, Rule):
        return vars(one) | {"cf": other.cf} == vars(other)
    return one is other or one == other


@dataclass(frozen=True, eq=False)
class Engine:
    network: Network
    cf: Floats

    @classmethod
    def of(cls, base: RuleBase, table: Table | None = None) -> Engine:
        """Compile `base`, with the labels of `table` as its classes unless it states them."""
        network = Network(base, class_terms(base, table))
        return cls(network, network.cf)

    @classmethod
    def for_cases(cls, base: RuleBase, table: Table) -> Engine:
        """For answering cases, whose class column, if they have one, may have nothing to do with the rules.

        Classes are spelt as the rules spell them, whatever the cases do.
        """
        try:
            check_classes(base, table)
        except InputError:
            return cls.of(base)
        terms = class_terms(base, table)
        if not base.setting("classes"):
            terms = {term.value or term.name: term for term in terms.values()}
        network = Network(base, terms)
        return cls(network, network.cf)

    @property
    def base(self) -> RuleBase:
        """The rule base with these CFs. It is built on demand, so that a long history holds only arrays."""
        base = self.network.base
        moved = np.flatnonzero(self.cf != self.network.cf).tolist()
        if not moved:
            return base
        return base.replacing({base.rules[i].id: replace(base.rules[i], cf=float(self.cf[i])) for i in checked(moved)})

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return self.network.classes

    def with_cf(self, rule: int, cf: float) -> Engine:
        changed = self.cf.copy()
        changed[rule] = cf
        return Engine(self.network, changed)

    def with_cfs_of(self, base: RuleBase) -> Engine | None:
        """This network with the CFs of `base`, if nothing else differs."""
        ours = self.network.base.lines
        if len(base.lines) == len(ours) and all(map(_same_but_cf, base.lines, ours)):
            return Engine(self.network, np.array([rule.cf for rule in base.rules], float))
        return None

    def rebuilt(self, base: RuleBase) -> Engine:
        """Another rule base with the same classes."""
        network = Network(base, self.network.class_terms)
        return Engine(network, network.cf)

    def propagate(self, findings: Floats, nodes: Ints | None = None) -> tuple[Floats, Ints]:
        """The values of `nodes` (the classes by default) and the winner, for each case of a findings matrix."""
        wiring = self.network.wiring
        return kernels.propagate(
            wiring, self.cf, findings, wiring.outputs if nodes is None else nodes.astype(np.uint32)
        )

    def predict(self, table: Table) -> Predictions:
        return Predictions(table, self.classes, *self.propagate(findings_matrix(self.network, table)))

    def values(self, table: Table) -> Floats:
        """Every node's value: nodes × cases."""
        return self.propagate(findings_matrix(self.network, table), np.arange(len(self.network.nodes)))[0]
