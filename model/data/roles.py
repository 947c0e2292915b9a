"""Telling the class, the row numbers and names, and DNA sequences from the other columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..words import as_truth, fold
from .table import Column

_CLASS_NAMES = ("class", "classes", "target", "diagnosis", "outcome", "label")
_LABEL_NAME = re.compile(
    r"(.*[ _-])?(id|name)|id[ _-].*|unnamed: 0|#|no\.|nr\.?|row|index|(case|row|patient|record) ?(no|number)\.?"
)
_SEQUENCE = re.compile(r"[acgtunrydsmkwbhv]{10,}")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"([0-9]{4}([-/.])[0-9]{1,2}\2[0-9]{1,2}|[0-9]{1,2}([-/.])[0-9]{1,2}\3([0-9]{4}|[0-9]{2})"
    rf"|([0-9]{{1,2}}\.?[ -]{_MONTH}|{_MONTH} [0-9]{{1,2}}),?[ -][0-9]{{2,4}})([ t][0-9]{{1,2}}:.*)?"
)
BASES = ("a", "c", "g", "t")


@dataclass(frozen=True)
class Expected:
    """What a model wants of a table."""

    names: frozenset[str] = frozenset()  # of its columns, as it spells them
    classes: tuple[str, ...] = ()
    target: str = ""
    labelled: bool = True  # False where the class column may be absent
    categories: frozenset[str] = frozenset()  # folded columns that stay categories, however numeric these cases look

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset(map(fold, self.names))


def is_sequence(column: Column) -> bool:
    texts = [value.lower().replace(" ", "") for value in column.values or ()]
    if not (texts and all(_SEQUENCE.fullmatch(text) for text in texts)):
        return False
    return sum(text.count(base) for text in texts for base in "acgtu") > 0.9 * sum(map(len, texts))


def expand_sequence(column: Column, start: int, prefix: str = "p") -> list[Column]:
    """A column for each position from `start`, with no position 0. An ambiguous base is missing."""
    texts = [value.lower().replace(" ", "").replace("u", "t") for value in column.values or ()]
    length = max(map(len, texts))
    letters = np.array([list(text.ljust(length)) for text in [*texts, ""]])
    codes = np.select([letters == base for base in BASES], range(len(BASES)), -1)[column.codes]
    positions = [position for position in range(start, start + length + 1) if position]
    return [Column(f"{prefix}{positions[i]}", np.ascontiguousarray(codes[:, i]), BASES) for i in range(length)]


def is_label(column: Column, *, first: bool) -> bool:
    """Whether the column numbers or names the cases."""
    cases = int(column.known.sum())
    if column.yes_no and cases > 2:
        return False
    cells = column.cells[column.known]
    if column.numeric and (cells != np.rint(cells)).any():
        return False
    distinct = len(np.unique(cells))
    name = fold(re.sub(r"(?<=[a-z])I[Dd]$", " id", column.name))
    if _LABEL_NAME.fullmatch(name) and distinct > cases / 2:
        return True
    if not column.numeric:
        return cases >= (5 if first else 10) and distinct >= 0.9 * cases
    counts_up = distinct == len(column.cells) and np.ptp(column.cells) == distinct - 1
    return bool(counts_up and (cases >= 20 or (first and (cases >= 5 or name == "no") and column.cells[0] <= 1)))


def is_group(column: Column) -> bool:
    """Whether the column says whose case it is, as a patient's number does."""
    name = fold(column.name)
    numbered = column.numeric and name in ("speaker", "patient", "subject", "participant")
    return (numbered or bool(re.fullmatch(r"(.*[ _-])?id|id[ _-].*", name))) and not column.yes_no


def is_date(column: Column) -> bool:
    if column.numeric:  # Spreadsheets count days from 1900.
        days = column.cells[column.known]
        return bool(re.search(r"\bdat(e|um)\b", fold(column.name).replace("_", " ")) and (days > 10_000).all())
    return bool(column.values) and all(_DATE.fullmatch(fold(value)) for value in column.values or ())


def is_measurement(column: Column) -> bool:
    """Whether a numeric class column is a quantity to approximate, not a code for classes."""
    distinct = np.unique(column.cells[column.known])
    return (
        len(distinct) > 30
        or (len(distinct) > 5 and bool((distinct % 1).any()))
        or len(distinct) > max(10, len(column.cells) / 3)
    )


def guess_target(columns: Sequence[Column], expected: Expected) -> Column | None:
    """The column that the model names, or that holds its classes, or is called class, or else the last."""
    free = [column for column in columns if fold(column.name) not in expected.columns and column.known.any()]
    by_name = {fold(column.name): column for column in free}
    if fold(expected.target) in by_name:
        return by_name[fold(expected.target)]
    called = next((by_name[name] for name in _CLASS_NAMES if name in by_name), None)
    classes = set(map(fold, expected.classes))
    telling = any(as_truth(name) is None and not name.isdecimal() for name in classes)

    def overlap(column: Column) -> float:
        return (
            0 if column.numeric else float(column.spread([fold(v) in classes for v in column.values or ()], 0).mean())
        )

    best = max(reversed(free), key=overlap, default=None)
    if telling and best and overlap(best) > (overlap(called) if called else 0):
        return best
    if called or not expected.labelled:
        return called
    plain = [column for column in free if not (is_label(column, first=column is columns[0]) or is_date(column))] or free
    if len(plain) > 1 and not plain[0].numeric and all(c.numeric for c in plain[1:]) and not plain[-1].known.all():
        return plain[0]  # A name and then its measurements.
    return next(reversed(plain), None)
