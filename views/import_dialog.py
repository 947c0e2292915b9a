"""A preview of a table as it will be read, in which the user corrects what was detected."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from model.data.cells import Type
from model.data.reading import Reading, ReadOptions
from model.data.roles import is_sequence
from model.data.table import Column, Role
from model.words import count
from views.rules.mapping import LabelMapping
from views.theme import theme
from views.widgets.parts import (
    Choice,
    button,
    column,
    describe,
    holder,
    label,
    ok_cancel,
    row,
    set_quietly,
    show_text,
    spin_box,
)

PREVIEW_ROWS, PREVIEW_COLUMNS = 30, 300
LINE_LETTERS = 30  # of a column's name
_ROLES = [(Role.INPUT, "evidence"), (Role.TARGET, "the class"), (Role.LABEL, "case name"), (Role.IGNORED, "ignored")]


def for_the_window(problem: str) -> str:
    """Without its advice for the command line."""
    return re.sub(r" \(on the command line[^)]*\)", "", problem)


class _CellChoice(Choice):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the preview must not change a column."""
        event.ignore()


class ImportDialog(QDialog):
    AS_RULES = 2  # a result, beside accepted and rejected
    changed = Signal()

    def __init__(self, parent: QWidget, name: str, sheets: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Cases from {name}")
        self.options = ReadOptions()
        self.roles: dict[str, Choice] = {}
        self._unshown: list[tuple[int, Column, int]] = []
        self.sheet = Choice("Sheet", [(each, each) for each in sheets], width=12)
        self.header = spin_box(
            "The line of the header", 0, 9999, lambda line: self.set(header_line=line, roles={}, types={})
        )
        self.header.setSpecialValueText("none")
        self.decimal = Choice("Decimal mark", [(None, "detect"), (".", "1.5"), (",", "1,5")], width=5)
        self.missing = QLineEdit(placeholderText="such as -999")
        describe(self.missing, "Also missing", "Further marks for a missing cell, with semicolons between them")
        self.start = spin_box(
            "The position of the first base; there is no position 0",
            -9999,
            9999,
            lambda at: self.set(sequence_start=at),
        )
        self._sequence = holder(row(label("Sequence starts at", wrap=False), self.start))
        self.preview, self.notes = QTableWidget(), QPlainTextEdit(readOnly=True)
        self.preview.setAccessibleName("Preview")
        self.preview.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.notes.setAccessibleName("Notes")
        self.notes.setFixedHeight(self.fontMetrics().height() * 5)
        self.summary, self.problem = label(role="heading"), label(role="error")
        self.purpose = Choice("What to do with the cases", width=24)
        self.mapping = LabelMapping()
        self.mapping.changed.connect(lambda: self.set(labels=self.mapping.labels))
        self.buttons = ok_cancel(self)
        self.ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setEnabled(False)
        words = [label(text, wrap=False) for text in ("Header line", "Decimals", "Also missing")]
        top = row(
            self.sheet, words[0], self.header, words[1], self.decimal, words[2], self.missing, self._sequence, None
        )
        self.as_rules = button("These are rules, not cases", lambda: self.done(self.AS_RULES))
        bottom = row(self.purpose, self.as_rules, None, self.buttons)
        self.setLayout(
            column(
                top, self.summary, self.preview, self.notes, self.mapping, self.problem, bottom, margin=12, spacing=8
            )
        )
        self.sheet.setVisible(len(sheets) > 1)
        self._sequence.hide()
        self.preview.horizontalHeader().setDefaultSectionSize(self.fontMetrics().horizontalAdvance("case name") + 44)
        self.preview.setTabKeyNavigation(False)
        self.preview.setFocus()
        self.resize(940, 580)
        self.sheet.chosen.connect(lambda sheet: self.set(sheet=sheet, header_line=None, roles={}, types={}))
        self.decimal.chosen.connect(lambda mark: self.set(decimal=mark))
        self.missing.textEdited.connect(
            lambda text: self.set(missing=tuple(filter(None, map(str.strip, text.split(";")))))
        )

    def set(self, **options: object) -> None:
        self.options = replace(self.options, **options)  # type: ignore[arg-type]
        self.ok.setEnabled(False)
        self.changed.emit()

    def _set_role(self, name: str, role: Role) -> None:
        others = {key: each for key, each in self.options.roles.items() if not each == role == Role.TARGET}
        self.set(roles=others | {name: role})

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field takes its value, and leaves the preview open to show the effect."""
        typing = isinstance(self.focusWidget(), QSpinBox | QLineEdit)
        if not (typing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def show_problem(self, text: str, *, usable: bool) -> None:
        if text and usable and self._sequence.isVisibleTo(self):
            text += " Check where the sequence starts, above."
        show_text(self.problem, for_the_window(text))
        self.ok.setEnabled(usable)

    def show_reading(self, reading: Reading, conclusions: Sequence[str]) -> None:
        """`conclusions` are those of the rules that the labels may be mapped to."""
        table, columns = reading.table, reading.columns[:PREVIEW_COLUMNS]
        target = f", and the class “{table.target.name}”" if table.target else ""
        self.summary.setText(
            f"{count(len(table), 'case')}, with {count(len(table.inputs), 'column')} of evidence{target}"
        )
        self.notes.setPlainText("\n".join(reading.notes))
        self.notes.setVisible(bool(reading.notes))
        self.sheet.show_key(reading.sheet)
        set_quietly(self.header, reading.header_line)
        set_quietly(self.start, self.options.sequence_start if self.options.sequence_start is not None else 1)
        self._sequence.setVisible(any(map(is_sequence, columns)))
        rows = min(len(table), PREVIEW_ROWS)
        self.preview.setRowCount(3 + rows)
        self.preview.setColumnCount(len(columns))
        self._show_names([each.name for each in columns])
        self.preview.setVerticalHeaderLabels(["Use as", "Type", "Missing", *map(str, range(1, rows + 1))])
        self.roles, self._unshown = {}, [(index, each, rows) for index, each in enumerate(columns)]
        self._show_more()
        labels = next((each.present for each in reading.columns if each.role == Role.TARGET and not each.numeric), ())
        self.mapping.show_labels(labels, conclusions, self.options.labels)

    def _show_names(self, names: list[str]) -> None:
        """A long name takes up to four lines, and widens its column. The tip has one that is longer still."""
        header = self.preview.horizontalHeader()
        for index, name in enumerate(names):
            item = QTableWidgetItem(textwrap.fill(name, LINE_LETTERS, max_lines=4, placeholder="…"))
            item.setToolTip(f"<p>{escape(name)}</p>")
            self.preview.setHorizontalHeaderItem(index, item)
            header.resizeSection(index, max(header.defaultSectionSize(), header.sectionSizeHint(index)))

    def _show_more(self) -> None:
        """A screenful at a time, so that a wide table does not stall the window."""
        for each in self._unshown[:20]:
            self._show_column(*each)
        del self._unshown[:20]
        if self._unshown:
            QTimer.singleShot(5, self, self._show_more)

    def _show_column(self, index: int, shown: Column, rows: int) -> None:
        name, colours = shown.name, theme.colours
        role = self.roles[name] = _CellChoice(f"Use of {name}", _ROLES)
        type_ = _CellChoice(f"Type of {name}", [(Type.NUMBER, "number"), (Type.CATEGORY, "category")])
        role.show_key(shown.role)
        type_.show_key(Type.NUMBER if shown.numeric else Type.CATEGORY)
        role.chosen.connect(lambda chosen: self._set_role(name, Role(chosen)))
        type_.chosen.connect(lambda chosen: self.set(types={**self.options.types, name: Type(chosen)}))
        self.preview.setCellWidget(0, index, role)
        self.preview.setCellWidget(1, index, type_)
        colour = {Role.INPUT: colours.ink, Role.TARGET: colours.accent}.get(shown.role, colours.muted)
        texts = [f"{int((~shown.known).sum()):,}", *(shown.text(case) or "·" for case in range(rows))]
        for place, text in enumerate(texts):
            item = QTableWidgetItem(text)
            item.setForeground(QColor(colour if place else colours.muted))
            self.preview.setItem(2 + place, index, item)
