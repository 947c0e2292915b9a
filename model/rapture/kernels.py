"""The certainty-factor algebra and CFBP, compiled.

The passes work on `lanes` cases at once: one for case-by-case training, a block for scoring. Arrays are
nodes (or links) × lanes. They stay in one file because the compiler's cache only notices changes to the caller's file.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..compiled import kernel
from ..scoring import UNDECIDED
from .network import GATE, NOT, TERM, Wiring

TIE = 1e-9
BLOCK = 256
LIMIT = 0.99  # Training stops short of ±1, where a rule would silence all others of its sign.


class Pass(NamedTuple):
    """What a forward pass leaves for the backward pass."""

    value: Floats
    doubt_for: Floats  # Π(1 − e) over positive evidence, or 1 − MB
    doubt_against: Floats  # Π(1 + e) over negative evidence, or 1 + MD
    before: Floats  # per link, that product over the earlier links of its sign
    delta: Floats
    crisp: Mask  # per node: a finding that is 0 or 1 in every lane, and wants no δ
    pull: Floats  # of the term at hand, for and against: δ times its whole product


@kernel(inline=True)
def _new_pass(net: Wiring, lanes: int) -> Pass:
    """Left unfilled, because scoring never touches `before`, which is the largest by far."""
    shape = (len(net.kinds), lanes)
    before, crisp = np.empty((len(net.sources), lanes)), np.zeros(len(net.kinds), np.bool_)
    return Pass(np.empty(shape), np.empty(shape), np.empty(shape), before, np.empty(shape), crisp, np.empty((2, lanes)))


@kernel(inline=True)
def _divisible(crisp: bool, weight: float, lanes: int) -> bool:
    """Whether a link's own factor is one number above 0, which can be divided out of the product afterwards."""
    return (lanes > 1) & crisp & (abs(weight) < 0.999)


@kernel(inline=True)
def _clear(delta: Floats, first: int) -> None:
    """From the node `first` on. A plain loop is several times as fast as assigning to a slice."""
    flat = delta[first:].reshape(-1)
    for index in range(len(flat)):
        flat[index] = 0.0


@kernel(inline=True)
def evidence(cf: float, premise: float, threshold: float) -> float:
    return cf * premise if premise > threshold else 0.0


@kernel(inline=True)
def combine(doubt_for: float, doubt_against: float, emycin: bool) -> float:
    """MB + MD, which the textbook form divides by 1 − min(MB, −MD)."""
    total = doubt_against - doubt_for
    return total / max(doubt_for, doubt_against, 1e-300) if emycin else total


@kernel(inline=True)
def combine_slopes(doubt_for: float, doubt_against: float, emycin: bool) -> tuple[float, float]:
    """The slopes of `combine` along MB and MD."""
    if not emycin:
        return 1.0, 1.0
    larger = max(doubt_for, doubt_against)
    if larger == 0:
        return 0.0, 0.0
    return doubt_against / larger / larger, doubt_for / larger / larger


@kernel(inline=True)
def _plainly(value: float) -> float:
    """Unchanged. A bare least or greatest would compile to a masked store, which is slow on some processors."""
    return min(max(value, -1e9), 1e9)


@kernel(inline=True)
def _gate(net: Wiring, node: int, value: Floats, lanes: int) -> None:
    """The k-th greatest input."""
    start, end, k = net.starts[node], net.starts[node + 1], net.ks[node]
    for lane in range(lanes):
        value[node, lane] = 1.0 if k == end - start else -1.0
    for link in range(start, end):
        source = net.sources[link]
        if k == end - start:
            for lane in range(lanes):
                value[node, lane] = _plainly(min(value[node, lane], value[source, lane]))
        elif k == 1:
            for lane in range(lanes):
                value[node, lane] = _plainly(max(value[node, lane], value[source, lane]))
        else:
            for lane in range(lanes):
                if value[source, lane] > value[node, lane]:
                    at_least = 0
                    for other in range(start, end):
                        at_least += value[net.sources[other], lane] >= value[source, lane]
                    if at_least >= k:
                        value[node, lane] = value[source, lane]


@kernel(inline=True)
def _inner(net: Wiring) -> Ints:
    return np.arange(net.findings, len(net.kinds)).astype(np.uint32)


@kernel(inline=True)
def _forward(net: Wiring, cf: Floats, work: Pass, lanes: int, training: bool, nodes: Ints) -> None:
    value, doubt_for, doubt_against, before, _, crisp, _ = work
    for place in range(len(nodes)):
        node = nodes[place]
        if net.kinds[node] == GATE:
            _gate(net, node, value, lanes)
        elif net.kinds[node] == NOT:
            source = net.sources[net.starts[node]]
            for lane in range(lanes):
                value[node, lane] = 1 - max(value[source, lane], 0.0)
        else:
            for lane in range(lanes):
                doubt_for[node, lane] = doubt_against[node, lane] = 1.0
            for link in range(net.starts[node], net.starts[node + 1] if lanes > 1 else 0):
                source, weight = net.sources[link], cf[net.rules[link]]
                if _divisible(crisp[source], weight, lanes):  # These come first, so that every `before` has them.
                    doubt = doubt_for if weight >= 0 else doubt_against
                    for lane in range(lanes):
                        doubt[node, lane] *= 1 - abs(weight) * value[source, lane]
            for link in range(net.starts[node], net.starts[node + 1]):
                source, weight = net.sources[link], cf[net.rules[link]]
                if not _divisible(crisp[source], weight, lanes):
                    doubt = doubt_for if weight >= 0 else doubt_against
                    for lane in range(lanes):
                        if training:
                            before[link, lane] = doubt[node, lane]
                        doubt[node, lane] *= 1 - evidence(abs(weight), value[source, lane], net.threshold)
            for lane in range(lanes):
                value[node, lane] = combine(doubt_for[node, lane], doubt_against[node, lane], net.emycin)


@kernel(inline=True)
def _reaching(net: Wiring) -> Ints:
    """The nodes through which error can reach a rule: the terms, and whatever rests on one."""
    return above(net, net.kinds == TERM)


@kernel()
def above(net: Wiring, marked: Mask) -> Ints:
    """The `marked` nodes, and all that they feed. Marks those too."""
    for node in range(net.findings, len(net.kinds)):
        for link in range(net.starts[node], net.starts[node + 1]):
            marked[node] |= marked[net.sources[link]]
    return np.flatnonzero(marked).astype(np.uint32)


@kernel(inline=True)
def _backward(net: Wiring, cf: Floats, work: Pass, lanes: int, slope: Floats, nodes: Ints) -> None:
    """Equations 1 and 3: from δ at the classes, add to each rule's `slope`, and pass δ on from each of `nodes`."""
    value, after_for, after_against, before, delta, crisp, pull = work
    for place in range(len(nodes) - 1, -1, -1):
        node = nodes[place]
        start, end = np.int64(net.starts[node]), np.int64(net.starts[node + 1])
        if net.kinds[node] == GATE:  # Error passes only through the input that the gate selected.
            for lane in range(lanes):
                for link in range(start, end):
                    if value[net.sources[link], lane] == value[node, lane]:
                        delta[net.sources[link], lane] += delta[node, lane]
                        break
        elif net.kinds[node] == NOT:
            for lane in range(lanes):
                if value[net.sources[start], lane] > 0:
                    delta[net.sources[start], lane] -= delta[node, lane]
        else:
            # The factor for the other evidence is (earlier links) × (later links): no division, so ±1 is safe.
            for lane in range(lanes):
                along_mb, along_md = combine_slopes(after_for[node, lane], after_against[node, lane], net.emycin)
                pull[0, lane] = delta[node, lane] * along_mb * after_for[node, lane]
                pull[1, lane] = delta[node, lane] * along_md * after_against[node, lane]
                after_for[node, lane] = delta[node, lane] * along_mb
                after_against[node, lane] = delta[node, lane] * along_md
            for link in range(end - 1, start - 1, -1):
                source, weight = net.sources[link], cf[net.rules[link]]
                after = after_for if weight >= 0 else after_against
                total = 0.0
                if _divisible(crisp[source], weight, lanes):
                    side = 0 if weight >= 0 else 1
                    for lane in range(lanes):
                        total += pull[side, lane] * value[source, lane]
                    slope[net.rules[link]] += total / (1 - abs(weight))
                    continue
                for lane in range(lanes):
                    premise = value[source, lane]
                    error = after[node, lane] * before[link, lane] * (premise > net.threshold)
                    total += error * premise
                    delta[source, lane] += error * weight
                    after[node, lane] *= 1 - evidence(abs(weight), premise, net.threshold)
                slope[net.rules[link]] += total


@kernel(inline=True)
def _winner(net: Wiring, value: Floats, lane: int) -> int:
    best, top, second = 0, -2.0, -2.0
    for index in range(len(net.outputs)):
        cf = value[net.outputs[index], lane]
        best = index if cf > top else best
        second = max(second, min(top, cf))
        top = max(top, cf)
    if top <= TIE and net.default >= 0:
        return net.default
    if top - second <= TIE or (len(net.outputs) == 1 and top <= TIE):
        return UNDECIDED
    return best


@kernel(inline=True)
def output_error(cf: float, wanted: bool) -> float:
    """Equation 2, with no error for a wrong class that is already below 0."""
    return 1 - cf if wanted else -max(cf, 0.0)


@kernel(inline=True)
def _load(findings: Floats, first: int, work: Pass, mark_crisp: bool = False) -> int:
    lanes = min(work.value.shape[1], findings.shape[1] - first)
    for node in range(len(findings)):
        row, graded = findings[node, first:], 0.0
        for lane in range(lanes):
            work.value[node, lane] = row[lane]
            if mark_crisp:
                graded += (row[lane] * row[lane] - row[lane]) ** 2
        work.crisp[node] = mark_crisp and graded == 0
    return int(lanes)


@kernel(borrows=True)
def _answer(net: Wiring, cf: Floats, work: Pass, lanes: int, nodes: Ints, choice: Ints) -> None:
    """Work out `nodes` afresh, and each lane's winning class."""
    _forward(net, cf, work, lanes, False, nodes)
    for lane in range(lanes):
        choice[lane] = _winner(net, work.value, lane)


@kernel()
def propagate(net: Wiring, cf: Floats, findings: Floats, nodes: Ints) -> tuple[Floats, Ints]:
    """The values of `nodes` (nodes × cases), and each case's winning class."""
    cases = findings.shape[1]
    values, choice = np.empty((len(nodes), cases)), np.empty(cases, np.intp)
    work, inner = _new_pass(net, min(BLOCK, cases)), _inner(net)
    for first in range(0, cases, BLOCK):
        lanes = _load(findings, first, work)
        _answer(net, cf, work, lanes, inner, choice[first:])
        for index in range(len(nodes)):
            row, source = values[index, first:], nodes[index]
            for lane in range(lanes):
                row[lane] = work.value[source, lane]
    return values, choice


@kernel()
def squared_error(scores: Floats, truth: Ints) -> float:
    """The mean, over cases and classes, of the square of the error that CFBP descends."""
    total = 0.0
    for index in range(len(scores)):
        for case in range(len(truth)):
            total += output_error(scores[index, case], truth[case] == index) ** 2
    return total / max(scores.size, 1)


@kernel()
def backpropagate(net: Wiring, cf: Floats, findings: Floats, delta: Floats, nodes: int) -> tuple[Floats, Floats]:
    """The slopes of Σ delta × (the classes' CFs) along the rules' CFs and along the first `nodes` nodes."""
    slope, along_nodes = np.zeros(len(cf)), np.empty((nodes, findings.shape[1]))
    work, inner = _new_pass(net, min(BLOCK, findings.shape[1])), _inner(net)
    for first in range(0, findings.shape[1], BLOCK):
        lanes = _load(findings, first, work)
        _forward(net, cf, work, lanes, True, inner)
        _clear(work.delta, 0)
        for lane in range(lanes):
            for index in range(len(net.outputs)):
                work.delta[net.outputs[index], lane] = delta[index, first + lane]
        _backward(net, cf, work, lanes, slope, inner)
        for node in range(nodes):
            for lane in range(lanes):
                along_nodes[node, first + lane] = work.delta[node, lane]
    return slope, along_nodes


@kernel()
def cfbp_epoch(net: Wiring, cf: Floats, free: Mask, cases: Floats, truth: Ints, order: Ints, rate: float) -> None:
    """Change the `free` CFs in place, case by case (`cases` is cases × findings). A right case changes nothing."""
    work, slope, inner, reaching = _new_pass(net, 1), np.zeros(len(cf)), _inner(net), _reaching(net)
    for case in order:
        for node in range(cases.shape[1]):
            work.value[node, 0] = cases[case, node]
        _forward(net, cf, work, 1, True, inner)
        if _winner(net, work.value, 0) == truth[case]:
            continue
        work.delta.fill(0)
        for index in range(len(net.outputs)):
            output = net.outputs[index]
            work.delta[output, 0] = output_error(work.value[output, 0], index == truth[case])
        _backward(net, cf, work, 1, slope, reaching)
        for rule in range(len(cf)):
            limit = max(LIMIT, abs(cf[rule]))
            cf[rule] = min(max(cf[rule] + rate * slope[rule] * free[rule], -limit), limit)
            slope[rule] = 0.0


@kernel()
def _moved_by(net: Wiring, rule: int) -> Ints:
    """The nodes whose values depend on the CF of `rule`."""
    marked = np.zeros(len(net.kinds), np.bool_)
    for node in range(net.findings, len(net.kinds)):
        for link in range(net.starts[node], net.starts[node + 1]):
            marked[node] |= net.kinds[node] == TERM and net.rules[link] == rule
    return above(net, marked)


@kernel()
def sweep(net: Wiring, cf: Floats, rule: int, settings: Floats, findings: Floats, truth: Ints) -> Ints:
    """How many cases are right with `rule` at each of `settings`."""
    trial, right, choice = cf.copy(), np.zeros(len(settings), np.intp), np.empty(BLOCK, np.intp)
    work, inner, moving = _new_pass(net, min(BLOCK, len(truth))), _inner(net), _moved_by(net, rule)
    for first in range(0, len(truth), BLOCK):
        lanes = _load(findings, first, work)
        for index in range(len(settings)):
            trial[rule] = settings[index]
            _answer(net, trial, work, lanes, moving if index else inner, choice)
            for lane in range(lanes):
                right[index] += choice[lane] == truth[first + lane]
    return right


class Loss(NamedTuple):
    """The cross-entropy of softmax(sharpness × CF), where a share `noise` of the labels may be wrong."""

    sharpness: float
    noise: float
    classes: int  # among which the wrong labels are spread
    weight: float = 1.0  # of each case


@kernel(inline=True, fast=True)
def _likelihood(net: Wiring, work: Pass, lanes: int, truth: Ints, loss: Loss, odds: Floats) -> float:
    """The loss of a block. Leaves its slope downhill as δ at the classes, and the likelihoods last in `odds`."""
    classes, top, total, own = len(net.outputs), odds[-1], odds[-2], odds[-3]
    for lane in range(lanes):
        top[lane], total[lane], own[lane] = -1.0, 0.0, 0.0
    for node in net.outputs:
        for lane in range(lanes):
            top[lane] = _plainly(max(top[lane], work.value[node, lane]))
    for index in range(classes):
        node, row = net.outputs[index], odds[index]
        for lane in range(lanes):
            row[lane] = _exp(loss.sharpness * (work.value[node, lane] - top[lane]))
        for lane in range(lanes):
            total[lane] += row[lane]
            own[lane] += row[lane] * (truth[lane] == index)
    sum_ = 0.0
    for lane in range(lanes):
        total[lane] = 1 / total[lane]
        believed = (1 - loss.noise) * own[lane] * total[lane]
        top[lane] = believed + loss.noise / loss.classes
        own[lane] = loss.weight * loss.sharpness * believed / top[lane]
    for first in range(0, lanes, 32):  # The noise keeps so few shares from underflowing.
        product, shares = 1.0, top[first : min(first + 32, lanes)]
        for lane in range(len(shares)):
            product *= shares[lane]
        sum_ -= np.log(product)
    for index in range(classes):
        node, row = net.outputs[index], odds[index]
        for lane in range(lanes):
            work.delta[node, lane] = own[lane] * ((truth[lane] == index) - row[lane] * total[lane])
    return float(loss.weight * sum_)


@kernel(inline=True, fast=True)
def _exp(x: float) -> float:
    """For x <= 0, to within 1e-6: a short series of exp(x / 64), squared six times, which vectorises."""
    x = max(x, -40.0) / 64
    square = x * x
    y = 1 + x + square * (1 / 2 + x / 6 + square * (1 / 24 + x / 120 + square / 720))
    for _ in range(6):
        y *= y
    return y


@kernel(fast=True)
def batch_loss(net: Wiring, cf: Floats, findings: Floats, truth: Ints, loss: Loss, slope: Floats) -> float:
    """The loss over all cases. Unless `slope` is empty, it gets the slope downhill along each CF."""
    lanes = min(BLOCK, findings.shape[1])
    work, odds, total = _new_pass(net, lanes), np.empty((len(net.outputs) + 3, lanes)), 0.0
    slope[:] = 0
    inner, reaching = _inner(net), _reaching(net)
    _clear(work.delta, 0)
    for first in range(0, findings.shape[1], BLOCK):
        lanes = _load(findings, first, work, True)
        _forward(net, cf, work, lanes, len(slope) > 0, inner)
        if len(slope):
            _clear(work.delta, net.findings)
        total += _likelihood(net, work, lanes, truth[first:], loss, odds)
        if len(slope):
            _backward(net, cf, work, lanes, slope, reaching)
    return total


@kernel(fast=True)
def loss_sweep(
    net: Wiring, cf: Floats, rule: int, settings: Floats, findings: Floats, truth: Ints, loss: Loss, each: Floats
) -> Floats:
    """The loss with `rule` at each of `settings`. Unless `each` is empty, it gets the likelihood of each case."""
    trial, losses, lanes = cf.copy(), np.zeros(len(settings)), min(BLOCK, len(truth))
    work, odds = _new_pass(net, lanes), np.empty((len(net.outputs) + 3, lanes))
    inner, moving = _inner(net), _moved_by(net, rule)
    for first in range(0, len(truth), BLOCK):
        lanes = _load(findings, first, work)
        for index in range(len(settings)):
            trial[rule] = settings[index]
            _forward(net, trial, work, lanes, False, moving if index else inner)
            losses[index] += _likelihood(net, work, lanes, truth[first:], loss, odds)
            for lane in range(lanes if len(each) else 0):
                each[index, first + lane] = odds[-1, lane]
    return losses
