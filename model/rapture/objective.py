"""What the regularized method minimises, and the descent that minimises it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import lbfgs
from ..arrays import Floats, Ints, Mask
from ..data.table import Table
from ..rules.syntax import RuleBase
from ..scoring import softmax
from . import kernels
from .engine import Engine
from .findings import findings_matrix
from .network import FINDING, Network

NOISE = 0.03  # the share of labels that are taken to be wrong
TAIL = 2.0  # nats at which a CF's penalty turns from quadratic to logarithmic
COSTLY = 100_000  # cases × rules
LONGEST_STEP = 0.08
_NO_SLOPE = np.empty(0)


class Tuning(NamedTuple):
    """The settings that cross-validation chooses."""

    sharpness: float  # T in softmax(T × CF)
    stiffness: float  # λ: how hard a CF is held to the expert's
    scale: float = 1.0  # of the expert's CFs; below 1 where they saturate


class Descent(NamedTuple):
    tuning: Tuning
    search: lbfgs.Search | None = None  # None before a run of epochs


def penalty(distance: Floats, stiffness: Floats | float) -> Floats:
    """Quadratic near the anchor and logarithmic far from it: most CFs are about right, and a few quite wrong."""
    return np.asarray(TAIL * np.log1p(stiffness * distance**2 / TAIL))


@dataclass(frozen=True, eq=False)
class Objective:
    """Minus the log of the posterior of a network's CFs on some cases, in nats."""

    network: Network
    findings: Floats
    truth: Ints
    tuning: Tuning
    expert: RuleBase

    @classmethod
    def of(cls, network: Network, table: Table, tuning: Tuning, expert: RuleBase) -> Objective:
        return cls(network, findings_matrix(network, table), table.truth(network.classes), tuning, expert)

    def on(self, rows: Ints) -> Objective:
        return replace(self, findings=self.findings.take(rows, axis=1), truth=self.truth[rows])

    @property
    def costly(self) -> bool:
        """Whether an epoch takes so long that the search for changes must try fewer of them."""
        return len(self.truth) * len(self.network.base) > COSTLY

    @cached_property
    def loss(self) -> kernels.Loss:
        return kernels.Loss(float(self.tuning.sharpness), NOISE)

    def fires(self, rules: list[int]) -> Mask:
        """Rules × cases, with the CFs that the network was built with."""
        nodes = np.array([self.network.premises[rule].index for rule in rules], np.intp)
        return Engine(self.network, self.network.cf).propagate(self.findings, nodes)[0] > self.network.base.threshold

    @cached_property
    def free(self) -> Mask:
        return np.array([not rule.locked for rule in self.network.base.rules], bool)

    @cached_property
    def theirs(self) -> Mask:
        """Which rules are the expert's."""
        return np.array([rule.id in self.expert.by_id for rule in self.network.base.rules], bool)

    def restored(self, cf: Floats) -> Floats:
        """With the expert's rules back at their anchors."""
        return np.where(self.theirs & self.free, self.anchor, cf)

    @cached_property
    def anchor(self) -> Floats:
        """The expert's CF, or 0 for a learned rule. Scaling leaves alone a rule on which the cases are silent."""
        theirs = self.expert.by_id
        anchor = np.array([theirs[rule.id].cf if rule.id in theirs else 0.0 for rule in self.network.base.rules])
        if self.tuning.scale == 1:
            return anchor
        return np.where(self.fires(list(range(len(anchor)))).any(axis=1), anchor * self.tuning.scale, anchor)

    @cached_property
    def stiffness(self) -> Floats:
        """A strong CF is held more loosely than a weak one, and a learned `always` rule hardly at all."""
        rules, tuning = self.network.base.rules, self.tuning
        theirs = tuning.stiffness * np.maximum(1 - np.abs(self.anchor), 0.1) / 0.7
        # A rule that the expert forgot may be strong. From no rules, few classes are best told apart by many weak ones.
        alone = 32 * (15 / len(self.network.classes)) ** 1.5 * min(len(self.truth) / 40, 1)
        start = 0.5 * (len(self.network.classes) > 1)
        ours = [(3 if len(self.expert) else alone) if rule.premise else start for rule in rules]
        return np.where(self.theirs, theirs, ours) * self.free

    @cached_property
    def limit(self) -> Floats:
        return np.maximum(kernels.LIMIT, np.maximum(np.abs(self.anchor), np.abs(self.network.cf)))

    def penalties(self, cf: Floats) -> Floats:
        return penalty(cf - self.anchor, self.stiffness)

    def misfit(self, cf: Floats, slope: Floats = _NO_SLOPE) -> float:
        return kernels.batch_loss(self.network.wiring, cf, self.findings, self.truth, self.loss, slope)

    def total(self, cf: Floats) -> float:
        return self.misfit(cf) + float(self.penalties(cf).sum())

    def problem(self, held: Mask | None = None) -> lbfgs.Problem:
        """For L-BFGS, with the `held` CFs kept where they are."""
        free = self.free if held is None else self.free & ~held

        def evaluate(cf: Floats) -> tuple[float, Floats]:
            downhill, distance = np.empty(len(cf)), cf - self.anchor
            pull = self.stiffness * distance
            spread = 1 + pull * distance / TAIL
            total = self.misfit(cf, downhill) + TAIL * float(np.log(spread).sum())
            return total, (2 * pull / spread - downhill) * free

        return lbfgs.Problem(evaluate, self.limit, min(0.5 / self.tuning.sharpness, LONGEST_STEP), LONGEST_STEP)

    def refit(self, cf: Floats, epochs: int = 8, held: Mask | None = None) -> lbfgs.Search:
        return self.problem(held).minimise(cf, epochs)

    def sweep(self, cf: Floats, rule: int, settings: list[float]) -> Floats:
        """How much the misfit rises with one CF at each of `settings`. Only the cases that it fires on count."""
        premise = self.network.premises[rule]
        cases = self.on(np.flatnonzero(self.findings[premise.index] > 0)) if premise.kind == FINDING else self
        tried = np.array([*settings, cf[rule]])
        losses = kernels.loss_sweep(self.network.wiring, cf, rule, tried, cases.findings, cases.truth, self.loss)
        return np.asarray(losses[:-1] - losses[-1])

    def probabilities(self, cf: Floats) -> Floats:
        return softmax(self.tuning.sharpness * Engine(self.network, cf).propagate(self.findings)[0])
