"""Hashes by which the cases of one table are known again in another, whose columns may differ.

A trace stays in its project, beside the table, because cells can be solved from it. Each case has a few sums:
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
from .rough import Rough, most_missing
from .table import Column, Table, mix, numbered

_WHOLE: WeakKeyDictionary[Table, Trace] = WeakKeyDictionary()


class StoredTrace(msgspec.Struct):
    """The fields of a trace, little-endian, as version 2 of the rule and cascade files held them."""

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
    rough: Rough | None = None  # for its sketch. Version 2 of the files had none.

    def __post_init__(self) -> None:
        hashes = (self.names, self.prints, self.keys, self.sums)
        if not (
            all(each.dtype == np.uint64 for each in hashes)
            and self.names.shape == self.prints.shape == (len(self.names),)
            and self.sums.shape == (_sum_count(len(self.names)), len(self.rows))
            and self.rows.shape == self.keys.shape == (len(self.rows),)
            and self.rows.dtype.kind == "i"
            and (self.rough is None or self.rough.fits(len(self.names), len(self.rows)))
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
            rough = Rough.of(table, names)
            _WHOLE[table] = cls(names, prints, np.arange(len(table)), numbered(sums[0]), sums[1:], rough)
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

    @property
    def origin(self) -> bytes:
        """Equal for traces of the same table, with the same inputs."""
        return (
            self.names.tobytes() + self.prints.tobytes() + (b"+" + self.rough.inputs.tobytes() if self.rough else b"")
        )

    def renewed(self, table: Table) -> Trace:
        """With the parts that older files lack, if it is a trace of `table`."""
        whole = Trace.of(table)
        same = np.array_equal(self.names, whole.names) and np.array_equal(self.prints, whole.prints)
        return whole._take(self.rows) if same else self

    def _take(self, cases: Ints) -> Trace:
        rough = self.rough and self.rough.take(cases)
        return replace(self, rows=self.rows[cases], keys=self.keys[cases], sums=self.sums[:, cases], rough=rough)

    def joined(self, other: object) -> Trace:
        """With the cases of another trace of the same origin."""
        assert isinstance(other, Trace)
        rows, first = np.unique(np.concatenate([self.rows, other.rows]), return_index=True)
        if len(rows) == len(self.rows):
            return self
        keys, sums = np.concatenate([self.keys, other.keys]), np.hstack([self.sums, other.sums])
        rough = self.rough and other.rough and self.rough.followed_by(other.rough).take(first)
        return replace(self, rows=rows, keys=keys[first], sums=sums[:, first], rough=rough)

    def among(self, table: Table) -> Mask | None:
        """Which cases of `table` are these. None where it shares columns, but too few to tell."""
        if table.whole is not None:
            found = self.among(table.whole[0])
            return None if found is None else found[table.whole[1]]
        whole = Trace.of(table)
        if same_rows(self.names, self.prints, whole.names, whole.prints):
            return np.isin(np.arange(len(table)), self.rows)
        shared, renamed = paired(self.names, table)
        matches = [self._match(renamed, len(table))] if renamed else []
        if len(self.names) - len(shared) < len(self.sums):
            matches.append(self._match(shared, len(table)))
        elif not any(known for known, _ in matches):
            return None if shared else np.zeros(len(table), bool)
        return max(matches, key=lambda match: match[0])[1]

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


def same_rows(names: Keys, prints: Keys, other_names: Keys, other_prints: Keys) -> bool:
    """Whether two tables are the same, row for row, whatever became of their other columns."""
    _, mine, theirs = np.intersect1d(names, other_names, return_indices=True)
    varied = [each[each & np.uint64(1) > 0] for each in (prints, other_prints)]
    kept = np.isin(varied[0], varied[1]).sum()
    return bool(2 * kept > min(map(len, varied)) and (prints[mine] == other_prints[theirs]).all())


def paired(names: Keys, table: Table) -> tuple[dict[int, Column], dict[int, Column]]:
    """The columns of these names, by place. Then all columns by place, if the rest may only have been renamed."""
    by_name = {int(column.name_hash): column for column in table.columns}
    shared = {j: by_name.pop(name) for j, name in enumerate(names.tolist()) if name in by_name}
    missing = [j for j in range(len(names)) if j not in shared]
    others = [column for column in by_name.values() if column is not table.target]
    return shared, shared | dict(zip(missing, others, strict=True)) if len(others) == len(missing) > 0 else {}


def _sum_count(columns: int) -> int:
    return 1 + most_missing(columns)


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
