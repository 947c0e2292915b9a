"""What is selected. Every view shares it."""

from typing import Literal, NamedTuple

from model.data.table import Table
from model.rapture.questions import case_of
from model.rules.syntax import RuleBase


class Item(NamedTuple):
    kind: Literal["rule", "node", "unit", "candidate", "outputs"]
    key: str = ""  # a rule's id, a node's key, or the index of a unit or candidate


class Case(NamedTuple):
    """A table of one row: a case from the data, or one that the user entered."""

    table: Table
    name: str

    def for_rules(self, base: RuleBase) -> Table:
        """Where the user entered it, findings that the rules have asked about since are unknown."""
        if self.table.whole or base.columns <= self.table.by_name.keys():
            return self.table
        return case_of(base, {column.name: column.text(0) for column in self.table.columns})
