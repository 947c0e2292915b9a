"""Choosing the regularized method's settings by cross-validation inside the training cases."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..data.split import IDENTICAL, Split
from ..data.table import Table
from ..rules.syntax import RuleBase
from .engine import Engine
from .network import TERM
from .objective import Objective, Tuning

USUAL = Tuning(40.0, 15.0)
SPREAD = 8.0  # log odds that one standard deviation of a class's CF stands for
FACTORS = ((1, 1), (0.35, 1), (2.5, 1), (0.6, 0.2), (1, 5))  # tried on the sharpness and the stiffness
UNSATURATED = (Tuning(20.0, 1.0, 0.03), Tuning(50.0, 1.0, 0.1))
MARGIN = 2.0  # nats
FOLDS = 4
FOLD_EPOCHS = 25
MOST_CASES = 800  # that take part


def _natural_sharpness(engine: Engine, objective: Objective) -> float:
    """The T at which the spread of the rules' own CFs, from case to case, is a firm opinion."""
    spreads = engine.propagate(objective.findings)[0].std(axis=1)
    varying = spreads[spreads > 1e-9]
    return float(np.clip(SPREAD / np.sqrt(np.mean(varying**2)), 10, 200)) if varying.size else USUAL.sharpness


def _saturates(engine: Engine, objective: Objective) -> bool:
    """Whether findings alone commonly drive a class's belief or disbelief close to certainty."""
    network, shares = engine.network, []
    for node in network.outputs:
        rules = [rule for rule in node.rules if network.premises[rule].kind != TERM and objective.free[rule]]
        nodes = np.array([network.premises[rule].index for rule in rules], np.intp)
        evidence = engine.cf[rules, None] * np.maximum(engine.propagate(objective.findings, nodes)[0], 0)
        doubt = np.minimum(*((1 - np.maximum(sign * evidence, 0)).prod(axis=0) for sign in (1, -1)))
        shares.append(((doubt < 0.1) & ((evidence != 0).sum(axis=0) > 2)).mean())
    return bool(np.mean(shares) > 0.5)


def scaled_start(objective: Objective, cf: Floats) -> Floats:
    """`cf`, with those that are still the expert's moved to their scaled anchors."""
    theirs = objective.expert.by_id
    untouched = [
        rule.id in theirs and theirs[rule.id].cf == each
        for rule, each in zip(objective.network.base.rules, cf, strict=True)
    ]
    return np.where(objective.free & np.array(untouched, bool), objective.anchor, cf)


def tune(engine: Engine, table: Table, expert: RuleBase, seed: int) -> Tuning:
    """`engine` has the expert's rules, and nothing that was learned from these cases."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(table))[:MOST_CASES])
    some = Objective.of(engine.network, table, USUAL, expert).on(rows)
    if not any(rule.premise for rule in expert.rules):
        return some.tuning
    sharpness = _natural_sharpness(engine, some)
    trials = [Tuning(sharpness * t, USUAL.stiffness * s) for t, s in FACTORS]
    if _saturates(engine, some):
        trials = [*UNSATURATED, *trials]
    if len(np.unique(table.findings[rows])) < 2 * FOLDS:
        return trials[0]
    fold_of = Split(group=IDENTICAL, seed=seed).folds(table.take(rows), FOLDS)
    losses = np.zeros(len(trials))
    for fold in range(FOLDS):
        train, test = some.on(np.flatnonzero(fold_of != fold)), some.on(np.flatnonzero(fold_of == fold))
        for index, tuning in enumerate(trials):
            fitting = replace(train, tuning=tuning)
            losses[index] += replace(test, tuning=tuning).misfit(
                fitting.refit(scaled_start(fitting, engine.cf), FOLD_EPOCHS).point
            )
    losses[0] -= MARGIN  # The usual setting gives way only to a clearly better one.
    return trials[int(losses.argmin())]
