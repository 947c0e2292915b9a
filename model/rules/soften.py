"""Softening: all-or-nothing logical rules become evidence that adds up."""

from collections.abc import Iterator
from dataclasses import replace

from ..words import fold, unused_name
from .syntax import Gate, Line, Premise, Rule, RuleBase, Term, Test, ids_after

TOGETHER = 0.9


def _premises(premise: Premise) -> list[Premise]:
    if isinstance(premise, Gate) and premise.word == "and":
        return [each for part in premise.parts for each in _premises(part)]
    return [premise]


def is_logical(rule: Rule) -> bool:
    """Whether softening applies: the rule is certain, and free to change."""
    return rule.premise is not None and rule.cf == 1 and not rule.locked


def soften(base: RuleBase, ids: Iterator[str] | None = None) -> RuleBase:
    """Split each logical rule with n premises into n rules that together give 0.9.

    Alternative clauses for one conclusion each get a term of their own.
    """
    fresh = ids or ids_after(base.by_id)
    names = set(base.concluded_names | base.columns)

    def softened(rule: Rule) -> Iterator[Rule]:
        assert rule.premise is not None
        first, *rest = _premises(rule.premise)
        share = round(1 - (1 - TOGETHER) ** (1 / (len(rest) + 1)), 4)
        clauses = [each for each in base.concluding[rule.conclusion.key] if is_logical(each)]
        term = rule.conclusion
        if rest and len(clauses) > 1:
            term = Term(unused_name(f"{term.value or term.name}.{clauses.index(rule) + 1}", names))
            names.add(fold(term.name))
            yield replace(rule, premise=Test(term.name), cf=TOGETHER)
            rest.insert(0, first)
        else:
            yield replace(rule, premise=first, cf=share)
        for part in rest:
            yield Rule(next(fresh), part, term, share, protected=rule.protected, line=rule.line)

    lines: list[Line] = []
    for line in base.lines:
        lines.extend(softened(line) if isinstance(line, Rule) and is_logical(line) else [line])
    return RuleBase(tuple(lines))
