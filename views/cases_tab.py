"""The cases, with the model's answer for each."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from model.data.table import Column, Role, Table
from model.scoring import Predictions
from views.theme import theme
from views.widgets.grid import Field, Grid
from views.widgets.parts import Choice, column, holder, label, row


def _alphabetical(texts: Sequence[str]) -> np.ndarray:
    return np.unique([text.casefold() for text in texts], return_inverse=True)[1]


def _ranks(each: Column) -> np.ndarray:
    if each.values is None:
        return np.nan_to_num(each.cells, nan=-np.inf)
    return each.spread(_alphabetical(each.values), -1)


def _answer_ranks(found: Predictions) -> np.ndarray:
    """Wrong answers come last."""
    if found.choice is None:
        return np.asarray(found.scores[0])
    wrong = found.table.target.known & ~found.right if found.table.target else False
    return np.asarray(_alphabetical([*found.classes, "undecided"])[found.choice] + wrong * (len(found.classes) + 1))


def _field(each: Column) -> Field:
    order = (lambda case: float(each.cells[case])) if each.numeric else None
    muted = None if each.role in (Role.INPUT, Role.TARGET) else lambda _: theme.colours.muted
    width = min(max(map(len, each.values or ["000000"])), 18)
    return Field(each.name, each.text, order, muted, width=width, ranks=partial(_ranks, each))


def _name_field(table: Table) -> Field:
    names = next(iter(table.having(Role.LABEL)), None)
    ranks = partial(_ranks, names) if names else partial(np.arange, len(table))
    return Field("Case", table.case_name, width=12, ranks=ranks)


def _answer_field(found: Predictions | None, width: int) -> Field:
    """Empty until there are answers, so that the other columns need not move for it."""
    if found is None:
        return Field("Answer", lambda _: "", width=width)
    target = found.table.target if found.choice is not None else None

    def colour(case: int) -> str:
        return theme.colours.error if target and target.text(case) and not found.right[case] else ""

    def text(case: int) -> str:
        return "✗ " * bool(colour(case)) + found.answer(case)

    return Field("Answer", text, colour=colour, width=width, ranks=partial(_answer_ranks, found))


class CasesTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.grid = Grid(
            "Cases", "There are no cases to show. Open a table with File ▸ Open, drop one here, or paste one."
        )
        self.side = Choice("Which cases", width=12)
        self.which = Choice("Which answers", [("all", "Right and wrong"), ("wrong", "Wrong only")], width=12)
        self.summary = label(role="muted")
        self.summary.setMargin(5)
        self.tools = holder(row(self.side, self.which, margin=2))
        self.setLayout(column(self.summary, self.grid, spacing=0))

    def show_cases(
        self, table: Table | None, predictions: Predictions | None, rows: Sequence[int], summary: str
    ) -> None:
        self.summary.setText(summary)
        fields = []
        if table is not None:
            fields = [_name_field(table), *map(_field, table.having(Role.TARGET))]
            classes = predictions.classes if predictions else (table.target and table.target.values) or ()
            fields.append(_answer_field(predictions, min(max(map(len, (*classes, "undecided"))), 18) + 2))
            fields += [_field(each) for each in table.columns[:1000] if each.role in (Role.INPUT, Role.IGNORED)]
        self.grid.show_rows(fields, rows)
