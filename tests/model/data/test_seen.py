"""A model knows its training cases again, whatever became of the table's columns."""

from dataclasses import replace

import numpy as np
import pytest

from model.data.seen import Seen
from model.data.table import Column, Table
from model.samples import sample_table

ZOO, MEN = sample_table("zoo"), sample_table("vowels-men")


def without(table, *places):
    return replace(table, columns=tuple(column for i, column in enumerate(table.columns) if i not in places))


def renamed(table, *places):
    columns = (replace(column, name=f"new {i}") if i in places else column for i, column in enumerate(table.columns))
    return replace(table, columns=tuple(columns))


def added(table):
    return replace(table, columns=(Column("extra", np.arange(len(table)) % 2.0), *table.columns))


def copied(table, rows):
    return Table(tuple(column.take(rows) for column in table.columns))


EDITS = {
    "added": added,
    "removed": lambda table: without(table, 3),
    "three removed": lambda table: without(table, 2, 3, 4),
    "reordered": lambda table: replace(table, columns=table.columns[::-1]),
    "renamed": lambda table: renamed(table, 3),
    "all renamed": lambda table: renamed(table, *range(20)),
    "replaced": lambda table: added(without(table, 3)),
    "a bit of each": lambda table: added(renamed(without(table, 4), 2)),
}


@pytest.mark.parametrize("table", [ZOO, MEN], ids=["zoo", "vowels"])
@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("shuffled", [False, True])
def test_edited_columns_hide_no_case_and_claim_no_other(table, edit, shuffled):
    rows = np.random.default_rng(0).permutation(len(table))[:80] if shuffled else np.arange(len(table))
    seen, other = Seen.of(table.take(np.arange(50))), EDITS[edit](copied(table, rows))
    assert seen.among(other).tolist() == (rows < 50).tolist()
    assert seen.among(other.take(np.arange(40, 60))).tolist() == (rows[40:60] < 50).tolist()
    assert not seen.unsure(other)


def test_with_its_rows_unchanged_a_table_may_lose_any_number_of_columns():
    seen = Seen.of(ZOO.take(np.arange(50)))
    assert np.flatnonzero(seen.among(without(ZOO, *range(14)))).tolist() == list(range(50))


def test_without_their_names_cases_with_identical_findings_all_count():
    rows = np.arange(101)[::-1]
    found = Seen.of(ZOO.take(np.arange(50))).among(without(copied(ZOO, rows), 0))
    assert found.tolist() == np.isin(ZOO.findings[rows], ZOO.findings[:50]).tolist()


def test_too_few_shared_columns_are_reported_and_other_tables_are_not():
    seen = Seen.of(ZOO)
    assert seen.unsure(without(copied(ZOO, np.arange(60)), *range(8)))
    assert not seen.unsure(MEN)
    assert not seen.among(MEN).any()


def test_cases_add_up_and_nothing_new_gives_the_same_value():
    first, second = (Seen.of(ZOO.take(np.arange(start, start + 30))) for start in (0, 20))
    both = first | second | Seen.of(MEN)
    assert (len(both), len(both.traces)) == (50 + len(MEN), 2)
    assert both.among(added(ZOO)).sum() == 50
    assert both | first is both
