"""A rule base as text and as a table, with its problems."""

from collections.abc import Callable, Hashable, Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QShortcut
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from model.rapture.engine import Engine
from model.rapture.measures import RuleUse
from model.rules.printer import print_premise, print_term
from model.words import brief, percent
from views.rules.editor import Mark, RuleEditor
from views.theme import theme
from views.widgets.grid import Field, Grid
from views.widgets.parts import button, column, describe, holder, row, splitter

NO_RULES = "No rules yet. Type one above, or press Add rule."


class RulesTab(QWidget):
    add_wanted = Signal()
    remove_wanted = Signal(list)  # ids
    problem_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.editor = RuleEditor()
        self.table = Grid("Rule table", NO_RULES)
        self.problems = QListWidget()
        self.problems.setWordWrap(True)
        self.problems.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.problems.setBatchSize(30)
        self.problems.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.problems.setAccessibleName("Problems")
        self.filter = QLineEdit(placeholderText="Filter the table", clearButtonEnabled=True)
        describe(self.filter, "Filter the table")
        add = button("Add rule…", self.add_wanted.emit, "Add a rule by filling in a form (Ctrl+Shift+N)")
        remove = button("Remove", self._remove, "Remove the rules selected in the table (Delete)")
        self.tools = holder(row(self.filter, add, remove, margin=2))
        above = splitter("text and problems", (self.editor, 660), (self.problems, 250))
        self.setLayout(column(splitter("text and table", (above, 270), (self.table, 270), vertical=True)))
        self.problems.itemClicked.connect(lambda item: self.problem_picked.emit(self.problems.row(item)))
        self.problems.itemActivated.connect(lambda item: self.problem_picked.emit(self.problems.row(item)))
        QShortcut(Qt.Key.Key_Delete, self.table, self._remove, context=Qt.ShortcutContext.WidgetShortcut)
        self.setFocusProxy(self.editor)
        self._marks: Sequence[Mark] | None = None

    def _remove(self) -> None:
        self.remove_wanted.emit(self.table.chosen)

    def show_problems(self, marks: Sequence[Mark], selected_line: int) -> None:
        self.editor.show_marks(marks, selected_line)
        if marks != self._marks:
            self._marks = marks
            self.problems.clear()
            self.problems.addItems([f"{f'Line {mark.line}: ' * bool(mark.line)}{mark.text}" for mark in marks[:200]])
            for index, mark in enumerate(marks[:200]):
                if mark.error:
                    self.problems.item(index).setForeground(QColor(theme.colours.error))
            if not marks:
                QListWidgetItem("No problems found.", self.problems).setFlags(Qt.ItemFlag.NoItemFlags)

    def show_table(self, fields: Sequence[Field], ids: Sequence[Hashable]) -> None:
        self.table.empty = "Nothing matches the filter." if self.filter.text().strip() else NO_RULES
        self.table.show_rows(fields, ids)


def rule_fields(engine: Engine, uses: Mapping[str, RuleUse], *, has_cases: bool) -> list[Field]:
    """`uses` holds each rule's figures on the training cases, once they are measured."""
    rules, index = engine.network.base.by_id, engine.network.rule_index

    def cf(id_: str) -> float:
        return float(engine.cf[index[id_]])

    def figure(title: str, read: Callable[[RuleUse], float], write: Callable[[float], str], help_: str) -> Field:
        def text(id_: str) -> str:
            return write(read(uses[id_])) if id_ in uses else ""

        def order(id_: str) -> float:
            return read(uses[id_]) if id_ in uses and read(uses[id_]) >= 0 else -1

        return Field(title, text, order, width=6, help=help_)

    fields = [
        Field("Id", lambda id_: id_, colour=lambda _: theme.colours.muted, width=4),
        Field("If", lambda id_: print_premise(rules[id_].premise), editable=True),
        Field("Then", lambda id_: print_term(rules[id_].conclusion), editable=True, width=15),
        Field(
            "CF",
            lambda id_: brief(cf(id_), 4),
            cf,
            lambda id_: theme.sign(cf(id_)),
            True,
            7,
            "Double-click to edit",
        ),
        figure("Fires on", lambda use: len(use.fires), "{:,}".format, "How many training cases the rule fires on"),
        figure("Right", lambda use: use.right, percent, "How many of those have a class that the rule speaks for"),
        figure("Without it", lambda use: use.accuracy_without, percent, "Training accuracy if this rule were removed"),
        Field("Lock", lambda id_: "locked" if rules[id_].locked else "protected" * rules[id_].protected, width=7),
        Field("Note", lambda id_: rules[id_].note, editable=True, width=12),
    ]
    return fields if has_cases else fields[:4] + fields[7:]
