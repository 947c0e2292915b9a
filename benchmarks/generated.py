"""Generated cases and rules, the same in every run."""

import numpy as np
import pandas as pd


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
