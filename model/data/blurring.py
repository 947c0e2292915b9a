"""Copies of a few cases with some findings swapped, so that a learner cannot lean on any one finding."""

from weakref import WeakKeyDictionary

import numpy as np

from .table import Table

ROWS = 800  # about as many as the copies come to
_COPIES: WeakKeyDictionary[Table, dict[float, Table]] = WeakKeyDictionary()


def blurred(table: Table, share: float) -> Table:
    """Each case several times, with that `share` of its input cells taken from other cases of `table`."""
    if not share:
        return table
    known = _COPIES.setdefault(table, {})
    if share not in known:
        rng, rows = np.random.default_rng(0), np.tile(np.arange(len(table)), max(ROWS // len(table), 2))
        inputs = (
            column.take(np.where(rng.random(len(rows)) < share, rng.permutation(rows), rows)) for column in table.inputs
        )
        known[share] = Table((*inputs, table.labels.take(rows)), named=table.named)
    return known[share]
