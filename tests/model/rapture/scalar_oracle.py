"""The rule language evaluated straight from its definition, one number at a time, and random rule bases to try."""

from math import prod

import numpy as np

from model.data.table import Column, Role, Table
from model.rules.parser import parse_rules
from model.rules.syntax import Gate, Not

FINDINGS = "abcde"
CLASSES = ("x", "y", "z")


def premise_value(premise, base, case, negated=False):
    match premise:
        case None:
            return 1.0
        case Not(part):
            return premise_value(part, base, case, not negated)
        case Gate(k, parts):
            values = sorted(premise_value(part, base, case, negated) for part in parts)
            return values[k - 1] if negated else values[-k]
    value = case[premise.name] if premise.name in case else conclusion_value(premise.name, base, case)
    if value != value:
        return 0.0
    return 1 - max(value, 0) if negated else value


def conclusion_value(name, base, case):
    strengths = [(r.cf, premise_value(r.premise, base, case)) for r in base.rules if r.conclusion.name == name]
    evidence = [cf * strength for cf, strength in strengths if strength > base.threshold]
    mb, md = 1 - prod(1 - e for e in evidence if e > 0), prod(1 + e for e in evidence if e < 0) - 1
    if not base.emycin:
        return mb + md
    return 0.0 if min(mb, -md) == 1 else (mb + md) / (1 - min(mb, -md))


def _premise(rng, names, depth):
    roll = rng.random()
    if depth == 0 or roll < 0.45:
        return str(rng.choice(names))
    if roll < 0.6:
        return f"not ({_premise(rng, names, depth - 1)})"
    parts = [_premise(rng, names, depth - 1) for _ in range(rng.integers(2, 5))]
    return f"{rng.integers(1, len(parts) + 1)} of ({', '.join(parts)})"


def random_rules(seed):
    """With gates, negation, terms, both combining forms, a threshold, and CFs of ±1."""
    rng, names = np.random.default_rng(seed), list(FINDINGS)
    lines = [f"classes {', '.join(CLASSES)}", "combine emycin" * (seed % 2), "threshold 0.2" * (seed % 3 == 0)]
    for term in ("t", "u", *CLASSES):
        for _ in range(rng.integers(1, 5)):
            cf = rng.choice([-1, 1]) if rng.random() < 0.2 else round(rng.uniform(-0.6, 0.95), 3) + 1e-4
            lines.append(f"if {_premise(rng, names, 2)} then {term} cf {cf}")
        names.append(term)
    return parse_rules("\n".join(lines))


def random_cases(seed, cases=20, missing=0.1):
    rng = np.random.default_rng(seed)
    cells = np.where(rng.random((len(FINDINGS), cases)) < missing, np.nan, rng.uniform(-0.3, 0.98, (5, cases)))
    target = Column("class", rng.integers(0, 3, cases), CLASSES, role=Role.TARGET)
    return Table((*(Column(name, row) for name, row in zip(FINDINGS, cells, strict=True)), target))
