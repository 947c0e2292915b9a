"""A matrix of weights, with its rows and columns named."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from model.arrays import Floats
from views.theme import blend, theme
from views.widgets.canvas import Picture, write

MOST_ROWS, MOST_COLUMNS = 24, 12
WIDTH, LABELS, ROW = 270.0, 84.0, 17.0


class HeatMap(Picture):
    """`weights` is targets × sources. Sources go down the page. Of a large matrix, the strongest part is shown."""

    def __init__(self, weights: Floats, targets: Sequence[str], sources: Sequence[str]) -> None:
        across = np.sort(np.argsort(-np.abs(weights).max(axis=1))[:MOST_COLUMNS])
        down = np.sort(np.argsort(-np.abs(weights[across]).max(axis=0))[:MOST_ROWS])
        self.weights = weights[np.ix_(across, down)].T
        self.targets, self.sources = [targets[i] for i in across], [sources[i] for i in down]
        self.note = (
            ""
            if self.weights.size == weights.size
            else f"The strongest {self.weights.size} of {weights.size:,} weights."
        )
        self.top = 18.0 if len(across) <= 3 else 56.0
        self.bounds = QRectF(0, 0, WIDTH, self.top + ROW * (len(down) + bool(self.note)) + 2)

    def paint(self, painter: QPainter, _zoom: float, _visible: QRectF) -> None:
        cell, largest, centre = (
            (WIDTH - LABELS) / len(self.targets),
            np.abs(self.weights).max() or 1,
            Qt.AlignmentFlag.AlignHCenter,
        )
        for column, name in enumerate(self.targets):
            painter.save()
            painter.translate(LABELS + column * cell, self.top - 2)
            if len(self.targets) <= 3:
                write(painter, QRectF(0, -16, cell, 16), name, 11, align=centre)
            else:
                painter.rotate(-90)
                write(painter, QRectF(0, 0, self.top - 4, cell), name, 10)
            painter.restore()
        for row, name in enumerate(self.sources):
            y = self.top + row * ROW
            write(painter, QRectF(0, y, LABELS - 5, ROW), name, 11, align=Qt.AlignmentFlag.AlignRight)
            for column, weight in enumerate(self.weights[row].tolist()):
                box = QRectF(LABELS + column * cell, y, cell - 1, ROW - 1)
                painter.fillRect(
                    box, blend(theme.sign(weight), theme.colours.paper, 1 - 0.65 * (abs(weight) / largest) ** 0.6)
                )
                write(
                    painter,
                    box,
                    f"{weight:.2f}".replace("-", "−") if cell > 40 else "−" * (weight < 0),
                    10,
                    align=centre,
                )
        write(painter, QRectF(0, self.bounds.bottom() - ROW, WIDTH, ROW), self.note, 10, theme.colours.muted, centre)
