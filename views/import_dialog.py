"""A preview of a table as it will be read, in which the user corrects what was detected."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from model.data.cells import Type
from model.data.reading import Reading, ReadOptions
from model.data.roles import is_sequence
from model.data.table import Role
from model.words import count
from views.rules.mapping import LabelMapping
from views.theme import theme
from views.widgets.parts import (
    Choice,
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
_ROLES = [(Role.INPUT, "evidence"), (Role.TARGET, "the class"), (Role.LABEL, "case name"), (Role.IGNORED, "ignored")]


class ImportDialog(QDialog):
    changed = Signal()

    def __init__(self, parent: QWidget, name: str, sheets: Sequence[str]) -> None:
        super().__init__(parent, windowTitle=f"Cases from {name}")
        self.options = ReadOptions()
        self.roles: dict[str, Choice] = {}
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
        bottom = row(self.purpose, None, self.buttons)
        self.setLayout(
            column(
                top, self.summary, self.preview, self.notes, self.mapping, self.problem, bottom, margin=12, spacing=8
            )
        )
        self.sheet.setVisible(len(sheets) > 1)
        self._sequence.hide()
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

    def show_problem(self, text: str, *, usable: bool) -> None:
        show_text(self.problem, text)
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
        self.preview.setHorizontalHeaderLabels([each.name for each in columns])
        self.preview.setVerticalHeaderLabels(["Use as", "Type", "Missing", *map(str, range(1, rows + 1))])
        self.roles = {}
        for index, each in enumerate(columns):
            role = self.roles[each.name] = Choice(f"Use of {each.name}", _ROLES)
            type_ = Choice(f"Type of {each.name}", [(Type.NUMBER, "number"), (Type.CATEGORY, "category")])
            role.show_key(each.role)
            type_.show_key(Type.NUMBER if each.numeric else Type.CATEGORY)
            role.chosen.connect(lambda chosen, name=each.name: self._set_role(name, Role(chosen)))
            type_.chosen.connect(
                lambda chosen, name=each.name: self.set(types={**self.options.types, name: Type(chosen)})
            )
            self.preview.setCellWidget(0, index, role)
            self.preview.setCellWidget(1, index, type_)
            for place, text in enumerate(
                [f"{int((~each.known).sum()):,}", *(each.text(case) or "·" for case in range(rows))]
            ):
                item = QTableWidgetItem(text)
                muted = not place or each.role in (Role.LABEL, Role.IGNORED)
                item.setForeground(
                    QColor(
                        theme.colours.muted
                        if muted
                        else theme.colours.accent
                        if each.role == Role.TARGET
                        else theme.colours.ink
                    )
                )
                self.preview.setItem(2 + place, index, item)
        labels = next((each.present for each in reading.columns if each.role == Role.TARGET and not each.numeric), ())
        self.mapping.show_labels(labels, conclusions, self.options.labels)
