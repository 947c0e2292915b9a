"""Drawing a two-dimensional data set with the mouse."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QButtonGroup, QDialog, QDialogButtonBox, QRadioButton, QWidget

from model.data.table import Column, Role, Table
from views.theme import class_colour, theme
from views.widgets.parts import button, column, label, ok_cancel, row

CLASSES = ("A", "B", "C", "D")
SIDE, SPACING = 460, 13


class Sheet(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.points: list[tuple[QPointF, int]] = []
        self.brush = 0
        self.setFixedSize(SIDE, SIDE)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("Drawing sheet")

    def clear(self) -> None:
        self.points = []
        self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        far = [each for each in self.points if (each[0] - at).manhattanLength() > SPACING]
        if event.buttons() & Qt.MouseButton.RightButton:
            self.points = far
        elif len(far) == len(self.points) and self.rect().contains(at.toPoint()):
            self.points.append((at, self.brush))
        self.changed.emit()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for point, brush in self.points:
                painter.setPen(QPen(QColor(class_colour(brush)), 9, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoint(point)


class DrawingDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Draw cases")
        self.sheet, self.brushes, self._buttons = Sheet(), QButtonGroup(self), ok_cancel(self)
        for index, name in enumerate(CLASSES):
            brush = QRadioButton(f"Class {name}")
            brush.setChecked(not index)
            brush.setStyleSheet(f"color: {class_colour(index)}; font-weight: 600")
            self.brushes.addButton(brush, index)
        self.brushes.idClicked.connect(lambda index: setattr(self.sheet, "brush", index))
        self.sheet.changed.connect(self._changed)
        intro = label("Drag to draw cases of at least two classes. The right button rubs out.", "muted")
        bottom = row(button("Clear", self.sheet.clear), None, self._buttons)
        self.setLayout(column(intro, row(*self.brushes.buttons(), None), self.sheet, bottom, margin=12))
        self._changed()

    def _changed(self) -> None:
        self.sheet.update()
        self._buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(
            len({brush for _, brush in self.sheet.points}) > 1
        )

    @property
    def table(self) -> Table:
        x, y, classes = np.array([(point.x(), SIDE - point.y(), brush) for point, brush in self.sheet.points]).T
        target = Column("class", classes.astype(np.intp), CLASSES, role=Role.TARGET)
        return Table(
            (Column("x", (10 * x / SIDE).round(2)), Column("y", (10 * y / SIDE).round(2)), target), "the drawing"
        )
