"""A table with its division into training and held-out cases."""

from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Mask
from ..data.seen import Seen
from ..data.split import Split
from ..data.table import Table


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    split: Split = field(default_factory=Split)
    test: Table | None = None  # a separate file of held-out cases, in place of the split
    credit: str = ""

    @property
    def name(self) -> str:
        return self.table.name

    @cached_property
    def held_mask(self) -> Mask:
        """Which of the table's own rows are held out."""
        return np.zeros(len(self.table), bool) if self.test is not None else self.split.held_out(self.table)

    @cached_property
    def training(self) -> Table:
        return self.table.take(np.flatnonzero(~self.held_mask)).labelled

    @cached_property
    def _held(self) -> Table:
        return self.test.labelled if self.test is not None else self.table.take(np.flatnonzero(self.held_mask))

    def held_out(self, seen: Seen) -> Table:
        """Without the cases that a model has been trained on, which never count as held out."""
        if seen not in self._held_out:
            self._held_out[seen] = self._unseen(seen)
        return self._held_out[seen]

    @cached_property
    def _held_out(self) -> WeakKeyDictionary[Seen, Table]:
        """The same table comes back, and with it all that is cached on it."""
        return WeakKeyDictionary()

    def _unseen(self, seen: Seen) -> Table:
        trained = seen.among(self._held)
        if self.test is not None:
            trained = trained | Seen.of(self.training).among(self._held)
        return self._held.take(np.flatnonzero(~trained)) if trained.any() else self._held

    def excluded(self, seen: Seen) -> int:
        return len(self._held) - len(self.held_out(seen))

    @cached_property
    def twins(self) -> int:
        """How many held-out cases have the same findings as a training case."""
        return int(np.isin(self._held.findings, self.training.findings).sum())
