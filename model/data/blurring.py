"""Copies of a few cases with some findings swapped, so that a learner cannot lean on any one finding."""

from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Ints
from .table import Column, Table

ROWS, ROWS_IN_CLASS = 800, 1800  # about as many as the copies come to
_COPIES: WeakKeyDictionary[Table, dict[tuple[float, bool], Table]] = WeakKeyDictionary()


def discrete(column: Column) -> bool:
    return not column.numeric or column.yes_no


def blurred(table: Table, share: float, *, in_class: bool = False) -> Table:
    """Each case several times, with that `share` of its input cells taken from other cases of `table`.

    `in_class` takes them from cases of the same class, and leaves measurements, which mostly go together.
    """
    if not share:
        return table
    known = _COPIES.setdefault(table, {})
    if (share, in_class) not in known:
        rng = np.random.default_rng(0)
        rows = np.tile(np.arange(len(table)), max((ROWS_IN_CLASS if in_class else ROWS) // len(table), 2))
        labels = table.truth(table.classes)[rows]

        def others() -> Ints:
            if not in_class:
                return rng.permutation(rows)
            mates = np.empty_like(rows)
            mates[labels.argsort(kind="stable")] = rows[np.lexsort((rng.random(len(rows)), labels))]
            return mates

        inputs = (
            column.take(
                np.where(rng.random(len(rows)) < share, others(), rows) if discrete(column) or not in_class else rows
            )
            for column in table.inputs
        )
        known[share, in_class] = Table((*inputs, table.labels.take(rows)), named=table.named)
    return known[share, in_class]
