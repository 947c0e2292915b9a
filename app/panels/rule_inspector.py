"""The inspector of a rule base."""

from functools import partial

import numpy as np

from app.panels.panel import RulePanel
from app.panels.rule_editing import RuleEditing
from app.panels.rule_network import RuleNetworkPanel, consultation
from app.session import Session
from model.arrays import Floats, Ints
from model.data.table import Table
from model.errors import InputError
from model.method import Method
from model.project import study_edits
from model.project.history import edit_effect, rule_history, scale_note
from model.rapture.check import name_problems
from model.rapture.classes import NoClassConcluded, check_classes
from model.rapture.engine import Engine
from model.rapture.explain import soft_key
from model.rapture.measures import Effects
from model.rapture.network import FINDING, TERM, Node
from model.rapture.why_not import explain
from model.rules.changes import changes
from model.rules.soften import is_logical
from model.rules.syntax import Gate, Rule, tests_in
from model.words import count, fold
from views.rules.changes_tab import REVIEWED
from views.rules.explanation import explanation_html
from views.rules.inspector import RuleInspector, effect_html, rule_list_html
from views.rules.mapping import MappingDialog
from views.rules.picture import FEW_LINKS, MANY_LINKS, describe_node
from views.selection import Item
from views.theme import theme
from views.widgets.parts import paragraph, set_quietly, show_text


def _sweep(engine: Engine, training: Table, index: int) -> tuple[Floats, Ints]:
    effects = Effects(engine, training)
    return effects.accuracies(index, fires=(fires := effects.fires(index))), fires


class RuleInspectorPanel(RulePanel[RuleInspector]):
    def __init__(self, session: Session, editing: RuleEditing, network: RuleNetworkPanel) -> None:
        super().__init__(session, RuleInspector())
        view, self.editing, self._network = self.widget, editing, network
        self._why_not: tuple[object, str] = None, ""
        editing.wire_slider(view.rule.cf)
        view.rule.locked.clicked.connect(lambda: editing.toggle("locked"))
        view.rule.protected.clicked.connect(lambda: editing.toggle("protected"))
        view.node.rename_wanted.connect(editing.rename)
        view.node.collapse_wanted.connect(editing.collapse)
        view.node.forbid_wanted.connect(editing.forbid)
        view.overview.soften_wanted.connect(editing.soften)
        view.overview.mapping_wanted.connect(self.map_labels)
        view.overview.setting_changed.connect(
            lambda name, value: self.do("Change setting", study_edits.configure, **{name: value})
        )
        view.followed.connect(self._follow)

    def _follow(self, target: str) -> None:
        kind, _, key = target.partition(" ")
        if kind == "rule":
            self.session.select(Item("rule", key))
        elif kind == "case" and self.training and int(key) < len(self.training):
            self.session.select_row(self.training, int(key))
        elif kind == "why":
            self._why_not = self.session.case, key
            self.session.changed.emit()

    def needs_mapping(self) -> bool:
        """Whether the rules conclude none of the data's classes."""
        try:
            if self.table and isinstance(self.session.study, self.kinds) and self.training is None:
                check_classes(self.engine.network.base, self.table)
        except InputError as error:
            return isinstance(error, NoClassConcluded)
        return False

    def map_labels(self) -> None:
        if self.table and self.table.target:
            data, finals = self.study.data, self.engine.network.base.final_conclusions
            dialog = MappingDialog(self.widget, self.table.classes, [term.value or term.name for term in finals])

            def relabel() -> None:
                self.session.apply("Map labels", partial(study_edits.relabel, data=data, labels=dialog.mapping.labels))

            dialog.accepted.connect(relabel)
            dialog.open()

    def refresh(self) -> None:
        item, editing = self.session.selected, self.editing
        rule = editing.rule or (self._deleted(item.key) if item and item.kind == "rule" else None)
        if rule:
            self._show_rule(rule)
        elif editing.node:
            self._show_node(editing.node)
        elif not self._show_case():
            self._show_overview()

    def _deleted(self, id_: str) -> Rule | None:
        networks = dict.fromkeys(frame.state.model.network for frame in reversed(self.session.frames))
        return next((network.base.by_id[id_] for network in networks if id_ in network.rule_index), None)

    def _effect(self) -> str:
        frames, training = self.session.frames, self.training
        if not training:
            return ""
        effect = self.measure("effect", training, frames[-1], lambda _: edit_effect(frames, training))
        return effect_html(effect, training)

    def _scale(self) -> str:
        frames = self.session.frames
        return self.prepare("scale", None, frames[-1], lambda _: scale_note(frames)) or ""

    def _show_rule(self, rule: Rule) -> None:
        page, engine, training, frames = self.widget.rule, self.engine, self.training, self.session.frames
        index, update = engine.network.rule_index.get(rule.id), self._network.update
        stepped = update.network.rule_index.get(rule.id) if update else None
        page.show_rule(
            rule,
            None if index is None else float(engine.cf[index]),
            update.lines(stepped) if update and stepped is not None else [],
        )
        page.effect.show_html(self._effect() if index is not None else "")
        show_text(page.scale, self._scale() * (index is not None))
        swept = None
        if training and index is not None:
            others = engine.network, np.delete(engine.cf, index).tobytes()
            swept = self.measure("sweep", (rule.id, training), others, lambda _: _sweep(engine, training, index))
            if swept:
                page.show_measures(swept[0], float(engine.cf[index]), training, swept[1])
        page.measured.setVisible(swept is not None)
        if history := self.measure("history", rule.id, frames[-1], lambda _: rule_history(frames, rule.id)):
            page.show_history(history)
        self.widget.show_page(page)

    def _show_node(self, node: Node) -> None:
        page, network = self.widget.node, self.engine.network
        title, _, text = describe_node(node, is_class=node in network.outputs).partition("\n")
        page.title.setText(title)
        page.text.setText(text)
        page.rules.show_html(rule_list_html(self.engine, node))
        page.rename.setVisible(node.kind == TERM)
        page.collapse.setVisible(node.kind == TERM)
        page.collapse.setText("Expand" if node.key in self.study.collapsed else "Collapse")
        column = next((fold(test.name) for test in tests_in(node.premise)), "") if node.kind == FINDING else ""
        page.forbid.setVisible(bool(column))
        page.forbid.setChecked(column in map(fold, network.base.setting("forbid")))
        self.widget.show_page(page)

    def _show_case(self) -> bool:
        case, seen, table = self.session.case, consultation(self), self.table
        if case is None or seen is None:
            return False
        about = self._why_not[1] if self._why_not[0] is case else ""
        html = self.measure(
            "explanation",
            None,
            (case, self.engine, about, theme.colours),
            lambda _: explanation_html(case.name, explain(seen, table, about)),
        )
        self.widget.explanation.show_html(html or paragraph(f"{case.name}: {seen.verdict}", bold=True, above=0))
        self.widget.show_page(self.widget.explanation)
        return True

    def _reviewed(self) -> bool:
        """Whether there has been training, and the rules are the expert's own all the same."""
        frame, engine = self.session.frame, self.engine
        if not (frame.state.epoch and (prior := frame.prior)):
            return False
        return bool(self.prepare("reviewed", None, frame, lambda _: not changes(prior.base, engine.base)))

    def _next_step(self) -> str:
        study, dataset, base = self.study, self.session.dataset, self.engine.network.base
        if study.draft and not study.draft.applied:
            return "The rule text has an error, marked in the Rules tab. The last rules without errors are in force."
        if dataset is None:
            return (
                "To measure and train these rules, open a table of cases with File ▸ Open."
                if len(base)
                else "Type your rules in the Rules tab."
            )
        if self.training is None:
            return next((each.text for each in name_problems(base, dataset.training) if each.error), "")
        if self.editing.runner.running:
            return "Training. Click a link to see its CF move, or to change it."
        if self._reviewed():
            return REVIEWED
        if self.session.frame.state.done:
            crowded = " Click a conclusion to pick out its rules." * (len(base) > FEW_LINKS)
            return f"Accept or reject what was learned in the Changes tab.{crowded}"
        if len(base) > MANY_LINKS:
            return "To read part of so large a network, find a term (Ctrl+F) and focus on it (Ctrl+Shift+F)."
        if not len(base):
            return study.hint or "Press Run to learn rules from the cases, or write your own in the Rules tab."
        return study.hint or "Press Run to revise the rules, or click a link to change its CF."

    def _show_overview(self) -> None:
        page, study, dataset, held = self.widget.overview, self.study, self.session.dataset, self.session.held_out
        base = self.engine.network.base
        page.title.setText(study.name)
        page.hint.say(self._next_step())
        page.mapping.setVisible(self.needs_mapping())
        cases = (
            f" Of the cases of {dataset.name}, {len(dataset.training):,} train and {len(held):,} are held out."
            if dataset and held
            else ""
        )
        form = "(MB + MD) / (1 − min(MB, −MD))" if base.emycin else "MB + MD"
        page.text.setText(f"{count(len(base), 'rule')}.{cases}")
        page.combining.setText(f"Belief (MB) and disbelief (MD) combine as CF = {form}.")
        page.effect.show_html(self._effect())
        soft = self.prepare("soft", None, self.engine.network, lambda _: soft_key(rule.premise for rule in base.rules))
        show_text(page.key, f"{soft or ''} {self._scale()}".strip())
        page.soften.setVisible(
            not self.session.frame.state.seen
            and any(is_logical(rule) and isinstance(rule.premise, Gate) for rule in base.rules)
        )
        set_quietly(page.seed, study.settings.seed)
        for name, box in page.switches.items():
            box.setChecked(getattr(study.settings, name))
        page.switches["upstart"].setEnabled(study.settings.method == Method.PAPER)
        self.widget.show_page(page)
