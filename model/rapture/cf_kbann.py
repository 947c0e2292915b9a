"""CF-KBANN: KBANN's full connection, with certainty factors and CFBP. No rule is added or deleted in training."""

from dataclasses import replace

import numpy as np

from ..data.table import Table
from ..errors import InputError
from ..method import Method
from ..rules.parser import MAX_RULES
from ..rules.syntax import Premise, Rule, RuleBase, folded, ids_after
from .engine import Engine
from .id3 import Tests
from .network import TERM, Node
from .trainer import RaptureSettings

NOISE = 0.01


def fully_connected(base: RuleBase, table: Table, seed: int = 0) -> RuleBase:
    """With a tiny CF from every test into each term of the first layer, and from every term into those of the next."""
    network, rng, ids = Engine.of(base, table).network, np.random.default_rng(seed), ids_after(base.by_id)
    layer: dict[Node, int] = {}
    for node in network.nodes:
        layer[node] = max((layer[source] for source in node.sources), default=0) + (node.kind == TERM)
    below: dict[int, list[Premise]] = {0: Tests(table, base).plain}
    terms = [(node, node.term) for node in network.nodes if node.term and (node.rules or not len(base))]
    for node, term in terms:
        below.setdefault(layer[node], []).append(term.premise)
    present = {rule.meaning for rule in base.rules}
    if len(base) + sum(len(below[layer[node] - 1]) for node, _ in terms) > MAX_RULES:
        raise InputError(f"Fully connected, these would be more rules than the limit of {MAX_RULES:,}.")
    links = [
        (premise, term)
        for node, term in terms
        for premise in below[layer[node] - 1]
        if (folded(premise), term.key) not in present
    ]
    cfs = rng.uniform(-NOISE, NOISE, len(links)).round(4).tolist()
    return base.adding(Rule(next(ids), premise, term, cf) for (premise, term), cf in zip(links, cfs, strict=True))


def cf_kbann_settings(settings: RaptureSettings) -> RaptureSettings:
    return replace(settings, method=Method.PAPER, add=False, delete=False, decay=0.0)
