"""The edits of a rule base that several views and menus share."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from app.panels.panel import RulePanel
from app.session import Session
from app.training import Runner
from model.project import rule_edits
from model.rapture.engine import Engine
from model.rapture.network import FINDING, TERM, Network, Node
from model.rules import edits
from model.rules.completion import completions, premise_choices
from model.rules.syntax import Rule, tests_in
from views.rules.drawing import Drawing, Layout
from views.rules.network_view import RuleCanvas
from views.rules.picture import SECONDS, Marks, RulePicture
from views.rules.rule_form import RuleForm
from views.selection import Item
from views.widgets.canvas import Message
from views.widgets.cf_slider import CfSlider
from views.widgets.parts import ask_name

EMPTY = "There are no rules yet.\nWrite some in the Rules tab, or press Run to learn them from cases."
WAITING = "Laying out the network…"


class RuleEditing(RulePanel[QWidget]):
    def __init__(self, session: Session, runner: Runner, window: QWidget) -> None:
        super().__init__(session, window)
        self.runner = runner
        self._drawings: dict[tuple[str, str], Drawing] = {}
        self._expert: Engine | None = None
        self._drawn: dict[RuleCanvas, tuple[Drawing, object]] = {}  # with which part is in view
        self._turn = 0  # rises when the same network needs another layout
        self._faded = QTimer(session, singleShot=True, interval=round(1100 * SECONDS))
        self._faded.timeout.connect(self._lay_out_again)

    @property
    def rule(self) -> Rule | None:
        item = self.session.selected
        return self.engine.network.base.by_id.get(item.key) if item and item.kind == "rule" else None

    @property
    def node(self) -> Node | None:
        item = self.session.selected
        return self.engine.network.by_key.get(item.key) if item and item.kind == "node" else None

    @property
    def expert(self) -> Engine | None:
        """The expert's rules, from which deleted links get their ghosts. Those of a large study may lag."""
        frame, network, training = self.session.frame, self.engine.network, self.training
        assert frame.prior is not None
        base, earlier = frame.prior.base, self._expert
        if not frame.state.seen:
            self._expert = self.engine
        elif base is network.base:
            self._expert = Engine(network, network.cf)
        else:

            def compiled(_progress: object) -> Engine:
                same = earlier and earlier.classes == network.classes and earlier.with_cfs_of(base)
                return same or Engine.of(base, training)

            found = self.prepare("expert", training, frame.prior, compiled)
            self._expert = found or earlier
            return found
        return self._expert

    def _drawing(self, variant: str = "") -> Drawing:
        return self._drawings.setdefault((self.session.current, variant), Drawing())

    def forget(self) -> None:
        self._drawings.clear()
        self._expert = None

    def _lay_out_again(self) -> None:
        self._turn += 1
        self.session.changed.emit()

    def draw(
        self,
        canvas: RuleCanvas,
        engine: Engine,
        marks: Marks,
        focus: str = "",
        against: Network | None = None,
        width: float = 1,
    ) -> None:
        """While a large network is laid out, the canvas keeps the study's last picture."""
        if not engine.network.nodes:
            canvas.show_picture(Message(EMPTY), refit=True)
            return
        drawing, study = self._drawing("compared" if against else ""), self.study
        expert, part = None if against else self.expert, (focus, study.collapsed)
        earlier = expert.network if expert else against

        finished = bool(expert and not len(expert.cf) and self.session.frame.state.done)

        def lay_out(_progress: object) -> tuple[Layout, Engine, object]:
            assert earlier is not None
            if finished:
                drawing.finish(engine.network)
            return drawing.lay_out(engine.network, earlier, study.places, *part, width), engine, part

        inputs = (engine.network, earlier, study.places, part, self._turn, finished)
        found = earlier and self.prepare(f"layout {canvas.accessibleName()}", drawing, inputs, lay_out)
        if not found:
            if self._drawn.get(canvas, (None,))[0] is not drawing:
                canvas.show_picture(Message(WAITING), refit=True)
            return
        layout, laid_out, shown = found
        cf = engine.cf  # `engine` must stay as it is, for a worker that has yet to read it.
        if laid_out.network is not engine.network:
            if isinstance(canvas.picture, RulePicture) and canvas.picture.diagram is layout.diagram:
                return
            cf, marks = laid_out.cf, Marks()
        picture = layout.picture(cf, replace(marks, collapsed=study.collapsed), self.session.selected)
        canvas.show_picture(picture, refit=self._drawn.get(canvas) != (drawing, shown))
        self._drawn[canvas] = drawing, shown
        if layout.fading and not self._faded.isActive():
            self._faded.start()

    def wire_slider(self, slider: CfSlider) -> None:
        slider.changed.connect(self.set_cf)
        slider.released.connect(self.session.end_gesture)
        slider.refused.connect(self.session.refused)
        slider.slider.sliderPressed.connect(lambda: setattr(self.runner, "held", True))
        slider.released.connect(lambda: setattr(self.runner, "held", False))

    def wire_canvas(self, canvas: RuleCanvas) -> None:
        canvas.picked.connect(self.session.select)
        canvas.opened.connect(lambda item: self._open(canvas, item))
        canvas.menu_wanted.connect(self._menu)
        canvas.node_moved.connect(lambda key, by: self._move(canvas, key, by))
        canvas.joined.connect(self._join)
        canvas.cf_nudged.connect(lambda by: self.set_cf(float(np.clip(round(canvas.cf.cf + by, 2), -1, 1))))
        canvas.remove_wanted.connect(self.remove)
        self.wire_slider(canvas.cf)

    def set_cf(self, cf: float) -> None:
        if rule := self.rule:
            self.session.apply("Set CF", self.change(rule_edits.set_rule, rule.id, cf=cf), ("cf", rule.id))

    def toggle(self, flag: str) -> None:
        if rule := self.rule:
            self.do(
                "Lock" if flag == "locked" else "Protect",
                rule_edits.set_rule,
                rule.id,
                **{flag: not getattr(rule, flag)},
            )

    def remove(self, ids: list[str] | None = None) -> None:
        if ids := ids or ([self.rule.id] if self.rule else []):
            self.do("Remove rule", rule_edits.remove_rules, ids)

    def _add(self, rule: Rule | None) -> None:
        def select() -> None:
            self.session.select(Item("rule", self.engine.network.base.rules[-1].id))

        if rule:
            change = self.change(rule_edits.add_rule, rule.premise, rule.conclusion, rule.cf, rule.note)
            self.session.apply("Add rule", change, then=select)

    def add_by_form(self) -> None:
        base, table, current = self.engine.network.base, self.table, self.session.current

        def show(choices: tuple[list[str], list[str]]) -> None:
            if self.session.current == current and isinstance(self.session.study, self.kinds):
                form = RuleForm(self.widget, *choices)
                form.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
                form.accepted.connect(lambda: self._add(form.rule))
                form.open()

        self.session.jobs.run(
            "Listing conditions", lambda _: (premise_choices(base, table), completions("if x then", base, table)), show
        )

    def _join(self, source: str, target: str) -> None:
        nodes = self.engine.network.by_key
        if source in nodes and target in nodes and (term := nodes[target].term):
            self._add(Rule("", nodes[source].premise, term, 0.5))

    def soften(self) -> None:
        self.do("Soften", rule_edits.soften_rules)

    def rename(self) -> None:
        if (node := self.node) and (term := node.term):
            ids, study = [self.engine.network.base.rules[index].id for index in node.rules], self.session.current

            def select() -> None:
                network = self.engine.network
                if ids and ids[0] in network.rule_index:
                    self.session.select(Item("node", network.conclusions[network.rule_index[ids[0]]].key))

            def renamed(name: str) -> None:
                if self.session.current == study:
                    self.session.apply("Rename", self.change(rule_edits.rename_term, term, name), then=select)
                else:  # An edit that was waiting has opened another.
                    self.session.refused.emit("Nothing was renamed, because those rules are no longer on show.")

            ask_name(self.widget, "The term's new name, in every rule:", term.value or term.name, renamed)

    def forbid(self) -> None:
        if (node := self.node) and node.kind == FINDING and node.premise:
            name = next(tests_in(node.premise)).name
            self.do("Forbid column", rule_edits.edit, lambda base: edits.toggle_forbidden(base, name))

    def _arrange(self, text: str, **fields: Any) -> None:
        """Quick in a study of any size, and so made at once."""
        session = self.session
        session.editing.emit()
        past = session.past
        session.commit(text, session.project.with_study(session.current, replace(self.study, **fields)))
        session.look_at(past)

    def collapse(self) -> None:
        if (node := self.node) and node.kind == TERM:
            self._arrange("Collapse", collapsed=self.study.collapsed ^ {node.key})

    def tidy(self) -> None:
        self._drawing().tidy()
        self._arrange("Tidy", places={})
        self._lay_out_again()

    def _move(self, canvas: RuleCanvas, key: str, by: QPointF) -> None:
        places = {**self._drawing().places, **canvas.places}
        if place := places.get(key):
            self._arrange("Move", places=places | {key: place._replace(x=place.x + by.x(), y=place.y + by.y())})

    def _open(self, canvas: RuleCanvas, item: Item) -> None:
        self.session.select(item)
        if item.kind == "rule":
            canvas.cf.field.setFocus()
            canvas.cf.field.selectAll()
        else:
            self.collapse()

    def _menu(self, item: Item | None, at: QPoint) -> None:
        self.session.select(item)
        menu, rule, node = QMenu(self.widget), self.rule, self.node
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if rule:
            menu.addAction("Unlock CF" if rule.locked else "Lock CF", lambda: self.toggle("locked"))
            menu.addAction(
                "Stop protecting" if rule.protected else "Protect from deletion", lambda: self.toggle("protected")
            )
            menu.addAction("Remove rule", self.remove)
        elif node and node.kind == TERM:
            menu.addAction("Rename…", self.rename)
            menu.addAction("Expand" if node.key in self.study.collapsed else "Collapse", self.collapse)
        elif node and node.kind == FINDING and node.premise:
            menu.addAction("Forbid or allow this column", self.forbid)
        menu.addAction("Add rule…", self.add_by_form)
        menu.addAction("Tidy the layout", self.tidy)
        menu.popup(at)
