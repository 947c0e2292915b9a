"""The loss of a network on many cases, with everything that cannot change worked out beforehand."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..progress import checkpoint
from . import kernels
from .narrowing import cut_down, owners
from .network import TERM, Wiring

_NO_SLOPE, _NO_CASES = np.empty(0), np.empty((0, 0))
MANY_CLASSES = 3
_NEVER = -1e3  # a score that has no share


class Batch(NamedTuple):
    wiring: Wiring
    findings: Floats
    truth: Ints
    loss: kernels.Loss

    def misfit(self, cf: Floats, slope: Floats = _NO_SLOPE) -> float:
        """In nats. Unless `slope` is empty, it gets the slope downhill along each CF."""
        checkpoint()
        return kernels.batch_loss(self.wiring, cf, self.findings, self.truth, self.loss, slope)

    def sweep(self, cf: Floats, rule: int, settings: Floats) -> Floats:
        """How much the misfit rises with one CF at each of `settings`."""
        checkpoint()
        tried = np.append(settings, cf[rule])
        losses = kernels.loss_sweep(self.wiring, cf, rule, tried, self.findings, self.truth, self.loss, _NO_CASES)
        return np.asarray(losses[:-1] - losses[-1])

    def gains(self, cf: Floats, rule: int, settings: Floats) -> Floats:
        """How much each case's misfit falls with one CF at each of `settings`: settings × cases."""
        checkpoint()
        tried, each = np.append(settings, cf[rule]), np.empty((len(settings) + 1, len(self.truth)))
        kernels.loss_sweep(self.wiring, cf, rule, tried, self.findings, self.truth, self.loss, each)
        return np.asarray(np.log(each[:-1] / each[-1]))


@dataclass(frozen=True, eq=False)
class Standing:
    """A batch at some CFs, from which only a few will move."""

    batch: Batch
    cf: Floats

    def narrowed(self, moving: Mask) -> Batch:
        """The same loss for as long as only the `moving` CFs change. Nodes that they cannot reach become findings."""
        batch, net = self.batch, self.batch.wiring
        live = np.zeros(len(net.kinds), bool)
        moves = (net.kinds[self._owners] == TERM) & np.append(moving, False)[net.rules]
        live[self._owners[moves]] = True
        inner, links = kernels.above(net, live), moves | self._counting
        alone = np.flatnonzero(live[net.outputs] & (len(net.outputs) > MANY_CLASSES))
        if len(alone) != 1:
            wiring, given = cut_down(net, inner, links, net.outputs)
            return batch._replace(wiring=wiring, findings=self._values(given))
        # The other classes come down to two: the case's own, and all the rest.
        wiring, given = cut_down(net, inner, links, net.outputs[alone], extra=2)
        findings = np.concatenate([self._values(given), self._rivals(alone[0])])
        return Batch(wiring, findings, (batch.truth != alone[0]).astype(batch.truth.dtype), batch.loss)

    @cached_property
    def _owners(self) -> Ints:
        return owners(self.batch.wiring)

    @cached_property
    def _counting(self) -> Mask:
        """The links, but for those of rules at 0."""
        net = self.batch.wiring
        return np.asarray((net.kinds[self._owners] != TERM) | (np.append(self.cf, 0)[net.rules] != 0))

    @cached_property
    def _inner_values(self) -> Floats:
        net = self.batch.wiring
        nodes = np.arange(net.findings, len(net.kinds), dtype=np.uint32)
        return kernels.propagate(net, self.cf, self.batch.findings, nodes)[0]

    def _values(self, nodes: Ints) -> Floats:
        """Of `nodes` in rising order."""
        findings = self.batch.findings
        first = nodes < len(findings)
        if first.all() and len(nodes) == len(findings):
            return findings
        inner = findings[:0] if first.all() else self._inner_values[nodes[~first] - len(findings)]
        return np.concatenate([findings[nodes[first]], inner])

    @cached_property
    def _odds(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each case's own score and its best other, and the sums of the others' odds before and after each class."""
        outputs, truth, cases = self.batch.wiring.outputs, self.batch.truth, np.arange(len(self.batch.truth))
        scores = self._values(np.sort(outputs))[outputs.argsort().argsort()]
        own, scores[truth, cases] = scores[truth, cases], _NEVER
        top = scores.max(axis=0)
        odds = np.pad(np.exp(self.batch.loss.sharpness * (scores - top)), ((1, 1), (0, 0)))
        return own, top, odds.cumsum(axis=0)[:-2], odds[::-1].cumsum(axis=0)[::-1][2:]

    def _rivals(self, index: int) -> Floats:
        """Without the class `index`: the score of each case's own class, and one that stands for all the others."""
        own, top, before, after = self._odds
        rest = top + np.log(before[index] + after[index] + 1e-300) / self.batch.loss.sharpness
        return np.stack([np.where(self.batch.truth == index, _NEVER, own), rest])
