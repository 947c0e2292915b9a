"""The Changes tab: any two versions, and review of the expert's against the present one."""

from app.panels.panel import RulePanel
from app.panels.rule_editing import WAITING, RuleEditing
from app.session import Session
from model.progress import Progress
from model.project import rule_edits
from model.project.history import Reviewed, review_changes
from model.project.study import RuleStudy
from model.rapture.engine import Engine
from model.rapture.stability import recurrence
from model.rules.changes import Change, aligned, changes
from views.rules.changes_tab import ChangesTab
from views.rules.picture import Marks
from views.selection import Item
from views.widgets.canvas import Message


class ChangesPanel(RulePanel[ChangesTab]):
    title, curves = "Changes", False

    def __init__(self, session: Session, editing: RuleEditing) -> None:
        super().__init__(session, ChangesTab())
        tab, self.editing = self.widget, editing
        self._shown = ""
        self._recurs: tuple[object, dict[Change, float]] = None, {}
        editing.wire_canvas(tab.canvas)
        tab.list.picked.connect(lambda id_: session.select(Item("rule", id_)))
        tab.decided.connect(
            lambda ids, accept: self.do("Accept" if accept else "Reject", rule_edits.review, ids, accept=accept)
        )
        tab.stability_wanted.connect(self._resample)
        for choice in (tab.old, tab.new):
            choice.chosen.connect(session.changed)

    def _version(self, key: object) -> Engine | None:
        if key in ("expert", "now"):
            return self.editing.expert if key == "expert" else self.engine
        return self.study.frames[0].state.model if key == "first" else self.session.project.rule_study(str(key)).engine

    def _aligned(self, old: Engine, new: Engine, pair: tuple[object, object]) -> Engine | None:
        inputs, training = (old.network, old.cf.tobytes(), new.network), self.training
        return self.prepare("aligned", pair, inputs, lambda _: Engine.of(aligned(old.base, new.network.base), training))

    @property
    def _run(self) -> object:
        """What the shares of How sure? hold for. Reviewing one change leaves those of the others as they are."""
        return self.session.current, self.training, self.study.settings, self.session.frame.state.epoch

    def _shares(self, reviewed: list[Reviewed]) -> dict[str, float]:
        shares = self._recurs[1] if self._recurs[0] == self._run else {}
        return {each.change.rule.id: shares[each.change] for each in reviewed if shares and each.change in shares}

    def _resample(self) -> None:
        study, engine, training, prior = self.study, self.engine, self.training, self.session.frame.prior
        if training and prior:
            run = self._run

            def work(progress: Progress) -> dict[Change, float]:
                shares = recurrence(prior.base, engine.base, training, study.settings, progress)
                return {change: shares[change.rule.id] for change in changes(prior.base, engine.base)}

            def keep(shares: dict[Change, float]) -> None:
                self._recurs = run, shares
                self.session.changed.emit()

            self.session.jobs.run("Resampling", work, keep)
            self.session.changed.emit()

    def refresh(self) -> None:
        session, tab, training, frames = self.session, self.widget, self.training, self.session.frames
        others = [
            (id_, s.name)
            for id_, s in session.project.studies.items()
            if isinstance(s, RuleStudy) and id_ != session.current
        ]
        versions = [("expert", "Your rules"), ("now", "Revised rules"), ("first", "As first opened"), *others]
        fresh, self._shown = self._shown != session.current, session.current
        tab.old.offer(versions, "expert" if fresh else ...)
        tab.new.offer(versions, "now" if fresh or tab.new.key not in dict(versions) else ...)
        pair = (tab.old.key, tab.new.key)
        old, new, own = self._version(pair[0]), self._version(pair[1]), pair == ("expert", "now")
        if old and new and not own:
            old = self._aligned(old, new, pair)
        if old is None or new is None:
            tab.show_changes(None, {}, reviewable=False)
            tab.canvas.show_picture(Message(WAITING), refit=True)
            return
        inputs = (old.network, old.cf.tobytes(), new, training)
        reviewed = self.measure(
            "changes", pair, inputs, lambda progress: review_changes(old.base, new, frames * own, training, progress)
        )
        shares = self._shares(reviewed) if reviewed and own else {}
        tab.show_changes(reviewed, shares, reviewable=own, trained=session.frame.state.epoch > 0)
        tab.list.select(session.selected.key if session.selected else "")
        before = {
            each.change.rule.id: each.change.before.cf
            for each in reviewed or ()
            if each.change.before and each.change.after
        }
        changed = [each.change.rule.id for each in reviewed or ()]
        marks = Marks(before=before, changed=changed, caption=f"{tab.old.currentText()} → {tab.new.currentText()}")
        self.editing.draw(tab.canvas, new, marks, against=None if own else old.network)
