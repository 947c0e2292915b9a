"""The Consult tab."""

from time import perf_counter

import numpy as np

from app.panels.panel import RulePanel
from app.panels.rule_editing import WAITING, RuleEditing
from app.panels.rule_network import belief, consultation
from app.session import Session
from model.errors import InputError
from model.rapture.explain import Consultation
from model.rapture.questions import case_of, questions
from model.rapture.rescoring import rescored
from model.words import fold
from views.rules.consult_tab import ConsultTab
from views.rules.picture import Marks
from views.selection import Case
from views.widgets.canvas import Message

OWN_CASE = "Your case"


class ConsultPanel(RulePanel[ConsultTab]):
    title, events = "Consult", False

    def __init__(self, session: Session, editing: RuleEditing) -> None:
        super().__init__(session, ConsultTab())
        self.editing = editing
        self._flow: tuple[Case | None, float] = None, 0.0
        editing.wire_canvas(self.widget.canvas)
        self.widget.answered.connect(self._answer)
        self.widget.stepped.connect(self._step)
        self.widget.wrong_wanted.connect(self._next_wrong)

    def enter(self) -> None:
        """The inspector must be free for the explanation."""
        self.session.selected = None

    def leave(self) -> None:
        """A case without findings would only grey out the other views."""
        case = self.session.case
        if case and case.name == OWN_CASE and not any(column.text(0) for column in case.table.columns if column.name):
            self.session.case = None

    def _answer(self, cells: dict[str, str]) -> None:
        try:
            Consultation(self.engine, table := case_of(self.engine.network.base, cells))
        except InputError as error:
            self.session.refused.emit(error.cause)
        else:
            self.session.select_case(Case(table, OWN_CASE))

    def _row(self) -> int:
        whole = self.session.case and self.session.case.table.whole
        return int(whole[1][0]) if whole and whole[0] is self.table else -1

    def _step(self, by: int) -> None:
        if self.table:
            self.session.select_row(self.table, (max(self._row(), -by * (by > 0)) + by) % len(self.table))

    def _next_wrong(self) -> None:
        """Among the training cases only: mending the rules on a held-out case would spoil the test."""
        if (training := self.training) and training.whole:
            wrong = training.whole[1][~rescored(self.engine, training).right]
            if wrong.size:
                self.session.select_row(
                    training.whole[0], int(wrong[np.searchsorted(wrong, self._row() + 1) % len(wrong)])
                )
            else:
                self.session.refused.emit("The rules get every training case right.")

    def refresh(self) -> None:
        session, engine, table = self.session, self.engine, self.table
        base = engine.network.base
        found = self.prepare("questions", table, engine.network, lambda _: (questions(base, table), case_of(base, {})))
        if found is None:
            self.widget.show_case("", None, {})
            self.widget.canvas.show_picture(Message(WAITING), refit=True)
            return
        asked, blank = found
        session.case = session.case or Case(blank, OWN_CASE)
        if self._flow[0] is not session.case:
            self._flow = session.case, perf_counter()
        columns = session.case.table.by_name
        cells = {each.column: columns[fold(each.column)].text(0) for each in asked if fold(each.column) in columns}
        held = session.dataset and self._row() >= 0 and session.dataset.held_mask[self._row()]
        self.widget.show_case(session.case.name + " (held out)" * bool(held), asked, cells)
        for each in self.widget.browse:
            each.setEnabled(self.training is not None)
        seen = consultation(self)
        marks = belief(seen, session.case, self._flow[1]) if seen else Marks()
        self.editing.draw(self.widget.canvas, engine, marks, width=0.55)
