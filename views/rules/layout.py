"""Where the nodes of a rule network go: in layers, with few crossings, and staying put as it changes."""

from bisect import insort
from collections.abc import Collection, Mapping
from functools import partial
from statistics import fmean

import numpy as np

from model.progress import checkpoint
from model.project.study import Place
from model.rapture.network import FINDING, TERM, Network, Node

SLOT = 10.0  # Findings stand on slots. Even slots are the front row, and odd ones stand behind it.
SLOTS = 54  # that fit on a small screen
WIDTH = 990.0
BEHIND = 1.0
MOST_DODGED = 60  # links; among more, no place is clear
_NUDGES = np.array([way * step for step in (8, 16, 24, 34, 46) for way in (-1, 1)])
Places = dict[str, Place]


def width_of(node: Node) -> float:
    """Enough for the label in a wide typeface."""
    if node.kind == TERM:
        return min(len(node.label), 26) * 7.6 + 22
    return min(len(node.label), 30) * 7.0 + 12 if node.kind == FINDING else 40.0


def _room(node: Node, network: Network) -> float:
    """The height that an inner node needs."""
    return 34.0 if node in network.outputs else 30.0 if node.kind == TERM else 24.0


def _layers(nodes: list[Node], network: Network) -> list[list[Node]]:
    depth: dict[Node, int] = {}
    for node in nodes:
        checkpoint()
        depth[node] = (
            0 if node.kind == FINDING else 1 + max((depth.get(source, 0) for source in node.sources), default=0)
        )
    last = max([1, *depth.values()])
    layers: list[list[Node]] = [[] for _ in range(last + 1)]
    written = {node: index for index, node in enumerate([*network.outputs, *network.by_key.values()][::-1])}
    for node in sorted(nodes, key=lambda node: -written[node]):
        layers[last if node in network.outputs and not network.users[node] else depth[node]].append(node)
    return layers


def _spread(layer: list[Node], y: dict[Node, float]) -> None:
    y.update({node: (index + 0.5) / len(layer) for index, node in enumerate(layer)})


def _crossings(links: list[tuple[Node, Node]], y: dict[Node, float]) -> int:
    """Pairs of links whose ends are in opposite order."""
    ends = np.array([(y[source], y[target]) for source, target in links[:600]]).reshape(-1, 2)
    return int(((ends[:, None, 0] < ends[:, 0]) & (ends[:, None, 1] > ends[:, 1])).sum())


def _order(layers: list[list[Node]], network: Network) -> dict[Node, float]:
    """Sweep back and forth, sorting each layer by its neighbours' mean height. The best sweep is kept."""
    y: dict[Node, float] = {}
    for layer in layers:
        _spread(layer, y)
    links = [(source, node) for node in y for source in node.sources if source in y]
    best, fewest = y, None
    for sweep in range(9 if len(links) < 2000 else 3):
        backwards = sweep % 2 == 0
        for layer in layers[-2::-1] if backwards else layers[1:]:
            checkpoint()
            near = {
                n: [y[m] for m in (network.users[n] if backwards else n.sources) if m in y] or [y[n]] for n in layer
            }
            layer.sort(key={node: fmean(heights) for node, heights in near.items()}.__getitem__)
            _spread(layer, y)
        if backwards and (fewest is None or _crossings(links, y) < fewest):
            best, fewest = dict(y), _crossings(links, y)
    return best


def _apart(wanted: list[float], gaps: list[float], height: float) -> list[float]:
    """Heights near those wanted, in the same order, at least their gaps apart, and within `height` if they fit."""
    offsets = np.cumsum(gaps) - gaps[0]
    free = np.array(wanted) - offsets
    middle = (np.maximum.accumulate(free) + np.minimum.accumulate(free[::-1])[::-1]) / 2
    slack = height - offsets[-1]
    return list(np.clip(middle, min(0, slack / 2), max(slack, slack / 2)) + offsets)


def arrange(network: Network, shown: Collection[Node] | None = None) -> Places:
    """A fresh layout of the nodes that are `shown`, or of all."""
    nodes = [node for node in network.nodes if shown is None or node in shown]
    layers = _layers([node for node in nodes if not _is_stub(node, network)], network)
    order = _order(layers, network)
    for layer in layers:
        layer.sort(key=lambda node: order[node])
    findings, inner = layers[0], [layer for layer in layers[1:] if layer]
    tallest = max((sum(_room(node, network) for node in layer) for layer in inner), default=0)
    # Small networks leave gaps for the findings that training will add.
    slots = int(
        max(
            min(max(3.2 * len(findings), 4 * len(network.outputs), 24, 5 * min(len(findings), 7)), SLOTS - 6),
            len(findings),
            tallest / SLOT - 3,
        )
    )
    step = 2 if 2 * len(findings) <= SLOTS else 1
    slots = max(slots, step * len(findings)) if step == 2 else len(findings)
    taken = step * np.linspace(0, (slots - 1) // step, len(findings)).round() if len(findings) > 1 else [slots // 4 * 2]
    places = {node.key: Place(0, slot * SLOT, slot % 2 * BEHIND) for node, slot in zip(findings, taken, strict=False)}
    widths = [max(map(width_of, layer)) for layer in inner]
    labels = max(map(width_of, findings), default=150) * (3 - step)
    across = max(WIDTH * slots / SLOTS, 720 if step == 2 else WIDTH) - labels - sum(widths)
    shares = np.array([1.6, *[1.0] * len(inner)][: len(inner)])
    x, height = 0.0, (slots - 1) * SLOT
    for layer, width, gap in zip(inner, widths, np.maximum(across * shares / max(shares.sum(), 1), 62), strict=True):
        x += gap + width / 2
        wanted = [
            fmean(near)
            if (near := [places[s.key].y for s in node.sources if s.key in places])
            else order[node] * height
            for node in layer
        ]
        if layer is inner[-1] and len(layer) > 2:
            wanted = [(y + order[node] * height) / 2 for y, node in zip(wanted, layer, strict=True)]
        ranked = sorted(range(len(layer)), key=wanted.__getitem__)
        rooms = [_room(layer[i], network) * (1.3 if len(layer) < 9 else 1) for i in ranked]
        for index, y in zip(ranked, _apart([wanted[i] for i in ranked], rooms, height), strict=True):
            checkpoint()
            places[layer[index].key] = Place(float(x), float(y))
        x += width / 2
    _dodge(places, inner, network)
    stubs = {node: network.users[node][0] for node in nodes if _is_stub(node, network)}
    return places | {node.key: _beside(places[user.key], user) for node, user in stubs.items()}


def _dodge(places: Places, layers: list[list[Node]], network: Network) -> None:
    """Move gates and terms off the links that only pass by, which would seem to enter them."""
    inner = [node for layer in layers for node in layer]
    links = [(source, node) for node in inner for source in node.sources if source.key in places]
    if not links or len(links) > MOST_DODGED:
        return
    index = {key: number for number, key in enumerate(places)}
    x, y = np.array([place[:2] for place in places.values()], float).T
    starts, ends = np.array([(index[source.key], index[node.key]) for source, node in links]).T
    boxes, half = np.array([index[node.key] for node in inner]), np.zeros(len(x))
    half[boxes] = [width_of(node) / 2 for node in inner]
    left, right = (x + half)[starts, None, None], (x - half)[ends, None, None]
    along = (x[boxes, None] + half[boxes, None] * np.array([-1, 0, 1]) - left) / (right - left)  # links × boxes × 3
    passing, rise = (
        (along[..., 1] > 0) & (along[..., 1] < 1),
        np.clip(along, 0, 1) ** 2 * (3 - 2 * np.clip(along, 0, 1)),
    )

    def collisions(moved: int, height: float) -> int:
        trial = np.where(np.arange(len(y)) == moved, height, y)
        gaps = trial[starts, None, None] + (trial[ends] - trial[starts])[:, None, None] * rise - trial[boxes, None]
        return int((passing & (gaps.min(axis=2) < 15) & (gaps.max(axis=2) > -15)).sum())

    for layer in layers:
        for node in (each for each in layer if each not in network.outputs):
            checkpoint()
            moved, others = index[node.key], y[[index[other.key] for other in layer if other is not node]]
            free = [h for h in (y[moved] + _NUDGES).tolist() if 0 <= h <= y.max() and (np.abs(others - h) >= 28).all()]
            y[moved] = min([float(y[moved]), *free], key=partial(collisions, moved))
            places[node.key] = Place(places[node.key].x, float(y[moved]))


def squeeze(places: Mapping[str, Place], network: Network, wanted: float) -> float:
    """The factor, as near to `wanted` as can be, by which the layers may move together without touching."""
    if wanted >= 1:
        return 1
    needs = [
        (60 + width_of(node) / 2 + (source.kind != FINDING) * width_of(source) / 2) / across
        for node in network.nodes
        for source in node.sources
        if node.key in places and source.key in places and (across := places[node.key].x - places[source.key].x) > 0
    ]
    return min(max([wanted, *needs]), 1)


def _is_stub(node: Node, network: Network) -> bool:
    """A lone `always` stands beside its class, where its link need cross no layer."""
    return node.premise is None and len(network.users[node]) == 1 and len(network.nodes) > 12


def _beside(place: Place, node: Node) -> Place:
    return Place(place.x - width_of(node) / 2 - 80, place.y + 44)


def extend(places: Mapping[str, Place], network: Network) -> Places:
    """`places`, unmoved, with a free place for each node that has none."""
    result = dict(places)
    new = [node for node in network.nodes if node.key not in places]
    taken = {round(place.y / SLOT) for key, place in places.items() if key.startswith("finding") and abs(place.x) < 60}
    columns: dict[float, list[float]] = {}
    for key, place in places.items():
        if not key.startswith("finding"):
            insort(columns.setdefault(place.x, []), place.y)
    height = max((place.y for place in places.values()), default=0)
    for node in reversed(new):  # A node goes near those that it feeds.
        checkpoint()
        users = [result[user.key] for user in network.users[node] if user.key in result]
        near = users[:1] or [result[source.key] for source in node.sources if source.key in result]
        wanted = fmean(place.y for place in near) if near else height / 2
        if _is_stub(node, network) and users:
            result[node.key] = _beside(users[0], network.users[node][0])
        elif node.kind == FINDING:
            slot = _free_slot(taken, wanted, height)
            taken.add(slot)
            result[node.key] = Place(0, slot * SLOT, slot % 2 * BEHIND)
        else:
            x = _column_for(node, users, result, columns)
            beside = [y for other, ys in columns.items() if abs(other - x) < 90 for y in ys]
            result[node.key] = Place(x, _free_height(beside, wanted, 32))
            columns.setdefault(x, []).append(result[node.key].y)
    return result


def _free_slot(taken: set[int], wanted: float, height: float) -> int:
    """The front row within the picture first, then the row behind, and only then further down."""
    last = max(round(height / SLOT), *taken, 0)
    free = [slot for slot in range(max(last + 3, SLOTS)) if slot not in taken]
    return min(free, key=lambda slot: (slot > max(last, SLOTS - 1), slot % 2, slot > last, abs(slot * SLOT - wanted)))


def _column_for(node: Node, users: list[Place], places: Places, columns: Mapping[float, list[float]]) -> float:
    left = max((places[source.key].x for source in node.sources if source.key in places), default=0.0)
    if not users:
        return max([left + 170, *columns])
    right = min(place.x for place in users)
    between = [x for x in columns if left + 60 < x < right - 60]
    return min(between) if between else (left + right - 60) / 2


def _free_height(taken: list[float], wanted: float, room: float) -> float:
    trials = [wanted, *(y + way * room for y in taken for way in (-1, 1))]
    free = [y for y in trials if all(abs(y - other) >= room - 1e-6 for other in taken)]
    return min(free, key=lambda y: abs(y - wanted) + 3 * max(-y, 0))
