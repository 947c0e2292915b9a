"""A form for one rule."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from model.errors import InputError
from model.rapture.explain import soft_meaning
from model.rules.parser import parse_premise, parse_term
from model.rules.printer import print_link
from model.rules.syntax import Premise, Rule, Term, gate
from model.rules.textbook import as_written
from model.words import exact
from views.widgets.cf_slider import CfSlider
from views.widgets.parts import Choice, button, column, label, ok_cancel, row


def _box(name: str, options: Sequence[str], hint: str) -> QComboBox:
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, minimumContentsLength=30)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    box.addItems(list(options))
    box.setCurrentText("")
    if field := box.lineEdit():
        field.setPlaceholderText(hint)
    return box


class RuleForm(QDialog):
    """`rule` is what the form says, or None while it is incomplete."""

    def __init__(self, parent: QWidget, premises: Sequence[str], conclusions: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a rule")
        self.rule: Rule | None = None
        self._offered = premises
        self.premises: list[QComboBox] = []
        self._premise_rows = column()
        self.joiner = Choice(
            "How the conditions join", [(True, "all of these hold"), (False, "any of these holds")], width=15
        )
        self.conclusion = _box("Then", conclusions, "a class, or a new term")
        self.cf, self.note = CfSlider(), QLineEdit(placeholderText="optional")
        self.preview = label(role="muted")
        self.buttons = ok_cancel(self)
        form = QFormLayout(labelAlignment=Qt.AlignmentFlag.AlignRight)
        form.addRow("If", self._premise_rows)
        form.addRow("", row(button("Another condition", self.add_premise), self.joiner, None))
        form.addRow("Then", self.conclusion)
        form.addRow("CF", self.cf)
        form.addRow("Note", self.note)
        self.setLayout(column(form, self.preview, self.buttons, margin=14, spacing=10))
        self.cf.show_cf(0.5)
        for signal in (self.conclusion.currentTextChanged, self.joiner.chosen, self.cf.changed, self.note.textChanged):
            signal.connect(self._read)
        self.cf.refused.connect(self.preview.setText)
        self.add_premise()

    def add_premise(self) -> None:
        self.premises.append(box := _box("If", self._offered, "such as: age > 60, or age > 60 +- 10"))
        self._premise_rows.addWidget(box)
        self.joiner.setVisible(len(self.premises) > 1)
        box.currentTextChanged.connect(self._read)
        box.setFocus()
        self._read()

    def _parts(self) -> tuple[Premise | None, Term]:
        texts = [box.currentText() for box in self.premises if box.currentText().strip()]
        if not (texts and self.conclusion.currentText().strip()):
            raise InputError("Choose or type a condition and a conclusion.")
        parts = [part for text in texts if (part := parse_premise(as_written(text)))]
        premise = gate(len(parts) if self.joiner.key else 1, parts) if parts else None
        return premise, parse_term(as_written(self.conclusion.currentText(), conclusion=True))

    def _read(self) -> None:
        try:
            self.rule = Rule("", *self._parts(), self.cf.cf, note=" ".join(self.note.text().split()))
            text = f"{print_link(self.rule)} cf {exact(self.rule.cf)}\n{soft_meaning(self.rule.premise)}"
            self.preview.setText(text.rstrip())
        except InputError as error:
            self.rule = None
            self.preview.setText(error.cause)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(self.rule is not None)

    def event(self, event: QEvent) -> bool:
        """A window does not grow for wrapped text by itself, and would squeeze the conditions."""
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return super().event(event)
