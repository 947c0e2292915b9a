"""Scoring again after a change of CF, through only the nodes that it can move."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Ints
from ..data.table import Table
from ..progress import checkpoint
from ..scoring import Predictions
from . import kernels
from .engine import Engine
from .findings import findings_matrix
from .narrowing import cut_down
from .network import Node


class Reach:
    """A term and all above it, as a network of its own. Its findings are the `values` of the other nodes it reads."""

    def __init__(self, engine: Engine, table: Table, term: Node, known: Floats | None = None) -> None:
        """Costs a whole pass, unless the values of all nodes are `known`."""
        checkpoint()
        self.engine, self.term = engine, term
        whole = engine.network.wiring
        moved = kernels.above(whole, np.arange(len(whole.kinds)) == term.index)
        self.wiring, self._read = cut_down(whole, moved, np.ones(len(whole.sources), bool), whole.outputs)
        if known is None:
            self.values = engine.propagate(findings_matrix(engine.network, table), self._read)[0]
        else:
            self.values = known[self._read]

    def serves(self, engine: Engine) -> bool:
        return engine.network is self.engine.network and _moved_terms(self.engine, engine) <= {self.term}

    def premise(self, rule: int) -> Floats:
        """The value, in each case, of the premise of one of the term's rules."""
        return np.asarray(self.values[self._read.searchsorted(self.engine.network.premises[rule].index)])


def _moved_terms(one: Engine, other: Engine) -> set[Node]:
    return {one.network.conclusions[rule] for rule in np.flatnonzero(one.cf != other.cf).tolist()}


_Answers = tuple[Engine, Floats, Ints]


@dataclass
class _Latest:
    answers: tuple[_Answers, ...] = ()  # newest first: during a drag, the present ones and those from before it
    reach: Reach | None = None


_LATEST: WeakKeyDictionary[Table, _Latest] = WeakKeyDictionary()


def reach_of(engine: Engine, table: Table, term: Node) -> Reach:
    """The table keeps the latest, for the edit that may follow."""
    latest = _LATEST.setdefault(table, _Latest())
    reach = latest.reach
    if not (reach and reach.term is term and reach.serves(engine)):
        latest.reach = reach = Reach(engine, table, term)
    return reach


def rescored(engine: Engine, table: Table) -> Predictions:
    """The same as `engine.predict(table)`, and much quicker while only the CFs of one term's rules change."""
    latest = _LATEST.setdefault(table, _Latest())
    known, reach = latest.answers, latest.reach
    if (answers := next((each for each in known if each[0] is engine), None)) is None:
        checkpoint()
        if not (reach and reach.serves(engine)):
            terms = _moved_terms(known[0][0], engine) if known and known[0][0].network is engine.network else set()
            reach = reach_of(engine, table, terms.pop()) if len(terms) == 1 else None
        if reach:
            answers = engine, *kernels.propagate(reach.wiring, engine.cf, reach.values, reach.wiring.outputs)
        else:
            answers = engine, *engine.propagate(findings_matrix(engine.network, table))
    latest.answers = (answers, *(each for each in known if each is not answers))[:2]
    return Predictions(table, engine.classes, *answers[1:])
