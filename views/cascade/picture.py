"""A cascade, drawn as Fahlman and Lebiere drew it: signals run along rows, and each unit sums a column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from model.arrays import Floats
from model.cascade.network import Cascade
from model.cascade.trainer import CascadeState, Phase
from model.words import brief, count
from views.selection import Item
from views.theme import blend, class_colour, faded, font, theme
from views.widgets.canvas import Picture, write

ROW, COLUMN, BOX = 32.0, 22.0, 28.0
PANEL = 215.0
MOST_ROWS, MOST_COLUMNS, MOST_OUTPUTS = 8, 3, 20  # More are bundled into one thick line.
MOST_SHAPES = 1000  # of weights in view; more are mere specks on the screen
RIGHT, CENTRE = Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignHCenter
_PHASES = {
    Phase.START: "Press Run to train it.",
    Phase.OUTPUT: "The weights into the outputs train. All others are frozen.",
    Phase.INPUT: "Candidates train to track the remaining error. The best will be recruited.",
    Phase.BACKPROP: "The rules have become a network. Every weight trains.",
    Phase.DONE: "All weights are frozen.",
}


@dataclass(frozen=True, eq=False)
class Live:
    """What is shown besides the cascade itself."""

    heading: str = ""
    lines: Sequence[str] = ()
    training_outputs: bool = False
    training_units: bool = False
    candidates: Sequence[tuple[str, float]] = ()  # names and scores
    leader: Floats | None = None  # the leading candidate's weights
    thumbnails: Mapping[int, QImage] = field(default_factory=dict)
    rows: Floats | None = None  # one case's activations
    outputs: Floats | None = None


def live_state(state: CascadeState) -> Live:
    """The phase and, during a contest, the candidates."""
    everything = state.phase == Phase.BACKPROP
    live = Live(
        state.phase.value, [_PHASES[state.phase]], everything or state.phase in (Phase.OUTPUT, Phase.START), everything
    )
    if state.contest is None or state.descent is None:
        return live
    pool, scores = state.contest.pool, state.contest.scores
    leader = pool.unit(state.descent[0], int(scores.argmax())).weights
    return replace(live, candidates=list(zip(pool.names, scores.tolist(), strict=True)), leader=leader)


@dataclass(frozen=True)
class _Row:
    span: slice  # of the fan-in
    x: float  # where it starts
    y: float


def _bundled(size: int, most: int) -> list[slice]:
    return [slice(i, i + 1) for i in range(size)] if size <= most else [slice(0, size)]


def _halves(weights: Floats) -> Floats:
    """Half the width of each weight's mark."""
    return np.asarray(1.6 + 6.6 * (np.abs(weights) / (np.abs(weights) + 6)) ** 0.6)


def _shapes(painter: QPainter, marks: Floats, sign: int, *, round_: bool) -> None:
    """`marks` has a row of xs, one of ys, and one of weights with this sign."""
    painter.setPen(QPen(QColor(theme.sign(sign)), 1.8 if sign < 0 else 1, j=Qt.PenJoinStyle.MiterJoin))
    painter.setBrush(blend(theme.sign(sign), theme.colours.paper, 0.82 if sign < 0 else 0))
    for x, y, half in zip(*marks[:2].tolist(), _halves(marks[2]).tolist(), strict=True):
        if round_:
            painter.drawEllipse(QPointF(x, y), half * 1.1, half * 1.1)
        else:
            painter.drawRect(QRectF(x - half, y - half, 2 * half, 2 * half))


def _specks(painter: QPainter, marks: Floats, sign: int, zoom: float) -> None:
    xs, ys, pixels = marks[0], marks[1], np.maximum(2 * _halves(marks[2]) * zoom, 1).round()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for width in np.unique(pixels).tolist():
        pen = QPen(QColor(theme.sign(sign)), width)
        pen.setCosmetic(True)
        painter.setPen(pen)
        painter.drawPointsNp(xs[pixels == width], ys[pixels == width])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, True)


class CascadePicture(Picture):
    def __init__(self, cascade: Cascade, live: Live | None = None, selected: Item | None = None) -> None:
        self.cascade, self.live, self.selected = cascade, live or Live(), selected
        metrics, names = QFontMetricsF(font(12)), cascade.row_names()
        spans = [slice(0, 1), *(slice(s.start + 1, s.stop + 1) for s in _bundled(len(cascade.inputs), MOST_ROWS))]
        self._names = [names[s.start] if s.stop - s.start == 1 else f"{len(cascade.inputs)} inputs" for s in spans]
        self.rows = [_Row(span, 0, -index * 24.0) for index, span in enumerate(spans)]
        self.boxes: list[QRectF] = []
        self.columns: list[list[tuple[float, slice]]] = []  # per unit
        x, left = 12.0, -min(max(38, *map(metrics.horizontalAdvance, self._names)), 150) - 14
        for index, unit in enumerate(cascade.units):
            parts, y = _bundled(len(unit.weights), MOST_COLUMNS), self.rows[-1].y - ROW - 4 * (index == 0)
            self.columns.append([(x + 16 + i * COLUMN, part) for i, part in enumerate(parts)])
            x = self.columns[-1][-1][0] + BOX / 2
            width = max(
                min(metrics.horizontalAdvance(cascade.unit_name(index)), 110) + BOX + 18, len(parts) * COLUMN + 6
            )
            self.boxes.append(
                QRectF(x - (width if unit.source else BOX), y - BOX / 2, width if unit.source else BOX, BOX)
            )
            self.rows.append(_Row(slice(unit.first, unit.end), x, y))
            beside = 110 if unit.name else 0 if unit.source else 24
            left = min(left, self.boxes[-1].left() - max(beside, 0 if self.live.rows is None else 60))
        self.pool = QRectF(x + 12, self.rows[-1].y - ROW - BOX / 2, BOX, BOX)
        x = max(x + 76, 110)
        self.outputs = [
            (x + i * (COLUMN + 3), part) for i, part in enumerate(_bundled(len(cascade.outputs), MOST_OUTPUTS))
        ]
        self.top = self.pool.top() - 8
        slant = min(max(map(metrics.horizontalAdvance, cascade.outputs)), 130) * 0.72
        right, top = self.outputs[-1][0] + max(slant, 20) + 22, self.top - slant - 22
        panel = PANEL + 10 if self.live.heading else 0
        self.bounds = QRectF(QPointF(left - 8, min(top, -250)), QPointF(max(right + panel, left + 470), 56))
        self.panel = QRectF(self.bounds.right() - PANEL - 6, self.bounds.top() + 6, PANEL, self.bounds.height() - 50)

    def paint(self, painter: QPainter, zoom: float, visible: QRectF) -> None:
        cascade, live, colours = self.cascade, self.live, theme.colours
        end = self.outputs[-1][0] + 12
        for index, row in enumerate(self.rows):
            self._wire(painter, QLineF(row.x, row.y, end, row.y), bundle=row.span.stop - row.span.start > 1)
            if index < len(self._names):
                write(
                    painter,
                    QRectF(self.bounds.left(), row.y - 9, -self.bounds.left() - 10, 18),
                    self._names[index],
                    12,
                    align=RIGHT,
                )
                self._dot(
                    painter,
                    QPointF(0, row.y),
                    4,
                    colours.ink if live.rows is None else theme.sign(live.rows[row.span.start]),
                )
        columns = partial(self._columns, painter, zoom, visible)
        units = zip(cascade.units, self.boxes, self.columns, strict=True)
        columns(
            [(x, box.bottom(), unit.weights[part]) for unit, box, own in units for x, part in own], live.training_units
        )
        for index, box in enumerate(self.boxes):
            if visible.intersects(box.adjusted(-114, 0, 0, 0)):
                self._unit(painter, index)
        if live.leader is not None:
            columns([(self.pool.center().x(), self.pool.bottom(), live.leader)], True)
            painter.setBrush(faded(colours.accent, 0.12))
            painter.setPen(QPen(QColor(colours.accent), 1.4, Qt.PenStyle.DashLine))
            painter.drawRoundedRect(self.pool, 7, 7)
            write(painter, self.pool, "?", 14, colours.accent, CENTRE, bold=True)
            write(
                painter,
                QRectF(self.pool.left() - 96, self.pool.top(), 90, BOX),
                "candidates",
                12,
                colours.accent,
                RIGHT,
            )
        columns([(x, self.top, cascade.weights[part]) for x, part in self.outputs], live.training_outputs)
        for x, part in self.outputs:
            self._output(painter, x, part)
        self._panel(painter)
        self._legend(painter)

    def _wire(self, painter: QPainter, line: QLineF, *, bundle: bool) -> None:
        painter.setPen(
            QPen(blend(theme.colours.muted, theme.colours.paper, 0.6 if bundle else 0.45), 4 if bundle else 1)
        )
        painter.drawLine(line)

    def _dot(self, painter: QPainter, at: QPointF, radius: float, colour: str | QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(at, radius, radius)

    def _columns(
        self,
        painter: QPainter,
        zoom: float,
        visible: QRectF,
        columns: list[tuple[float, float, Floats]],
        training: bool,
    ) -> None:
        """Each column has its x, its top, and its weights: a row of them for each wire that it bundles."""
        starts, ys = np.array([row.span.start for row in self.rows]), np.array([row.y for row in self.rows])
        marks = [np.empty((3, 0))]
        for x, top, weights in columns:
            if visible.left() - COLUMN < x < visible.right() + COLUMN:
                self._wire(painter, QLineF(x, 10, x, top), bundle=len(weights) > 1)
                read = starts[starts < weights.shape[1]]
                high, low = np.maximum.reduceat(weights.max(0), read), np.minimum.reduceat(weights.min(0), read)
                strongest = np.where(high >= -low, high, low)  # which is what a bundle shows
                marks.append(np.array([np.full(len(read), x), ys[: len(read)], strongest]))
        found = np.hstack(marks)
        found = found[:, (found[1] > visible.top() - ROW) & (found[1] < visible.bottom() + ROW)]
        specks = self.on_screen and found.shape[1] > MOST_SHAPES
        for sign in (1, -1):
            signed = found[:, sign * found[2] > 0]
            if specks:
                _specks(painter, signed, sign, zoom)
            else:
                _shapes(painter, signed, sign, round_=training)

    def _unit(self, painter: QPainter, index: int) -> None:
        unit, box, colours, item = self.cascade.units[index], self.boxes[index], theme.colours, Item("unit", str(index))
        marked = item in (self.selected, self.hovered)
        painter.setPen(QPen(QColor(colours.accent if marked else colours.ink), 2.4 if item == self.selected else 1.2))
        painter.setBrush(QColor(colours.node))
        painter.drawRoundedRect(box, 5, 5)
        square = QRectF(box.right() - BOX, box.top(), BOX, BOX).adjusted(2.5, 2.5, -2.5, -2.5)
        if image := self.live.thumbnails.get(index):
            painter.drawImage(square, image)
        elif not unit.source:
            write(painter, box, "σ", 14, colours.muted, CENTRE)
        if unit.source:
            write(painter, box.adjusted(8, 0, -BOX - 2, 0), self.cascade.unit_name(index), 12)
        name = "" if unit.source else unit.name or str(index + 1)
        beside = QRectF(box.left() - 114, box.top(), 110, BOX)  # No wire runs on this side.
        if self.live.rows is None:
            write(painter, beside, name, 12 if unit.name else 11, colours.ink if unit.name else colours.muted, RIGHT)
        else:
            values = self.live.rows[unit.first : unit.end]
            value, name = float(values.max()), unit.source.outputs[int(values.argmax())] if unit.source else name
            write(painter, beside.adjusted(0, 0, 0, -BOX / 2), name, 11, colours.muted, RIGHT)
            write(painter, beside.adjusted(0, BOX / 2, 0, 0), brief(value), 11, theme.sign(value), RIGHT, bold=True)

    def _output(self, painter: QPainter, x: float, part: slice) -> None:
        outputs, single = self.live.outputs, part.stop - part.start == 1
        text = self.cascade.outputs[part.start] if single else f"{len(self.cascade.outputs)} classes"
        winner = single and outputs is not None and int(outputs.argmax()) == part.start
        if Item("outputs") in (self.selected, self.hovered):
            self._dot(painter, QPointF(x, self.top), 11, faded(theme.colours.accent, 0.3))
        strength = (
            1.0 if outputs is None or self.cascade.scale else 0.15 + 0.85 * float(np.clip(outputs[part.start], 0, 1))
        )
        self._dot(painter, QPointF(x, self.top), 7, blend(class_colour(part.start), theme.colours.paper, 1 - strength))
        painter.save()
        painter.translate(x + 4, self.top - 12)
        painter.rotate(-45)
        write(painter, QRectF(0, -9, 140, 16), text, 12, bold=winner)
        painter.restore()

    def _bar(self, index: int) -> QRectF:
        step = min(19.0, (self.panel.height() - 80) / len(self.live.candidates))
        return QRectF(self.panel.left(), self.panel.top() + 74 + index * step, PANEL, step - 2)

    def _panel(self, painter: QPainter) -> None:
        live, colours = self.live, theme.colours
        write(
            painter, QRectF(self.panel.left(), self.panel.top(), PANEL, 20), live.heading, 14, colours.accent, bold=True
        )
        painter.setFont(font(11))
        painter.setPen(QColor(colours.muted))
        painter.drawText(self.panel.adjusted(0, 24, 0, 0), Qt.TextFlag.TextWordWrap, "\n".join(live.lines))
        best = max((score for _, score in live.candidates), default=0)
        for index, (name, score) in enumerate(live.candidates):
            bar = self._bar(index)
            painter.fillRect(bar, QColor(colours.panel))
            painter.fillRect(
                bar.adjusted(0, 0, -PANEL * (1 - score / (best or 1)), 0),
                faded(colours.accent, 0.42 if score == best else 0.17),
            )
            if Item("candidate", str(index)) in (self.selected, self.hovered):
                painter.setPen(QColor(colours.accent))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(bar)
            size = int(min(11, bar.height()))
            write(painter, bar.adjusted(5, 0, -48, 0), name, size, bold=score == best)
            write(painter, bar.adjusted(0, 0, -4, 0), f"{score:.3g}", size, align=RIGHT)

    def _legend(self, painter: QPainter) -> None:
        x, y = self.bounds.left() + 18, self.bounds.bottom() - 14
        for text, weight, training in (
            ("positive", 3, False),
            ("negative", -3, False),
            ("frozen", 0, False),
            ("training", 0, True),
        ):
            if weight:
                _shapes(painter, np.array([[x], [y], [weight]]), -1 if weight < 0 else 1, round_=training)
            else:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.colours.muted))
                painter.drawRoundedRect(QRectF(x - 5, y - 5, 10, 10), 5 * training, 5 * training)
            write(painter, QRectF(x + 11, y - 8, 70, 16), text, 11, theme.colours.muted)
            x += 78
        if any(row.span.stop - row.span.start > 1 for row in self.rows):
            self._wire(painter, QLineF(x - 4, y, x + 10, y), bundle=True)
            write(painter, QRectF(x + 18, y - 8, 130, 16), "several signals", 11, theme.colours.muted)

    def _areas(self) -> dict[Item, QRectF]:
        areas = {Item("unit", str(index)): box for index, box in enumerate(self.boxes)}
        areas[Item("outputs")] = QRectF(
            QPointF(self.outputs[0][0] - 10, self.top - 12), QPointF(self.outputs[-1][0] + 10, self.top + 12)
        )
        return areas | {Item("candidate", str(index)): self._bar(index) for index in range(len(self.live.candidates))}

    def hit(self, point: QPointF, _tolerance: float) -> Item | None:
        return next((item for item, area in self._areas().items() if area.contains(point)), None)

    def place(self, item: Item) -> QPointF | None:
        return area.center() if (area := self._areas().get(item)) else None

    def neighbour(self, item: Item | None, dx: int, dy: int) -> Item | None:
        items = list(self._areas())
        step = dy if item and item.kind == "candidate" and dy else dx - dy
        return items[(items.index(item) + step) % len(items)] if item in items else items[0]

    def describe(self, item: Item) -> str:
        if item.kind == "unit" and int(item.key) < len(self.boxes):
            source = self.cascade.units[int(item.key)].source
            if source is None:
                return f"Unit {int(item.key) + 1}, a sigmoid."
            sizes = f"{count(len(source.inputs), 'input')} and {count(len(source.outputs), 'output')}"
            return f"A source with {sizes}. Double-click to open it."
        return (
            "The outputs."
            if item.kind == "outputs"
            else "A candidate, with its score G: how well it tracks the remaining error."
        )
