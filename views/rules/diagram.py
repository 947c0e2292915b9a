"""The geometry of a rule network: boxes, curves and the places of CF labels. It outlasts changes of CF."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product, starmap

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainterPath

from model.progress import checkpoint
from model.project.study import Place
from model.rapture.network import FINDING, TERM, Network, Node
from model.rules.syntax import Rule, tests_in
from views.theme import font

_STEPS = np.linspace(0, 1, 21)[:, None]
_LABEL_STEPS = (7, 9, 5, 11, 13, 3, 8, 6, 10, 12, 4, 14, 15, 2)
LABEL = (36.0, 15.0)
# How far along a link its two control points stand. The first is the usual curve, and the others turn early or late.
_BENDS = ((0.45, 0.55), (0.3, 0.35), (0.65, 0.7), (0.15, 0.15), (0.85, 0.85))
_MOST_ROUTED = 150  # links


@dataclass(eq=False)
class Box:
    node: Node
    rect: QRectF
    port: QPointF  # where its links leave
    is_class: bool
    ghost: bool

    def __post_init__(self) -> None:
        # As plain numbers, which are much quicker to read for thousands of links.
        self.outlet, self.inlet = (self.port.x(), self.port.y()), (self.rect.left(), self.port.y())


@dataclass(eq=False)
class Link:
    source: Box
    target: Box
    rule: Rule | None  # None into a gate
    index: int = -1  # of the rule in the network; -1 for a ghost
    ghost: bool = False
    number: int = 0  # its place among the diagram's links
    entry: float = 0.0  # below the middle of the target's edge
    bend: tuple[float, float] = _BENDS[0]

    @property
    def ends(self) -> tuple[float, float, float, float]:
        (x0, y0), (x1, y1) = self.source.outlet, self.target.inlet
        return x0, y0, x1, y1 + self.entry

    @cached_property
    def path(self) -> QPainterPath:
        x0, y0, x1, y1 = self.ends
        path = QPainterPath(QPointF(x0, y0))
        path.cubicTo(x0 + self.bend[0] * (x1 - x0), y0, x0 + self.bend[1] * (x1 - x0), y1, x1, y1)
        return path

    @cached_property
    def line(self) -> QLineF:
        return QLineF(*self.ends)

    @cached_property
    def line_path(self) -> QPainterPath:
        path = QPainterPath(self.line.p1())
        path.lineTo(self.line.p2())
        return path


def _curves(ends: np.ndarray, bends: np.ndarray, t: np.ndarray = _STEPS) -> np.ndarray:
    """Points along each link's path: links × steps × 2."""
    first, second = (np.column_stack([bends[:, i], np.full(len(bends), i)])[:, None] for i in (0, 1))
    shares = 3 * (1 - t) ** 2 * t * first + 3 * (1 - t) * t**2 * second + t**3
    return np.asarray(ends[:, None, :2] + (ends[:, None, 2:] - ends[:, None, :2]) * shares)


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
        findings = (node.premise for node in nodes.values() if node.kind == FINDING)
        self.soft = any(test.margin for premise in findings for test in tests_in(premise))
        self.links: list[Link] = []
        drawn: set[object] = set()
        for each in dict.fromkeys((network, *earlier)):
            for node in each.nodes:
                checkpoint()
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
        self.ends = np.array([link.ends for link in self.links]).reshape(-1, 4)
        self.lines = np.fromiter(starmap(QLineF, self.ends.tolist()), object, len(self.links))
        self._route()
        corners = [(b.rect.left(), b.rect.top(), b.port.x() + 3, b.rect.bottom()) for b in self.box_list]
        self.rects = np.array(corners).reshape(-1, 4)  # left, top, right and bottom, with a finding's port
        place = {box: index for index, box in enumerate(self.box_list)}
        pairs = [(place[link.source], place[link.target]) for link in self.links]
        self._link_boxes = np.array(pairs, np.intp).reshape(-1, 2)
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
            checkpoint()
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
            checkpoint()
            step = min(4.5, box.rect.height() * 0.55 / len(links))
            for rank, link in enumerate(sorted(links, key=lambda link: link.source.outlet[1])):
                link.entry = (rank - (len(links) - 1) / 2) * step

    def _route(self) -> None:
        """A link that would pass behind a node, and so seem to enter it, turns earlier or later if that clears it."""
        inner = [box for box in self.boxes.values() if box.node.kind != FINDING]
        if not inner or not 0 < len(self.links) <= _MOST_ROUTED:
            return
        left, top, right, bottom = np.array([box.rect.adjusted(-6, -4, 6, 4).getCoords() for box in inner]).T
        foreign = np.array(
            [[box is not link.source and box is not link.target for box in inner] for link in self.links]
        )
        hidden = []
        for bend in _BENDS:
            checkpoint()
            points = _curves(self.ends, np.tile(bend, (len(self.links), 1)), np.linspace(0, 1, 40)[:, None])
            x, y = points[..., :1], points[..., 1:]
            behind = np.any((x > left) & (x < right) & (y > top) & (y < bottom), axis=1)
            hidden.append((behind & foreign).sum(axis=1))
        for link, best in zip(self.links, np.argmin(hidden, axis=0).tolist(), strict=True):
            link.bend = _BENDS[best]

    @cached_property
    def bounds(self) -> QRectF:
        if not self.boxes:
            return QRectF(0, 0, 700, 400)
        return QRectF(QPointF(*self.rects[:, :2].min(axis=0)), QPointF(*self.rects[:, 2:].max(axis=0)))

    @cached_property
    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """The top and the bottom of each link."""
        return np.minimum(self.ends[:, 1], self.ends[:, 3]), np.maximum(self.ends[:, 1], self.ends[:, 3])

    @cached_property
    def lots(self) -> np.ndarray:
        """A fixed number from 0 to 1 for each link, so that thinning keeps the same links from frame to frame."""
        return np.random.default_rng(0).random(len(self.links))

    @cached_property
    def curves(self) -> np.ndarray:
        return _curves(self.ends, np.array([link.bend for link in self.links]).reshape(-1, 2))

    @cached_property
    def _curve_axes(self) -> np.ndarray:
        """2 × steps × links."""
        return np.ascontiguousarray(self.curves.T)

    def links_among(self, keys: Collection[str]) -> np.ndarray:
        """Per link, whether both its ends are among `keys`."""
        return np.asarray(np.array([key in keys for key in self.boxes], bool)[self._link_boxes].all(axis=1))

    def lineage(self, lower: Node, upper: Node) -> set[str]:
        """The keys of `lower` and all that it depends on, and of `upper` and all that it feeds."""
        below, above = {lower}, {upper}
        for node in reversed(self.network.nodes[: lower.index + 1]):
            if node in below:
                below.update(node.sources)
        for node in self.network.nodes[upper.index :]:
            if node in above:
                above.update(self.network.users[node])
        return {node.key for node in below | above}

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

    def label_places(self, wanted: tuple[int, ...], scale: float, width: float) -> dict[Link, QPointF]:
        """A place on each wanted link where its label overlaps nothing. A link with no room gets none."""
        if (wanted, scale, width) not in self._labels:
            cell, half = 4 * scale, np.array([width, LABEL[1]]) * scale / 2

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
            self._labels = {**dict(list(self._labels.items())[-4:]), (wanted, scale, width): found}
        return self._labels[wanted, scale, width]

    def _clear_first(self, index: int, half: np.ndarray) -> np.ndarray:
        """Points on a link, those first that the fewest other links pass through."""
        points = self.curves[index, list(_LABEL_STEPS)]
        points = points[points[:, 0] - half[0] > self.ends[index, 0] + 3]
        if len(self.links) > 150:
            return np.asarray(points)
        reach = half + np.array([abs(self.ends[index, 2] - self.ends[index, 0]) / 60, 3])
        xs, ys = self._curve_axes
        near = (np.abs(xs - points[:, :1, None]) < reach[0]) & (np.abs(ys - points[:, 1:, None]) < reach[1])
        crossed = near.any(axis=1).sum(axis=1)
        return np.asarray(points[np.argsort(crossed, kind="stable")])
