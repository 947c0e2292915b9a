"""What the regularized method minimises, and the descent that minimises it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import lbfgs
from ..arrays import Floats, Ints, Mask
from ..compiled import kernel
from ..data.blurring import blurred
from ..data.table import Table
from ..rules.syntax import RuleBase, Test
from . import kernels
from .batch import Batch, Standing
from .engine import Engine
from .findings import findings_matrix
from .network import Network, Node
from .soft import soft_stiffness

NOISE = 0.03  # the share of labels that are taken to be wrong
LEARNED = 0.02  # a learned CF's stiffness beside the expert's, over T²
TAIL, LONG_TAIL = 4.0, 1.0  # nats at which a CF's penalty turns from quadratic to logarithmic
COSTLY = 100_000  # cases × rules
LONGEST_STEP = 0.08
WORTH_NARROWING = 60_000  # cases × rules


class Tuning(NamedTuple):
    """The settings that cross-validation chooses."""

    sharpness: float  # T in softmax(T × CF)
    stiffness: float  # λ: how hard a CF is held to the expert's
    scale: float = 1.0  # of the expert's CFs; below 1 where they saturate
    blur: float = 0.0  # the share of findings that are swapped in copies of the cases
    noise: float = NOISE
    soft: bool = False  # whether soft thresholds are tried before sharp ones
    in_class: bool = False  # whether findings are swapped only among cases of one class


class Descent(NamedTuple):
    tuning: Tuning
    search: lbfgs.Search | None = None  # None before a run of epochs


def penalty(distance: Floats, stiffness: Floats | float, tail: Floats | float) -> Floats:
    """Quadratic near the anchor and logarithmic far from it: most CFs are about right, and a few quite wrong."""
    return np.asarray(tail * np.log1p(stiffness * distance**2 / tail))


@kernel()
def _penalised(cf: Floats, anchor: Floats, stiffness: Floats, tail: Floats, free: Mask, slope: Floats) -> float:
    """The sum of the penalties. Turns the misfit's `slope` downhill into the total's slope uphill."""
    total = 0.0
    for rule in range(len(cf)):
        distance = cf[rule] - anchor[rule]
        spread = 1 + stiffness[rule] * distance**2 / tail[rule]
        total += tail[rule] * np.log(spread)
        slope[rule] = (2 * stiffness[rule] * distance / spread - slope[rule]) * free[rule]
    return total


@dataclass(frozen=True, eq=False)
class Objective:
    """Minus the log of the posterior of a network's CFs on some cases, in nats."""

    network: Network
    table: Table
    tuning: Tuning
    expert: RuleBase

    @cached_property
    def cases(self) -> Table:
        """What the loss is taken over."""
        return blurred(self.table, self.tuning.blur, in_class=self.tuning.in_class)

    @cached_property
    def truth(self) -> Ints:
        return self.cases.truth(self.network.classes)

    @property
    def costly(self) -> bool:
        """Whether an epoch takes so long that the search for changes must try fewer of them."""
        return len(self.truth) * len(self.network.base) > COSTLY

    @cached_property
    def whole(self) -> Batch:
        loss = kernels.Loss(
            float(self.tuning.sharpness),
            self.tuning.noise,
            len(self.network.classes),
            len(self.table) / len(self.cases),
        )
        return Batch(self.network.wiring, findings_matrix(self.network, self.cases), self.truth, loss)

    @cached_property
    def batch(self) -> Batch:
        return Standing(self.whole, self.network.cf).narrowed(self.free)

    def fires(self, rules: list[int]) -> Mask:
        """Rules × cases, with the CFs that the network was built with."""
        nodes = np.array([self.network.premises[rule].index for rule in rules], np.intp)
        findings = findings_matrix(self.network, self.table)
        return Engine(self.network, self.network.cf).propagate(findings, nodes)[0] > self.network.base.threshold

    @cached_property
    def heard(self) -> Mask:
        """Which rules fire on some case."""
        return np.asarray(self.fires(list(range(len(self.network.base)))).any(axis=1))

    @cached_property
    def free(self) -> Mask:
        """Which CFs may move. A blurred copy has no say on a rule about which the real cases are silent."""
        unlocked = np.array([not rule.locked for rule in self.network.base.rules], bool)
        return unlocked & (self.heard | ~self.theirs) if self.tuning.blur else unlocked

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
        return np.where(self.heard, anchor * self.tuning.scale, anchor)

    @cached_property
    def stiffness(self) -> Floats:
        """A strong CF is held more loosely than a weak one, and a learned `always` rule hardly at all."""
        rules, tuning = self.network.base.rules, self.tuning
        theirs = tuning.stiffness * np.maximum(1 - np.abs(self.anchor), 0.1) / 0.7
        # From no rules, few classes are best told apart by many weak ones.
        alone = 3600 / len(self.network.classes) ** 2 * min(len(self.table) / 120, 1) * (0.3 if tuning.in_class else 1)
        beside = LEARNED * tuning.stiffness * tuning.sharpness**2
        start = 0.5 * (len(self.network.classes) > 1)
        ours = np.array([(beside if len(self.expert) else alone) if rule.premise else start for rule in rules])
        learned = {index: rules[index].premise for index in np.flatnonzero(~self.theirs).tolist()}
        soft = {index: test for index, test in learned.items() if isinstance(test, Test) and test.margin}
        ours[list(soft)] = soft_stiffness(list(soft.values()), self.table)
        return np.where(self.theirs, theirs, ours) * self.free

    @cached_property
    def tail(self) -> Floats:
        """Beside the expert's rules, a learned one is mostly slight, but one that was forgotten may be very strong."""
        return np.where(self.theirs | (len(self.expert) == 0), TAIL, LONG_TAIL)

    @cached_property
    def limit(self) -> Floats:
        return np.maximum(kernels.LIMIT, np.maximum(np.abs(self.anchor), np.abs(self.network.cf)))

    def penalties(self, cf: Floats) -> Floats:
        return penalty(cf - self.anchor, self.stiffness, self.tail)

    def misfit(self, cf: Floats) -> float:
        return self.batch.misfit(cf)

    def total(self, cf: Floats) -> float:
        return self.misfit(cf) + float(self.penalties(cf).sum())

    def problem(self, held: Mask | None = None, batch: Batch | None = None) -> lbfgs.Problem:
        """For L-BFGS, with the `held` CFs kept where they are."""
        free, cases = self.free if held is None else self.free & ~held, batch or self.batch

        def evaluate(cf: Floats) -> tuple[float, Floats]:
            slope = np.empty(len(cf))
            return cases.misfit(cf, slope) + _penalised(cf, self.anchor, self.stiffness, self.tail, free, slope), slope

        return lbfgs.Problem(evaluate, self.limit, min(0.5 / self.tuning.sharpness, LONGEST_STEP), LONGEST_STEP)

    def refit(self, cf: Floats, epochs: int = 8, held: Mask | None = None, batch: Batch | None = None) -> lbfgs.Search:
        return self.problem(held, batch).minimise(cf, epochs)

    def beside(self, rule: int) -> Mask:
        """The rules with the same conclusion as `rule`."""
        same = np.zeros(len(self.free), bool)
        same[self.network.conclusions[rule].rules] = True
        return same

    def by_conclusion(self, cf: Floats, rules: Iterable[int]) -> Iterator[tuple[list[int], Batch]]:
        """Those of `rules` that share a conclusion, with the batch for as long as only its rules move from `cf`."""
        groups: dict[Node, list[int]] = {}
        for rule in rules:
            groups.setdefault(self.network.conclusions[rule], []).append(rule)
        standing, worth = Standing(self.batch, cf), len(self.truth) * len(cf) > WORTH_NARROWING
        for group in groups.values():
            yield group, standing.narrowed(self.beside(group[0]) & self.free) if worth else self.batch

    def sharpened(self, sharpness: float) -> Objective:
        """At another sharpness. What does not depend on that is not worked out again."""
        other = replace(self, tuning=self.tuning._replace(sharpness=sharpness))
        loss = self.batch.loss._replace(sharpness=sharpness)
        kept = {
            name: getattr(self, name) for name in ("truth", "free", "theirs", "anchor", "stiffness", "tail", "limit")
        }
        vars(other).update(kept, batch=self.batch._replace(loss=loss))
        return other

    def fine_tuning(self, cf: Floats) -> float:
        """Occam's factor in nats: how much more narrowly the cases fix the CFs than the penalty does."""
        free, slopes = np.flatnonzero(self.stiffness > 0), np.empty((2, len(cf)))
        step, curvature = 0.1 / self.tuning.sharpness, np.empty((len(free), len(free)))
        self.batch.misfit(cf, slopes[0])
        for row, rule in enumerate(free):
            outwards = step if cf[rule] >= 0 else -step
            self.batch.misfit(cf + outwards * (np.arange(len(cf)) == rule), slopes[1])
            curvature[row] = (slopes[0] - slopes[1])[free] / outwards
        width = 1 / np.sqrt(2 * self.stiffness[free])
        ratios = np.linalg.eigvalsh((curvature + curvature.T) / 2 * np.outer(width, width))
        return float(np.log1p(ratios.clip(0)).sum() / 2)
