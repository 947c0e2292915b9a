"""Entering a case's findings, beside the network that they flow through."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QSpinBox, QWidget

from model.data.cells import ungraded
from model.rapture.questions import Question
from model.words import as_number, as_truth
from views.rules.network_view import RuleCanvas
from views.widgets.parts import button, column, describe, holder, label, row, scrolling, splitter

UNKNOWN = "unknown"
ROWS_AT_ONCE = 6  # More are made until they fill the screen, and then as the user scrolls towards them.


class AnswerRow:
    """One finding: its answer, and how sure the user is of it."""

    def __init__(self, question: Question, changed: Callable[[], None]) -> None:
        self.question = question
        self.answer = QComboBox(
            editable=question.kind == "number", insertPolicy=QComboBox.InsertPolicy.NoInsert, minimumContentsLength=6
        )
        self.answer.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.answer.addItems([UNKNOWN, *(("yes", "no") if question.kind == "yes/no" else question.options)])
        self.sure = QSpinBox(minimum=0, maximum=100, value=100, singleStep=10, suffix="%")
        self.sure.setKeyboardTracking(False)
        self.sure.setEnabled(False)
        describe(
            self.answer, question.column, f"{question.column}: unknown counts for nothing, which is not the same as no"
        )
        describe(self.sure, f"Certainty of {question.column}", "How sure you are of this answer")
        self._shown = ("", self._entered())
        self.answer.activated.connect(changed)
        self.sure.valueChanged.connect(changed)
        if field := self.answer.lineEdit():
            self.answer.setCompleter(None)  # type: ignore[arg-type]  # It would finish a typed 3 as 38.5.
            field.editingFinished.connect(changed)

    def _entered(self) -> tuple[str, int]:
        return self.answer.currentText().strip(), self.sure.value()

    @property
    def cell(self) -> str:
        """As a table would hold it. What the user has not touched keeps its exact value."""
        text, sure = self._entered()
        if (text, sure) == self._shown[1]:
            return self._shown[0]
        if text in ("", UNKNOWN):
            return ""
        return text if sure == 100 else f"{text} ({sure / 100:.2f})"

    def show_cell(self, cell: str) -> None:
        if cell == self.cell and self._entered() == self._shown[1]:
            return
        text, sure = ungraded(cell)
        if self.question.kind == "yes/no" and text:
            number = as_number(text)
            text = "yes" if as_truth(text) or (number or 0) > 0 else "no"
            sure *= abs(number) if number else 1
        for widget in (self.answer, self.sure):
            widget.blockSignals(True)
        if text and self.answer.findText(text, Qt.MatchFlag.MatchFixedString) < 0 and not self.answer.isEditable():
            self.answer.addItem(text)
        self.answer.setCurrentIndex(self.answer.findText(text or UNKNOWN, Qt.MatchFlag.MatchFixedString))
        self.answer.setEditText(text or UNKNOWN)
        if (field := self.answer.lineEdit()) and not self.answer.hasFocus():
            field.setCursorPosition(0)  # A long number shows its first digits.
        self.sure.setValue(round(100 * sure))
        self.sure.setEnabled(bool(text))
        for widget in (self.answer, self.sure):
            widget.blockSignals(False)
        self._shown = cell, self._entered()


class ConsultTab(QWidget):
    answered = Signal(dict)  # column to cell
    stepped = Signal(int)  # to another case of the data
    wrong_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.canvas = RuleCanvas("Belief in the network")
        self.rows: dict[str, AnswerRow] = {}
        self._questions: Sequence[Question] = ()
        self._grid = QGridLayout()
        self._cells: dict[str, str] = {}
        self._filling = QTimer(self, singleShot=True, interval=5)
        self._filling.timeout.connect(self._add_rows)
        self._form, self.title = scrolling(QWidget()), label(role="heading")
        self.title.setMargin(6)
        self._form.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.browse = [
            button("‹", lambda: self.stepped.emit(-1), "The previous case"),
            button("›", lambda: self.stepped.emit(1), "The next case"),
            button("Next wrong", self.wrong_wanted.emit, "The next training case that the rules get wrong"),
        ]
        for each in self.browse[:2]:
            each.setFixedWidth(28)
        self.tools = holder(
            row(
                *self.browse,
                button("New case", lambda: self.answered.emit({}), "Start with every finding unknown"),
                margin=2,
            )
        )
        self.setLayout(
            column(splitter("consult", (holder(column(self.title, self._form, spacing=0)), 265), (self.canvas, 650)))
        )

    def show_case(self, name: str, questions: Sequence[Question] | None, cells: dict[str, str]) -> None:
        """`questions` is None while they are being found."""
        self.title.setText(name if questions or questions is None else "There is nothing to ask until there are rules.")
        self._cells = cells
        if (questions or ()) != self._questions:
            self._questions, self.rows, self._grid = questions or (), {}, QGridLayout()
            self._grid.setSpacing(3)
            self._grid.setColumnStretch(0, 1)
            form = column(self._grid, None)
            form.setContentsMargins(6, 0, 6, 6)
            self._form.takeWidget().deleteLater()
            self._add_rows()
            self._form.setWidget(holder(form))
            self.setFocusProxy(next((each.answer for each in self.rows.values()), self.canvas))
        for name_, each in self.rows.items():
            each.show_cell(cells.get(name_, ""))

    def _add_rows(self) -> None:
        first = len(self.rows)
        for index, question in enumerate(self._questions[first : first + ROWS_AT_ONCE], first):
            each = self.rows[question.column] = AnswerRow(question, self._changed)
            each.show_cell(self._cells.get(question.column, ""))
            for place, widget in enumerate((label(question.column), each.answer, each.sure)):
                self._grid.addWidget(widget, index, place)
        if len(self.rows) < min(len(self._questions), self.screen().size().height() // 26):
            self._filling.start()

    def _scrolled(self) -> None:
        bar = self._form.verticalScrollBar()
        if bar.maximum() - bar.value() < 100:
            self._add_rows()

    def _changed(self) -> None:
        cells = self._cells | {name: each.cell for name, each in self.rows.items()}
        if any(cell != self._cells.get(name, "") for name, cell in cells.items()):
            self.answered.emit(cells)
