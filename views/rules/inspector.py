"""The inspector of a rule base: the whole, or the selected rule, node or case."""

from html import escape

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from model.arrays import Floats, Ints
from model.data.table import Table
from model.project.history import EditEffect, RuleHistory
from model.rapture.engine import Engine
from model.rapture.explain import soft_meaning
from model.rapture.measures import SWEEP
from model.rapture.network import TERM, Node
from model.rules.printer import print_link
from model.rules.syntax import Rule
from model.words import brief, percent
from views.theme import theme
from views.widgets.cf_slider import CfSlider
from views.widgets.parts import (
    Hint,
    Prose,
    button,
    column,
    describe,
    folded,
    holder,
    label,
    link,
    paragraph,
    row,
    show_text,
    spin_box,
)
from views.widgets.sparkline import Sparkline


def _check_box(text: str, help_: str) -> QCheckBox:
    box = QCheckBox(text)
    describe(box, text, help_)
    return box


def _cases(table: Table, rows: Ints, most: int = 6) -> str:
    names = ", ".join(link(f"case {row}", table.case_name(row)) for row in rows[:most].tolist())
    return names + f" and {len(rows) - most:,} more" * (len(rows) > most)


def effect_html(effect: EditEffect | None, table: Table | None) -> str:
    if effect is None or table is None:
        return ""
    cells = [("original", effect.original), ("previous", effect.previous), ("current", effect.current)]
    html = paragraph(f"Accuracy on the {len(table):,} training cases", theme.colours.muted, above=0)
    figures = "".join(f"<td><b>{percent(share)}</b><br>{name}</td>" for name, share in cells)
    html += f'<table width="100%"><tr>{figures}</tr></table>'
    for verb, rows in (("Fixed", effect.fixed), ("Broke", effect.broken)):
        html += f'<p style="margin: 3px 0 0 0">{verb} {len(rows):,}: {_cases(table, rows)}</p>' * bool(len(rows))
    return html


def rule_list_html(engine: Engine, node: Node) -> str:
    network, html = engine.network, ""
    uses = [index for index, premise in enumerate(network.premises) if premise is node]
    for title, rules in (("Concluded by", node.rules if node.kind == TERM else []), ("Used by", uses)):
        html += paragraph(title, theme.colours.muted, above=6) * bool(rules)
        for index in sorted(rules, key=lambda index: -abs(engine.cf[index]))[:40]:
            rule, cf = network.base.rules[index], engine.cf[index]
            figure = f'<span style="color: {theme.sign(cf)}">{brief(cf)}</span>'
            name = link(f"rule {rule.id}", rule.id)
            html += f'<p style="margin: 2px 0 0 0">{name} {escape(print_link(rule))}: {figure}</p>'
    return html


class RulePage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.note, self.cf = label(role="heading"), label(role="muted"), CfSlider()
        self.locked = _check_box("Lock CF", "Training will neither change nor delete this rule")
        self.protected = _check_box("Protect", "Training may change this rule's CF, but not delete it")
        self.equations, self.effect = Prose("Equations", fitted=True), Prose("Effect of the last change", fitted=True)
        self.use, self.past = Prose("Use", fitted=True), Prose("History", fitted=True)
        self.sweep, self.path = Sparkline("Accuracy over the CF's range"), Sparkline("The CF over the epochs")
        self.measured = holder(column(label("Training accuracy at every CF", "muted"), self.sweep, self.use, spacing=2))
        self.controls = holder(column(self.cf, row(self.locked, self.protected, None), spacing=2))
        self.meaning, self.scale = label(), label(role="muted")
        above = (self.title, self.meaning, self.note, self.controls, self.scale)
        self.setLayout(
            column(*above, self.equations, self.effect, self.measured, self.past, self.path, None, spacing=5)
        )

    def show_rule(self, rule: Rule, cf: float | None, equations: list[str]) -> None:
        """`cf` is None for a rule that has been deleted."""
        self.title.setText(f"{rule.id}: {print_link(rule)}")
        show_text(self.meaning, soft_meaning(rule.premise))
        show_text(self.note, rule.note if cf is not None else "This rule has been deleted.")
        self.controls.setVisible(cf is not None)
        self.cf.show_cf(cf or 0.0)
        self.locked.setChecked(rule.locked)
        self.protected.setChecked(rule.protected)
        self.equations.show_html("".join(paragraph(line, theme.colours.accent) for line in equations))
        self.equations.setVisible(bool(equations))

    def show_measures(self, accuracies: Floats, cf: float, table: Table, fires: Ints) -> None:
        self.sweep.show_curve(
            SWEEP, accuracies, ("CF −1", "CF 1", percent(accuracies.min()), percent(accuracies.max())), cf
        )
        self.use.show_html(f"Fires on {len(fires):,} training cases{': ' * bool(len(fires))}{_cases(table, fires, 4)}.")

    def show_history(self, history: RuleHistory) -> None:
        events = [paragraph(f"Epoch {epoch}: {event.text}") for epoch, event in history.events[-8:]]
        self.past.show_html(
            paragraph("History", theme.colours.muted, above=0) + paragraph(history.origin) + "".join(events)
        )
        cfs = np.array([cf for _, cf in history.cfs])
        moved = len(np.unique(cfs[~np.isnan(cfs)])) > 1
        self.path.setVisible(moved)
        if moved:
            ends = ("start", f"epoch {history.cfs[-1][0]}", brief(np.nanmin(cfs)), brief(np.nanmax(cfs)))
            self.path.show_curve(np.arange(len(cfs), dtype=float), cfs, ends)


class NodePage(QWidget):
    rename_wanted = Signal()
    collapse_wanted = Signal()
    forbid_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title, self.text, self.rules = label(role="heading"), label(role="muted"), Prose("Rules", fitted=True)
        self.rename = button("Rename…", self.rename_wanted.emit, "Rename this term everywhere (F2)")
        self.collapse = button(
            "Collapse", self.collapse_wanted.emit, "Fold away, or bring back, the rules below this term (Enter)"
        )
        self.forbid = _check_box("Forbid this column", "Training will add no rule that tests this column")
        self.forbid.clicked.connect(self.forbid_wanted)
        self.setLayout(
            column(self.title, self.text, row(self.rename, self.collapse, self.forbid, None), self.rules, None)
        )


class OverviewPage(QWidget):
    setting_changed = Signal(str, object)
    soften_wanted = Signal()
    mapping_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title, self.hint, self.text, self.effect = (
            label(role="heading"),
            Hint(),
            label(),
            Prose("Accuracy", fitted=True),
        )
        self.key = label(role="muted")  # to reading the rules
        self.soften = button(
            "Soften the logical rules",
            self.soften_wanted.emit,
            "Let partial matches of all-or-nothing rules count as evidence",
        )
        self.mapping = button("Map labels…", self.mapping_wanted.emit, "Say which conclusion each label stands for")
        self.seed = spin_box("Seed", 0, 999_999, lambda value: self.setting_changed.emit("seed", value))
        self.switches = {
            "delete": _check_box("Delete rules", "Let training delete rules"),
            "add": _check_box("Add rules", "Let training add rules"),
            "upstart": _check_box(
                "Hidden terms and conjunctions", "When single tests no longer help: UPSTART, and then joined tests"
            ),
        }
        form = QFormLayout()
        for name, box in self.switches.items():
            box.clicked.connect(lambda on, name=name: self.setting_changed.emit(name, on))
            form.addRow(box)
        form.addRow("Seed", self.seed)
        self.combining = label(role="muted")
        form.addRow(self.combining)
        self.setLayout(
            column(
                self.title,
                self.hint,
                self.mapping,
                self.text,
                self.effect,
                self.key,
                self.soften,
                folded("Settings", form),
                None,
                spacing=8,
            )
        )


class RuleInspector(QWidget):
    followed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.overview, self.rule, self.node = OverviewPage(), RulePage(), NodePage()
        self.explanation = Prose("Explanation", fitted=True)
        self._pages = (self.overview, self.rule, self.node, self.explanation)
        self.setLayout(column(*self._pages, None, margin=10))
        for prose in self.findChildren(Prose):
            prose.followed.connect(self.followed)

    def show_page(self, page: QWidget) -> None:
        for each in sorted(self._pages, key=lambda each: each is page):
            each.setVisible(each is page)
