"""The output layer of the regularized method: softmax or linear, with a penalty on its weights."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import lbfgs
from ..arrays import Floats, Ints
from ..scoring import softmax
from ..words import fold
from .network import Cascade
from .rule_source import RuleSource

LOOSER = 0.1  # the penalty on a recruit's weights, beside that on the inputs'
TESTED = 0.3  # the most penalty on an input that recruited rules test
EPOCHS = 40  # of a fit that nobody watches
_TRUSTS = np.array([0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4])


@dataclass(frozen=True, eq=False)
class Readout:
    """A loss in nats, over the output weights that read fixed `rows`."""

    cascade: Cascade
    rows: Floats
    truth: np.ndarray
    penalty: float

    def on(self, cases: Ints) -> Readout:
        return replace(self, rows=self.rows.take(cases, axis=1), truth=self.truth[cases])

    def misfit(self, net: Floats) -> tuple[float, Floats]:
        """Minus the log likelihood, and its slope along `net`."""
        if self.cascade.scale:  # with the noise at its likeliest size
            error = (net - self.truth).astype(net.dtype)
            variance = float(np.mean(error**2)) + 1e-4
            return len(self.truth) / 2 * np.log(variance), error / variance
        slope, own = softmax(net), (self.truth, np.arange(len(self.truth)))
        loss = -float(np.log(slope[own] + 1e-30).sum(dtype=float))
        slope[own] -= 1
        return loss, slope

    @cached_property
    def units(self) -> Floats:
        """The size of a usual weight on each row. The descent runs in these units, which evens out its steps."""
        units = np.ones(len(self.rows), np.float32)
        for unit in self.cascade.units:
            units[unit.first : unit.end] = 1 / max(float(self.rows[unit.first : unit.end].std(axis=1).mean()), 0.02)
        return units

    @cached_property
    def means(self) -> Floats:
        """Of each row but the bias."""
        return np.append(np.float32(0), self.rows[1:].mean(axis=1))

    @cached_property
    def even_rows(self) -> Floats:
        return np.asarray((self.rows - self.means[:, None]) * self.units[:, None])

    def _stiffness(self, penalty: float) -> Floats:
        stiffness = np.full(len(self.rows), penalty)
        stiffness[0] = 1e-3
        for unit in self.cascade.units:
            if isinstance(unit.source, RuleSource):  # The findings that rules test are the likeliest to matter.
                tested = 1 + np.flatnonzero(unit.weights[:, 1 : 1 + len(self.cascade.inputs)].any(axis=0))
                stiffness[tested] = min(penalty, TESTED)
            stiffness[unit.first : unit.end] = max(penalty * LOOSER, 3 * bool(unit.source))
        return stiffness

    @cached_property
    def anchor(self) -> Floats:
        """Zero, but a source's output for a class is expected to speak for the class of that name."""
        anchor = np.zeros(self.cascade.weights.shape)
        classes = {fold(name): index for index, name in enumerate(self.cascade.outputs)}
        for unit in self.cascade.units:
            same = np.zeros_like(anchor)
            for row, name in enumerate(unit.source.outputs if unit.source else (), start=unit.first):
                if fold(name) in classes:
                    same[classes[fold(name)], row] = 1
            if same.any():
                losses = [self.misfit((anchor + trust * same) @ self.even_rows)[0] + trust**2 / 2 for trust in _TRUSTS]
                anchor += _TRUSTS[np.argmin(losses)] * same
        return anchor

    @cached_property
    def problem(self) -> lbfgs.Problem:
        return self.problem_with(self.penalty)

    def problem_with(self, penalty: float) -> lbfgs.Problem:
        """Over the weights that read `even_rows`, flattened."""
        shape, rows, stiffness = self.cascade.weights.shape, self.even_rows, self._stiffness(penalty)

        def evaluate(point: Floats) -> tuple[float, Floats]:
            weights = point.reshape(shape)
            loss, slope = self.misfit(weights.astype(np.float32) @ rows)
            pull = stiffness * (away := weights - self.anchor)
            return loss + float((pull * away).sum()) / 2, (slope @ rows.T + pull).ravel()

        return lbfgs.Problem(evaluate, np.full(self.anchor.size, np.inf), 0.5, 5.0)

    def point(self, weights: Floats) -> Floats:
        point = np.asarray(weights / self.units, float)
        point[:, 0] += weights @ self.means
        return point.ravel()

    def weights(self, point: Floats) -> Floats:
        weights = point.reshape(-1, len(self.rows)) * self.units
        weights[:, 0] -= weights @ self.means
        return np.asarray(weights, np.float32)

    def fitted(self) -> Floats:
        """Output weights, trained on from the cascade's own."""
        return self.weights(self.problem.minimise(self.point(self.cascade.weights), EPOCHS).point)

    def out_of_fold(self, folds: Ints, penalties: tuple[float, ...]) -> Floats:
        """With each penalty, each case's net input by weights that have not seen its fold."""
        nets = np.empty((len(penalties), len(self.cascade.outputs), len(folds)), np.float32)
        for fold_ in np.unique(folds):
            train, test = self.on(np.flatnonzero(folds != fold_)), folds == fold_
            point = train.anchor.ravel()
            for net, penalty in zip(nets, penalties, strict=True):  # Each fit starts from the one before.
                point = train.problem_with(penalty).minimise(point, 25 if len(penalties) > 1 else EPOCHS).point
                net[:, test] = train.weights(point) @ self.rows[:, test]
        return nets
