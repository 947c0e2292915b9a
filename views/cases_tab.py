"""The cases, with the model's answer for each."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from model.data.table import Column, Role, Table
from model.scoring import Predictions
from views.theme import theme
from views.widgets.grid import Field, Grid
from views.widgets.parts import Choice, column, holder, label, row


def _field(each: Column) -> Field:
    order = (lambda case: float(np.nan_to_num(each.cells[case], nan=-np.inf))) if each.numeric else None
    muted = None if each.role in (Role.INPUT, Role.TARGET) else lambda _: theme.colours.muted
    return Field(each.name, each.text, order, muted, width=min(max(map(len, each.values or ["000000"])), 18))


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
            fields = [Field("Case", table.case_name, width=12), *map(_field, table.having(Role.TARGET))]
            if predictions is not None:

                def colour(case: int) -> str:
                    known = table.target is not None and predictions.choice is not None and table.target.text(case)
                    return theme.colours.error if known and not predictions.right[case] else ""

                width = min(max(map(len, (*predictions.classes, "undecided"))), 18) + 2
                fields.append(
                    Field(
                        "Answer",
                        lambda case: "✗ " * bool(colour(case)) + predictions.answer(case),
                        colour=colour,
                        width=width,
                    )
                )
            fields += [_field(each) for each in table.columns[:1000] if each.role in (Role.INPUT, Role.IGNORED)]
        self.grid.show_rows(fields, rows)
