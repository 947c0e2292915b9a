"""The inside of a cascade's prototypes: a few of them side by side, over the inputs that count most."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from model.arrays import Floats
from model.cascade.prototypes import Prototypes
from model.words import count, figure, percent
from views.theme import faded, font, theme
from views.widgets.canvas import Picture, write

MOST_INPUTS, MOST_SHOWN = 10, 5
NAME, SHARE, CELL, ROW, TOP = 225.0, 76.0, 112.0, 26.0, 98.0
RIGHT, CENTRE = Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignHCenter


class PrototypesPicture(Picture):
    """With the inputs of a `case`, those that are most like it."""

    def __init__(self, prototypes: Prototypes, target: str, case: Floats | None = None, case_name: str = "") -> None:
        self.prototypes, self.target = prototypes, target
        self.inputs = np.argsort(-prototypes.shares, kind="stable")[:MOST_INPUTS]
        if case is None:
            shown, self.likenesses = prototypes.examples(MOST_SHOWN), []
            self.caption = (
                "Each column is one of them. Select a case in the Cases tab to see those that are most like it."
            )
        else:
            alike = next(prototypes.likenesses(case))[1][:, 0]
            shown = [i for i in np.argsort(-alike, kind="stable").tolist() if prototypes.labels[i]][:MOST_SHOWN]
            self.likenesses = alike[shown].tolist()
            self.caption = f"Beside {case_name} stand those that are most like it. The answer weighs them all."
        self.columns = [(prototypes.labels[index], prototypes.centres[:, index]) for index in shown]
        if case is not None:
            self.columns.insert(0, (case_name, case[:, 0]))
        width = NAME + SHARE + CELL * max(len(self.columns), 3)
        self.bounds = QRectF(-16, -8, width + 32, TOP + ROW * (len(self.inputs) + 3) + 16)

    def _cell(self, column: int, row: float) -> QRectF:
        return QRectF(NAME + SHARE + column * CELL + 2, TOP + row * ROW, CELL - 4, ROW)

    def _bar(self, painter: QPainter, box: QRectF, filled: float, text: str) -> None:
        bar = box.adjusted(2, 4, -2, -4)
        painter.fillRect(bar.adjusted(0, 0, -bar.width() * (1 - filled), 0), faded(theme.colours.accent, 0.3))
        write(painter, box, text, 12, align=CENTRE)

    def paint(self, painter: QPainter, _zoom: float, _visible: QRectF) -> None:
        found, colours, width = self.prototypes, theme.colours, self.bounds.width() - 32
        title = f"{count(found.size, 'prototype')}: means of three similar cases, and blends of those"
        write(painter, QRectF(0, 0, width, 24), title, 15, colours.accent, bold=True)
        write(painter, QRectF(0, 24, width, 20), self.caption, 12, colours.muted)
        write(painter, QRectF(4, TOP - ROW, NAME - 12, ROW), self.target, 12, align=RIGHT, bold=True)
        write(painter, QRectF(NAME, TOP - ROW, SHARE, ROW), "counts for", 12, colours.muted, CENTRE)
        painter.setFont(font(11, bold=True))
        painter.setPen(QColor(colours.ink))
        for column, (label, _) in enumerate(self.columns):
            box = self._cell(column, -1).adjusted(0, -ROW, 0, -5)
            text = painter.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, int(2.4 * CELL))
            painter.drawText(box, CENTRE | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap, text)
        for row, index in enumerate(self.inputs.tolist()):
            each, share, y = found.inputs[index], float(found.shares[index]), TOP + row * ROW
            painter.fillRect(QRectF(0, y, width, ROW), QColor(colours.paper if row % 2 else colours.panel))
            write(painter, QRectF(4, y, NAME - 12, ROW), each.name, 12, align=RIGHT)
            self._bar(painter, QRectF(NAME, y, SHARE, ROW), share / (found.shares.max() or 1), percent(round(share, 2)))
            for column, (_, values) in enumerate(self.columns):
                value = float(values[index]) * each.scale + each.mean
                text = figure(value, each.scale) if isinstance(each.reads, str) else _how_often(value)
                write(
                    painter, self._cell(column, row), text, 12, align=CENTRE, bold=bool(self.likenesses) and not column
                )
        row = len(self.inputs)
        if self.likenesses:
            write(painter, QRectF(4, TOP + (row + 0.3) * ROW, NAME - 12, ROW), "likeness", 12, align=RIGHT, bold=True)
        for column, alike in enumerate(self.likenesses, start=1):
            self._bar(painter, self._cell(column, row + 0.3), alike, percent(round(alike, 2)))
        if left := len(found.inputs) - row:
            note = f"Not shown: {count(left, 'input that counts', 'inputs that count')} for less."
            write(painter, QRectF(0, TOP + (row + 1.8) * ROW, width, ROW), note, 12, colours.muted)


def _how_often(share: float) -> str:
    return "yes" if share > 0.99 else "no" if abs(share) < 0.01 else percent(round(share, 2))
