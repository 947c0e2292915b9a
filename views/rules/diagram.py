"""The geometry of a rule network: boxes, curves and the places of CF labels. It outlasts changes of CF."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainterPath

from model.project.study import Place
from model.rapture.network import FINDING, TERM, Network, Node
from model.rules.syntax import Rule
from views.theme import font

_STEPS = np.linspace(0, 1, 21)[:, None]
_LABEL_STEPS = (7, 9, 5, 11, 13, 3, 8, 6, 10, 12, 4, 14, 15, 2)
LABEL = (36.0, 15.0)


@dataclass(eq=False)
class Box:
    node: Node
    rect: QRectF
    port: QPointF  # where its links leave
    is_class: bool
    ghost: bool


@dataclass(eq=False)
class Link:
    source: Box
    target: Box
    rule: Rule | None  # None into a gate
    index: int = -1  # of the rule in the network; -1 for a ghost
    ghost: bool = False
    number: int = 0  # its place among the diagram's links
    entry: float = 0.0  # below the middle of the target's edge

    @property
    def ends(self) -> tuple[float, float, float, float]:
        return (
            self.source.port.x(),
            self.source.port.y(),
            self.target.rect.left(),
            self.target.rect.center().y() + self.entry,
        )

    @cached_property
    def path(self) -> QPainterPath:
        x0, y0, x1, y1 = self.ends
        path = QPainterPath(QPointF(x0, y0))
        path.cubicTo(0.55 * x0 + 0.45 * x1, y0, 0.45 * x0 + 0.55 * x1, y1, x1, y1)
        return path

    @cached_property
    def line(self) -> QLineF:
        return QLineF(*self.ends)

    @cached_property
    def line_path(self) -> QPainterPath:
        path = QPainterPath(self.line.p1())
        path.lineTo(self.line.p2())
        return path


class Diagram:
    """The `shown` nodes of a network, and as ghosts what `earlier` networks had besides."""

    def __init__(
        self,
        network: Network,
        places: Mapping[str, Place],
        earlier: Collection[Network] = (),
        shown: Collection[str] | None = None,
        squeeze: float = 1.0,
    ) -> None:
        """`squeeze` brings the layers closer together, for a narrow canvas."""
        self.network, self.places, self.squeeze = network, places, squeeze
        nodes = {node.key: node for each in (*earlier, network) for node in each.nodes}
        nodes = {key: node for key, node in nodes.items() if key in places and (shown is None or key in shown)}
        self.boxes = self._boxes(nodes)
        self.links: list[Link] = []
        drawn: set[object] = set()
        for each in (network, *earlier):
            for node in each.nodes:
                for source, index in zip(node.sources, node.rules or [-1] * len(node.sources), strict=True):
                    rule = each.base.rules[index] if index >= 0 else None
                    name = rule.id if rule else (source.key, node.key)
                    if source.key in nodes and node.key in nodes and name not in drawn:
                        drawn.add(name)
                        ghost = each is not network
                        ends = self.boxes[source.key], self.boxes[node.key]
                        self.links.append(Link(*ends, rule, -1 if ghost else index, ghost, len(self.links)))
        self._fan_out()
        self.by_rule = {link.rule.id: link for link in self.links if link.rule}
        self.box_list = list(self.boxes.values())
        self.rule_indices = np.array([link.index for link in self.links], np.intp)
        self.source_indices = np.array([-1 if link.ghost else link.source.node.index for link in self.links], np.intp)
        self.ghosts = np.array([link.ghost for link in self.links], bool)
        self.locked = np.array([bool(link.rule and link.rule.locked) for link in self.links], bool)
        self.has_rule = np.array([link.rule is not None for link in self.links], bool)
        self._labels: dict[object, dict[Link, QPointF]] = {}

    def _boxes(self, nodes: dict[str, Node]) -> dict[str, Box]:
        plain, bold = QFontMetricsF(font(12)), QFontMetricsF(font(13, bold=True))
        classes = {node.key for node in self.network.outputs}
        widths = {
            key: min((bold if key in classes else plain).horizontalAdvance(n.label), 200) for key, n in nodes.items()
        }
        front = max((widths[k] for k, n in nodes.items() if n.kind == FINDING and not self.places[k].reach), default=0)
        class_width = max((widths[key] for key in classes & nodes.keys()), default=0)
        boxes = {}
        for key, node in nodes.items():
            x, y, reach = self.places[key]
            x *= self.squeeze
            if node.kind == FINDING:
                rect = QRectF(x - 8 - widths[key] - reach * (front + 12), y - 8, widths[key], 16)
            else:
                width = class_width + 22 if key in classes else widths[key] + (16 if node.kind == TERM else 8)
                height = 28 if key in classes else 22 if node.kind == TERM else 18
                rect = QRectF(x - width / 2, y - height / 2, width, height)
            port = QPointF(x if node.kind == FINDING else rect.right(), y)
            boxes[key] = Box(node, rect, port, key in classes, key not in self.network.by_key)
        return boxes

    def _fan_out(self) -> None:
        """Links enter a node side by side, in the order of their sources."""
        entering: dict[Box, list[Link]] = {}
        for link in self.links:
            entering.setdefault(link.target, []).append(link)
        for box, links in entering.items():
            step = min(4.5, box.rect.height() * 0.55 / len(links))
            for rank, link in enumerate(sorted(links, key=lambda link: link.source.port.y())):
                link.entry = (rank - (len(links) - 1) / 2) * step

    @cached_property
    def rects(self) -> np.ndarray:
        """Left, top, right and bottom of each box, with a finding's port."""
        return np.array(
            [(b.rect.left(), b.rect.top(), b.port.x() + 3, b.rect.bottom()) for b in self.boxes.values()]
        ).reshape(-1, 4)

    @cached_property
    def bounds(self) -> QRectF:
        if not self.boxes:
            return QRectF(0, 0, 700, 400)
        return QRectF(QPointF(*self.rects[:, :2].min(axis=0)), QPointF(*self.rects[:, 2:].max(axis=0)))

    @cached_property
    def ends(self) -> np.ndarray:
        return np.array([link.ends for link in self.links]).reshape(-1, 4)

    @cached_property
    def lines(self) -> np.ndarray:
        return np.fromiter((link.line for link in self.links), object, len(self.links))

    @cached_property
    def curves(self) -> np.ndarray:
        """Points along each link's path: links × steps × 2."""
        start, end, t = self.ends[:, None, :2], self.ends[:, None, 2:], _STEPS
        bends = 3 * (1 - t) ** 2 * t * np.array([0.45, 0]) + 3 * (1 - t) * t**2 * np.array([0.55, 1]) + t**3
        return np.asarray(start + (end - start) * bends)

    def box_at(self, point: QPointF) -> Box | None:
        x, y, rects = point.x(), point.y(), self.rects
        inside = np.flatnonzero((rects[:, 0] - 3 <= x) & (x <= rects[:, 2]) & (rects[:, 1] <= y) & (y <= rects[:, 3]))
        return min(
            (self.box_list[i] for i in inside),
            key=lambda b: (x > b.rect.right() + 10, abs(b.port.y() - y)),
            default=None,
        )

    def link_at(self, point: QPointF, tolerance: float, usable: np.ndarray, *, straight: bool) -> Link | None:
        if not usable.any():
            return None
        points = (self.ends.reshape(-1, 2, 2) if straight else self.curves) - (point.x(), point.y())
        start, along = points[:, :-1], np.diff(points, axis=1)
        share = np.clip(-(start * along).sum(axis=2) / np.maximum((along**2).sum(axis=2), 1e-9), 0, 1)
        distance = np.where(usable, np.linalg.norm(start + along * share[..., None], axis=2).min(axis=1), np.inf)
        return self.links[int(distance.argmin())] if distance.min() <= tolerance else None

    def label_places(self, wanted: tuple[int, ...], scale: float) -> dict[Link, QPointF]:
        """A place on each wanted link where its label overlaps nothing. A link with no room gets none."""
        if (wanted, scale) not in self._labels:
            cell, half = 4 * scale, np.array(LABEL) * scale / 2

            def cells(left: float, top: float, right: float, bottom: float) -> set[tuple[int, int]]:
                return set(
                    product(
                        range(int(left // cell), int(right // cell) + 1),
                        range(int(top // cell), int(bottom // cell) + 1),
                    )
                )

            near = {box for index in wanted for box in (self.links[index].source, self.links[index].target)}
            boxes = [
                box for box in (self.boxes.values() if len(self.boxes) < 200 else near) if box.node.kind != FINDING
            ]
            used = set().union(*(cells(*box.rect.getCoords()) for box in boxes))  # type: ignore[misc]
            found = {}
            for index in wanted:
                for point in self._clear_first(index, half):
                    if used.isdisjoint(need := cells(*(point - half), *(point + half))):
                        used |= need
                        found[self.links[index]] = QPointF(*point)
                        break
            self._labels = {**dict(list(self._labels.items())[-4:]), (wanted, scale): found}
        return self._labels[wanted, scale]

    def _clear_first(self, index: int, half: np.ndarray) -> np.ndarray:
        """Points on a link, those first that the fewest other links pass through."""
        points = self.curves[index, list(_LABEL_STEPS)]
        points = points[points[:, 0] - half[0] > self.ends[index, 0] + 3]
        if len(self.links) > 150:
            return np.asarray(points)
        reach = half + np.array([abs(self.ends[index, 2] - self.ends[index, 0]) / 60, 3])
        crossed = (np.abs(self.curves[None] - points[:, None, None]) < reach).all(axis=3).any(axis=2).sum(axis=1)
        return np.asarray(points[np.argsort(crossed, kind="stable")])
