"""Faults in a rule base, alone and against its cases."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..data.table import Column, Table
from ..errors import InputError
from ..progress import Progress, checked, unwatched
from ..rules.printer import print_link
from ..rules.syntax import ORDERINGS, Gate, Not, Premise, Rule, RuleBase, Test, tests_in
from ..words import as_number, count, fold, listing, percent, suggestion
from .classes import check_classes
from .engine import Engine
from .findings import finding_values, findings_matrix
from .network import GATE, TERM, Node

SATURATED = 0.99
_VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Problem:
    text: str
    rule: Rule | None = None
    error: bool = False  # The rules cannot be run on the cases until it is mended.
    word: str = ""  # the name at fault
    rows: tuple[int, ...] = ()

    def __str__(self) -> str:
        place = f"line {self.rule.line}: " if self.rule and self.rule.line else ""
        return f"{place}{'error' if self.error else 'warning'}: {self.text}"


def name_problems(base: RuleBase, table: Table | None) -> list[Problem]:
    """Misspelt names and values. These are quick to find, and all that stops rules from running."""
    terms = [rules[0].conclusion.name for rules in base.concluding.values()]
    problems: list[Problem] = []
    faults: dict[Test, list[tuple[str, bool, str]]] = {}
    for rule in checked(base.rules):
        for test in dict.fromkeys(tests_in(rule.premise)):
            if fold(test.name) not in base.concluded_names:
                if test not in faults:
                    faults[test] = list(_test_faults(test, table, terms))
                problems += [Problem(text, rule, error, word) for text, error, word in faults[test]]
    if table is not None:
        problems += _class_problems(base, table)
    return problems


def _test_faults(test: Test, table: Table | None, terms: list[str]) -> Iterator[tuple[str, bool, str]]:
    if table is None:
        if len(test.name) > 4 and (hint := suggestion(test.name, terms, 0.85)):
            yield f"No rule concludes “{test.name}”.{hint}", False, test.name
    elif fold(test.name) not in table.by_name:
        hint = suggestion(test.name, [*terms, *(column.name for column in table.inputs)])
        yield f"“{test.name}” is not a column, and no rule concludes it.{hint}", True, test.name
    else:
        try:
            finding_values(test, table)
        except InputError as error:
            yield error.cause, True, test.name
        else:
            yield from _value_faults(test, table.input(test.name))


def _value_faults(test: Test, column: Column) -> Iterator[tuple[str, bool, str]]:
    for value in () if test.op in ORDERINGS else test.values:
        if not column.equals(value).any() and not (column.numeric and as_number(value) is not None):
            values = column.present
            hint = suggestion(value, values) or f" It holds {listing(values)}." * bool(values)
            yield f"No case has the value “{value}” in “{column.name}”.{hint}", False, value


def _class_problems(base: RuleBase, table: Table) -> Iterator[Problem]:
    for name in base.setting("forbid"):
        if fold(name) not in table.by_name:
            yield Problem(f"The forbidden “{name}” is not a column.{suggestion(name, table.by_name)}", word=name)
    for key, (rule, *_) in base.concluding.items():
        if (column := table.by_name.get(key.name)) and column in table.inputs:
            yield Problem(f"Rules conclude “{column.name}”, so the column of that name is not read.", rule)
    if table.target is None or table.target.numeric:
        return
    try:
        check_classes(base, table)
    except InputError as error:
        yield Problem(error.cause, base.concluding[base.final_conclusions[0].key][0], error=True)
        return
    classes = {fold(name) for name in (*table.classes, *base.setting("classes"))}
    for term in base.final_conclusions:
        name = term.value or term.name
        if fold(name) not in classes and len(table.classes) > 1 and table.truth([name]).max() < 0:
            hint = suggestion(name, table.classes) or " To make it one, list it on a “classes” line."
            text = f"No rule uses “{term}”, and it is not a class of the data.{hint}"
            yield Problem(text, base.concluding[term.key][0], word=name)
    listed = base.setting("classes")
    unlisted = [name for name in table.classes if fold(name) not in map(fold, listed)]
    if listed and unlisted and (table.truth(listed) < 0)[table.labels.known].any():
        yield Problem(f"The “classes” line leaves out {listing(unlisted)}, so those cases are always wrong.")


def _duplicates(base: RuleBase) -> Iterator[Problem]:
    first: dict[object, Rule] = {}
    for rule in checked(base.rules):
        if (other := first.setdefault(rule.meaning, rule)) is not rule:
            effect = "inflates belief" if rule.cf * other.cf > 0 else "works against it"
            yield Problem(f"{rule.id} repeats {other.id} ({print_link(rule)}), which {effect}.", rule)


def _clash(premise: Premise | None, base: RuleBase) -> str:
    """The column whose tests under one AND cannot all hold, if there is one."""
    if not (isinstance(premise, Gate) and premise.word == "and"):
        return ""
    by_column: dict[str, list[Premise]] = {}
    for part in premise.parts:
        test = part.part if isinstance(part, Not) else part
        if isinstance(test, Test) and fold(test.name) not in base.concluded_names:
            by_column.setdefault(fold(test.name), []).append(part)
    for name, parts in by_column.items():
        if len(parts) > 1:
            values = {value for part in parts for test in tests_in(part) for value in test.values} or {"0", "1"}
            numbers = sorted(number for value in values if (number := as_number(value)) is not None)
            if len(numbers) == len(values):
                around = [np.nextafter(number, way) for number in numbers for way in (-np.inf, np.inf)]
                ends = sorted([*numbers, *(end for part in parts for test in tests_in(part) for end in test.ends)])
                around += [low / 2 + high / 2 for low, high in pairwise(ends)]
                bare = any(not test.op for part in parts for test in tests_in(part))
                column = Column(name, np.array([0.0, 1.0] if bare else [*numbers, *around]))
            else:
                distinct = tuple({fold(value): value for value in [*sorted(values), "yes", "no", "(other)"]}.values())
                column = Column(name, np.arange(len(distinct)), distinct)
            try:
                if not np.min([finding_values(part, Table((column,))) for part in parts], axis=0).any():
                    return name
            except InputError:  # Tests of mixed kinds: the data will tell.
                continue
    return ""


def _never_fire(engine: Engine) -> Iterator[Problem]:
    """Carry the highest possible value up through the network."""
    network, base = engine.network, engine.network.base
    highest: dict[Node, float] = {}
    for node in checked(network.nodes):
        if node.kind == TERM:
            pairs = zip(node.rules, node.sources, strict=True)
            gains = [
                max(engine.cf[rule], 0) * highest[source] for rule, source in pairs if highest[source] > base.threshold
            ]
            highest[node] = 1 - float(np.prod(1 - np.array(gains)))
        elif node.kind == GATE:
            highest[node] = 0 if _clash(node.premise, base) else sorted(highest[s] for s in node.sources)[-node.k]
        else:
            highest[node] = 1
    for rule, node in zip(base.rules, network.premises, strict=True):
        if highest[node] <= base.threshold:
            column = _clash(node.premise, base)
            why = (
                f"its tests of “{column}” exclude each other"
                if column
                else "no evidence can lift its premise above the threshold"
            )
            yield Problem(f"{rule.id} can never fire: {why}.", rule)


def _saturated(engine: Engine, node: Node, values: np.ndarray) -> int:
    """In how many cases further evidence cannot move the term."""
    saturated, threshold = np.zeros(values.shape[1], bool), engine.network.wiring.threshold
    cf, sources = engine.cf[node.rules], np.array([source.index for source in node.sources])
    for side in (cf > 0, cf < 0):
        if np.prod(1 - np.abs(cf[side])) <= 1 - SATURATED:
            doubts = values[sources[side]]
            doubts *= doubts > threshold
            doubts *= -np.abs(cf[side, None])
            doubts += 1
            saturated |= doubts.prod(axis=0) <= 1 - SATURATED
    return int(np.count_nonzero(saturated))


def _case_problems(engine: Engine, table: Table, known: set[str], progress: Progress) -> Iterator[Problem]:
    """Rules that never fire, apart from the `known` ones, and saturated terms."""
    network, base = engine.network, engine.network.base
    findings, nodes = findings_matrix(network, table), np.arange(len(network.nodes))
    graded = (node for node in network.nodes if len(node.rules) > 1 and (np.abs(engine.cf[node.rules]) != 1).any())
    highest, saturated = np.full(len(nodes), -1.0), dict.fromkeys(graded, 0)
    for first in range(0, len(table), block := _VALUES_AT_ONCE // max(len(nodes), 1) + 1):
        progress(first / len(table))
        values = engine.propagate(np.ascontiguousarray(findings[:, first : first + block]), nodes)[0]
        highest = np.maximum(highest, values.max(axis=1))
        saturated = {node: cases + _saturated(engine, node, values) for node, cases in checked(saturated.items())}
    for rule, node in zip(base.rules, network.premises, strict=True):
        if rule.id not in known and highest[node.index] <= network.wiring.threshold:
            yield Problem(f"{rule.id} fires on none of the {count(len(table), 'case')}.", rule)
    for node, cases in saturated.items():
        if cases and (share := cases / len(table)) >= 0.5:
            text = f"“{node.label}” is saturated in {percent(share)} of the cases: further evidence cannot move it."
            yield Problem(text, base.rules[node.rules[0]])


def check(engine: Engine, table: Table | None, progress: Progress = unwatched) -> list[Problem]:
    """Every problem, errors first."""
    base = engine.network.base
    problems = name_problems(base, table)
    progress(0)
    impossible = list(_never_fire(engine))
    problems += [*_duplicates(base), *impossible]
    if table is not None and not any(problem.error for problem in problems):
        known = {problem.rule.id for problem in problems if problem.rule and (problem.word or problem in impossible)}
        problems += _case_problems(engine, table, known, progress)
    if table is not None and table.target is not None:
        for rows in table.contradictions()[:20]:
            names = [f"{table.case_name(row)} ({table.labels.text(row)})" for row in rows]
            problems.append(
                Problem(f"{listing(names)} have the same findings but different classes.", rows=tuple(rows.tolist()))
            )
    return sorted(problems, key=lambda problem: not problem.error)
