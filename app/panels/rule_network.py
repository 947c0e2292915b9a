"""The Network tab of a rule base, and stepping CFBP one case at a time on it."""

from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from app.panels.panel import RulePanel
from app.panels.rule_editing import RuleEditing
from app.session import Session
from model.errors import InputError
from model.project import rule_edits
from model.project.project import Project
from model.rapture.equations import CaseUpdate
from model.rapture.explain import Consultation
from model.rapture.rescoring import rescored
from model.words import count
from views.rules.network_view import NetworkTools, RuleCanvas
from views.rules.picture import Marks
from views.selection import Case, Item


def consultation(panel: RulePanel[Any]) -> Consultation | None:
    """The selected case in the rules on show, if it fits them and the kernels are ready."""
    session, case, engine = panel.session, panel.session.case, panel.engine

    def consult(_progress: object) -> Consultation | None:
        try:
            return Consultation(engine, case.for_rules(engine.network.base)) if case else None
        except InputError:
            return None

    return case and session.jobs.measure("consultation", (case, engine), True, consult, at_once=not session.compiling)


def belief(seen: Consultation, case: Case, since: float = 0.0) -> Marks:
    """One case on the network. Its belief began to flow at the time `since`."""
    actual = case.table.labels.text(0) if case.table.target else ""
    caption = f"Belief: {case.name}" + f", which is {actual}" * bool(actual)
    return Marks(values=seen.values, winner=seen.choice, flow_at=since, caption=caption)


class RuleNetworkPanel(RulePanel[RuleCanvas]):
    title = "Network"

    def __init__(self, session: Session, editing: RuleEditing) -> None:
        super().__init__(session, RuleCanvas("Rule network"))
        self.editing = editing
        self.tools = self.widget.tools = NetworkTools(self.widget)
        self._stepped: tuple[object, CaseUpdate, float] | None = None  # the frame, what led to it, and when
        editing.wire_canvas(self.widget)
        session.started.connect(lambda: setattr(self, "_stepped", None))
        self.widget.case_dismissed.connect(lambda: session.select_case(None))
        self.tools.changed.connect(session.changed)
        self.tools.missed.connect(session.refused)
        self.tools.found.connect(self._found)

    def _found(self, item: Item) -> None:
        self.session.select(item)
        self.refresh()
        self.widget.reveal(item)
        self.widget.setFocus()

    @property
    def update(self) -> CaseUpdate | None:
        """The single case that was learned from, while its frame is on show."""
        return (
            self._stepped[1] if self._stepped and self._stepped[0] is self.session.frame and self.session.case else None
        )

    def step_case(self) -> None:
        """Learn from the selected training case if it is wrong, or else from the next wrong one."""
        session, training = self.session, self.training
        if training is None:
            session.refused.emit("There are no training cases that the rules fit.")
            return
        engine, wrong = self.engine, np.flatnonzero(~rescored(self.engine, training).right)
        if not wrong.size:
            session.refused.emit("Every training case is right, so no error flows back.")
            return
        chosen = np.flatnonzero(training.keys == session.case.table.keys[0]).tolist() if session.case else []
        first = chosen[0] + bool(self.update) if chosen else 0
        row = int(wrong[np.searchsorted(wrong, first) % len(wrong)])
        case = training.take(np.array([row]))
        step, rate, updates = self.change(rule_edits.step_case, row), self.study.settings.rate, list[CaseUpdate]()

        def learn(project: Project) -> Project:
            updates.append(CaseUpdate(Consultation(engine, case), rate))
            if len(engine.cf):
                updates[-1].lines(0)  # which may have to compile
            return step(project)

        def show() -> None:
            update = updates[-1]
            self._stepped, session.case = (session.frame, update, perf_counter()), Case(case, training.case_name(row))
            strongest = engine.network.base.rules[int(np.abs(update.steps).argmax())] if len(engine.cf) else None
            session.select(Item("rule", strongest.id) if strongest else None)

        session.apply("Learn from one case", learn, then=show)

    def refresh(self) -> None:
        engine, update, case = self.engine, self.update, self.session.case
        self.tools.show_network(engine.network)
        weakest, seen = self.tools.weak.value() / 100, update.seen if update else consultation(self)
        caption = f"{self.study.name}, epoch {self.session.frame.state.epoch}: {count(len(engine.cf), 'rule')}"
        marks = Marks(weakest=weakest, caption=caption + f", those below {weakest:g} hidden" * bool(weakest))
        if seen and case:
            flow = belief(seen, case, self._stepped[2] if update and self._stepped else 0.0)
            marks = replace(flow, deltas=update.deltas if update else None, weakest=weakest)
        self.widget.dismiss.setVisible(seen is not None and self.tools.isVisible())
        self.editing.draw(self.widget, engine, marks, str(self.tools.focus.key or ""))
