"""Which cases train, and which are held out."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints, Keys, Mask
from ..errors import InputError
from ..words import fold
from .table import Table

IDENTICAL = "(identical rows)"


@dataclass(frozen=True)
class Split:
    share: float = 0.25  # held out
    group: str = ""  # a column whose cases stay on one side, or IDENTICAL
    seed: int = 0

    def held_out(self, table: Table) -> Mask:
        """About `share` of the labelled cases, stratified. Every class keeps a training case."""
        groups, strata = _groups(table, self.group)
        order = _deal(strata, self.seed)
        # Groups are counted, not their cases, so that a large group is as likely to be held out as a small one.
        held, owed = np.zeros(len(strata), bool), 0.0
        left = np.bincount(strata)
        for group in order.tolist():
            owed += self.share
            if owed >= 0.5 and left[strata[group]] > 1 and self.share:
                held[group] = True
                owed -= 1
                left[strata[group]] -= 1
        return held[groups] & (table.target or table.labels).known

    def folds(self, table: Table, k: int) -> Ints:
        """The fold of each case. A class with fewer cases than folds is just absent from some."""
        groups, strata = _groups(table, self.group)
        if len(strata) < 2:
            raise InputError("Cross-validation needs at least two cases or groups.")
        fold_of = np.empty(len(strata), np.intp)
        fold_of[_deal(strata, self.seed)] = np.arange(len(strata)) % k
        return fold_of[groups]


def _groups(table: Table, group: str) -> tuple[Ints, Ints]:
    """Each case's group, and each group's stratum. Groups of mixed classes share a stratum."""
    groups: Ints | Keys = np.arange(len(table))
    if group == IDENTICAL:
        groups = table.findings
    elif group:
        if fold(group) not in table.by_name:
            raise InputError(f"There is no column “{group}” to group the cases by.")
        codes = table.by_name[fold(group)].categorical.codes
        groups = np.where(codes >= 0, codes, -1 - np.arange(len(table)))
    _, first, index = np.unique(groups, return_index=True, return_inverse=True)
    target = table.target or table.labels
    classes = np.ones(len(table), np.intp) if target.numeric else target.codes + 2
    strata = classes[first]
    strata[index[classes != strata[index]]] = 0
    return index, strata


def _deal(strata: Ints, seed: int) -> Ints:
    """Groups in random order within each stratum."""
    return np.lexsort((np.random.default_rng(seed).random(len(strata)), strata))
