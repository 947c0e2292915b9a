"""Prototypes are nearly always right on their own cases, so a cascade that learns from those trusts them too far."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..data.table import Table
from ..scoring import softmax
from ..words import fold
from .network import Cascade, Source
from .prototypes import Prototypes

_FACTORS = np.linspace(1, 0.2, 17)


def _has_prototypes(source: Source | None) -> bool:
    if isinstance(source, Cascade):
        return any(_has_prototypes(unit.source) for unit in source.units)
    return isinstance(source, Prototypes)


def tempered(cascade: Cascade, rows: Floats, table: Table) -> Cascade:
    """With the same answers, but no surer than such a source is itself, as far as `table` holds that source's cases."""
    factor, classes = 1.0, set(map(fold, cascade.outputs))
    for unit in cascade.units if cascade.softmax else ():
        source = unit.source
        if not (isinstance(source, Cascade) and classes & set(map(fold, source.outputs)) and _has_prototypes(source)):
            continue
        if (known := source.seen.among(table)).any():
            net, sure = cascade.weights @ rows[:, known], rows[unit.first : unit.end, known].max(axis=0).mean()
            enough = next((f for f in _FACTORS if softmax(f * net).max(axis=0).mean() <= sure), _FACTORS[-1])
            factor = min(factor, float(1 - known.mean() * (1 - enough)))
    return cascade if factor == 1 else replace(cascade, weights=cascade.weights * np.float32(factor))
