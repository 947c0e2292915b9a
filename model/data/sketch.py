"""The record of training cases that leaves the project: enough to know a case again, and too little to work one out.

A trace's sums are linear, so the cells can be solved from them. A sketch keeps short one-way hashes of whole cases
instead, each kind sorted, so that none is tied to a row or to another.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from ..arrays import Ints, Keys, Mask
from ..progress import checkpoint
from .rough import Rough, digest, most_missing
from .table import Column, Table, mix, numbered
from .trace import Trace, paired, same_rows

CASE_BITS = 26  # A hash tells this much about its case: another case matches once in 2²⁶.
COLUMN_BITS = 12
SURPRISE = 6.0  # nats by which rough matches must beat chance
_NONE = np.empty(0, np.uint64)


def _cut(hashes: Keys, bits: int) -> Keys:
    return hashes >> np.uint64(64 - bits) << np.uint64(64 - bits)


def _one_way(hashes: Keys) -> Keys:
    """`mix` alone can be undone."""
    return mix(mix(hashes) + hashes)


def _ordered(hashes: Keys) -> bool:
    return bool((hashes[:-1] <= hashes[1:]).all())


def _short(hashes: Keys) -> Keys:
    return np.sort(_cut(_one_way(hashes), _bits(len(hashes))))


def _prints(prints: Keys, size: int, columns: int) -> Keys:
    """Too short to give a column's cells. The last bit still tells whether they differ."""
    return _cut(_one_way(prints ^ np.uint64(size)), COLUMN_BITS + columns.bit_length()) | prints & np.uint64(1)


def _beats_chance(found: int, cases: int, chance: float) -> bool:
    """By Chernoff's bound on the binomial tail."""
    share, chance = found / cases, min(max(chance, 1e-12), 1 - 1e-12)
    nats = sum(a * np.log(a / b) for a, b in ((share, chance), (1 - share, 1 - chance)) if a)
    return bool(share > chance and cases * nats > SURPRISE)


class StoredSketch(msgspec.Struct, omit_defaults=True):
    """The fields of a sketch, little-endian. A case's hash is stored without the low bytes that are always 0."""

    names: bytes
    prints: bytes
    rows: bytes
    keys: bytes
    cases: int
    size: int | None = None
    widths: bytes = b""
    salts: bytes = b""
    inputs: bytes = b""
    findings: bytes = b""
    rough: bytes = b""


def _bits(cases: int) -> int:
    return CASE_BITS + cases.bit_length()


def _packed(hashes: Keys) -> bytes:
    return hashes.astype("<u8").view(np.uint8).reshape(-1, 8)[:, (64 - _bits(len(hashes))) // 8 :].tobytes()


def _unpacked(data: bytes, cases: int) -> Keys:
    low = (64 - _bits(cases)) // 8
    return np.pad(np.frombuffer(data, np.uint8).reshape(cases, 8 - low), ((0, 0), (low, 0))).view("<u8").ravel()


@dataclass(frozen=True, eq=False)
class Sketch:
    """Its fields are those of a trace, shortened. Cases that had no trace have only `keys`."""

    names: Keys
    prints: Keys
    rows: Ints
    keys: Keys
    rough: Rough | None = None

    def __post_init__(self) -> None:
        if not (
            all(each.dtype == np.uint64 and each.ndim == 1 for each in (self.names, self.prints, self.keys))
            and len(self.names) == len(self.prints)
            and (self.rows.shape == self.keys.shape or not len(self.names))
            and self.rows.dtype.kind == "i"
            and _ordered(self.keys)
            and (self.rough is None or self._fits(self.rough))
        ):
            raise ValueError("the record of its training cases does not fit together")

    def _fits(self, rough: Rough) -> bool:
        shaped = rough.fits(len(self.names), len(self.keys))
        return shaped and _ordered(rough.findings) and _ordered(rough.keys) and bool((self.rows < rough.size).all())

    @classmethod
    def of(cls, trace: Trace) -> Sketch:
        if rough := trace.rough:
            rough = replace(rough, findings=_short(rough.findings), keys=_short(rough.keys))
        prints = _prints(trace.prints, rough.size if rough else 0, len(trace.names))
        return cls(trace.names, prints, trace.rows, _short(trace.keys), rough)

    @classmethod
    def of_keys(cls, keys: Keys) -> Sketch:
        return cls(_NONE, _NONE, np.empty(0, np.intp), _short(keys))

    @classmethod
    def restored(cls, stored: StoredSketch) -> Sketch:
        """Raises ValueError for parts that do not fit together."""
        if not 0 < stored.cases <= len(stored.keys):
            raise ValueError("the record of its training cases does not fit together")
        names, prints = (np.frombuffer(each, "<u8").astype(np.uint64) for each in (stored.names, stored.prints))
        rows, inputs = (np.frombuffer(each, "<u4").astype(np.intp) for each in (stored.rows, stored.inputs))
        keys, rough = _unpacked(stored.keys, stored.cases), None
        if stored.size is not None:
            widths, salts = (np.frombuffer(each, np.uint8).astype(np.intp) for each in (stored.widths, stored.salts))
            findings = _unpacked(stored.findings, stored.cases) if len(inputs) else np.zeros_like(keys)
            rough = Rough(stored.size, widths, salts, inputs, findings, _unpacked(stored.rough, stored.cases))
        return cls(names, prints, rows, keys, rough)

    def stored(self) -> StoredSketch:
        names, prints = (each.astype("<u8").tobytes() for each in (self.names, self.prints))
        stored = StoredSketch(names, prints, self.rows.astype("<u4").tobytes(), _packed(self.keys), len(self.keys))
        if rough := self.rough:
            stored.size, stored.inputs = rough.size, rough.inputs.astype("<u4").tobytes()
            stored.widths, stored.salts = (each.astype(np.uint8).tobytes() for each in (rough.widths, rough.salts))
            stored.findings, stored.rough = _packed(rough.findings) if len(rough.inputs) else b"", _packed(rough.keys)
        return stored

    @cached_property
    def origin(self) -> bytes:
        """Equal for sketches that tell the same."""
        return msgspec.msgpack.encode(self.stored())

    def joined(self, _same: object) -> Sketch:
        return self

    def _has(self, stored: Keys, hashes: Keys) -> Mask:
        return np.isin(_cut(_one_way(hashes), _bits(len(stored))), stored)

    def among(self, table: Table) -> Mask | None:
        """Which cases of `table` are these. None where it shares columns, but too few to tell."""
        whole, rows = table.whole or (table, slice(None))
        if whole not in self._found:
            self._found[whole] = self._among(whole)
        return None if (found := self._found[whole]) is None else found[rows]

    @cached_property
    def _found(self) -> WeakKeyDictionary[Table, Mask | None]:
        return WeakKeyDictionary()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_found"}

    def _among(self, table: Table) -> Mask | None:
        if not len(self.names):
            return self._has(self.keys, table.keys)
        whole, size = Trace.of(table), self.rough.size if self.rough else 0
        prints = _prints(whole.prints, size, len(self.names))  # So short that some of a wide table match by chance.
        if size in (0, len(table)) and same_rows(self.names, self.prints, whole.names, prints):
            return np.isin(np.arange(len(table)), self.rows)
        shared, renamed = paired(self.names, table)
        if len(shared) == len(self.names):
            return self._has(self.keys, numbered(digest(shared, self.names, len(table))))
        exact = np.zeros(len(table), bool)
        if renamed:
            exact = self._has(self.keys, numbered(digest(renamed, self.names, len(table))))
        if not shared or exact.sum() >= len(self.keys):
            return exact
        found = self._lacking(self.rough, shared, exact) if self.rough else None
        return exact if found is None and exact.any() else found

    def _lacking(self, rough: Rough, shared: Mapping[int, Column], exact: Mask) -> Mask | None:
        """By the shared columns, unless they add nothing to the `exact` matches."""
        cells, missing = digest(shared, self.names, len(exact)), [j for j in range(len(self.names)) if j not in shared]
        inputs = {j: shared[j] for j in rough.inputs.tolist() if j in shared}
        has_inputs, few = 0 < len(inputs) == len(rough.inputs), len(missing) <= most_missing(len(self.names))
        if not (has_inputs or few):
            return None
        found = np.ones(len(exact), bool)
        if has_inputs:
            found = self._has(rough.findings, digest(inputs, self.names, len(exact)))
        if few and (len(shared) > len(inputs) or not has_inputs):
            sums = rough.sums(shared, self.names, len(exact))
            found[found] = self._completed(rough, sums[found], missing)
        others = ~np.isin(cells, cells[exact])
        if not (more := len(np.unique(cells[found & others]))):
            return exact
        tries = 2.0 ** int(rough.widths[missing].sum()) if few else 0
        chance = -np.expm1(-len(self.keys) * rough.confusion(shared) - tries / 2**CASE_BITS)
        return found if has_inputs or _beats_chance(more, len(np.unique(cells[others])), chance) else None

    def _completed(self, rough: Rough, sums: Keys, missing: list[int]) -> Mask:
        """Which cases are among these with some cells in the missing columns."""
        sums, places = np.unique(sums, return_inverse=True)
        bits, found = _bits(len(rough.keys)), [np.zeros(0, bool)]
        head = min(bits - 18, 24)  # A table of these first bits rules most hashes out. Packed, it fits the cache.
        marked, shift = np.zeros(1 << head, bool), np.uint64(64 - head)
        marked[rough.keys >> shift] = True
        starts = np.packbits(marked, bitorder="little")
        for keys in rough.completions(sums, missing, self.names):
            checkpoint()
            hashes = _one_way(keys)
            first = (hashes >> shift).view(np.int64)
            hit = (starts.take(first >> 3) >> (first.astype(np.uint8) & 7) & 1).view(bool)
            likely = _cut(hashes[hit], bits)
            hit[hit] = rough.keys.take(np.searchsorted(rough.keys, likely), mode="clip") == likely
            found.append(np.asarray(hit.any(axis=1)))
        return np.asarray(np.concatenate(found)[places])


def case_count(keys: Keys, sketches: Iterable[Sketch]) -> int:
    """How many different cases these keys and sketches hold together."""
    known, longest_first = _one_way(keys), sorted((each.keys for each in sketches), key=len, reverse=True)
    for bits, alike in groupby(longest_first, lambda hashes: _bits(len(hashes))):
        known = np.append(known, np.setdiff1d(np.concatenate(list(alike)), _cut(known, bits)))
    return len(known)
