"""A small curve with its ends labelled."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from model.arrays import Floats
from views.theme import theme
from views.widgets.canvas import write


class Sparkline(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.curve: tuple[Floats, Floats] = np.empty(0), np.empty(0)
        self._labels = ("", "", "", "")
        self._mark: float | None = None
        self.setAccessibleName(name)
        self.setFixedHeight(64)

    def show_curve(self, x: Floats, y: Floats, labels: tuple[str, str, str, str], mark: float | None = None) -> None:
        """`labels` name the least and greatest x, and the least and greatest y. NaN leaves a gap."""
        self.curve, self._labels, self._mark = (x, y), labels, mark
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        (x, y), colours = self.curve, theme.colours
        if np.isnan(y).all():
            return
        plot = QRectF(44, 2, self.width() - 48, self.height() - 18)
        low, high = np.nanmin(y), np.nanmax(y)
        xs = plot.left() + (x - x[0]) / (np.ptp(x) or 1) * plot.width()
        ys = plot.bottom() - 5 - ((y - low) / (high - low) if high > low else y * 0 + 0.5) * (plot.height() - 10)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(plot, QColor(colours.paper))
            below, right = QRectF(plot.left(), plot.bottom(), plot.width(), 16), Qt.AlignmentFlag.AlignRight
            write(painter, below, self._labels[0], 10, colours.muted)
            write(painter, below, self._labels[1], 10, colours.muted, right)
            for text, level in {self._labels[2]: np.nanmax(ys), self._labels[3]: np.nanmin(ys)}.items():
                write(painter, QRectF(0, level - 6, 40, 12), text, 10, colours.muted, right)
            painter.setPen(QPen(QColor(colours.ink), 1.4))
            picks = np.unique(np.linspace(0, len(x) - 1, 250).astype(int))
            for part in np.split(picks, np.flatnonzero(np.isnan(ys[picks]))):
                known = part[~np.isnan(ys[part])]
                painter.drawPolyline(list(map(QPointF, xs[known].tolist(), ys[known].tolist())))
            if self._mark is not None:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.accent))
                painter.drawEllipse(
                    QPointF(float(np.interp(self._mark, x, xs)), float(np.interp(self._mark, x, ys))), 4, 4
                )
