"""Hashes by which the cases of one table are known again in another, whose columns may differ.

No single cell is hashed by itself, because such a hash would give the cell away. Each case has a few sums instead:
sum i is Σ jⁱ·h(cell j) over the columns j = 1, 2, …, modulo 2⁶⁴. A column that another table lacks cancels out of
(sum i+1) − j·(sum i), as in an erasure code, and what remains is a hash of just the shared columns.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from ..arrays import Ints, Keys, Mask
from .table import Column, Table, mix, numbered

MOST_MISSING = 3  # columns, and never more than half
_WHOLE: WeakKeyDictionary[Table, Trace] = WeakKeyDictionary()


class StoredTrace(msgspec.Struct):
    """The fields of a trace, little-endian."""

    names: bytes
    prints: bytes
    rows: bytes
    keys: bytes
    sums: bytes


@dataclass(frozen=True, eq=False)
class Trace:
    names: Keys  # a hash of each column's name, apart from the class column
    prints: Keys  # a hash of all of each column's cells in order
    rows: Ints  # where the cases stood in their table
    keys: Keys  # of the cases
    sums: Keys  # sums × cases

    def __post_init__(self) -> None:
        hashes = (self.names, self.prints, self.keys, self.sums)
        if not (
            all(each.dtype == np.uint64 for each in hashes)
            and self.names.shape == self.prints.shape == (len(self.names),)
            and self.sums.shape == (_sum_count(len(self.names)), len(self.rows))
            and self.rows.shape == self.keys.shape == (len(self.rows),)
            and self.rows.dtype.kind == "i"
        ):
            raise ValueError("the record of its training cases does not fit together")

    @classmethod
    def of(cls, table: Table) -> Trace:
        if table.whole is not None:
            return cls.of(table.whole[0])._take(np.unique(table.whole[1]))
        if table not in _WHOLE:
            columns = table.identifying
            names = np.array([column.name_hash for column in columns], np.uint64)
            prints = np.array([_print(column) for column in columns], np.uint64)
            sums = _sums(dict(enumerate(columns)), names, len(table))
            _WHOLE[table] = cls(names, prints, np.arange(len(table)), numbered(sums[0]), sums[1:])
        return _WHOLE[table]

    @classmethod
    def restored(cls, stored: StoredTrace) -> Trace:
        """Raises ValueError for parts that do not fit together."""
        names, prints, keys, sums = (
            np.frombuffer(each, "<u8").astype(np.uint64)
            for each in (stored.names, stored.prints, stored.keys, stored.sums)
        )
        rows = np.frombuffer(stored.rows, "<u4").astype(np.intp)
        return cls(names, prints, rows, keys, sums.reshape(_sum_count(len(names)), len(rows)))

    def stored(self) -> StoredTrace:
        names, prints, keys, sums = (x.astype("<u8").tobytes() for x in (self.names, self.prints, self.keys, self.sums))
        return StoredTrace(names, prints, self.rows.astype("<u4").tobytes(), keys, sums)

    @property
    def origin(self) -> bytes:
        """Equal for traces of the same table."""
        return self.names.tobytes() + self.prints.tobytes()

    def _take(self, cases: Ints) -> Trace:
        return replace(self, rows=self.rows[cases], keys=self.keys[cases], sums=self.sums[:, cases])

    def joined(self, other: Trace) -> Trace:
        """With the cases of another trace of the same table."""
        rows, first = np.unique(np.concatenate([self.rows, other.rows]), return_index=True)
        if len(rows) == len(self.rows):
            return self
        keys, sums = np.concatenate([self.keys, other.keys]), np.hstack([self.sums, other.sums])
        return replace(self, rows=rows, keys=keys[first], sums=sums[:, first])

    def among(self, table: Table) -> Mask | None:
        """Which cases of `table` are these. None where it shares columns, but too few to tell."""
        if table.whole is not None:
            found = self.among(table.whole[0])
            return None if found is None else found[table.whole[1]]
        if self._has_same_rows(Trace.of(table)):
            return np.isin(np.arange(len(table)), self.rows)
        by_name = {int(column.name_hash): column for column in table.columns}
        shared = {j: by_name.pop(name) for j, name in enumerate(self.names.tolist()) if name in by_name}
        missing = [j for j in range(len(self.names)) if j not in shared]
        others = [column for column in by_name.values() if column is not table.target]
        matches = []
        if len(others) == len(missing) > 0:  # They may only have been renamed.
            matches.append(self._match(shared | dict(zip(missing, others, strict=True)), len(table)))
        if len(missing) < len(self.sums):
            matches.append(self._match(shared, len(table)))
        elif not any(known for known, _ in matches):
            return None if shared else np.zeros(len(table), bool)
        return max(matches, key=lambda match: match[0])[1]

    def _has_same_rows(self, whole: Trace) -> bool:
        """Whether it is the same table, row for row, whatever became of its other columns."""
        _, mine, theirs = np.intersect1d(self.names, whole.names, return_indices=True)
        varied = [each.prints[each.prints & np.uint64(1) > 0] for each in (self, whole)]
        kept = np.isin(varied[0], varied[1]).sum()
        return bool(2 * kept > min(map(len, varied)) and (self.prints[mine] == whole.prints[theirs]).all())

    def _match(self, columns: Mapping[int, Column], cases: int) -> tuple[int, Mask]:
        """How many of these cases the columns hold, and in which rows."""
        sums = _sums(columns, self.names, cases)
        if len(columns) == len(self.names):
            mine, theirs = self.keys, numbered(sums[0])
        else:
            both = np.hstack([self.sums, sums[1:]])
            for j in set(range(len(self.names))) - set(columns):
                both = both[1:] - np.uint64(j + 1) * both[:-1]
            mine, theirs = np.split(both[0], [len(self.keys)])
        return int(np.isin(mine, theirs).sum()), np.isin(theirs, mine)


def _sum_count(columns: int) -> int:
    return 1 + min(MOST_MISSING, columns // 2)


def _sums(columns: Mapping[int, Column], names: Keys, cases: int) -> Keys:
    """From sum 0, with each column in its place among `names` and under that name."""
    sums = np.zeros((1 + _sum_count(len(names)), cases), np.uint64)
    for j, column in columns.items():
        term = mix(column.bits() ^ names[j])
        for i in range(len(sums)):
            sums[i] += term
            term *= np.uint64(j + 1)
    return sums


def _print(column: Column) -> int:
    """Odd where the cells differ, and even where they are all alike and so tell nothing about the rows."""
    bits = column.bits()
    places = mix(np.arange(1, len(bits) + 1, dtype=np.uint64))
    return int(mix(mix(bits) ^ places).sum()) & ~1 | bool((bits != bits[:1]).any())
