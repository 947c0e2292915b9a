"""Where the arrow keys lead in a rule network."""

from views.rules.diagram import Box, Diagram, Link
from views.selection import Item


def walk(diagram: Diagram, links: list[Link], item: Item | None, dx: int, dy: int) -> Item | None:
    """Left and right follow `links`. Up and down go along a layer, or along the links into a node."""
    if item and item.kind == "rule" and (link := diagram.by_rule.get(item.key)):
        if dx:
            return _node(link.source if dx < 0 else link.target)
        beside = sorted((each for each in links if each.target is link.target), key=lambda each: each.entry)
        return _along(beside[(beside.index(link) + dy) % len(beside)], dx) if link in beside else None
    box = diagram.boxes.get(item.key) if item else None
    if box is None:
        return _node(min(diagram.box_list, key=lambda each: (not each.is_class, each.port.y()), default=None))
    if dx:
        joined = [each for each in links if (each.target if dx < 0 else each.source) is box]
        return _along(min(joined, key=lambda each: each.entry), dx) if joined else None
    x, y = diagram.places[box.node.key].x, box.port.y()

    def distance(other: Box) -> float:
        return abs(other.port.y() - y) + 20 * abs(diagram.places[other.node.key].x - x)

    return _node(min((each for each in diagram.box_list if (each.port.y() - y) * dy > 0), key=distance, default=None))


def _node(box: Box | None) -> Item | None:
    return Item("node", box.node.key) if box else None


def _along(link: Link, dx: int) -> Item | None:
    """A link into a gate is no rule, so the walk goes on to its end."""
    return Item("rule", link.rule.id) if link.rule else _node(link.source if dx < 0 else link.target)
