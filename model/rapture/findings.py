"""The value of each finding for each case."""

from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats
from ..data.table import Column, Table
from ..errors import InputError, RuleError
from ..progress import checked
from ..rules.syntax import Not, Premise, Test
from ..words import exact
from .network import Network

_COMPARE = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_MATRICES: WeakKeyDictionary[Table, tuple[dict[str, int], Floats]] = WeakKeyDictionary()


def _holds(test: Test, column: Column) -> Floats:
    """How far the test holds, from 0 to 1. NaN where the cell is missing."""
    if not test.op:
        certainty = column.numbers(answers=True)
        if (outside := certainty[np.abs(certainty) > 1]).size:
            raise InputError(
                f"The column “{column.name}” holds {exact(outside[0])}, which is no certainty from −1 to 1. "
                f"Compare it, as in “{column.name} > {exact(float(np.nanmedian(certainty)))}”."
            )
        return certainty
    if test.margin:
        return np.asarray(np.interp(column.numbers(), sorted(test.ends), (0, 1) if test.op[0] == ">" else (1, 0)))
    if test.op in _COMPARE:
        numbers = column.numbers()
        return np.where(np.isnan(numbers), np.nan, _COMPARE[test.op](numbers, float(test.values[0])))
    among = np.any([column.equals(value) for value in test.values], axis=0)
    return np.where(column.known, among != (test.op == "!="), np.nan)


def finding_values(literal: Premise | None, table: Table) -> Floats:
    """A test of a column, or its negation, for every case. A missing cell gives 0 either way."""
    if literal is None:
        return np.ones(len(table))
    test = literal.part if isinstance(literal, Not) else literal
    assert isinstance(test, Test)
    column = table.input(test.name)
    values = _holds(test, column)
    if column.certainty is not None:
        values = values * column.certainty
    if isinstance(literal, Not):
        values = 1 - np.maximum(values, 0)
    return np.where(np.isnan(values), 0.0, values)


def findings_matrix(network: Network, table: Table) -> Floats:
    """Findings × cases. Rows are taken over from the table's last matrix, so a changed rule base costs little."""
    rows = {node.key: node.index for node in network.findings}
    old_rows, old = _MATRICES.get(table, ({}, np.empty((0, len(table)))))
    if rows == old_rows:
        return old
    matrix = np.empty((len(rows), len(table)))
    for node in checked(network.findings):
        try:
            matrix[node.index] = (
                old[old_rows[node.key]] if node.key in old_rows else finding_values(node.premise, table)
            )
        except InputError as error:
            raise RuleError(error.cause, line=node.line) from None
    _MATRICES[table] = rows, matrix
    return matrix
