"""The geometry of rule pictures."""

from itertools import combinations

import pytest
from PySide6.QtCore import QPointF

from model.catalogue import samples
from model.rapture.engine import Engine
from model.rapture.network import FINDING
from model.rules.parser import parse_rules
from model.samples import sample_rules
from views.rules.diagram import Diagram
from views.rules.layout import arrange, extend, squeeze

pytestmark = pytest.mark.usefixtures("qapp")
CLINIC = """if fever and rash then measles cf 0.7
if temperature > 38.5 and (cough or "sore throat") then flu cf 0.6
if season = summer then flu cf -0.3
if sneezing then cold cf 0.5
if fever then feverish cf 0.4
if feverish and cough then flu cf 0.3
"""


@pytest.mark.parametrize("name", ["zoo", "promoters", "splice"])
@pytest.mark.parametrize("width", [1, 0.5])
def test_no_nodes_overlap(name: str, width: float) -> None:
    network = Engine.of(sample_rules(name, softened=samples()[name].parts[0].soften)).network
    places = arrange(network)
    boxes = Diagram(network, places, squeeze=squeeze(places, network, width)).box_list
    assert not [(a.node.label, b.node.label) for a, b in combinations(boxes, 2) if a.rect.intersects(b.rect)]


def test_no_link_passes_behind_a_node() -> None:
    network = Engine.of(parse_rules(CLINIC)).network
    diagram = Diagram(network, arrange(network))
    for link, points in zip(diagram.links, diagram.curves.tolist(), strict=True):
        others = [box for box in diagram.box_list if box.node.kind != FINDING and box not in (link.source, link.target)]
        assert not [box.node.label for box in others for point in points if box.rect.contains(QPointF(*point))]


def test_new_nodes_leave_the_others_in_place() -> None:
    places = arrange(Engine.of(parse_rules(CLINIC)).network)
    grown = Engine.of(parse_rules(CLINIC + "if itchy and not fever then cold cf 0.2")).network
    extended = extend(places, grown)
    assert places.items() <= extended.items()
    assert len({place[:2] for place in extended.values()}) == len(grown.nodes)
