"""Accuracy and error over the epochs, with event marks. Dragging along them looks back."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QWidget

from model.events import Kind
from model.project.study import Frame
from views.theme import faded, theme
from views.widgets.canvas import Picture
from views.widgets.chart import Chart, Series
from views.widgets.parts import column, describe, holder, label, row

_MARKS = {
    Kind.ADDED: ("t1", "▲ added"),
    Kind.DELETED: ("x", "✕ deleted"),
    Kind.MOVED: ("s", "■ threshold"),
    Kind.UNDONE: ("t3", "◀ went back"),
    Kind.RECRUITED: ("t1", "▲ recruited"),
    Kind.EDITED: ("d", "◆ edited"),
}
_MOST_POINTS = 700


class _Plot(pg.PlotWidget):  # type: ignore[misc]
    dragged = Signal(float)  # to this epoch
    stepped = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(enableMenu=False)
        self._framed: object = None
        self.hideButtons()
        self.getPlotItem().setContentsMargins(0, 0, 10, 0)
        self.setMouseEnabled(False, False)
        self.disableAutoRange()
        self.getAxis("left").setWidth(46)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.cursor_line = pg.InfiniteLine()
        self.addItem(self.cursor_line)
        describe(self, name, f"{name}. Drag, or use the arrow keys, to see the model as it was")

    def curve(self) -> Any:
        curve = pg.PlotCurveItem(antialias=True, connect="finite")
        curve.setSegmentedLineMode("on")  # ten times as fast for a wide antialiased line
        self.addItem(curve)
        return curve

    def frame(self, span: float, low: float, high: float, ticks: list[tuple[float, str]]) -> None:
        """The axes are slow to paint anew, and seldom change."""
        if (span, low, high, ticks) != self._framed:
            self._framed = span, low, high, ticks
            self.setRange(xRange=(-0.015 * span, span * 1.02), yRange=(low, high), padding=0)
            self.getAxis("left").setTicks([ticks])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(self.getViewBox().mapSceneToView(event.position()).x())

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        pass

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -(10**9), Qt.Key.Key_End: 10**9}
        if event.key() in steps:
            self.stepped.emit(steps[Qt.Key(event.key())])
        else:
            event.ignore()


class Timeline(QWidget):
    looked = Signal(int)  # at this frame

    def __init__(self) -> None:
        super().__init__()
        self.accuracy, self.error = _Plot("Accuracy"), _Plot("Training error")
        self._training, self._held, self._error = self.accuracy.curve(), self.accuracy.curve(), self.error.curve()
        self._marks, self._dots = pg.ScatterPlotItem(size=8, pen=None), pg.ScatterPlotItem(size=6, pen=None)
        self.accuracy.addItem(self._marks)
        self.accuracy.addItem(self._dots)
        self._keys = [label(text, wrap=False) for text in ("━ training", "━ held-out", "")]
        self._titles = [label("", "muted", wrap=False), label("Training error", "muted", wrap=False)]
        self._frames: Sequence[Frame[Any]] = ()
        self._rows: list[tuple[float, float, float, float]] = []  # epoch, training, held-out, error
        self._events: list[tuple[int, Kind]] = []
        self._index, self._measure = 0, "Accuracy"
        heads = (row(self._titles[0], *self._keys, None, margin=4, spacing=12), row(self._titles[1], None, margin=4))
        halves = row(
            *(
                holder(column(head, plot, spacing=0))
                for head, plot in zip(heads, (self.accuracy, self.error), strict=True)
            ),
            spacing=1,
        )
        halves.setStretch(0, 7)
        halves.setStretch(1, 3)
        self.setLayout(halves)
        for plot in (self.accuracy, self.error):
            plot.dragged.connect(self._dragged)
            plot.stepped.connect(lambda by: self.looked.emit(min(max(self._index + by, 0), len(self._frames) - 1)))
        theme.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        colours = theme.colours
        for plot in (self.accuracy, self.error):
            plot.setBackground(colours.paper)
            plot.cursor_line.setPen(pg.mkPen(colours.accent, width=2))
            for side in ("left", "bottom"):
                plot.getAxis(side).setPen(colours.line)
                plot.getAxis(side).setTextPen(colours.muted)
                plot.getAxis(side).setStyle(maxTickLevel=0, hideOverlappingLabels=False)
        self._training.setPen(pg.mkPen(colours.ink, width=2))
        self._held.setPen(pg.mkPen(colours.held_out, width=2))
        self._error.setPen(pg.mkPen(colours.muted, width=2))
        self._keys[1].setStyleSheet(f"color: {colours.held_out}")
        self._keys[2].setStyleSheet(f"color: {colours.accent}")
        self._marks.setBrush(faded(colours.accent, 0.8))
        self._frames, frames = (), self._frames
        if frames:
            self.show_history(frames, self._index, self._measure)

    def _dragged(self, epoch: float) -> None:
        reached = bisect_right(self._frames, round(epoch), key=lambda frame: int(frame.state.epoch))
        self.looked.emit(max(reached - 1, 0) if epoch > 0.25 else 0)

    def show_history(self, frames: Sequence[Frame[Any]], index: int, measure: str = "Accuracy") -> None:
        self._index, self._measure = index, measure
        self._titles[0].setText(f"{measure} by epoch")
        if frames is not self._frames:
            known = (
                len(self._frames)
                if 0 < len(self._frames) <= len(frames) and frames[len(self._frames) - 1] is self._frames[-1]
                else 0
            )
            self._frames = frames
            self._rows[known:] = [(f.state.epoch, f.training, f.held_out, f.state.error) for f in frames[known:]]
            self._events = self._events * bool(known) + [
                (epoch, e.kind) for f in frames[known:] for epoch, e in f.story if e.kind in _MARKS
            ]
            self._draw()
        for plot in (self.accuracy, self.error):
            plot.cursor_line.setPos(self._rows[index][0])
            plot.cursor_line.setVisible(index < len(frames) - 1)

    def _columns(self) -> np.ndarray:
        picks = np.linspace(0, len(self._rows) - 1, min(len(self._rows), _MOST_POINTS)).round().astype(int)
        return np.array([self._rows[pick] for pick in picks.tolist()]).T

    def _draw(self) -> None:
        epochs, training, held, error = self._columns()
        known = np.concatenate([training, held, [1.0]])
        low = max(min(np.floor(np.nanmin(known) * 10) / 10, 0.9), 0) if not np.isnan(training).all() else 0
        floor = low - 0.34 * (1 - low)
        for curve, values in ((self._training, training), (self._held, held), (self._error, error)):
            curve.setData(epochs, values)
        ends = [
            (value, colour)
            for value, colour in ((training[-1], theme.colours.ink), (held[-1], theme.colours.held_out))
            if value == value
        ]
        self._dots.setData(
            [epochs[-1]] * len(ends), [value for value, _ in ends], brush=[pg.mkBrush(colour) for _, colour in ends]
        )
        marks = list(dict.fromkeys(self._events))[-400:]
        self._marks.setData(
            [epoch for epoch, _ in marks],
            [floor + (low - floor) * (0.25 if kind == Kind.DELETED else 0.65) for _, kind in marks],
            symbol=[_MARKS[kind][0] for _, kind in marks],
        )
        self._keys[2].setText("   ".join(dict.fromkeys(_MARKS[kind][1] for _, kind in marks)))
        self._keys[1].setVisible(not np.isnan(held).all())
        span = 10 * 1.5 ** np.ceil(np.log(max(epochs[-1], 10) / 10) / np.log(1.5))  # The axis grows in steps.
        as_text = "{:.0%}" if self._measure == "Accuracy" else "{:.2f}"
        ticks = [(level, as_text.format(level)) for level in (low, (low + 1) / 2, 1)]
        self.accuracy.frame(span, floor, 1 + 0.16 * (1 - low), ticks)
        top = float(np.nanmax(np.append(error, 0))) or 1.0
        top += -top % 10 ** np.floor(np.log10(top))  # up to one digit, so that this axis too moves in steps
        self.error.frame(span, -0.1 * top, 1.18 * top, [(0, "0"), (top, f"{top:.2g}")])

    def picture(self, title: str) -> Picture:
        epochs, training, held, _ = self._columns()
        scale, name = (100, "Accuracy, %") if self._measure == "Accuracy" else (1, self._measure)
        series = [
            Series("training", epochs, scale * training, bold=True, colour="ink"),
            Series("held-out", epochs, scale * held, bold=True, colour="held_out"),
        ]
        return Chart(title, "epoch", name, series)
