"""How names are matched, and how figures are put into words."""

import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,2})?", re.IGNORECASE)
_YES = {"yes", "y", "true", "t", "1", "present", "ja", "wahr", "oui", "vrai", "si", "sí", "verdadero"}
_NO = {"no", "n", "false", "f", "0", "absent", "nein", "falsch", "non", "faux", "falso"}


def as_number(text: str) -> float | None:
    """The number that `text` spells with a decimal point, if any."""
    return float(text) if _NUMBER.fullmatch(text) else None


@lru_cache(maxsize=65536)
def fold(name: str) -> str:
    """The form in which names and values are compared.

    >>> fold(" Sore  Throat"), fold("4.0")
    ('sore throat', '4')
    """
    text = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    whole, point, decimals = text.partition(".")
    if point and whole.lstrip("-").isdecimal() and decimals.isdecimal():
        return text.rstrip("0").rstrip(".")
    return text


def as_truth(text: str) -> bool | None:
    """Whether `text` is a usual spelling of yes, of no, or of neither."""
    key = fold(text)
    return True if key in _YES else False if key in _NO else None


def same_answer(one: str, other: str) -> bool:
    """Whether both spell yes, or both no. Two different letters are codes, like the bases t and y."""
    if len(one) == len(other) == 1:
        return fold(one) == fold(other) or (
            one.isdigit() != other.isdigit() and as_truth(one) is as_truth(other) is not None
        )
    return as_truth(one) is as_truth(other) is not None


def exact(number: float) -> str:
    """The shortest text that reads back as `number`."""
    return repr(float(number) + 0.0).removesuffix(".0")


def brief(number: float, decimals: int = 2) -> str:
    """A figure for reading: 0.5, not 0.50, and a real minus sign."""
    return exact(round(float(number), decimals)).replace("-", "−")


def figure(number: float, spread: float) -> str:
    """A measurement, to about a hundredth of its usual `spread`."""
    return brief(number, 2 - round(math.log10(spread)))


def percent(share: float) -> str:
    """A share as a percentage that reads 100% only when it is."""
    if share != share:
        return "–"
    return f"{exact(min(round(100 * share, 1), 100 if share >= 1 else 99.9))}%"


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 rule`, `2 rules`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def cases_of(number: int, name: str) -> str:
    """`6 mammal cases`, but `6 cases of class 1`."""
    return f"{count(number, 'case')} of class {name}" if as_number(name) is not None else count(number, f"{name} case")


def listing(names: Sequence[str], most: int = 6) -> str:
    """`a, b and c`, cut short after `most` names."""
    shown = list(names) if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def suggestion(name: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """A sentence that offers the nearest of the `known` names, or nothing."""
    spellings = {fold(each): each for each in known}
    nearest = difflib.get_close_matches(fold(name), spellings, n=1, cutoff=likeness)
    return f" Did you mean “{spellings[nearest[0]]}”?" if nearest else ""


def unused_name(name: str, taken: Collection[str]) -> str:
    """`name`, numbered if need be to differ from the folded names in `taken`."""
    candidate, number = name, 1
    while fold(candidate) in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate
