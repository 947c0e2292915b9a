"""Columns in any unit, as a cascade's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

import numpy as np

from ..arrays import Floats
from ..data.table import Table
from ..errors import InputError
from ..rapture.findings import finding_values
from ..rapture.network import finding_key, finding_label
from ..rules.syntax import Premise, Test, tests_in
from ..words import fold

MOST_VALUES = 100  # of one column; rarer values get no input
FAR = 1e6  # spreads from the mean, at which every input is cut
WILD, REACH = 8.0, 4.0  # spreads of the other values beyond which one is wild, and at which its input is then cut
ABSURD = 100.0  # spreads beyond which a value of such an input is a slip or a code, such as 9999


@dataclass(frozen=True)
class Input:
    """A numeric column by name, or a finding such as `season = summer`. The network sees (x − mean) / scale."""

    reads: str | Premise
    mean: float = 0.0
    scale: float = 1.0
    reach: float = FAR  # at which that is cut, either way

    @property
    def name(self) -> str:
        return self.reads if isinstance(self.reads, str) else finding_label(self.reads)

    @property
    def key(self) -> str:
        return f"column {fold(self.reads)}" if isinstance(self.reads, str) else finding_key(self.reads)

    @property
    def column(self) -> str:
        return self.reads if isinstance(self.reads, str) else next(tests_in(self.reads)).name

    @property
    def sound(self) -> bool:
        return self.scale > 0 and 0 < self.reach <= FAR and isfinite(self.mean + self.scale)

    def read(self, table: Table) -> Floats:
        """In the user's units, with NaN for a missing number."""
        if isinstance(self.reads, str):
            column = table.input(self.reads)
            numbers = column.numbers(answers=True)
            return numbers * column.certainty if column.certainty is not None and column.yes_no else numbers
        return finding_values(self.reads, table)


def fitted_input(reads: str | Premise, table: Table) -> Input:
    """Centred on the cases of `table`. Measurements are also scaled to a spread of 1."""
    values = Input(reads).read(table)
    known = values[~np.isnan(values)]
    if not known.size:
        return Input(reads)
    measured = isinstance(reads, str) and np.ptp(known) > 0 and not table.input(reads).yes_no
    return Input(reads, float(known.mean()), float(known.std()) if measured else 1.0)


def tamed(each: Input, table: Table) -> Input:
    """Scaled without its wild values, and cut short of them, if they are most of its spread."""
    if not isinstance(each.reads, str):
        return each
    values = each.read(table)
    values = np.sort(values[~np.isnan(values)])
    ends = 1 + len(values) // 20
    core = values[ends:-ends]
    if len(np.unique(core)) < 4:  # In a column of few values, a rare one is no slip.
        return each
    sane = values[np.abs(values - core.mean()) <= WILD * core.std()]
    return Input(each.reads, float(sane.mean()), float(sane.std()), REACH) if values.std() > 3 * sane.std() else each


def inputs_for(table: Table) -> tuple[Input, ...]:
    """An input for each numeric or yes/no column, and for each value of the others."""
    reads: list[str | Premise] = []
    for column in table.inputs:
        if not column.known.any():
            continue
        if column.numeric or (column.yes_no and len(column.present) > 1):
            reads.append(column.name)
        else:
            counts = np.bincount(column.codes[column.known])
            common = np.sort(np.argsort(-counts, kind="stable")[:MOST_VALUES])
            reads += [Test(column.name, "=", ((column.values or ())[code],)) for code in common if counts[code]]
    if not reads:
        raise InputError("There is no column to learn from, besides the class.")
    return tuple(fitted_input(each, table) for each in reads)


def encode(inputs: Sequence[Input], table: Table) -> Floats:
    """Inputs × cases. A missing number counts as the mean, and so does an absurd one."""
    rows = np.empty((len(inputs), len(table)), np.float32)
    for row, each in zip(rows, inputs, strict=True):
        values = np.nan_to_num((each.read(table) - each.mean) / each.scale)
        if each.reach < FAR:
            values[np.abs(values) > ABSURD] = 0
        row[:] = values.clip(-each.reach, each.reach)
    return rows
