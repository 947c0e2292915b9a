"""Decision regions with the cases on top, or the fitted curve of a regression."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from model.arrays import Floats, Ints
from model.cascade.inspect import GRID, Plane
from views.theme import CLASS_COLOURS, blend, class_colour, theme
from views.widgets.canvas import Picture, write
from views.widgets.chart import ticks

MOST_POINTS = 800
DEEPEST = 0.7  # of a regression's colours, on which the cases still show
CENTRE, RIGHT = Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight


def _image(pixels: np.ndarray) -> QImage:
    """Of rows, or else of a plane's points."""
    rows = np.ascontiguousarray(pixels if pixels.ndim > 1 else pixels.reshape(-1, GRID), np.uint32)
    return QImage(rows.data, rows.shape[1], len(rows), QImage.Format.Format_RGB32).copy()


def class_image(choice: Ints, strength: float = 0.3) -> QImage:
    colours = map(class_colour, range(len(CLASS_COLOURS)))
    palette = np.array([blend(colour, theme.colours.paper, 1 - strength).rgb() for colour in colours])
    return _image(palette[choice % len(palette)])


def signed_image(values: Floats) -> QImage:
    """Values from −1 to 1."""
    levels = np.linspace(-1, 1, 33)
    palette = np.array([blend(theme.sign(level), theme.colours.paper, 1 - 0.85 * abs(level)).rgb() for level in levels])
    return _image(palette[(np.clip(np.nan_to_num(values), -1, 1) * 16 + 16.5).astype(int)])


def response_image(values: Floats) -> QImage:
    """A thumbnail of one sigmoid's value, or of which of a source's outputs is highest."""
    values = values.reshape(len(values), -1, GRID)[:, ::2, ::2]
    return (
        class_image(values.argmax(axis=0), 0.7)
        if len(values) > 1
        else signed_image(values[0] / (np.abs(values).max() or 1))
    )


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    scores: Floats  # outputs × the plane's points
    classes: tuple[str, ...] = ()  # none for a regression
    unit: bool = False  # a sigmoid's value, from −0.5 to 0.5
    quantity: str = ""  # what a regression's scores are of


def _span(values: Floats) -> tuple[float, float]:
    margin = 0.1 * float(np.nanstd(values)) or 1.0
    return float(np.nanmin(values)) - margin, float(np.nanmax(values)) + margin


def _colour_range(values: Floats) -> tuple[float, float]:
    """Wide enough for its ticks to differ, even where the values hardly do."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = max((0.001 * max(-low, high) or 1.0) - (high - low), 0) / 2
    return low - margin, high + margin


class RegionsPicture(Picture):
    """One or more panels over the same plane."""

    def __init__(
        self, plane: Plane, panels: list[Panel], side: float = 400, *, legend: bool = True, stacked: bool = False
    ) -> None:
        self.plane, self.panels, self.side = plane, panels, side
        self.classes = panels[0].classes if legend else ()
        across = 1.5 if plane.y is None and len(panels) == 1 and legend else 1
        step = QPointF(0, side + 62) if stacked else QPointF(side + 56, 0)
        self.squares = [QRectF(46, 24, side * across, side).translated(step * index) for index in range(len(panels))]
        self._x, target = plane.extent(plane.x), plane.table.target
        curves = [panel.scores[0] for panel in panels if not (panel.classes or panel.unit)]
        self.scale = _colour_range(np.concatenate(curves)) if curves and plane.y is not None else None
        beside = 140 if self.classes else 82 if self.scale else 8
        self.bounds = QRectF(0, 0, self.squares[-1].right() + beside, self.squares[-1].bottom() + 38)
        if plane.y is not None:
            self._ys, self._y, self._y_name = plane.places[plane.y], plane.extent(plane.y), plane.inputs[plane.y].name
        elif target and target.numeric:
            self._ys, self._y_name = target.numbers(), target.name
            self._y = _span(np.concatenate([self._ys, *curves]) if len(panels) > 1 else self._ys)
        else:  # The cases have no height of their own. They lie in a band, which is under any curve.
            low, high = _span(np.concatenate(curves)) if curves else (0.0, 1.0)
            band = (high - low) * (0.15 if curves else 1)
            floor = low - band * bool(curves)
            self._ys = floor + band * np.random.default_rng(0).random(len(plane.table))
            self._y, self._y_name = (floor - 0.2 * band, high + 0.2 * band), "its output" * bool(curves)

    def _point(self, square: QRectF, x: float, y: float) -> QPointF:
        across, up = (x - self._x[0]) / (self._x[1] - self._x[0]), (y - self._y[0]) / (self._y[1] - self._y[0])
        return QPointF(square.left() + across * square.width(), square.bottom() - up * square.height())

    def paint(self, painter: QPainter, _zoom: float, _visible: QRectF) -> None:
        for panel, square in zip(self.panels, self.squares, strict=True):
            painter.save()
            painter.setClipRect(square)
            if panel.classes:
                painter.drawImage(square, class_image(panel.scores.argmax(axis=0)))
            elif panel.unit:
                painter.drawImage(square, signed_image(2 * panel.scores[0]))
            elif self.scale:
                painter.drawImage(square, signed_image(np.interp(panel.scores[0], self.scale, (-DEEPEST, DEEPEST))))
            self._cases(painter, square, panel)
            if not (panel.classes or panel.unit) and self.plane.y is None:
                painter.setPen(QPen(QColor(theme.colours.accent), 2.5))
                painter.drawPolyline(
                    [
                        self._point(square, x, y)
                        for x, y in zip(np.linspace(*self._x, GRID), panel.scores[0], strict=True)
                    ]
                )
            painter.restore()
            self._axes(painter, square, panel.title)
        if self.scale:
            self._colour_scale(painter, *self.scale)
        for index, name in enumerate(self.classes[:20]):
            at = QPointF(self.squares[-1].right() + 20, 34 + index * 20)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(class_colour(index)))
            painter.drawEllipse(at, 5, 5)
            write(painter, QRectF(at.x() + 10, at.y() - 9, 108, 18), name, 12)

    def _colour_scale(self, painter: QPainter, low: float, high: float) -> None:
        square = self.squares[-1]
        bar = QRectF(square.right() + 8, square.top(), 11, square.height())
        painter.drawImage(bar, signed_image(np.linspace(DEEPEST, -DEEPEST, GRID)[:, None]))
        painter.setPen(QColor(theme.colours.line))
        painter.drawRect(bar)
        for tick in ticks(low, high):
            y = bar.bottom() - bar.height() * (tick - low) / (high - low)
            write(painter, QRectF(bar.right() + 3, y - 7, 46, 14), f"{tick:g}", 10, theme.colours.muted)
        painter.save()
        painter.translate(bar.right() + 48, bar.bottom())
        painter.rotate(-90)
        write(painter, QRectF(0, 0, bar.height(), 14), self.panels[0].quantity, 12, align=CENTRE)
        painter.restore()

    def _cases(self, painter: QPainter, square: QRectF, panel: Panel) -> None:
        table, xs = self.plane.table, self.plane.places[self.plane.x]
        classed = table.target is not None and not table.target.numeric and not panel.unit
        truth = table.truth(panel.classes or table.classes) if classed else np.full(len(table), -2)
        rows = np.arange(0, len(table), len(table) // MOST_POINTS + 1)
        rows = rows[~np.isnan(xs[rows] + self._ys[rows])]
        size = 2.4 + self.side / (90 if len(rows) < 250 else 150)
        for code in np.unique(truth[rows]).tolist():
            painter.setPen(
                QPen(QColor(class_colour(code) if code >= 0 else theme.colours.muted), size, c=Qt.PenCapStyle.RoundCap)
            )
            own = rows[truth[rows] == code]
            painter.drawPointsNp(
                square.left() + square.width() * (xs[own] - self._x[0]) / (self._x[1] - self._x[0]),
                square.bottom() - square.height() * (self._ys[own] - self._y[0]) / (self._y[1] - self._y[0]),
            )
        if self.plane.case and self.plane.y is not None:
            x, y = (float(self.plane.inputs[axis].read(self.plane.case)[0]) for axis in (self.plane.x, self.plane.y))
            painter.setPen(QPen(QColor(theme.colours.ink), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if not np.isnan(x + y):
                painter.drawEllipse(self._point(square, x, y), 7, 7)

    def _axes(self, painter: QPainter, square: QRectF, title: str) -> None:
        muted = theme.colours.muted
        painter.setPen(QColor(theme.colours.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(square)
        write(painter, QRectF(square.left() - 30, square.top() - 22, square.width() + 36, 18), title, 12, align=CENTRE)
        write(
            painter,
            QRectF(square.left(), square.bottom() + 18, square.width(), 16),
            self.plane.inputs[self.plane.x].name,
            12,
            align=CENTRE,
        )
        for tick in ticks(*self._x):
            write(
                painter,
                QRectF(self._point(square, tick, 0).x() - 30, square.bottom() + 3, 60, 14),
                f"{tick:g}",
                10,
                muted,
                CENTRE,
            )
        for tick in ticks(*self._y) if self._y_name else ():
            write(
                painter,
                QRectF(square.left() - 44, self._point(square, 0, tick).y() - 7, 41, 14),
                f"{tick:g}",
                10,
                muted,
                RIGHT,
            )
        painter.save()
        painter.translate(square.left() - 46, square.bottom())
        painter.rotate(-90)
        write(painter, QRectF(0, 0, square.height(), 14), self._y_name, 12, align=CENTRE)
        painter.restore()
