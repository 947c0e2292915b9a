"""Tasks that are generated from their definitions."""

from itertools import product

import numpy as np

from ..data.table import Column, Role, Table


def _table(name: str, values: np.ndarray, positive: np.ndarray) -> Table:
    columns = [
        Column(f"a{i + 1}", cells - cells.min(), tuple(map(str, np.unique(cells)))) for i, cells in enumerate(values.T)
    ]
    return Table(
        (*columns, Column("class", positive.astype(np.intp), ("negative", "positive"), role=Role.TARGET)), name
    )


def parity(bits: int = 4) -> Table:
    values = np.array(list(product((0, 1), repeat=bits)))
    return _table(f"{bits}-bit parity", values, values.sum(axis=1) % 2 == 1)


def monk(problem: int) -> Table:
    """All 432 robots. MONK-1: a1 = a2 or a5 = 1. MONK-2: exactly two attributes are 1."""
    values = np.array(list(product(*(range(1, size + 1) for size in (3, 3, 2, 3, 4, 2)))))
    first = (values[:, 0] == values[:, 1]) | (values[:, 4] == 1)
    return _table(f"MONK-{problem}", values, first if problem == 1 else (values == 1).sum(axis=1) == 2)
