"""A preview of imported rules, with every line that was skipped or mended."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from model.rules.reading import Imported, RuleOptions
from model.rules.soften import is_logical
from model.rules.syntax import RuleBase
from model.words import count
from views.import_dialog import for_the_window
from views.rules.editor import RuleEditor
from views.widgets.parts import Choice, button, column, describe, label, ok_cancel, row, show_text

PREVIEW_LINES = 500


class RuleImportDialog(QDialog):
    AS_CASES = 2  # a result, beside accepted and rejected
    changed = Signal()

    def __init__(self, parent: QWidget, name: str, *, tabular: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Rules from {name}")
        self.scale = Choice("Scale of the CFs", [(1, "CFs from −1 to 1"), (100, "CFs from −100 to 100")], width=17)
        self.classes_in = Choice(
            "A matrix has",
            [(None, "Matrix: detect"), ("rows", "Classes in rows"), ("columns", "Classes in columns")],
            width=15,
        )
        self.soften = QCheckBox("Soften the logical rules")
        describe(
            self.soften, "Soften", "All-or-nothing rules become evidence that adds up, so that a partial match counts"
        )
        self.summary, self.problem = label(role="heading"), label(role="error")
        self.text, self.notes = RuleEditor(), QPlainTextEdit(readOnly=True)
        self.text.setReadOnly(True)
        self.text.setPlaceholderText("")
        self.notes.setAccessibleName("Notes")
        self.notes.setFixedHeight(self.fontMetrics().height() * 7)
        buttons = ok_cancel(self)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setEnabled(False)
        as_cases = button("These are cases, not rules", lambda: self.done(self.AS_CASES))
        top = row(self.scale, self.classes_in, None, as_cases)
        self.setLayout(
            column(
                top,
                self.summary,
                self.text,
                self.notes,
                self.problem,
                row(self.soften, None, buttons),
                margin=12,
                spacing=8,
            )
        )
        self.classes_in.setVisible(tabular)
        as_cases.setVisible(tabular)
        self.resize(820, 560)
        for choice in (self.scale, self.classes_in):
            choice.chosen.connect(self.changed)

    @property
    def options(self) -> RuleOptions:
        return RuleOptions(self.scale.key, self.classes_in.key)  # type: ignore[arg-type]

    def show_result(self, imported: Imported | None, problem: str = "") -> None:
        base = imported.base if imported else RuleBase()
        self.summary.setText(count(len(imported.base), "rule") if imported else "")
        rest = base.lines[PREVIEW_LINES:]
        self.text.show_text(str(RuleBase(base.lines[:PREVIEW_LINES])) + f"# … and {len(rest):,} more" * bool(rest))
        self.notes.setPlainText("\n".join(imported.notes) if imported else "")
        self.notes.setVisible(bool(imported and imported.notes))
        certain = sum(abs(rule.cf) == 1 for rule in base.rules)  # Graded CFs include the odd 1, too.
        logical = any(map(is_logical, base.rules)) and certain > len(base) / 2
        self.soften.setVisible(logical)
        self.soften.setChecked(logical and self.soften.isChecked())
        show_text(self.problem, for_the_window(problem))
        self.ok.setEnabled(imported is not None)
