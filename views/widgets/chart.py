"""Curves with bands, or bars with whiskers, as a picture that can be exported."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from model.arrays import Floats
from views.theme import class_colour, faded, theme
from views.widgets.canvas import Picture, write

CENTRE, RIGHT = Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
_STYLES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DashDotLine, Qt.PenStyle.DotLine)


def ticks(low: float, high: float, most: int = 5) -> list[float]:
    unit = 10 ** np.floor(np.log10((high - low) / most))
    step = next(unit * each for each in (1, 2, 5, 10) if (high - low) / (unit * each) <= most)
    return [
        float(f"{step * index:.10g}") + 0.0 for index in range(int(np.ceil(low / step)), int(np.floor(high / step)) + 1)
    ]


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Floats
    y: Floats
    spread: Floats | None = None  # half the width of an interval
    bold: bool = False
    colour: str = ""  # the name of one of the theme's colours, in place of the next class colour


class Chart(Picture):
    """With `groups`, x is the index of a group, and the series stand side by side as dots with whiskers."""

    def __init__(
        self,
        title: str,
        x_name: str,
        y_name: str,
        series: Sequence[Series],
        groups: Sequence[str] = (),
        height: float = 330,
        width: float = 760,
    ) -> None:
        self.title, self.x_name, self.y_name, self.groups = title, x_name, y_name, groups
        self.series = [each for each in series if np.isfinite(each.y).any()]
        self.bounds = QRectF(0, 0, width, height)
        self.plot = QRectF(62, 30, width - 260, height - 74)
        xs = np.concatenate([np.empty(0), *(each.x for each in self.series)])
        ys = np.concatenate([np.empty(0), *(each.y for each in self.series)])
        if groups:  # Whiskers are shown whole.
            ends = (each.y + way * each.spread for each in self.series if each.spread is not None for way in (1, -1))
            ys = np.concatenate([ys, *ends])
        ys = ys[np.isfinite(ys)]
        self._x = (-0.5, len(groups) - 0.5) if groups else _range(xs, 0.02)
        self._y = _range(ys, 0.12)
        widths = [np.nan_to_num(each.spread).mean() for each in self.series if each.spread is not None]
        self._banded = max(widths, default=0) < (self._y[1] - self._y[0]) / 2  # Wider bands would cover the plot.

    def _point(self, x: float, y: float) -> QPointF:
        across, up = (x - self._x[0]) / (self._x[1] - self._x[0]), (y - self._y[0]) / (self._y[1] - self._y[0])
        return QPointF(self.plot.left() + across * self.plot.width(), self.plot.bottom() - up * self.plot.height())

    def paint(self, painter: QPainter, _zoom: float, _visible: QRectF) -> None:
        self._axes(painter)
        if not (self._banded or self.groups):
            corner = QRectF(self.plot.right() + 12, self.plot.bottom() + 22, 186, 16)
            write(painter, corner, "Intervals too wide to draw", 11, theme.colours.muted)
        step = min(20.0, self.plot.height() / max(len(self.series), 1))
        for index, series in enumerate(self.series):
            colour = getattr(theme.colours, series.colour) if series.colour else class_colour(index)
            pen = QPen(QColor(colour), 3 if series.bold else 1.7, _STYLES[0 if series.bold else index % 4])
            painter.save()
            painter.setClipRect(self.plot.adjusted(-5, -5, 5, 5))
            self._series(painter, series, pen, (index + 0.5) / len(self.series) - 0.5)
            painter.restore()
            y = self.plot.top() + 8 + index * step
            painter.setPen(QPen(pen.color(), 8, c=Qt.PenCapStyle.RoundCap) if self.groups else pen)
            painter.drawLine(QLineF(self.plot.right() + (33 if self.groups else 12), y, self.plot.right() + 34, y))
            write(painter, QRectF(self.plot.right() + 42, y - 8, 154, 16), series.name, 11, bold=series.bold)

    def _series(self, painter: QPainter, series: Series, pen: QPen, offset: float) -> None:
        picks = [i for i in range(0, len(series.x), len(series.x) // 600 + 1) if np.isfinite(series.y[i])]
        x, y = series.x[picks] + 0.6 * offset * bool(self.groups), series.y[picks]
        spread = np.nan_to_num(series.spread[picks]) if series.spread is not None else 0 * y
        points, above, below = (
            [self._point(*pair) for pair in zip(x, y + way * spread, strict=True)] for way in (0, 1, -1)
        )
        if self.groups:
            painter.setPen(QPen(pen.color(), 1.6))
            painter.drawLines([QLineF(top, bottom) for top, bottom in zip(above, below, strict=True)])
        else:
            if self._banded:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(faded(pen.color().name(), min(0.13, 0.6 / len(self.series))))
                painter.drawPolygon(above + below[::-1])
            painter.setPen(pen)
            painter.drawPolyline(points)
        if self.groups or len(points) < 12:
            painter.setPen(QPen(pen.color(), 8 if self.groups else 6, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(points)

    def _axes(self, painter: QPainter) -> None:
        plot, colours = self.plot, theme.colours
        write(painter, QRectF(plot.left(), 4, 690, 18), self.title, 13, bold=True)
        for tick in ticks(*self._y, 6):
            y = self._point(0, tick).y()
            painter.setPen(QPen(faded(colours.line, 0.7), 1))
            painter.drawLine(QLineF(plot.left(), y, plot.right(), y))
            write(painter, QRectF(0, y - 7, plot.left() - 6, 14), f"{tick:g}", 11, colours.muted, RIGHT)
        room = plot.width() / len(self.groups) if self.groups else 70
        for x, text in enumerate(self.groups) if self.groups else [(tick, f"{tick:,g}") for tick in ticks(*self._x, 7)]:
            write(
                painter,
                QRectF(self._point(x, 0).x() - room / 2, plot.bottom() + 4, room, 14),
                text,
                11,
                colours.muted,
                CENTRE,
            )
        write(painter, QRectF(plot.left(), plot.bottom() + 22, plot.width(), 16), self.x_name, 12, align=CENTRE)
        painter.save()
        painter.translate(4, plot.bottom() + 20)
        painter.rotate(-90)
        write(painter, QRectF(0, 0, plot.height() + 40, 16), self.y_name, 12, align=CENTRE)
        painter.restore()


def _range(values: Floats, margin: float) -> tuple[float, float]:
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    room = margin * (high - low) or 1.0
    return low - room, high + room
