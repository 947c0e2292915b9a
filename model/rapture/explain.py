"""HOW: the arithmetic behind one case's conclusions, in words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.table import Table
from ..rules.printer import print_link
from ..rules.syntax import Premise, Test, tests_in
from ..scoring import UNDECIDED
from ..words import brief, exact, listing
from .engine import Engine
from .findings import findings_matrix
from .kernels import TIE
from .network import FINDING, GATE, NOT, Node

MAX_DEPTH = 60


def figure(number: float) -> str:
    return brief(number, 4)


def gate_pick(gate: Node) -> str:
    """Which of its parts' values a gate passes on."""
    if gate.k == len(gate.sources):
        return "the least"
    return "the greatest" if gate.k == 1 else f"number {gate.k} from the top"


def soft_tests(premises: Iterable[Premise | None]) -> list[Test]:
    return list(dict.fromkeys(test for premise in premises for test in tests_in(premise) if test.margin))


def _ramp(test: Test) -> str:
    start, end = map(exact, test.ends)
    none, full = ("less", "more") if test.op[0] == ">" else ("more", "less")
    return f"not at all at {start} or {none}, half at {test.values[0]}, and fully at {end} or {full}"


def soft_meaning(premise: Premise | None) -> str:
    """Each soft threshold of a premise in words, or nothing."""
    return " ".join(f"{test.name} counts by degree: {_ramp(test)}." for test in soft_tests([premise]))


def soft_key(premises: Iterable[Premise | None]) -> str:
    """What ± means, by the first example among `premises`, or nothing."""
    for test in soft_tests(premises):
        return (
            f"± marks a soft threshold: “{test.name} {test.op} {test.values[0]} ± {test.margin}” holds {_ramp(test)}."
        )
    return ""


@dataclass(frozen=True)
class Step:
    """A line of an explanation, with the lines that support it."""

    text: str
    value: float = 0.0
    steps: tuple["Step", ...] = ()
    rule: str = ""  # the id of the rule whose evidence `value` is

    def lines(self, depth: int = 0) -> Iterator[str]:
        yield "  " * depth + self.text
        for step in self.steps:
            yield from step.lines(depth + 1)


class Consultation:
    """One case (a table of one row) in one rule base."""

    def __init__(self, engine: Engine, case: Table) -> None:
        self.engine, self.case, self.network = engine, case, engine.network
        self.findings = findings_matrix(self.network, case)
        values, choice = engine.propagate(self.findings, np.arange(len(self.network.nodes)))
        self.values, self.choice = values[:, 0], int(choice[0])

    def value(self, node: Node) -> float:
        return float(self.values[node.index])

    def evidence(self, rule: int) -> float:
        premise = self.value(self.network.premises[rule])
        return float(self.engine.cf[rule]) * premise if premise > self.network.wiring.threshold else 0.0

    @cached_property
    def ranking(self) -> list[tuple[str, float]]:
        """The classes with their CFs, the winner first."""
        cfs = [self.value(node) for node in self.network.outputs]
        order = sorted(range(len(cfs)), key=lambda index: (index != self.choice, -cfs[index]))
        return [(self.engine.classes[index], cfs[index]) for index in order]

    @property
    def verdict(self) -> str:
        if not self.ranking:
            return "There are no conclusions yet."
        name, top = self.ranking[0]
        if self.choice == UNDECIDED:
            tied = [each for each, cf in self.ranking if top - cf <= TIE]
            if top <= TIE:
                return "Undecided: no conclusion is supported."
            return f"Undecided: {listing(tied)} tie at {figure(top)}."
        if self.choice == self.network.wiring.default:
            return f"{name}, because it has no rules and no other conclusion is supported."
        if top <= TIE:
            return f"{name}, as the least opposed: no conclusion is supported."
        return f"{name}, with CF {figure(top)}."

    def cell(self, node: Node) -> str:
        """What the case says about a finding's column: `legs is 4`."""
        column = self.case.input(next(tests_in(node.premise)).name)
        return f"{column.name} is {column.text(0) or 'unknown'}"

    def finding(self, node: Node) -> str:
        """The cell, with how far along a soft threshold the case lies."""
        test = next(tests_in(node.premise))
        if not (test.margin and min(test.ends) < (number := self.case.input(test.name).numbers()[0]) < max(test.ends)):
            return self.cell(node)
        start, end = test.ends
        way = figure((number - start) / (end - start))
        return f"{self.cell(node)}, which is {way} of the way from {exact(start)} to {exact(end)}"

    def hows(self) -> list[Step]:
        """HOW for the leading class, and for every other that has any evidence, in order of rank."""
        nodes = [self.network.outputs[self.engine.classes.index(name)] for name, _ in self.ranking]
        told: set[Node] = set()
        return [self._how(node, told, 0) for node in nodes if node is nodes[0] or any(map(self.evidence, node.rules))]

    def _how(self, node: Node, told: set[Node], depth: int) -> Step:
        value = self.value(node)
        if node.kind == FINDING:
            return Step(
                f"“{node.label}” gives {figure(value)}" + (f": {self.finding(node)}." if node.premise else "."), value
            )
        if node in told or depth > MAX_DEPTH:
            return Step(f"“{node.label}” gives {figure(value)}{', as above' if node in told else ''}.", value)
        told.add(node)
        if node.kind in (GATE, NOT):
            steps = tuple(self._how(source, told, depth + 1) for source in node.sources)
            parts = ", ".join(figure(step.value) for step in steps)
            if node.kind == NOT:
                return Step(
                    f"“{node.sources[0].label}” is not shown to the degree 1 − max({parts}, 0) = {figure(value)}.",
                    value,
                    steps,
                )
            return Step(f"{node.label} takes {gate_pick(node)} of {parts}: {figure(value)}.", value, steps)
        fired = sorted((rule for rule in node.rules if self.evidence(rule)), key=lambda rule: -abs(self.evidence(rule)))
        steps = tuple(self._rule_step(rule, told, depth) for rule in fired)
        return Step(
            f"{node.label} has CF {figure(value)}{self._sum([step.value for step in steps], node)}", value, steps
        )

    def _rule_step(self, index: int, told: set[Node], depth: int) -> Step:
        rule, premise, evidence = self.network.base.rules[index], self.network.premises[index], self.evidence(index)
        product = f"CF {figure(self.engine.cf[index])} × premise {figure(self.value(premise))} = {figure(evidence)}"
        steps = (self._how(premise, told, depth + 1),) if rule.premise else ()
        return Step(f"{rule.id}, {print_link(rule)}: {product}.", evidence, steps, rule.id)

    def _sum(self, evidence: list[float], node: Node) -> str:
        if not evidence:
            return ": none of its rules fires." if node.rules else ": no rule concludes it."
        if len(evidence) == 1:
            return ", from one rule."
        parts, totals = [], []
        for sign, name in ((1, "Belief"), (-1, "Disbelief")):
            if sizes := [abs(each) for each in evidence if each * sign > 0]:
                totals.append(1 - float(np.prod(1 - np.array(sizes))))
                product = "".join(f"(1 − {figure(size)})" for size in sizes)
                parts.append(f"{name} is {f'1 − {product} = ' * (len(sizes) > 1)}{figure(totals[-1])}.")
        if len(totals) == 2:
            difference = f"{figure(totals[0])} − {figure(totals[1])}"
            if self.network.base.emycin:
                difference = f"({difference}) / (1 − {figure(min(totals))})"
            certain = self.network.base.emycin and min(totals) == 1
            parts.append(
                "Both are certain, so they cancel."
                if certain
                else f"Together, {difference} = {figure(self.value(node))}."
            )
        return f". {' '.join(parts)}"
