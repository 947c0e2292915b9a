"""Which cases a model was trained on."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Keys, Mask
from .table import Table


@dataclass(frozen=True, eq=False)
class Seen:
    """A set of case keys. Such cases never count as held out, however the split changes."""

    keys: Keys = field(default_factory=lambda: np.empty(0, np.uint64))

    @classmethod
    def of(cls, table: Table) -> Seen:
        return cls(np.unique(table.keys))

    def __len__(self) -> int:
        return len(self.keys)

    def __or__(self, other: Seen) -> Seen:
        if not self or not other or other is self:
            return self or other
        keys = np.union1d(self.keys, other.keys)
        return self if len(keys) == len(self) else Seen(keys)

    def among(self, table: Table) -> Mask:
        return np.isin(table.keys, self.keys) if self else np.zeros(len(table), bool)


NOTHING_SEEN = Seen()
