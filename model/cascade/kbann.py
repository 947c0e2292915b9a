"""KBANN (Towell, 1991): rules compiled into a sigmoid network, fully connected, and trained by backpropagation.

The network is held as a cascade in which most weights between distant layers stay at zero. Logical rules are
softened first: the sigmoid for an AND of a dozen premises is too flat to learn through.
"""

from dataclasses import replace
from math import copysign, log10

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..compiled import kernel
from ..errors import InputError
from ..events import Event, Kind
from ..rapture.classes import check_classes
from ..rapture.engine import Engine
from ..rapture.findings import findings_matrix
from ..rapture.network import FINDING, GATE, NOT, Network, Node
from ..rules.soften import soften
from .inputs import fitted_input, inputs_for
from .network import Cascade, Unit
from .trainer import CascadeState, CascadeTrainer, Phase

OMEGA = 4.0  # the weight of a certain rule
NOISE = 0.02  # the size of the links that the rules do not ask for
RATE = 0.05
MOST_EPOCHS = 300
CLOSE = 0.01  # the mean squared error at which, with every case right, training stops
MOST_UNITS = 500


def _links(node: Node, network: Network) -> tuple[list[float], float]:
    """The weights from a node's sources, read as 0 or 1, and its bias."""
    if node.kind == GATE:
        return [OMEGA] * len(node.sources), -OMEGA * (node.k - 0.5)
    if node.kind == NOT:
        return [-OMEGA], OMEGA / 2
    # Evidence adds up as −log(1 − cf), so rules that together give 0.9 weigh as much as one certain rule.
    cfs = [float(network.cf[rule]) for rule in node.rules]
    return [copysign(OMEGA * log10(1 - min(abs(cf), 0.9)), cf) for cf in cfs], -OMEGA / 2 * bool(node.rules)


@kernel(fast=True)
def _backpropagation_epoch(
    weights: Floats, linked: Mask, first: int, cases: Floats, truth: Ints, order: Ints, rate: float
) -> None:
    """Case by case, in place, on the cross-entropy. `weights` has a row for each unit, and then for each output."""
    units = weights.shape[1] - first
    value, delta = np.ones(weights.shape[1], np.float32), np.zeros(len(weights), np.float32)
    for case in order:
        value[1:first] = cases[case]
        for row in range(len(weights)):
            net = np.float32(0)
            for source in range(first + min(row, units)):
                net += weights[row, source] * value[source]
            active = 1 / (1 + np.exp(-max(float(net), -30.0)))
            if row < units:
                value[first + row], delta[row] = active - 0.5, 0
            else:
                delta[row] = (truth[case] == row - units) - active
        for row in range(len(weights) - 1, -1, -1):
            if row < units:
                delta[row] *= 0.25 - value[first + row] ** 2
            for unit in range(min(row, units)):
                delta[unit] += delta[row] * weights[row, first + unit]
            for source in range(first + min(row, units)):
                weights[row, source] += rate * delta[row] * value[source] * linked[row, source]


def _with_weights(cascade: Cascade, weights: Floats) -> Cascade:
    units = tuple(
        replace(unit, weights=weights[i : i + 1, : unit.first].copy()) for i, unit in enumerate(cascade.units)
    )
    return replace(cascade, units=units, weights=weights[len(units) :].copy())


class KbannTrainer(CascadeTrainer):
    def start(self, name: str = "") -> CascadeState:
        assert self.settings.rules is not None
        check_classes(self.settings.rules, self.table)
        network = Engine.of(soften(self.settings.rules), self.table).network
        findings_matrix(network, self.table)  # refuses rules that do not fit the cases
        known = {each.key: each for each in inputs_for(self.table)}
        known |= {node.key: fitted_input(node.premise, self.table) for node in network.findings if node.premise}
        inputs, first = tuple(known.values()), 1 + len(known)
        hidden = [node for node in network.nodes if node.kind != FINDING and network.users[node]]
        if len(hidden) > MOST_UNITS:
            raise InputError(f"KBANN takes at most {MOST_UNITS} terms and gates.")
        place = {key: index for index, key in enumerate([*known, *(node.key for node in hidden)], start=1)}
        means = np.array([0, *(each.mean for each in inputs), *[0.5] * len(hidden)])
        layer: dict[Node, int] = {}
        for node in network.nodes:
            layer[node] = 1 + max((layer[source] for source in node.sources), default=-1)
        layers = np.array([-1, *[0] * len(inputs), *(layer[node] for node in hidden)])
        weights = np.zeros((len(hidden) + len(network.outputs), len(layers)))
        for index, (row, node) in enumerate(zip(weights, [*hidden, *network.outputs], strict=True)):
            below = (layers == layer[node] - 1) & (np.arange(len(layers)) < first + index)
            row[:] = self._rng(0, index).uniform(-NOISE, NOISE, len(row)) * below
            links, row[0] = _links(node, network)
            for source, weight in zip(node.sources, links, strict=True):
                row[place.get(source.key, 0)] += weight
                row[0] += weight * means[place.get(source.key, 0)]
        if (default := network.wiring.default) >= 0:  # The class without rules is whatever the others are not.
            weights[len(hidden) + default] = -weights[len(hidden) :].sum(axis=0) / max(len(network.outputs) - 1, 1)
        units = tuple(Unit(np.empty((1, first + i)), name=node.label) for i, node in enumerate(hidden))
        blank = Cascade(
            inputs, network.classes, weights, units, self.table.labels.name, None, name, named=self.table.named
        )
        return self.resume(_with_weights(replace(blank, seen=self.settings.rules_seen), weights.astype(np.float32)))

    def _first_phase(self, cascade: Cascade, epoch: int) -> CascadeState:
        if cascade.scale or any(unit.source for unit in cascade.units):
            raise InputError("Backpropagation trains only a network that was compiled from rules.")
        event = Event(Kind.PHASE, "Backpropagation: every weight trains, case by case.")
        return self.resume(cascade, epoch)._replace(phase=Phase.BACKPROP, events=(event,), began=epoch)

    def step(self, state: CascadeState) -> CascadeState:
        if state.phase != Phase.BACKPROP:
            return super().step(state)
        if state.accuracy == 1 and state.error < CLOSE:
            return self._stopped(state, "the task is learned")
        if state.epoch - state.began >= MOST_EPOCHS:
            return self._stopped(state, f"the limit of {MOST_EPOCHS} epochs is reached")
        cascade, first = state.shape, 1 + len(state.shape.inputs)
        width = cascade.weights.shape[1]
        weights = np.vstack(
            [*(np.pad(unit.weights, ((0, 0), (0, width - unit.first))) for unit in cascade.units), cascade.weights]
        )
        linked = (weights != 0) | (np.arange(width) == 0)
        cases = np.ascontiguousarray(self._gauge.activations.of(cascade)[1:first].T)
        _backpropagation_epoch(
            weights,
            linked,
            first,
            cases,
            self._gauge.truth(cascade),
            self._rng(state.epoch).permutation(len(cases)),
            RATE,
        )
        return self.resume(_with_weights(cascade, weights), state.epoch + 1)._replace(
            phase=Phase.BACKPROP, began=state.began
        )
