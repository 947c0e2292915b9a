"""Cells as people type them, to a typed column."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import msgspec
import numpy as np

from ..errors import InputError
from ..words import as_number, as_truth, exact, fold
from .table import MISSING_UNLESS_CATEGORY, Column, are_answers

ERRORS = frozenset({"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#NV"})
MISSING = frozenset({"", "?", "n/a", "n.a.", "nan", "null", "<na>", *map(str.casefold, ERRORS)})
_GAPS = {"": "null", "?": "null"}
_NUMBERS = msgspec.json.Decoder(list[float | None])
_GRADED = re.compile(r"(.*\S)\s*\((0?[.,][0-9]+|[01](?:[.,]0*)?)\)")
_DRESSED = re.compile(r"([+-]?)[$€£]?\s*([+-]?[0-9.,][0-9.,' ]*?(?:e[+-]?[0-9]{1,2})?)\s*[%$€£]?", re.IGNORECASE)
_SPELLINGS = {
    ".": re.compile(r"[+-]?([1-9][0-9]{0,2}([,' ][0-9]{3})+|[0-9]*)(\.[0-9]*)?(e.*)?", re.IGNORECASE),
    ",": re.compile(r"[+-]?([1-9][0-9]{0,2}([.' ][0-9]{3})+|[0-9]*)(,[0-9]*)?(e.*)?", re.IGNORECASE),
}


class Type(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"


def clean(cell: str) -> str:
    """A cell without padding, line breaks, invisible marks, or the apostrophe that keeps =1+1 text."""
    text = " ".join(cell.replace("\u200b", "").replace("\ufeff", "").split())
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") and text[-1] != "'" else text


def read_number(text: str, decimal: str = ".") -> float | None:
    """A number as a spreadsheet shows it. A percent or currency sign is a unit, and is dropped.

    >>> read_number("1.234,5", ","), read_number("−12%"), read_number("14.6 9")
    (1234.5, -12.0, None)
    """
    if decimal == "." and (plain := as_number(text)) is not None:
        return plain
    text = unicodedata.normalize("NFKC", text) if text[-1:].isdecimal() else text
    if text[-1:] == "-":
        text = f"-{text[:-1]}"
    elif text[:1] == "(" and text[-1:] == ")":
        text = f"-{text[1:-1]}"
    dressed = _DRESSED.fullmatch(text.replace("−", "-").replace("–", "-").replace("’", "'"))
    if not dressed or not _SPELLINGS[decimal].fullmatch(digits := dressed[1] + dressed[2]):
        return None
    return as_number(re.sub(f"[^0-9eE+{decimal}-]", "", digits).replace(",", "."))


def plain_numbers(texts: Sequence[str], decimal: str) -> np.ndarray | None:
    """A column of nothing but plain numbers and gaps, as most large ones are, without a look at each cell."""
    joined = "\0".join(texts if all(texts) and "?" not in texts else map(_GAPS.get, texts, texts))
    if "_" in joined or ("." if decimal == "," else ",") in joined:
        return None
    joined = joined.replace(",", ".").replace("\0", ",")
    try:
        numbers = np.array(_NUMBERS.decode(f"[{joined}]"), float)
    except msgspec.MsgspecError:  # JSON is four times as fast, but has no .5, +5 or 05.
        try:
            numbers = np.array(joined.replace("null", "nan").split(","), float)
        except ValueError:
            return None
    return None if np.isinf(numbers).any() or np.isnan(numbers).all() else numbers


def is_missing(text: str) -> bool:
    """Whether `text` marks a missing cell in a column of numbers."""
    return fold(text) in MISSING or fold(text) in MISSING_UNLESS_CATEGORY


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove: 1,5 proves the comma, and 1,500 proves nothing."""
    proven = set()
    for text in texts:
        if "," in text or ("." in text and not ("." in proven and as_number(text) is not None)):
            fits = [mark for mark in ".," if read_number(ungraded(text)[0], mark) is not None]
            if len(fits) == 1:
                proven.add(fits[0])
    return proven


@dataclass(frozen=True)
class Cells:
    """A column's distinct texts, and which of them each case has."""

    name: str
    texts: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, name: str, cells: Sequence[str]) -> "Cells":
        code = {text: index for index, text in enumerate(dict.fromkeys(cells))}
        return cls(name, list(map(clean, code)), np.fromiter(map(code.__getitem__, cells), np.intp, len(cells)))


def type_column(
    cells: Cells, decimal: str | None = ".", type_: Type | None = None, missing: frozenset[str] = MISSING
) -> tuple[Column, list[int]]:
    """The typed column, and the rows whose cells are not numbers although the column is numeric.

    `decimal` is the mark for cells like 1,500 where the column does not settle it. None refuses to guess.
    """
    texts, certainty = _ungrade(cells)
    texts = ["" if text.casefold() in missing else text for text in texts]
    if type_ != Type.CATEGORY:
        numbers = _numbers(cells.name, texts, decimal)
        failed = np.flatnonzero(np.isnan(numbers))
        bad = np.zeros(len(texts), bool)
        bad[failed] = [not is_missing(texts[i]) for i in failed]
        readable, unreadable = int((~np.isnan(numbers))[cells.codes].sum()), int(bad[cells.codes].sum())
        # A few odd cells among many different numbers are slips. Among few, like `5more`, they are a category.
        slips = unreadable <= max(readable / 20, readable >= 5) and len(texts) - len(failed) > 4 * bad.sum()
        if type_ == Type.NUMBER or (readable and (not unreadable or slips)):
            return Column(cells.name, numbers[cells.codes], None, certainty), np.flatnonzero(bad[cells.codes]).tolist()
    answers = [text for text in texts if not is_missing(text)]
    if type_ is None and are_answers(answers) and len(set(map(as_truth, answers))) == 2:
        spelling = {as_truth(text): text for text in reversed(answers)}
        texts = [spelling.get(as_truth(text), "") for text in texts]
    return replace(_categories(cells, texts), certainty=certainty), []


def ungraded(text: str) -> tuple[str, float]:
    """`low (0.8)` as its value and its certainty."""
    match = _GRADED.fullmatch(text) if text[-1:] == ")" else None
    return (match[1], float(match[2].replace(",", "."))) if match else (text, 1.0)


def _ungrade(cells: Cells) -> tuple[list[str], np.ndarray | None]:
    """Take the certainties off a column's cells, unless its only brackets are names like `stage (1)`."""
    if not any(text[-1:] == ")" and text[-3:-2] != "(" and _GRADED.fullmatch(text) for text in cells.texts):
        return cells.texts, None
    texts, certainties = zip(*map(ungraded, cells.texts), strict=True)
    return list(texts), np.array(certainties)[cells.codes]


def _numbers(name: str, texts: list[str], decimal: str | None) -> np.ndarray:
    plain = [as_number(text) for text in texts]
    odd = [text for text, number in zip(texts, plain, strict=True) if number is None and text]
    if not odd and decimal == ".":
        return np.array(plain, float)
    proven = decimal_marks(texts)
    mark = proven.pop() if len(proven) == 1 else decimal
    numbers = []
    for text in texts:
        point, comma = read_number(text, "."), read_number(text, ",")
        if point is None or comma is None or point == comma:
            numbers.append(comma if point is None else point)
        elif mark is None:
            raise InputError(
                f"“{text}” in the column “{name}” could be {exact(point)} or {exact(comma)}. "
                "State the decimal mark (on the command line, --decimal)."
            )
        else:
            numbers.append(point if mark == "." else comma)
    return np.array(numbers, float)


def _categories(cells: Cells, texts: list[str]) -> Column:
    """Spellings that fold alike are one value, written as most cases write it."""
    plain = set(map(fold, texts)) - {""}
    texts = [text[:-1] if text[-1:] == "." and fold(text[:-1]) in plain else text for text in texts]
    spelling: dict[str, str] = {}
    for i in np.argsort(-np.bincount(cells.codes, minlength=len(texts)), kind="stable"):
        if texts[i]:
            spelling.setdefault(fold(texts[i]), texts[i])
    code = {key: i for i, key in enumerate(sorted(spelling))}
    codes = np.array([code.get(fold(text), -1) for text in texts], np.intp)[cells.codes]
    return Column(cells.name, codes, tuple(spelling[key] for key in code))
