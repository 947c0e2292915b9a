"""A generated rule base with its cases. It needs no pandas, which would count towards the window's memory."""

from dataclasses import replace

import numpy as np

from model.data.table import Column, Role, Table
from model.progress import checked
from model.rapture.engine import Engine
from model.rules.parser import parse_rules
from model.rules.syntax import RuleBase


def expert_system(rules: int, cases: int) -> tuple[RuleBase, Table]:
    """Generated rules (findings, terms, ten classes) and yes/no cases, which they label with a tenth wrong."""
    rng, findings, terms = np.random.default_rng(0), min(rules // 5, 500), rules // 20
    lines = []
    for number in checked(range(rules)):  # as a reader of files would
        one, other = rng.choice(findings, 2, replace=False)
        premise = f"f{one} and f{other}" if number % 4 == 3 else f"f{one}"
        if number < rules // 2:
            lines.append(f"if {premise} then t{number % terms} cf {rng.uniform(0.1, 0.6):.2f}")
        else:
            premise = f"t{number // 5 % terms}" if number % 5 == 0 else premise
            lines.append(f"if {premise} then c{rng.integers(10)} cf {rng.uniform(-0.2, 0.4):.2f}")
    base = parse_rules("\n".join(lines))
    table = Table(tuple(Column(f"f{i}", (rng.random(cases) < 0.1).astype(float)) for i in range(findings)), "Generated")
    found = Engine.of(base).predict(table)
    labels = np.where(rng.random(cases) < 0.1, rng.integers(10, size=cases), found.scores.argmax(axis=0))
    return base, replace(table, columns=(*table.columns, Column("class", labels, found.classes, role=Role.TARGET)))
