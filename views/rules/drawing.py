"""From a history of rule networks to pictures in which nothing jumps."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from threading import Lock
from time import perf_counter

from model.arrays import Floats
from model.project.study import Place
from model.rapture.engine import Engine
from model.rapture.network import FINDING, TERM, Network, Node
from views.rules.diagram import Diagram
from views.rules.layout import Places, arrange, extend, squeeze, width_of
from views.rules.picture import SECONDS, Marks, RulePicture
from views.selection import Item


def fit_in(places: Places, network: Network, earlier: Iterable[Network]) -> Places:
    """Nodes keep their places, unless new hidden terms need layers for which there is no room."""
    extended = extend(places, network)
    terms = {node for node in network.nodes if node.kind == TERM and node.key not in places and network.users[node]}
    cramped = any(
        extended[node.key].x - extended[source.key].x < (width_of(node) + width_of(source)) / 2 + 30
        for node in network.nodes
        for source in node.sources
        if source.kind != FINDING and terms & {node, source}
    )
    return reduce(extend, earlier, arrange(network)) if cramped else extended


def still_picture(engine: Engine, expert: Network | None = None, marks: Marks | None = None) -> RulePicture:
    """A network on its own, or set against the expert's."""
    if expert is not None and len(expert.base):
        places = fit_in(arrange(expert), engine.network, [expert])
    else:
        places = arrange(engine.network) if expert is None else extend(arrange(engine.network), expert)
    added = engine.network.base.by_id.keys() - expert.base.by_id.keys() if expert else set()
    diagram = Diagram(engine.network, places, [expert] if expert else [])
    return RulePicture(diagram, engine.cf, replace(marks or Marks(), added=added))


def shown_nodes(network: Network, focus: str, collapsed: Collection[str]) -> set[Node] | None:
    """What the `focus` node, or any conclusion, depends on, short of collapsed terms. None for all."""
    if focus not in network.by_key and not any(key in network.by_key for key in collapsed):
        return None
    tops = (
        [network.by_key[focus]]
        if focus in network.by_key
        else [n for n in network.nodes if not network.users[n] or n in network.outputs]
    )
    shown = set(tops)
    for node in reversed(network.nodes):
        if node in shown and (node.key not in collapsed or node.key == focus):
            shown.update(node.sources)
    return shown


@dataclass(frozen=True, eq=False)
class Layout:
    """All of a picture that outlasts a change of CF, of case or of selection."""

    diagram: Diagram
    added: Collection[str]
    changed_at: Mapping[str, float]
    fading: bool  # whether it holds links that a later one will drop

    @property
    def stale(self) -> bool:
        """Whether those links have faded."""
        return self.fading and perf_counter() > max(self.changed_at.values(), default=0) + SECONDS

    def picture(self, cf: Floats, marks: Marks, selected: Item | None = None) -> RulePicture:
        return RulePicture(self.diagram, cf, replace(marks, added=self.added, changed_at=self.changed_at), selected)


class Drawing:
    """Remembers one study's layout, and when its links came and went. Any thread may ask it for the next."""

    def __init__(self) -> None:
        self.places: Places = {}
        self._laid_out: tuple[object, ...] = ()
        self._pinned: Mapping[str, Place] = {}
        self._network: Network | None = None
        self._leaving: list[tuple[Network, float]] = []  # networks whose lost links are still fading
        self._changed_at: dict[str, float] = {}
        self._untidy, self._turn = False, Lock()
        self._finished: Network | None = None

    def tidy(self) -> None:
        self._untidy = True

    def finish(self, network: Network) -> None:
        """Tidy a network that has grown from no rules, once. It has no layout that the user knows."""
        self._untidy |= network is not self._finished
        self._finished = network

    def _place(self, network: Network, expert: Network, pinned: Mapping[str, Place]) -> None:
        """Lay out afresh when the expert's own nodes change. What training adds is fitted in."""
        if self._untidy:
            self._untidy, self._laid_out = False, ()
        nodes = (frozenset(expert.by_key), bool(pinned))
        if pinned is not self._pinned and pinned:
            self.places = {**self.places, **pinned}
        elif nodes != self._laid_out and not pinned:
            grown = len(network.nodes) > 1.5 * len(expert.nodes) or (not self._laid_out and self.places)
            self.places = arrange(network if grown else expert)
        self._laid_out, self._pinned = nodes, pinned
        earlier = (expert, *(each for each, _ in self._leaving))
        if not (pinned or network.by_key.keys() <= self.places.keys()):
            self.places = fit_in(self.places, network, earlier)
        for each in (network, *earlier):
            if not each.by_key.keys() <= self.places.keys():
                self.places = extend(self.places, each)

    def _note_changes(self, network: Network) -> None:
        now = perf_counter()
        self._leaving = [(each, since) for each, since in self._leaving[-3:] if now - since < SECONDS]
        if self._network is not None and self._network is not network:
            changed = self._network.base.by_id.keys() ^ network.base.by_id.keys()
            self._changed_at = {id_: at for id_, at in self._changed_at.items() if now - at < SECONDS} | dict.fromkeys(
                changed, now
            )
            if not changed <= network.base.by_id.keys():
                self._leaving.append((self._network, now))
        self._network = network

    def lay_out(
        self,
        network: Network,
        expert: Network,
        pinned: Mapping[str, Place],
        focus: str = "",
        collapsed: Collection[str] = (),
        width: float = 1.0,
    ) -> Layout:
        """`width` is the share of its usual width that the picture should take."""
        with self._turn:
            self._note_changes(network)
            self._place(network, expert, pinned)
            earlier, changed_at, places = (expert, *(each for each, _ in self._leaving)), self._changed_at, self.places
        shown = shown_nodes(network, focus, collapsed)
        places = places if shown is None or (pinned and not focus) else arrange(network, shown)
        keys = None if shown is None else {node.key for node in shown}
        diagram = Diagram(network, places, earlier, keys, squeeze(places, network, width))
        added = network.base.by_id.keys() - expert.base.by_id.keys()
        return Layout(diagram, added, changed_at, fading=len(earlier) > 1)
