"""Generated cases and rules, the same in every run."""

from dataclasses import replace

import numpy as np
import pandas as pd

from model.data.table import Column, Role, Table
from model.rapture.engine import Engine
from model.rules.parser import parse_rules
from model.rules.syntax import RuleBase


def clusters(cases: int, columns: int, classes: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Generated measurements: each class is three overlapping Gaussian clouds."""
    rng = np.random.default_rng(0)
    cloud = rng.integers(3 * classes, size=cases)
    centres = rng.normal(size=(3 * classes, columns)) * 3.5 / np.sqrt(columns)
    numbers = (centres[cloud] + rng.normal(size=(cases, columns))).round(3)
    return pd.DataFrame(numbers).add_prefix("x"), np.char.add("c", (cloud % classes).astype(str))


def categories(cases: int, columns: int, values: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Generated categories: each value of the first three columns votes for one of two classes."""
    rng = np.random.default_rng(0)
    codes = rng.integers(values, size=(cases, columns))
    votes = rng.normal(size=values)[codes[:, :3]].sum(axis=1)
    return pd.DataFrame(np.char.add("v", codes.astype(str))).add_prefix("x"), np.where(votes > 0, "c0", "c1")


def chain(depth: int) -> str:
    """Generated rules for `clusters`: each term rests on the one before."""
    links = (f"if t{i} then t{i + 1} cf 0.95\nif x{i % 10} > 0 then t{i + 1} cf 0.05" for i in range(depth))
    return "\n".join(["if x0 > 0 then t0 cf 0.8", *links, f"if t{depth} then c0 cf 0.6", "if x1 > 0 then c1 cf 0.5"])


def expert_system(rules: int, cases: int) -> tuple[RuleBase, Table]:
    """Generated rules (findings, terms, ten classes) and yes/no cases, which they label with a tenth wrong."""
    rng, findings, terms = np.random.default_rng(0), min(rules // 5, 500), rules // 20
    lines = []
    for number in range(rules):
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
