"""A rule base as a network: a node for each finding, gate and term, and a link for each rule."""

from __future__ import annotations

import graphlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..errors import RuleError
from ..progress import checkpoint
from ..rules.parser import check_acyclic
from ..rules.printer import print_premise
from ..rules.syntax import ORDERINGS, Gate, Not, Premise, Rule, RuleBase, Term, Test, folded, gate
from ..words import as_truth, fold, suggestion

FINDING, GATE, NOT, TERM = range(4)


class Wiring(NamedTuple):
    """The network as arrays. Findings come first, and every other node after its sources."""

    findings: int
    kinds: Ints
    ks: Ints
    starts: Ints  # a node's links are starts[node] up to starts[node + 1]
    sources: Ints  # per link
    rules: Ints  # per link into a term, the index of its rule
    outputs: Ints  # the node of each class
    default: int  # the only class without rules, or -1
    threshold: float
    emycin: bool


@dataclass(eq=False)
class Node:
    key: str  # the same in every version of a rule base
    kind: int
    label: str
    premise: Premise | None  # what a rule would write to use this node
    line: int = 0
    sources: list[Node] = field(default_factory=list, repr=False)
    rules: list[int] = field(default_factory=list)  # of a term, one per source
    term: Term | None = None
    k: int = 0
    index: int = 0


def term_key(term: Term) -> str:
    return f"term {print_premise(term.key.premise)}"


class Network:
    """The structure of a rule base. CFs are passed beside it, so that it serves a whole run of CFBP.

    `not` is pushed down to findings and terms, which keeps a missing cell at 0 under any negation.
    """

    def __init__(self, base: RuleBase, class_terms: Mapping[str, Term]) -> None:
        self.base, self.class_terms = base, dict(class_terms)
        self.classes = tuple(class_terms)
        self.by_key: dict[str, Node] = {}
        self._terms: dict[Term, Node] = {}
        self._add_terms()
        self.premises: list[Node] = []  # per rule
        self.conclusions: list[Node] = []
        for index, rule in enumerate(base.rules):
            checkpoint()
            source, target = self._node(rule.premise, False, rule), self._terms[rule.conclusion.key]
            target.sources.append(source)
            target.rules.append(index)
            self.premises.append(source)
            self.conclusions.append(target)
        self.outputs = [self._terms[term.key] for term in class_terms.values()]
        self.findings = [node for node in self.by_key.values() if node.kind == FINDING]
        self.nodes = self._sorted()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the rules, not the linked nodes, whose depth has no limit."""
        return Network, (self.base, self.class_terms)

    def _add_terms(self) -> None:
        for name, term in self.class_terms.items():
            node = self._terms[term.key] = self._add(Node(term_key(term), TERM, name, term.premise, term=term))
            if Term(fold(name)) not in self.base.used_terms:  # `then tubenose` beside `then order is tubenose`
                self._terms[Term(fold(name))] = node
        for key, (rule, *_) in self.base.concluding.items():
            if key not in self._terms:
                term = rule.conclusion
                self._terms[key] = self._add(Node(term_key(term), TERM, str(term), term.premise, term=term))

    def _add(self, node: Node) -> Node:
        return self.by_key.setdefault(node.key, node)

    def _node(self, premise: Premise | None, negated: bool, rule: Rule) -> Node:
        match premise:
            case Not(part):
                return self._node(part, not negated, rule)
            case Gate(k, parts):
                sources = [self._node(part, negated, rule) for part in parts]
                shape = Gate(len(parts) - k + 1 if negated else k, tuple(s.premise or parts[0] for s in sources))
                key = f"gate {shape.k} ({', '.join(sorted(source.key for source in sources))})"
                return self._add(Node(key, GATE, shape.word.upper().replace("OF", "of"), shape, 0, sources, k=shape.k))
            case Test(name) if fold(name) in self.base.concluded_names:
                return self._term_node(premise, negated, rule)
        literal = Not(premise) if negated and premise else premise
        key = finding_key(literal)
        return self.by_key.get(key) or self._add(Node(key, FINDING, finding_label(literal), literal, rule.line))

    def _term_node(self, test: Test, negated: bool, rule: Rule) -> Node:
        if test.op in ORDERINGS:
            raise RuleError(f"“{test.name}” is concluded by rules, so it cannot be compared by size.", line=rule.line)
        if test.op == "in":
            return self._node(gate(1, (Test(test.name, "=", (value,)) for value in test.values)), negated, rule)
        term = Term(test.name, *test.values)
        node = self._terms.get(term.key)
        if node is None and (answer := as_truth(term.value)) is not None:  # `infection = yes`
            node, negated = self._terms.get(Term(test.name).key), negated != (not answer)
        if node is None:
            known = (str(rules[0].conclusion) for rules in self.base.concluding.values())
            raise RuleError(f"No rule concludes “{term}”.{suggestion(str(term), known)}", line=rule.line)
        if negated == (test.op == "!="):
            return node
        return self._add(Node(f"not {node.key}", NOT, "NOT", Not(node.premise or test), 0, [node]))

    def _sorted(self) -> list[Node]:
        needs = {node: node.sources for node in self.by_key.values()}
        try:
            inner = [node for node in graphlib.TopologicalSorter(needs).static_order() if node.kind != FINDING]
        except graphlib.CycleError as error:
            check_acyclic(self.base)
            path = " → ".join(node.label for node in error.args[1] if node.kind == TERM)
            raise RuleError(f"The rules go round in a cycle: {path}.") from None
        nodes = self.findings + inner
        for index, node in enumerate(nodes):
            node.index = index
        return nodes

    def meant_by(self, term: Term) -> Term:
        """`term` as the network spells it. A class may be written `tubenose` or `order is tubenose`."""
        node = self._terms.get(term.key)
        if node and node.term:
            return node.term
        name = fold(term.value or term.name)
        return next((each for label, each in self.class_terms.items() if fold(label) == name), term)

    @cached_property
    def cf(self) -> Floats:
        """The CFs that the rule base states."""
        return np.array([rule.cf for rule in self.base.rules], float)

    @cached_property
    def rule_index(self) -> dict[str, int]:
        return {rule.id: index for index, rule in enumerate(self.base.rules)}

    @cached_property
    def wiring(self) -> Wiring:
        def array(values: list[int]) -> Ints:  # Unsigned, so that the compiled loops need no check for negatives.
            return np.array(values, np.uint32)

        ruleless = [index for index, node in enumerate(self.outputs) if not node.rules]
        return Wiring(
            findings=len(self.findings),
            kinds=array([node.kind for node in self.nodes]),
            ks=array([node.k for node in self.nodes]),
            starts=array(np.cumsum([0, *(len(node.sources) for node in self.nodes)]).tolist()),
            sources=array([source.index for node in self.nodes for source in node.sources]),
            rules=array([rule for node in self.nodes for rule in node.rules or [0] * len(node.sources)]),
            outputs=array([node.index for node in self.outputs]),
            default=ruleless[0] if len(ruleless) == 1 else -1,
            threshold=self.base.threshold,
            emycin=self.base.emycin,
        )

    @cached_property
    def users(self) -> dict[Node, list[Node]]:
        """The nodes that each node feeds."""
        found: dict[Node, list[Node]] = {node: [] for node in self.nodes}
        for node in self.nodes:
            for source in node.sources:
                found[source].append(node)
        return found


@lru_cache(maxsize=32768)
def finding_key(literal: Premise | None) -> str:
    return f"finding {print_premise(folded(literal))}"


def finding_label(literal: Premise | None) -> str:
    """A finding as it is drawn: without the quotes that its text needs."""
    match literal:
        case Not(part):
            return f"not {finding_label(part)}"
        case Test(name, "in", values):
            return f"{name} = {' / '.join(values)}"
        case Test(name, op, values, margin):
            text = " ".join([name, {"<=": "≤", ">=": "≥", "!=": "≠"}.get(op, op), *values]).strip()
            return f"{text} ± {margin}" if margin else text
    return "always"
