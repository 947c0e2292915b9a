"""A rule network, drawn: colour and line style for sign, and width for strength."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from time import perf_counter

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from model.arrays import Floats
from model.progress import checkpoint
from model.rapture.explain import gate_pick, soft_meaning
from model.rapture.network import FINDING, TERM, Node
from model.rules.printer import print_link
from model.words import brief
from views.rules.diagram import LABEL, Box, Diagram, Link
from views.rules.walking import walk
from views.selection import Item
from views.theme import blend, faded, theme
from views.widgets.canvas import Picture, write

MANY_LINKS = 260  # More than this are drawn as thin straight lines, in batches.
MOST_DRAWN = 2000  # links on screen; a file gets them all
_FILED_AT_ONCE = 20  # links, which are long in a file. Qt holds the interpreter's lock while it draws them.
MOST_NAMED = 200  # nodes on screen whose names are barely legible
FEW_LINKS = 45  # Up to this many, every link shows its CF.
FEW_CHANGES = 15  # Up to this many added or changed rules stand out from the rest.
MANY_CFS = 12  # Fewer are never magnified, or setting one would change the look of the rest.
SECONDS = 0.9  # that a link takes to grow in or fade out
CENTRE = Qt.AlignmentFlag.AlignHCenter
_blend = lru_cache(256)(blend)  # Most nodes share a few colours.


@dataclass(frozen=True, eq=False)
class Marks:
    """What is shown on top of the network."""

    added: Collection[str] = ()  # ids of rules that are not the expert's
    before: Mapping[str, float] = field(default_factory=dict)  # earlier CFs, to set the present ones against
    changed: Collection[str] = ()  # ids of the rules under review. If they are few, the others fade
    values: Floats | None = None  # of each node, for one case
    deltas: Floats | None = None  # the error at each node, for one case
    winner: int = -1
    weakest: float = 0.0  # links below this strength are hidden
    collapsed: Collection[str] = ()
    changed_at: Mapping[str, float] = field(default_factory=dict)  # when each rule came or went
    flow_at: float = 0.0  # when belief began to flow
    caption: str = ""


def _pen(colour: QColor, width: float, *, negative: bool = False, ghost: bool = False) -> QPen:
    pen = QPen(colour, width, c=Qt.PenCapStyle.FlatCap)
    if ghost or negative:
        pen.setDashPattern([1.2, 2.4] if ghost else [max(7 / width, 2), max(3.5 / width, 0.8)])
    return pen


def _width(cf: float) -> float:
    return (0.7 + 5 * min(abs(cf), 1.3)) * (1.35 if theme.large else 1)


def _magnification(cfs: Floats) -> int:
    """Of the widths, where nearly all of many CFs are small. It comes in gradually, so that nothing jumps."""
    sizes = np.sort(np.abs(cfs[np.abs(cfs) > 0]))
    if len(sizes) < MANY_CFS:
        return 1
    return round(float(np.interp(sizes[int(0.8 * len(sizes))], (0.05, 0.1, 0.2), (12, 7, 1))))


class RulePicture(Picture):
    def __init__(self, diagram: Diagram, cf: Floats, marks: Marks | None = None, selected: Item | None = None) -> None:
        self.diagram, self.marks, self.selected = diagram, marks or Marks(), selected
        self._cf = cf
        self.cfs = np.append(cf, np.nan)[diagram.rule_indices]  # per link; NaN into gates and for ghosts
        self.visible = ~(np.abs(self.cfs) < self.marks.weakest) & ~(diagram.ghosts & (self.marks.weakest > 0))
        self.straight = len(diagram.links) > MANY_LINKS
        inner = diagram.bounds
        spare = max(500 + 90 * diagram.soft - inner.width(), 0) / 2
        self.bounds = inner.adjusted(-12 - spare, -10, (56 if self.marks.values is not None else 12) + spare, 30)
        self._labels: dict[Link, QPointF] = {}

    def still(self) -> "RulePicture":
        return RulePicture(self.diagram, self._cf, replace(self.marks, changed_at={}, flow_at=-SECONDS * 9))

    def looks_like(self, other: Picture) -> bool:
        return (
            isinstance(other, RulePicture)
            and (self.diagram, self.selected) == (other.diagram, other.selected)
            and self._cf is other._cf
            and self.marks.values is other.marks.values is None
            and vars(self.marks) == vars(other.marks)
        )

    @cached_property
    def lit(self) -> set[str] | None:
        """The keys of the nodes that the selection depends on and feeds."""
        network, item = self.diagram.network, self.selected
        if self.marks.deltas is not None:  # All that the case moved stays in view.
            return None
        if item and item.kind == "node" and (node := network.by_key.get(item.key)):
            return self.diagram.lineage(node, node)
        if item and item.kind == "rule" and (link := self.diagram.by_rule.get(item.key)) and not link.ghost:
            return self.diagram.lineage(link.source.node, link.target.node)
        return None

    @cached_property
    def magnified(self) -> int:
        return _magnification(self._cf)

    @cached_property
    def _magnified_before(self) -> int:
        """Earlier CFs that were all scaled down have their own, so that the widths compare."""
        before = _magnification(np.array(list(self.marks.before.values())))
        return before if len(self.marks.before) >= max(MANY_CFS, len(self._cf) / 2) else self.magnified

    @property
    def _few_changed(self) -> bool:
        return 0 < len(self.marks.changed) <= FEW_CHANGES

    @cached_property
    def strong(self) -> np.ndarray:
        """Per link, whether it is drawn at full strength."""
        strong, values = np.ones(len(self.cfs), bool), self.marks.values
        if self.lit is not None:
            strong = self.diagram.links_among(self.lit)
        elif self._few_changed:
            rules = self.diagram.by_rule
            strong[:] = False
            strong[[rules[id_].number for id_ in self.marks.changed if id_ in rules]] = True
        elif values is not None:
            strong = np.append(values, 0)[self.diagram.source_indices] > self.diagram.network.base.threshold
        return strong

    def _flow(self, x: float) -> float:
        """From 0 to 1 as belief, flowing from the left, passes `x`."""
        share = (perf_counter() - self.marks.flow_at) / SECONDS
        self.moving |= share < 1.2
        return min(max((share * self.diagram.bounds.right() - x) / 60 + 1, 0), 1) if share < 1.2 else 1

    @cached_property
    def _chosen(self) -> np.ndarray:
        """Per link, whether it is the selected one, which is painted in front."""
        link = self.diagram.by_rule.get(self.selected.key) if self.selected and self.selected.kind == "rule" else None
        return np.asarray(np.arange(len(self.cfs)) == (link.number if link else -1))

    @property
    def backdrop(self) -> object:
        """A drag of the selected rule's CF leaves it the same."""
        if self.marks.values is not None:
            return None
        others = self.cfs[~self._chosen].tobytes()
        return self.diagram, self.selected, self.hovered, vars(self.marks), others, self.magnified

    def _in_view(self, visible: QRectF) -> tuple[np.ndarray, np.ndarray]:
        """The links in view, and those of them that are painted one by one."""
        tops, bottoms = self.diagram.spans
        in_view = self.visible & (bottoms > visible.top()) & (tops < visible.bottom())
        few = (self.lit is not None or self._few_changed) and self.strong.sum() < 60
        return in_view, in_view & ((self.strong & few) | self._chosen) if self.straight else in_view

    def paint(self, painter: QPainter, zoom: float, visible: QRectF) -> None:
        self.paint_backdrop(painter, zoom, visible)
        self.paint_front(painter, zoom, visible)

    def paint_front(self, painter: QPainter, zoom: float, visible: QRectF) -> None:
        single = self._in_view(visible)[1]
        for index in np.flatnonzero(single & self._chosen).tolist():
            self._paint_link(painter, index)
        self._paint_labels(painter, zoom, single)

    def paint_backdrop(self, painter: QPainter, zoom: float, visible: QRectF) -> None:
        self.moving = False
        in_view, single = self._in_view(visible)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self.straight:
            self._paint_batches(painter, self._thinned(in_view & ~self._chosen))
        for index in sorted(np.flatnonzero(single & ~self._chosen).tolist(), key=lambda each: bool(self.strong[each])):
            self._paint_link(painter, index)
        rects, boxes = self.diagram.rects, self.diagram.box_list
        seen = np.flatnonzero((rects[:, 3] > visible.top()) & (rects[:, 1] < visible.bottom()))
        specks = zoom < (0.45 if len(seen) > MOST_NAMED and self.on_screen else 0.3)
        if specks:
            self._paint_specks(painter, seen)
        for index in () if specks else seen.tolist():
            checkpoint()
            self._paint_box(painter, boxes[index])
        self._paint_legend(painter)

    def _thinned(self, in_view: np.ndarray) -> np.ndarray:
        """Where links would merge into one mass on screen: those picked out, and a sample that favours the strong."""
        if not self.on_screen or in_view.sum() <= MOST_DRAWN:
            return in_view
        rank = np.where(in_view, self.diagram.lots * (0.2 + np.abs(np.nan_to_num(self.cfs))) + 2 * self.strong, -1)
        return np.asarray(rank >= np.partition(rank, -MOST_DRAWN)[-MOST_DRAWN])

    def _paint_batches(self, painter: QPainter, in_view: np.ndarray) -> None:
        colours, lines = theme.colours, self.diagram.lines
        sizes = np.minimum(np.abs(self.cfs) * self.magnified, 1)
        level = np.nan_to_num(np.copysign(1 + np.ceil(sizes * 4) * self.strong, self.cfs))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for each in sorted(np.unique(level[in_view]).tolist(), key=abs):
            colour = blend(
                theme.sign(each) if each else colours.muted, colours.paper, 0.7 if not each else 1.12 - 0.22 * abs(each)
            )
            painter.setPen(QPen(colour, 0))
            batch, most = lines[in_view & (level == each)], MOST_DRAWN if self.on_screen else _FILED_AT_ONCE
            for first in range(0, len(batch), most):
                checkpoint()
                painter.drawLines(batch[first : first + most].tolist())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, True)

    def _paint_specks(self, painter: QPainter, seen: np.ndarray) -> None:
        """Nodes too small to read."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.colours.muted))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawRects([self.diagram.box_list[index].rect for index in seen[:: len(seen) // 1500 + 1].tolist()])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, True)

    def _progress(self, link: Link) -> float:
        """How far a link has come with growing in or fading out."""
        share = (perf_counter() - self.marks.changed_at.get(link.rule.id, -SECONDS)) / SECONDS if link.rule else 1
        self.moving |= share < 1
        return min(share, 1)

    def _paint_link(self, painter: QPainter, index: int) -> None:
        link, cf, colours = self.diagram.links[index], float(self.cfs[index]) * self.magnified, theme.colours
        progress, path = self._progress(link), link.line_path if self.straight else link.path
        item = link.rule and Item("rule", link.rule.id)
        if item and item in (self.selected, self.hovered):
            painter.strokePath(
                path, _pen(faded(colours.accent, 0.3 if item == self.selected else 0.16), _width(np.nan_to_num(cf)) + 8)
            )
        opacity = (
            (0.9 if self.strong[index] else 0.16)
            if self.marks.values is None
            else 0.16 + 0.74 * self.strong[index] * self._flow(link.ends[0] + 40)
        )
        if link.ghost:
            painter.strokePath(path, _pen(faded(colours.muted, 0.6 if self.strong[index] else 0.25), 1.2, ghost=True))
            if progress < 1:
                painter.strokePath(path, QPen(faded(colours.error, 1 - progress), 5 - 4 * progress))
        elif link.rule is None:
            painter.strokePath(path, _pen(faded(colours.muted, opacity * 0.75), 1.6 if theme.large else 1.1))
        else:
            if progress < 1:
                path = path.trimmed(0, progress)
                painter.strokePath(path, QPen(faded(colours.accent, 0.7 * (1 - progress**3)), 7))
            if link.rule.id in self.marks.before:
                before = self.marks.before[link.rule.id] * self._magnified_before
                painter.strokePath(path, QPen(faded(colours.muted, 0.35 * opacity), _width(before)))
            painter.strokePath(path, _pen(faded(theme.sign(cf), opacity), _width(cf), negative=cf < 0))

    def _paint_box(self, painter: QPainter, box: Box) -> None:
        node, colours, item = box.node, theme.colours, Item("node", box.node.key)
        value = (
            0.0
            if self.marks.values is None or box.ghost
            else float(self.marks.values[node.index]) * self._flow(box.port.x())
        )
        dim = box.ghost or (
            node.key not in self.lit if self.lit is not None else self.marks.values is not None and not value
        )
        ink = _blend(colours.ink, colours.paper, 0.6 if dim else 0)
        if item in (self.selected, self.hovered):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(colours.accent, 0.35 if item == self.selected else 0.18))
            painter.drawRoundedRect(box.rect.adjusted(-4, -3, 4, 3), 9, 9)
        if node.kind == FINDING:
            if box.port.x() - box.rect.right() > 10:
                painter.setPen(QPen(QColor(colours.line), 0.8))
                painter.drawLine(QPointF(box.rect.right() + 3, box.port.y()), box.port)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.sign(value)) if value else ink)
            painter.drawEllipse(box.port, 2.4 + 2 * abs(value), 2.4 + 2 * abs(value))
            write(painter, box.rect, node.label, 12, ink, Qt.AlignmentFlag.AlignRight)
        else:
            winner = box.is_class and self.marks.winner >= 0 and self.diagram.network.outputs[self.marks.winner] is node
            painter.setPen(
                QPen(
                    ink if box.is_class else _blend(colours.muted, colours.paper, 0.6 if dim else 0.2),
                    2.4 if winner else 1,
                )
            )
            painter.setBrush(
                _blend(colours.node if node.kind == TERM else colours.paper, theme.sign(value), 0.45 * abs(value))
            )
            radius = 6 if node.kind == TERM else 9
            if node.key in self.marks.collapsed:
                painter.drawRoundedRect(box.rect.translated(-4, 3), radius, radius)
            painter.drawRoundedRect(box.rect, radius, radius)
            write(
                painter,
                box.rect.adjusted(2, 0, -2, 0),
                node.label,
                13 if box.is_class else 12 if node.kind == TERM else 10,
                ink,
                CENTRE,
                bold=box.is_class,
            )
        if not box.ghost:
            self._paint_figures(painter, box, value)

    def _paint_figures(self, painter: QPainter, box: Box, value: float) -> None:
        """One case's CF and error at a node."""
        node, deltas = box.node, self.marks.deltas
        if self.marks.values is not None and node.kind == TERM and (value or box.is_class):
            last = box.is_class and not self.diagram.network.users[node]
            where = (
                QRectF(box.rect.right() + 6, box.rect.top(), 46, 28)
                if last
                else box.rect.translated(0, -box.rect.height() / 2 - 7)
            )
            align = Qt.AlignmentFlag.AlignLeft if last else CENTRE
            write(
                painter,
                where,
                brief(value),
                12 if last else 10,
                theme.sign(value) if value else theme.colours.muted,
                align,
                bold=True,
            )
        if deltas is not None and node.kind != FINDING and abs(delta := float(deltas[node.index])) > 1e-9:
            share = (perf_counter() - self.marks.flow_at) / SECONDS - 1.2  # Error flows back once belief has arrived.
            self.moving |= share < 1
            if box.port.x() >= (1 - share) * self.diagram.bounds.right():
                where = box.rect.translated(0, box.rect.height() / 2 + 7).adjusted(-20, 0, 20, 0)
                write(painter, where, f"δ = {brief(delta)}", 11, theme.colours.error, CENTRE, bold=True)

    def _paint_labels(self, painter: QPainter, zoom: float, drawn: np.ndarray) -> None:
        links, colours = self.diagram.links, theme.colours
        rules = drawn & ~np.isnan(self.cfs) & ~(self.diagram.locked & (self.cfs == 1))  # A definition needs no figure.
        crowded = zoom < 1.5 and (rules & self.strong).sum() > FEW_LINKS
        wanted = [i for i in np.flatnonzero(rules & self.strong).tolist() if not crowded or self._stands_out(links[i])]
        scale = 1 / round(max(zoom / 1.5, 1) * 2) * 2
        widest = LABEL[0] * (2 if self.marks.before else 1)
        self._labels = dict(self.diagram.label_places(tuple(wanted[:120] if zoom > 0.45 else ()), scale, widest))
        for item in (self.selected, self.hovered):
            if item and (link := self.diagram.by_rule.get(item.key)) and not link.ghost:
                self._labels[link] = self._labels.pop(link, self._middle(link))  # last, so on top
        for link, point in self._labels.items():
            assert link.rule is not None
            cf, added = float(self.cfs[link.number]), link.rule.id in self.marks.added
            cfs = [self.marks.before[link.rule.id], cf] if link.rule.id in self.marks.before else [cf]
            box = QRectF(-LABEL[0] * len(cfs) / 2, -LABEL[1] / 2, LABEL[0] * len(cfs), LABEL[1])
            painter.save()
            painter.translate(point)
            painter.scale(scale, scale)
            painter.setOpacity(self._progress(link) ** 3)
            painter.setPen(
                QPen(QColor(colours.ink if link.rule.locked else theme.sign(cf)), 1.4 if link.rule.locked else 0.7)
            )
            painter.setBrush(QColor(theme.sign(cf) if added else colours.paper))
            painter.drawRoundedRect(box, *(2, 2) if link.rule.locked else (7, 7))
            text = " → ".join(f"{each:z.2f}" for each in cfs).replace("-", "−")
            write(painter, box, text, 10, colours.paper if added else colours.ink, CENTRE)
            painter.restore()

    def _stands_out(self, link: Link) -> bool:
        few = (ids for ids in (self.marks.added, self.marks.before) if len(ids) <= FEW_CHANGES)
        return link.source.node.kind == TERM or any(link.rule and link.rule.id in ids for ids in few)

    def _middle(self, link: Link) -> QPointF:
        return link.line.center() if self.straight else link.path.pointAtPercent(0.5)

    @property
    def legend(self) -> QRectF:
        """With the caption."""
        return QRectF(self.bounds.left() + 12, self.bounds.bottom() - 18, self.bounds.width() - 24, 16)

    def _paint_legend(self, painter: QPainter) -> None:
        colours, y, x = theme.colours, self.legend.center().y(), self.legend.left()
        entries = [
            ("for", _pen(QColor(colours.positive), 3)),
            ("against", _pen(QColor(colours.negative), 3, negative=True)),
        ]
        if self.diagram.ghosts.any():
            entries.append(("deleted", _pen(QColor(colours.muted), 1.2, ghost=True)))
        if self.marks.added:
            entries.append(("added", QPen(QColor(colours.positive), 11, c=Qt.PenCapStyle.RoundCap)))
        if self.marks.before:
            entries.append(("before", _pen(faded(colours.muted, 0.3), 6)))
        for text, pen in entries:
            inset = 5 * (pen.capStyle() == Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawLine(QPointF(x + inset, y), QPointF(x + 24 - inset, y))
            write(painter, QRectF(x + 29, y - 8, 60, 16), text, 11, colours.muted)
            x += 45 + painter.fontMetrics().horizontalAdvance(text)
        if self.diagram.soft:
            write(painter, QRectF(x, y - 8, 100, 16), text := "± by degree", 11, colours.muted)
            x += 16 + painter.fontMetrics().horizontalAdvance(text)
        write(
            painter,
            QRectF(x, y - 8, self.legend.right() - x, 16),
            " · ".join(filter(None, [self.marks.caption, f"widths ×{self.magnified}" * (self.magnified > 1)])),
            11,
            colours.muted,
            Qt.AlignmentFlag.AlignRight,
        )

    def hit(self, point: QPointF, tolerance: float) -> Item | None:
        if box := self.diagram.box_at(point):
            return Item("node", box.node.key)
        on_label = (
            each for each, at in self._labels.items() if abs(at.x() - point.x()) < 16 and abs(at.y() - point.y()) < 7
        )
        link = next(on_label, None) or self.diagram.link_at(
            point, tolerance, self.visible & self.diagram.has_rule, straight=self.straight
        )
        return Item("rule", link.rule.id) if link and link.rule else None

    def place(self, item: Item) -> QPointF | None:
        if item.kind == "node":
            return box.rect.center() if (box := self.diagram.boxes.get(item.key)) else None
        link = self.diagram.by_rule.get(item.key)
        return self._labels.get(link, self._middle(link)) if link else None

    def describe(self, item: Item) -> str:
        if item.kind == "rule" and (link := self.diagram.by_rule.get(item.key)) and link.rule:
            state = "Deleted." if link.ghost else f"CF {brief(self.cfs[link.number], 4)}"
            lines = [f"{link.rule.id}: {print_link(link.rule)}", state, soft_meaning(link.rule.premise), link.rule.note]
            return "\n".join(filter(None, lines))
        box = self.diagram.boxes.get(item.key)
        return describe_node(box.node, is_class=box.is_class) if box else ""

    def neighbour(self, item: Item | None, dx: int, dy: int) -> Item | None:
        links = [link for link, visible in zip(self.diagram.links, self.visible, strict=True) if visible]
        return walk(self.diagram, links, item, dx, dy)


def describe_node(node: Node, *, is_class: bool) -> str:
    if node.kind == FINDING:
        text = "A finding, read from each case." if node.premise else "Holds for every case."
        return f"{node.label}\n{text} {soft_meaning(node.premise)}".rstrip()
    if node.kind == TERM:
        return f"{node.label}\n{'A class' if is_class else 'A term'}, concluded by {len(node.rules)} of the rules."
    parts = ", ".join(source.label for source in node.sources)
    if not node.k:
        return f"NOT\nHow far {parts} is not shown."
    return f"{node.label}\nTakes {gate_pick(node)} of: {parts}."
