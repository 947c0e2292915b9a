"""The regularized method's last recruit: prototypes, weighed against the grown cascade on unseen cases."""

from dataclasses import replace

import numpy as np

from .. import lbfgs
from ..arrays import Floats
from .network import MAX_UNITS, Cascade, Unit
from .prototyping import MOST, learn_prototypes
from .readout import Readout

MOST_CASES = 10_000  # that prototypes learn from
FEWEST, FEW = 24, 300  # different rows
CLEARLY = 0.06  # the share of the loss by which prototypes are flattered


def _trusts(readout: Readout, answers: Floats) -> tuple[Floats, float]:
    """The positive weight of each set of answers under which their sum has the least loss, and that loss."""
    sizes = np.sqrt(answers.var(axis=2 if readout.cascade.scale else 1).mean(axis=1)) + 1e-9
    sizes[0] = 1  # The grown cascade's are on the right scale already, however large.
    answers = answers / sizes[:, None, None]

    def evaluate(roots: Floats) -> tuple[float, Floats]:
        trusts = roots**2
        loss, slope = readout.misfit(np.tensordot(trusts, answers, 1))
        return loss + float(trusts @ trusts), 2 * roots * (np.tensordot(answers, slope, 2) + 2 * trusts)

    found = lbfgs.Problem(evaluate, np.full(len(answers), np.inf), 0.2, 1.0).minimise(np.full(len(answers), 0.7), 30)
    return found.point**2 / sizes, found.value


def recruit_prototypes(whole: Readout, rng: np.random.Generator, worth: float) -> Cascade | None:
    """The cascade of `whole` with prototypes, if they clearly lower its loss by more than `worth`."""
    grown, order = whole.cascade, rng.permutation(len(whole.truth))[:MOST_CASES]
    cases = whole.on(order)
    inputs = cases.rows[1 : 1 + len(grown.inputs)]
    # Identical rows count as one, or each would be judged with its twin in training.
    _, firsts, twins = np.unique(inputs + 0.0, axis=1, return_index=True, return_inverse=True)
    if len(firsts) < max(FEWEST, len(inputs)) or grown.size + MOST >= MAX_UNITS:
        return None
    twins = firsts.argsort().argsort()[twins.ravel()]
    wanted = np.array([np.bincount(twins, row) for row in grown.wanted(cases.truth)]) / np.bincount(twins)
    prototypes, left_out = learn_prototypes(grown, inputs[:, np.sort(firsts)], wanted.astype(np.float32))
    # The prototypes leave out one row at a time. Of few rows, the rest of the cascade must not get far fewer.
    folds = twins % (12 if len(firsts) < FEW else 4)
    answers = np.stack([cases.out_of_fold(folds, (whole.penalty,))[0], left_out[:, twins]])
    (trusts, loss), alone = _trusts(cases, answers), _trusts(cases, answers[:1])[1]
    # The loss of a numeric target has no natural zero. It is half a nat a case times the log of the squared error.
    if not alone - loss > worth * len(order) / len(firsts) + CLEARLY * (len(order) / 2 if grown.scale else alone):
        return None
    wiring = np.eye(len(grown.inputs), grown.weights.shape[1], 1, np.float32)
    weights = np.hstack([trusts[0] * whole.fitted(), trusts[1] * np.eye(len(grown.outputs))]).astype(np.float32)
    return replace(grown.with_unit(Unit(wiring, prototypes)), weights=weights)
