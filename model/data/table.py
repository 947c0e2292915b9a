"""Cases as immutable, typed columns."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Keys, Mask
from ..errors import InputError
from ..words import as_number, as_truth, exact, fold, same_answer, suggestion

MAX_CLASSES = 500
# Missing among numbers or answers of yes and no, but a value like any other among categories.
MISSING_UNLESS_CATEGORY = frozenset({"na", "-", "–", "--", ".", "none", "unknown", "missing", "nil"})


class Role(StrEnum):
    INPUT = "input"
    TARGET = "class"
    LABEL = "label"
    IGNORED = "ignored"


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers with NaN for a missing cell or, where there are `values`, their indices with -1."""

    name: str
    cells: Floats | Ints
    values: tuple[str, ...] | None = None
    certainty: Floats | None = None  # of each cell, where some are less than certain
    role: Role = Role.INPUT

    @property
    def numeric(self) -> bool:
        return self.values is None

    @property
    def codes(self) -> Ints:
        return np.asarray(self.cells, np.intp)

    @property
    def known(self) -> Mask:
        return ~np.isnan(self.cells) if self.numeric else self.cells >= 0

    @property
    def categorical(self) -> Column:
        """This column with each distinct number as a category."""
        return self._as_categories if self.numeric else self  # Cached, `self` would be a cycle, and slow to be freed.

    @cached_property
    def _as_categories(self) -> Column:
        distinct = np.unique(self.cells[self.known])
        codes = np.where(self.known, np.searchsorted(distinct, self.cells), -1)
        return replace(self, cells=codes, values=tuple(map(exact, distinct)))

    @cached_property
    def present(self) -> tuple[str, ...]:
        """The values that some case here has."""
        column = self.categorical
        return tuple((column.values or ())[code] for code in np.unique(column.codes) if code >= 0)

    @cached_property
    def yes_no(self) -> bool:
        if self.numeric:
            return bool(np.isin(self.cells[self.known], (0, 1)).all())
        answers = [value for value in self.values or () if fold(value) not in MISSING_UNLESS_CATEGORY]
        return are_answers(answers)

    def spread(self, per_value: Sequence[float] | Floats, missing: float) -> Floats:
        """One figure per case, from one per value."""
        return np.append(np.asarray(per_value, float), missing)[self.codes]

    def numbers(self, *, answers: bool = False) -> Floats:
        """The cells as numbers, NaN where missing. With `answers`, yes and no count as 1 and 0."""
        if self.values is None:
            return np.asarray(self.cells, float)
        figures = {}
        for value in self.present:
            figure = as_number(value)
            if figure is None and answers:
                figure = as_truth(value)
            if figure is None and fold(value) not in MISSING_UNLESS_CATEGORY:
                wanted = "yes, no or a number" if answers else "a number"
                raise InputError(f"The column “{self.name}” holds “{value}” where {wanted} is needed.")
            figures[value] = np.nan if figure is None else float(figure)
        return self.spread([figures.get(value, np.nan) for value in self.values], np.nan)

    def equals(self, value: str) -> Mask:
        """Which cells hold `value`, in any spelling."""
        if as_truth(value) is not None and self.yes_no:
            answers = self.categorical
            return answers.spread([same_answer(value, each) for each in answers.values or ()], 0) > 0
        if self.values is None:
            number = as_number(value)
            return np.asarray(self.cells == (np.nan if number is None else number))
        return np.asarray(self.cells == self._code_of.get(fold(value), -2))

    @cached_property
    def _code_of(self) -> dict[str, int]:
        return {fold(value): code for code, value in enumerate(self.values or ())}

    def text(self, row: int) -> str:
        """A cell as users write it. A missing one is empty."""
        cell = self.cells[row]
        if self.values is None:
            text = "" if np.isnan(cell) else exact(cell)
        else:
            text = self.values[int(cell)] if cell >= 0 else ""
        if text and self.certainty is not None and self.certainty[row] != 1:
            return f"{text} ({exact(self.certainty[row])})"
        return text

    def take(self, rows: Ints) -> Column:
        certainty = None if self.certainty is None else self.certainty[rows]
        return replace(self, cells=self.cells[rows], certainty=certainty)

    def bits(self) -> Keys:
        """Each cell in 64 bits, the same however it was spelt or typed."""
        return _bits(np.asarray(self.cells, np.float64)) if self.numeric else self._value_bits[self.codes]

    @cached_property
    def _value_bits(self) -> Keys:
        return np.array([*map(_text_bits, self.values or ()), _bits(np.array([np.nan]))[0]], np.uint64)

    @cached_property
    def name_hash(self) -> np.uint64:
        return _text_bits(f"column {self.name}")


def are_answers(values: Sequence[str]) -> bool:
    """Whether these are yes and no in any spellings, and not codes that happen to look so."""
    letters = {fold(value) for value in values if len(value) == 1 and value.isalpha()}
    spelt = bool(values) and all(as_truth(value) is not None for value in values)
    return spelt and (letters <= {"y", "n"} or letters <= {"t", "f"})


def _bits(numbers: Floats) -> Keys:
    return np.where(np.isnan(numbers), np.inf, numbers + 0.0).view(np.uint64)


def _text_bits(value: str) -> np.uint64:
    number = as_number(value)
    if number is not None:
        return np.float64(number + 0.0).view(np.uint64)
    return np.frombuffer(hashlib.blake2b(fold(value).encode(errors="replace"), digest_size=8).digest(), "<u8")[0]  # type: ignore[no-any-return]


def mix(bits: Keys) -> Keys:
    for odd in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(odd)
    return bits


def numbered(hashes: Keys) -> Keys:
    """Repeats told apart, by adding how many came before."""
    order = np.argsort(hashes, kind="stable")
    repeat = np.empty(len(hashes), np.uint64)
    repeat[order] = np.arange(len(hashes)) - np.searchsorted(hashes[order], hashes[order])
    return hashes + repeat


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    name: str = ""
    whole: tuple[Table, Ints] | None = field(default=None, repr=False)  # the table and rows it was taken from
    named: bool = True  # False for an array, whose columns match by position

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def __bool__(self) -> bool:
        return True

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {fold(column.name): column for column in self.columns}

    def having(self, role: Role) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role == role)

    @property
    def inputs(self) -> tuple[Column, ...]:
        return self.having(Role.INPUT)

    @property
    def identifying(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column is not self.target)

    @property
    def categories(self) -> frozenset[str]:
        """The folded names of the inputs that are neither numbers nor yes and no."""
        return frozenset(fold(column.name) for column in self.inputs if not (column.numeric or column.yes_no))

    @cached_property
    def target(self) -> Column | None:
        return next(iter(self.having(Role.TARGET)), None)

    @property
    def labels(self) -> Column:
        """The class column, as categories."""
        if self.target is None:
            raise InputError("The cases have no class column.")
        return self.target.categorical

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The labels of these cases, in an order that no order of rows changes."""
        present = self.labels.present if self.target else ()
        if len(present) > MAX_CLASSES:
            raise InputError(
                f"The column “{self.labels.name}” has more than {MAX_CLASSES} different values, too many for classes. "
                "Choose another class column or, for a numeric one, grow a cascade."
            )
        return tuple(sorted(present, key=lambda label: (as_number(label) or 0, fold(label))))

    def input(self, name: str) -> Column:
        """The column that a model may read under `name`."""
        column = self.by_name.get(fold(name))
        if column is None:
            raise InputError(f"There is no column “{name}”.{suggestion(name, (c.name for c in self.inputs))}")
        if column.role != Role.INPUT:
            raise InputError(f"“{column.name}” is the {column.role} column, which is never used as evidence.")
        return column

    def truth(self, classes: Sequence[str]) -> Ints:
        """The index of each case's class in `classes`, or -2, which no prediction equals."""
        index = {fold(name): i for i, name in enumerate(classes)}
        if self.labels.yes_no and {as_truth(name) for name in classes} == {True, False} and len(classes) == 2:
            answers = [as_truth(name) for name in classes]
            index = {fold(v): answers.index(as_truth(v)) for v in self.labels.present if as_truth(v) is not None}
        return self.labels.spread([index.get(fold(v), -2) for v in self.labels.values or ()], -2).astype(np.intp)

    def take(self, rows: Ints) -> Table:
        whole = (self, rows) if self.whole is None else (self.whole[0], self.whole[1][rows])
        return Table(tuple(column.take(rows) for column in self.columns), self.name, whole, self.named)

    @property
    def labelled(self) -> Table:
        """The cases whose class is known."""
        return self._with_class or self

    @cached_property
    def _with_class(self) -> Table | None:
        """None for all of them: a table that held itself would outlive its last user."""
        known = (self.target or self.labels).known
        if not known.any():
            raise InputError("No case has a class.")
        return None if known.all() else self.take(np.flatnonzero(known))

    @property
    def unlabelled(self) -> Table:
        return replace(
            self, columns=tuple(replace(c, role=Role.IGNORED) if c is self.target else c for c in self.columns)
        )

    def case_name(self, row: int) -> str:
        name = next((column.text(row) for column in self.having(Role.LABEL)), "")
        if name and as_number(name) is None:
            return name
        return f"case {name or (row if self.whole is None else self.whole[1][row]) + 1}"

    def case_names(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.case_name(row) for row in rows)

    def _digest(self, columns: Iterable[Column]) -> Keys:
        return sum((mix(column.bits() ^ column.name_hash) for column in columns), np.zeros(len(self), np.uint64))

    @cached_property
    def findings(self) -> Keys:
        """Equal for cases with the same inputs."""
        graded = [Column(c.name, c.certainty) for c in self.inputs if c.certainty is not None]
        return self._digest([*self.inputs, *graded])

    @cached_property
    def keys(self) -> Keys:
        """What identifies each case, apart from its class, in any order of rows and columns. Repeats are told apart."""
        if self.whole is not None:
            return self.whole[0].keys[self.whole[1]]
        return numbered(self._digest(self.identifying))

    def contradictions(self) -> list[Ints]:
        """Each set of cases that have the same inputs and different classes."""
        rows = np.flatnonzero(self.labels.known)
        rows = rows[np.lexsort((self.labels.codes[rows], self.findings[rows]))]
        findings, codes = self.findings[rows], self.labels.codes[rows]
        torn = np.unique(findings[1:][(findings[1:] == findings[:-1]) & (codes[1:] != codes[:-1])])
        spans = zip(np.searchsorted(findings, torn), np.searchsorted(findings, torn, "right"), strict=True)
        return sorted((np.sort(rows[start:end]) for start, end in spans), key=lambda group: group[0])
