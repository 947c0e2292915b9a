"""Hashes of whole cases in which each cell counts with only a few bits, so that a lacking cell can be tried out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..arrays import Ints, Keys
from .table import Column, Role, Table, mix

MOST_MISSING = 3  # columns, and never more than half
MOST_BITS = 12  # of the cells that may be lacking at once
FEW = 15  # values of a column, which then each get a code of their own
_SAMPLE = 2000  # rows from which the codes are chosen
_PART = 12_000  # hashes at a time


def most_missing(columns: int) -> int:
    return min(MOST_MISSING, columns // 2)


def digest(columns: Mapping[int, Column], names: Keys, cases: int) -> Keys:
    """Of the exact cells, with each column under the name at its place."""
    total = np.zeros(cases, np.uint64)
    for j, column in columns.items():
        total += mix(column.bits() ^ names[j])
    return total


def _codes(bits: Keys, salt: np.uint64 | Keys, width: int) -> Keys:
    return mix(mix(bits) + salt) >> np.uint64(64 - width)


@lru_cache(1000)
def _salt(values: bytes, width: int) -> int:
    """One under which these values all have different codes, or 0."""
    codes = np.sort(_codes(np.frombuffer(values, np.uint64), np.arange(1, 256, dtype=np.uint64)[:, None], width))
    apart = (codes[:, 1:] != codes[:, :-1]).all(axis=1)
    return int(apart.argmax()) + 1 if apart.any() else 0


def _agreement(cells: Keys) -> float:
    """The share of pairs that are equal."""
    counts = np.unique(cells, return_counts=True)[1]
    return float(counts @ (counts - 1)) / max(len(cells) * (len(cells) - 1), 1)


@dataclass(frozen=True, eq=False)
class Rough:
    size: int  # the rows of the whole table
    widths: Ints  # the bits of each column's codes
    salts: Ints
    inputs: Ints  # the places of the input columns, or none if there are no others
    findings: Keys  # of each case, from its exact cells in those
    keys: Keys  # of each case, from all of its codes

    @classmethod
    def of(cls, table: Table, names: Keys) -> Rough:
        columns = dict(enumerate(table.identifying))
        values = [np.unique(column.bits()[:_SAMPLE]) for column in columns.values()]
        wanted = np.array([max(len(each).bit_length(), 2) if len(each) <= FEW else MOST_BITS for each in values], int)
        widest = np.sort(wanted)[::-1][: most_missing(len(columns))]
        widths = wanted.clip(max=max(w for w in range(MOST_BITS + 1) if widest.clip(max=w).sum() <= MOST_BITS))
        salts = [_salt(v.tobytes(), int(w)) if len(v) <= FEW else 0 for v, w in zip(values, widths, strict=True)]
        inputs = {j: c for j, c in columns.items() if c.role == Role.INPUT}
        inputs = inputs if len(inputs) < len(columns) else {}
        findings = digest(inputs, names, len(table))
        blank = cls(len(table), widths, np.array(salts, int), np.array(list(inputs), int), findings, findings)
        return replace(blank, keys=blank.sums(columns, names, len(table)))

    def fits(self, columns: int, cases: int) -> bool:
        return bool(
            all(each.dtype.kind == "i" and each.ndim == 1 for each in (self.widths, self.salts, self.inputs))
            and all(each.dtype == np.uint64 and each.shape == (cases,) for each in (self.findings, self.keys))
            and 0 <= self.size < 2**32
            and len(self.widths) == len(self.salts) == columns
            and ((self.widths > 0) & (self.widths <= MOST_BITS) & (self.salts >= 0) & (self.salts < 256)).all()
            and np.sort(self.widths)[::-1][: most_missing(columns)].sum() <= MOST_BITS
            and ((self.inputs >= 0) & (self.inputs < columns)).all()
        )

    def take(self, cases: Ints) -> Rough:
        return replace(self, findings=self.findings[cases], keys=self.keys[cases])

    def followed_by(self, other: Rough) -> Rough:
        return replace(self, findings=np.append(self.findings, other.findings), keys=np.append(self.keys, other.keys))

    def _codes(self, j: int, bits: Keys) -> Keys:
        return _codes(bits, np.uint64(self.salts[j]), int(self.widths[j]))

    def sums(self, columns: Mapping[int, Column], names: Keys, cases: int) -> Keys:
        terms = (mix(mix(self._codes(j, column.bits()) ^ names[j])) for j, column in columns.items())
        return sum(terms, np.zeros(cases, np.uint64))

    def completions(self, sums: Keys, missing: list[int], names: Keys) -> Iterator[Keys]:
        """Cases × every key that each could have had with the missing columns, for a few cases at a time."""
        rest = np.zeros(1, np.uint64)
        for j in missing:
            rest = np.add.outer(rest, mix(mix(np.arange(1 << int(self.widths[j]), dtype=np.uint64) ^ names[j]))).ravel()
        step = _PART // len(rest)
        return (sums[first : first + step, None] + rest for first in range(0, len(sums), step))

    def confusion(self, columns: Mapping[int, Column]) -> float:
        """About how often two cases that differ in these columns have the same codes in all of them."""
        same = alike = 1.0
        for j, column in columns.items():
            cells, luck = column.bits()[:_SAMPLE], 0.5 ** int(self.widths[j])
            equal, coded = _agreement(cells), _agreement(self._codes(j, cells))
            if self.salts[j]:
                same, alike = same * max(equal, luck), alike * (max(equal, luck) + coded - equal)
            else:
                same, alike = same * equal, alike * max(coded, equal + (1 - equal) * luck)
        return alike - same
