"""Which cases a model was trained on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Keys, Mask
from ..errors import InputError
from .table import Table
from .trace import StoredTrace, Trace

ALL_SEEN = "The prior knowledge was itself learned from all of these cases, so none can test it."
UNSURE = (
    "These cases have too few of the columns that the model was trained with to tell whether it was trained on them. "
    "Held-out figures may be too high."
)


@dataclass(frozen=True, eq=False)
class Seen:
    """A set of cases. They never count as held out, however the split or the columns change."""

    keys: Keys = field(default_factory=lambda: np.empty(0, np.uint64))
    traces: tuple[Trace, ...] = ()  # one for each table. A key without a trace needs its very columns.

    @classmethod
    def of(cls, table: Table) -> Seen:
        trace = Trace.of(table)
        return cls(np.unique(trace.keys), (trace,))

    @classmethod
    def restored(cls, keys: bytes, stored: Iterable[StoredTrace]) -> Seen:
        """Raises ValueError for parts that do not fit together."""
        traces = tuple(map(Trace.restored, stored))
        return cls(np.unique(np.concatenate([np.frombuffer(keys, "<u8"), *(each.keys for each in traces)])), traces)

    def __len__(self) -> int:
        return len(self.keys)

    def __or__(self, other: Seen) -> Seen:
        if not self or not other or other is self:
            return self or other
        by_origin: dict[bytes, Trace] = {}
        for trace in (*self.traces, *other.traces):
            by_origin[trace.origin] = by_origin[trace.origin].joined(trace) if trace.origin in by_origin else trace
        keys, traces = np.union1d(self.keys, other.keys), tuple(by_origin.values())
        return self if len(keys) == len(self) and traces == self.traces else Seen(keys, traces)

    def among(self, table: Table) -> Mask:
        if not self:
            return np.zeros(len(table), bool)
        found = (trace.among(table) for trace in self.traces)
        return np.asarray(np.any([np.isin(table.keys, self.keys), *(x for x in found if x is not None)], axis=0))

    def unseen(self, table: Table) -> Table:
        """The cases that can still test the prior knowledge."""
        if (known := self.among(table)).all():
            raise InputError(ALL_SEEN)
        return table.take(np.flatnonzero(~known)) if known.any() else table

    def unsure(self, table: Table) -> bool:
        """Whether `among` may miss cases, for want of columns."""
        return any(trace.among(table) is None for trace in self.traces)


NOTHING_SEEN = Seen()
