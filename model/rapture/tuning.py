"""Choosing the regularized method's settings by cross-validation inside the training cases."""

import numpy as np

from ..arrays import Floats
from ..data.split import IDENTICAL, Split
from ..data.table import Table
from ..rules.syntax import RuleBase
from .engine import Engine
from .network import TERM
from .objective import Objective, Tuning
from .race import raced

USUAL = Tuning(40.0, 15.0)
SPREAD = 8.0  # log odds that one standard deviation of a class's CF stands for
FACTORS = ((1, 1), (0.35, 1), (2.5, 1), (0.6, 0.2), (1, 5))  # tried on the sharpness and the stiffness
UNSATURATED = (Tuning(20.0, 200.0, 0.11), Tuning(50.0, 30.0, 0.06), Tuning(50.0, 1.0, 0.1))
MARGIN = 3.0  # nats
FEW, BLURRED, MOST_BLUR = 150, 5, 0.25  # Of few cases, each column has as many cells swapped as five of them hold.
FOLDS = 4
FOLD_EPOCHS = 25
MOST_CASES = 800  # that take part


def natural_sharpness(engine: Engine, table: Table) -> float:
    """The T at which the spread of the rules' own CFs, from case to case, is a firm opinion."""
    spreads = engine.predict(table).scores.std(axis=1)
    varying = spreads[spreads > 1e-9]
    return float(np.clip(SPREAD / np.sqrt(np.mean(varying**2)), 10, 200)) if varying.size else USUAL.sharpness


def _piling_up(engine: Engine, objective: Objective) -> tuple[bool, bool]:
    """Whether three or more findings commonly bear on a class at once, and whether they drive it close to certainty."""
    network, shares = engine.network, []
    for node in network.outputs:
        rules = [rule for rule in node.rules if network.premises[rule].kind != TERM and objective.free[rule]]
        nodes = np.array([network.premises[rule].index for rule in rules], np.intp)
        evidence = engine.cf[rules, None] * np.maximum(engine.propagate(objective.whole.findings, nodes)[0], 0)
        doubt = np.minimum(*((1 - np.maximum(sign * evidence, 0)).prod(axis=0) for sign in (1, -1)))
        many = (evidence != 0).sum(axis=0) > 2
        shares.append((many.mean(), (many & (doubt < 0.1)).mean()))
    crowded, saturated = np.mean(shares, axis=0) > 0.5
    return bool(crowded), bool(saturated)


def scaled_start(objective: Objective, cf: Floats) -> Floats:
    """`cf`, with those that are still the expert's moved to their scaled anchors."""
    theirs = objective.expert.by_id
    untouched = [
        rule.id in theirs and theirs[rule.id].cf == each
        for rule, each in zip(objective.network.base.rules, cf, strict=True)
    ]
    return np.where(objective.free & np.array(untouched, bool), objective.anchor, cf)


def tune(engine: Engine, levelled: Engine, table: Table, expert: RuleBase, seed: int) -> Tuning:
    """`engine` has the expert's rules and nothing learned from these cases. Scaled CFs are tried in `levelled`."""
    if (cases := len(table)) > MOST_CASES:
        table = table.take(np.sort(np.random.default_rng(seed).permutation(len(table))[:MOST_CASES]))
    if not any(rule.premise for rule in expert.rules):
        return raced(Objective(engine.network, table, USUAL, expert), cases)
    sharpness = natural_sharpness(engine, table)
    blur = min(BLURRED / len(table), MOST_BLUR) if len(table) <= FEW else 0.0
    trials = [Tuning(sharpness * t, USUAL.stiffness * s, 1.0, blur) for t, s in FACTORS]
    trials += [Tuning(sharpness, USUAL.stiffness)] * bool(blur)
    crowded, saturates = _piling_up(engine, Objective(engine.network, table, USUAL, expert))
    trials += UNSATURATED[:crowded]
    if saturates:
        trials = [*UNSATURATED, *(tuning._replace(blur=0.0) for tuning in trials[: len(FACTORS)])]
    if len(np.unique(table.findings)) < 2 * FOLDS:
        return trials[0]
    fold_of = Split(group=IDENTICAL, seed=seed).folds(table, FOLDS)
    losses = np.zeros(len(trials))
    for fold in range(FOLDS):
        train, test = table.take(np.flatnonzero(fold_of != fold)), table.take(np.flatnonzero(fold_of == fold))
        for index, tuning in enumerate(trials):
            network = (engine if tuning.scale == 1 else levelled).network
            fitting = Objective(network, train, tuning, expert)
            cf = fitting.refit(scaled_start(fitting, network.cf), FOLD_EPOCHS).point
            if saturates:  # Scales so far apart differ in confidence far more than in what they get right.
                losses[index] += np.count_nonzero(~Engine(network, cf).predict(test).right)
            else:
                losses[index] += Objective(network, test, tuning._replace(blur=0.0), expert).whole.misfit(cf)
    losses[0] -= MARGIN + saturates * 2 * np.sqrt(losses[0])  # The first gives way only to a clearly better one.
    return trials[int(losses.argmin())]
