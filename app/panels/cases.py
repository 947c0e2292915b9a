"""The Cases tab, which serves both learners."""

import numpy as np

from app.panels.panel import Panel
from app.session import Session
from model.data.table import Table
from model.scoring import Predictions
from model.words import count
from views.cases_tab import CasesTab
from views.results_tab import headline


def model_title(session: Session) -> str:
    assert session.study is not None
    return f"{session.study.name} at epoch {session.frame.state.epoch}"


def predictions(session: Session, table: Table, name: str = "predictions") -> Predictions | None:
    state = session.frame.state
    return session.jobs.measure(name, (session.current, table), session.frame, lambda _: state.model.predict(table))


class CasesPanel(Panel[CasesTab]):
    title = "Cases"

    def __init__(self, session: Session) -> None:
        super().__init__(session, CasesTab())
        self._listed: tuple[str, str, Predictions] | None = None  # a study, and what it shows of the confusion matrix
        self._scored: tuple[str, Table] | None = None
        self.table: Table | None = None
        self.widget.side.chosen.connect(session.changed)
        self.widget.which.chosen.connect(session.changed)
        self.widget.grid.picked.connect(lambda row: self.table and session.select_row(self.table, row))
        session.started.connect(self._forget)

    def _forget(self) -> None:
        self._listed = self._scored = self.table = None
        self.widget.show_cases(None, None, [], "")

    def list_cases(self, text: str, found: Predictions) -> None:
        self._listed = self.session.current, text, found
        self._offer_sides("listed")
        self.widget.which.show_key("all")

    def score(self, table: Table) -> None:
        self._scored = self.session.current, table
        self._offer_sides("scored")

    def _offer_sides(self, current: object = ...) -> None:
        sides = [("training", "Training cases"), ("held", "Held-out cases")] * bool(self.session.dataset)
        sides += [("listed", "From the matrix")] * bool(self._listed and self._listed[0] == self.session.current)
        sides += [("scored", self._scored[1].name)] if self._scored and self._scored[0] == self.session.current else []
        self.widget.side.offer(sides, current)

    def refresh(self) -> None:
        session, tab, found = self.session, self.widget, None
        self._offer_sides()
        if tab.side.key == "listed" and self._listed:
            _, text, found = self._listed
            self.table = found.table
        else:
            tables = {
                "training": session.dataset.training if session.dataset else None,
                "held": session.held_out,
                "scored": self._scored[1] if self._scored else None,
            }
            self.table = tables.get(str(tab.side.key))
            found = predictions(session, self.table) if self.table is not None and len(self.table) else None
            text = f"{model_title(session)}: " + (count(len(self.table), "case") if self.table else "no cases")
            if found and found.table.target and found.table.target.known.any():
                text = f"{model_title(session)}: {headline(found, interval=False)}"
            elif found:
                text += ". Save the answers with File ▸ Export ▸ Predictions."
        rows = range(len(self.table) if self.table else 0)
        wrong_only = tab.which.key == "wrong" and found and found.choice is not None and found.table.target
        tab.show_cases(self.table, found, np.flatnonzero(~found.right).tolist() if wrong_only and found else rows, text)
        case = session.case and session.case.table.whole and session.case.table
        same = np.flatnonzero(self.table.keys == case.keys[0]).tolist() if case and self.table else []
        tab.grid.select(same[0] if same else None)
