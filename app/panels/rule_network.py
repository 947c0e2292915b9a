"""The Network tab of a rule base, and stepping CFBP one case at a time on it."""

from time import perf_counter

import numpy as np

from app.panels.panel import RulePanel
from app.panels.rule_editing import RuleEditing
from app.session import Session
from model.errors import InputError
from model.project import rule_edits
from model.rapture.equations import CaseUpdate
from model.rapture.explain import Consultation
from model.words import count
from views.rules.network_view import NetworkTools, RuleCanvas
from views.rules.picture import Marks
from views.selection import Case, Item


def consultation(panel: RulePanel) -> Consultation | None:  # type: ignore[type-arg]
    """The selected case in the rules on show."""
    case, engine = panel.session.case, panel.engine
    try:
        return Consultation(engine, case.for_rules(engine.network.base)) if case else None
    except InputError:
        return None


class RuleNetworkPanel(RulePanel[RuleCanvas]):
    title = "Network"

    def __init__(self, session: Session, editing: RuleEditing) -> None:
        super().__init__(session, RuleCanvas("Rule network"))
        self.editing = editing
        self.tools = self.widget.tools = NetworkTools(self.widget)
        self._stepped: tuple[object, CaseUpdate, float] | None = None  # the frame, what led to it, and when
        editing.wire_canvas(self.widget)
        self.widget.picked.connect(lambda item: item or session.select_case(None))
        self.tools.changed.connect(session.changed)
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
        engine, wrong = self.engine, np.flatnonzero(~self.engine.predict(training).right)
        if not wrong.size:
            session.refused.emit("Every training case is right, so no error flows back.")
            return
        chosen = np.flatnonzero(training.keys == session.case.table.keys[0]) if session.case else ()
        row = int(
            wrong[np.searchsorted(wrong, chosen[0] + bool(self.update)) % len(wrong)] if len(chosen) else wrong[0]
        )
        case = training.take(np.array([row]))
        update = CaseUpdate(Consultation(engine, case), self.study.settings.rate)
        if self.do("Learn from one case", rule_edits.step_case, row):
            self._stepped, session.case = (session.frame, update, perf_counter()), Case(case, training.case_name(row))
            strongest = engine.network.base.rules[int(np.abs(update.steps).argmax())] if len(engine.cf) else None
            session.select(Item("rule", strongest.id) if strongest else None)

    def refresh(self) -> None:
        engine, update, case = self.engine, self.update, self.session.case
        self.tools.show_network(engine.network)
        weakest, seen = self.tools.weak.value() / 100, update.seen if update else consultation(self)
        caption = f"{self.study.name}, epoch {self.session.frame.state.epoch}: {count(len(engine.cf), 'rule')}"
        marks = Marks(weakest=weakest, caption=caption + f", those below {weakest:g} hidden" * bool(weakest))
        if seen and case:
            deltas, at = (update.deltas, self._stepped[2]) if update and self._stepped else (None, 0.0)
            marks = Marks(
                values=seen.values,
                deltas=deltas,
                winner=seen.choice,
                weakest=weakest,
                flow_at=at,
                caption=f"Belief for {case.name}",
            )
        self.editing.draw(self.widget, engine, marks, str(self.tools.focus.key or ""))
