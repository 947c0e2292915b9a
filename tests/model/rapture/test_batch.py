"""The loss over many cases: each shortcut against the whole loss, worked out plainly."""

import numpy as np
import pytest
from scipy.special import softmax

from model.data.blurring import blurred
from model.data.frames import table_from_frame
from model.data.table import Column
from model.rapture.batch import Standing
from model.rapture.engine import Engine
from model.rapture.objective import NOISE, Objective, Tuning
from model.rules.parser import parse_rules


def generated(seed, classes):
    """Rules with terms, gates, locks and a class that feeds another, on graded findings."""
    rng = np.random.default_rng(seed)
    premises = ["x0", "x1 and x2", "not x3", "x4 or x0", "2 of (x1, x3, x4)"]
    lines = [f"classes {', '.join(f'c{k}' for k in range(classes))}"]
    for term in ["t", "u", *(f"c{k}" for k in range(classes - 1))]:
        for premise in rng.choice(premises, 3):
            cf = rng.choice([0, *rng.uniform(-0.6, 0.9, 5)])
            lines.append(f"if {premise} then {term} cf {cf:.2f}{' locked' * int(rng.random() < 0.3)}")
        premises += [term, f"not {term} and x2"] if term in ("t", "u", "c0") else []
    labels = Column("class", np.arange(150) % classes, tuple(f"c{k}" for k in range(classes)))
    table = table_from_frame(rng.random((150, 5)).round(1) * (rng.random((150, 5)) < 0.6), labels)
    base = parse_rules("\n".join(lines))
    return Objective(Engine.of(base, table).network, table, Tuning(30.0, 1.0), base), rng


def case_losses(objective, cf):
    shares = softmax(30 * Engine(objective.network, cf).predict(objective.table).scores, axis=0)
    return -np.log((1 - NOISE) * shares[objective.truth, np.arange(150)] + NOISE / len(shares))


@pytest.mark.parametrize("classes", [2, 3, 7])
@pytest.mark.parametrize("seed", range(6))
def test_a_narrowed_batch_has_the_whole_loss_and_its_slopes(seed, classes):
    objective, rng = generated(seed, classes)
    cf, slopes = objective.network.cf, np.empty((2, len(objective.free)))
    standing = Standing(objective.batch, cf)
    for rule in np.flatnonzero(objective.free):
        moving = objective.beside(rule) & objective.free
        batch, moved = standing.narrowed(moving), np.where(moving, rng.uniform(-0.9, 0.9, len(cf)), cf)
        assert batch.misfit(moved, slopes[0]) == pytest.approx(case_losses(objective, moved).sum(), rel=1e-5)
        objective.whole.misfit(moved, slopes[1])
        assert slopes[0, moving] == pytest.approx(slopes[1, moving], abs=1e-2)
        settings = np.array([0.7, -0.4, 0])
        tried = [case_losses(objective, np.where(np.arange(len(cf)) == rule, each, cf)) for each in settings]
        gains = case_losses(objective, cf) - tried
        assert batch.gains(cf, rule, settings) == pytest.approx(gains, abs=1e-4)
        assert batch.sweep(cf, rule, settings) == pytest.approx(-gains.sum(axis=1), abs=1e-2)


def test_blurred_copies_keep_their_labels_and_weigh_as_much_as_the_cases():
    objective, _ = generated(0, 3)
    table, copies = objective.table, blurred(objective.table, 0.2)
    times = len(copies) // len(table)
    assert np.array_equal(copies.labels.codes, np.tile(table.labels.codes, times))
    for own, copy in zip(table.inputs, copies.inputs, strict=True):
        assert set(copy.cells) <= set(own.cells)
        assert 0.1 < np.mean(copy.cells != np.tile(own.cells, times)) < 0.22
    barely = Objective(objective.network, table, Tuning(30.0, 1.0, blur=1e-9), objective.expert)
    assert barely.misfit(objective.network.cf) == pytest.approx(objective.misfit(objective.network.cf))
