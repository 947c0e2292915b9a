"""A rule base as an immutable value. It keeps every line of its text, comments too, in order."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import count
from typing import Literal, NamedTuple

from ..words import as_number, as_truth, fold

ORDERINGS = ("<", "<=", ">", ">=")
ON_TRIAL = "\n"  # begins the id of a rule that is only being tried out, as no written id can


@dataclass(frozen=True)
class Test:
    """A column or a concluded name, bare (`op` is empty) or compared with `values`."""

    __test__ = False  # not a pytest class

    name: str
    op: str = ""  # "", "=", "!=", "in" or one of ORDERINGS
    values: tuple[str, ...] = ()
    margin: str = ""  # A soft threshold goes evenly from 0 to 1 over this distance on either side.

    @property
    def ends(self) -> tuple[float, ...]:
        """Where a soft threshold gives 0, and where it gives 1."""
        if not self.margin:
            return ()
        middle, margin = Decimal(self.values[0]), Decimal(self.margin) * (1 if self.op[0] == ">" else -1)
        return float(middle - margin), float(middle + margin)


@dataclass(frozen=True)
class Not:
    part: Premise


@dataclass(frozen=True)
class Gate:
    """The k-th greatest of two or more parts: OR for k = 1, AND for all of them."""

    k: int
    parts: tuple[Premise, ...]

    @property
    def word(self) -> str:
        return "or" if self.k == 1 else "and" if self.k == len(self.parts) else f"{self.k} of"


Premise = Test | Not | Gate


class Term(NamedTuple):
    """What a rule concludes: `flu`, or `order is tubenose`."""

    name: str
    value: str = ""

    @property
    def key(self) -> Term:
        return Term(fold(self.name), fold(self.value))

    @property
    def premise(self) -> Test:
        """The test of this term."""
        return Test(self.name, "=", (self.value,)) if self.value else Test(self.name)

    def __str__(self) -> str:
        return f"{self.name} is {self.value}" if self.value else self.name


@dataclass(frozen=True)
class Rule:
    id: str
    premise: Premise | None  # None in an `always` rule
    conclusion: Term
    cf: float = 1.0
    locked: bool = False  # training neither moves nor deletes it
    protected: bool = False  # training does not delete it
    note: str = ""
    line: int = field(default=0, compare=False)  # where it was read, for messages

    @property
    def meaning(self) -> tuple[Premise | None, Term]:
        """Equal for rules that join the same premise to the same conclusion."""
        return folded(self.premise), self.conclusion.key


@dataclass(frozen=True)
class Rejected:
    """A rule that training must not add."""

    premise: Premise | None
    conclusion: Term
    note: str = ""


@dataclass(frozen=True)
class Setting:
    name: Literal["classes", "threshold", "combine", "forbid"]
    values: tuple[str, ...]
    note: str = ""


@dataclass(frozen=True)
class Comment:
    """A comment line with its `#`, or an empty line."""

    text: str = ""


Line = Rule | Rejected | Setting | Comment


@dataclass(frozen=True)
class RuleBase:
    lines: tuple[Line, ...] = ()

    def __len__(self) -> int:
        return len(self.rules)

    def __str__(self) -> str:
        from .printer import print_rules  # noqa: PLC0415 (the printer imports this module)

        return print_rules(self)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(line for line in self.lines if isinstance(line, Rule))

    @cached_property
    def by_id(self) -> dict[str, Rule]:
        return {rule.id: rule for rule in self.rules}

    @cached_property
    def concluding(self) -> dict[Term, list[Rule]]:
        """The rules of each concluded term, by the term's key."""
        found: dict[Term, list[Rule]] = {}
        for rule in self.rules:
            found.setdefault(rule.conclusion.key, []).append(rule)
        return found

    @cached_property
    def concluded_names(self) -> frozenset[str]:
        return frozenset(term.name for term in self.concluding)

    def terms_in(self, premise: Premise | None) -> list[Term]:
        """The keys of the concluded terms that `premise` tests."""
        keys = (Term(test.name, value).key for test in tests_in(premise) for value in test.values or ("",))
        return [key for key in keys if key in self.concluding]

    @cached_property
    def used_terms(self) -> frozenset[Term]:
        return frozenset(term for rule in self.rules for term in self.terms_in(rule.premise))

    @cached_property
    def final_conclusions(self) -> list[Term]:
        """The conclusions that no rule uses."""
        return [rules[0].conclusion for key, rules in self.concluding.items() if key not in self.used_terms]

    @cached_property
    def columns(self) -> frozenset[str]:
        """The folded names that the rules expect of the data."""
        names = frozenset(fold(test.name) for rule in self.rules for test in tests_in(rule.premise))
        return names - self.concluded_names

    @cached_property
    def _settings(self) -> list[Setting]:
        return [line for line in self.lines if isinstance(line, Setting)]

    def setting(self, name: str) -> tuple[str, ...]:
        return tuple(value for line in self._settings if line.name == name for value in line.values)

    @property
    def threshold(self) -> float:
        return float(next(iter(self.setting("threshold")), 0))

    @property
    def emycin(self) -> bool:
        """Whether belief and disbelief combine in the textbook form, not as MB + MD."""
        return self.setting("combine") == ("emycin",)

    def adding(self, lines: Iterable[Line]) -> RuleBase:
        return RuleBase((*self.lines, *lines))

    def replacing(self, rules: Mapping[str, Rule | None]) -> RuleBase:
        """With the rules of these ids replaced in place, or dropped for None."""
        lines = (rules.get(line.id, line) if isinstance(line, Rule) else line for line in self.lines)
        return RuleBase(tuple(line for line in lines if line is not None))

    def with_setting(self, setting: Setting) -> RuleBase:
        """With `setting` in place of any of its name, or else below the opening comments."""
        lines = list(self.lines)
        old = [line for line in self._settings if line.name == setting.name]
        if old:
            place, setting = lines.index(old[0]), replace(setting, note=old[0].note)
            lines = [line for line in lines if line not in old]
        else:
            place = next((i for i, line in enumerate(lines) if not (isinstance(line, Comment) and line.text)), 0)
        return RuleBase((*lines[:place], *([setting] if setting.values else []), *lines[place:]))


def ids_after(ids: Iterable[str], first: int = 1) -> Iterator[str]:
    """New ids, numbered from `first` at the least. Of `ids` with very long numbers, each is only passed over."""
    taken = set(map(str.lower, ids))
    numbers = (int(match[1]) for id_ in taken if (match := re.fullmatch(r"r([0-9]{1,9})", id_)))
    return (id_ for number in count(max(max(numbers, default=0) + 1, first)) if (id_ := f"r{number}") not in taken)


def gate(k: int, parts: Iterable[Premise]) -> Premise:
    """A gate, or its only part."""
    parts = tuple(parts)
    return parts[0] if len(parts) == 1 else Gate(k, parts)


def tests_in(premise: Premise | None) -> Iterator[Test]:
    match premise:
        case Test():
            yield premise
        case Not(part):
            yield from tests_in(part)
        case Gate(_, parts):
            for part in parts:
                yield from tests_in(part)


def category_columns(premises: Iterable[Premise | None]) -> frozenset[str]:
    """The folded names that are compared with a value that is neither a number nor yes or no."""
    tests = (test for premise in premises for test in tests_in(premise))
    return frozenset(fold(t.name) for t in tests if any(as_number(v) is None and as_truth(v) is None for v in t.values))


def map_tests(premise: Premise, change: Callable[[Test], Premise]) -> Premise:
    match premise:
        case Test():
            return change(premise)
        case Not(part):
            return Not(map_tests(part, change))
        case Gate(k, parts):
            return Gate(k, tuple(map_tests(part, change) for part in parts))


@lru_cache(maxsize=32768)
def folded(premise: Premise | None) -> Premise | None:
    """The same for premises that differ only in letter case or in the order of a gate's parts."""
    match premise:
        case Test(name, op, values, margin):
            return Test(fold(name), op, tuple(sorted(map(fold, values))), margin)
        case Not(part):
            return Not(folded(part) or part)
        case Gate(k, parts):
            return Gate(k, tuple(sorted((folded(part) or part for part in parts), key=repr)))
    return None
