"""Deleting rules, with the terms that this leaves stranded."""

from collections.abc import Collection

from ..rules.syntax import Rule
from .network import GATE, NOT, TERM, Network, Node


def kept(rule: Rule) -> bool:
    """Whether training must leave the rule in place."""
    return rule.locked or rule.protected or rule.premise is None


def with_stranded(network: Network, rules: Collection[int]) -> set[int] | None:
    """`rules`, and those that could no longer fire or no longer lead anywhere.

    None where that would take a rule that must stay, or leave a premise that names a term with no rules.
    """
    gone = set(rules)
    dead: set[Node] = set()  # always 0
    dangling: set[Node] = set()  # names a dead term
    classes = set(network.outputs)
    for node in network.nodes:
        if node.kind == TERM:
            gone.update(rule for rule, source in zip(node.rules, node.sources, strict=True) if source in dead)
            if node.rules and gone.issuperset(node.rules):
                dead.add(node)
        elif node.kind == GATE and sum(source not in dead for source in node.sources) < node.k:
            dead.add(node)
        elif node.kind in (GATE, NOT) and any(source in dead or source in dangling for source in node.sources):
            dangling.add(node)
    needed = {node for node in network.nodes if node in classes or not network.users[node]}
    for node in reversed(network.nodes):
        if node.kind != TERM:
            needed.update(node.sources if node in needed else ())
        elif node in needed:
            needed.update(source for rule, source in zip(node.rules, node.sources, strict=True) if rule not in gone)
        else:
            gone.update(node.rules)
    if needed & dangling or any(kept(network.base.rules[rule]) for rule in gone):
        return None
    return gone
