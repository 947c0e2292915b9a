"""Which cases a model was trained on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Keys, Mask
from ..errors import InputError
from .sketch import Sketch, StoredSketch, case_count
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
    # A trace for each table, and the sketches that came from files. A key without a trace needs its very columns.
    traces: tuple[Trace | Sketch, ...] = ()

    @classmethod
    def of(cls, table: Table) -> Seen:
        trace = Trace.of(table)
        return cls(np.unique(trace.keys), (trace,))

    @classmethod
    def restored(cls, keys: bytes, stored: Iterable[StoredTrace], sketches: Iterable[StoredSketch]) -> Seen:
        """Only older files have `keys` and traces. Raises ValueError for parts that do not fit together."""
        traces = tuple(map(Trace.restored, stored))
        known = np.unique(np.concatenate([np.frombuffer(keys, "<u8"), *(each.keys for each in traces)]))
        return cls(known, (*traces, *map(Sketch.restored, sketches)))

    def stored(self) -> list[StoredSketch]:
        """All that a rule or cascade file may hold."""
        traces = [each for each in self.traces if isinstance(each, Trace)]
        loose = np.setdiff1d(self.keys, np.concatenate([self.keys[:0], *(trace.keys for trace in traces)]))
        sketches = [*self._sketches, *map(Sketch.of, traces), Sketch.of_keys(loose)]
        return [each.stored() for each in {each.origin: each for each in sketches if len(each.keys)}.values()]

    @property
    def _sketches(self) -> list[Sketch]:
        return [each for each in self.traces if isinstance(each, Sketch)]

    @cached_property
    def _count(self) -> int:
        return case_count(self.keys, self._sketches)

    def __len__(self) -> int:
        return self._count

    def __or__(self, other: Seen) -> Seen:
        if not self or not other or other is self:
            return self or other
        return self.joined([other])

    def joined(self, others: Sequence[Seen]) -> Seen:
        """With all their cases. It is `self` if they add nothing."""
        parts, by_origin = (self, *others), dict[bytes, Trace | Sketch]()
        for trace in (trace for part in parts for trace in part.traces):
            by_origin[trace.origin] = by_origin[trace.origin].joined(trace) if trace.origin in by_origin else trace
        keys, traces = np.unique(np.concatenate([part.keys for part in parts])), tuple(by_origin.values())
        return self if len(keys) == len(self.keys) and traces == self.traces else Seen(keys, traces)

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
