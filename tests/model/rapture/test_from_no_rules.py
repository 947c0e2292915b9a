"""From no rules, the regularized method writes the kind of rule that the cases call for. The cases are generated."""

import numpy as np
import pandas as pd
import pytest

from model.data.blurring import blurred
from model.events import Kind
from model.rules.printer import print_link
from model.rules.syntax import RuleBase
from model.rules.syntax import tests_in as parts_of
from model.samples import sample_table
from tests.model.rapture.test_revision import REGULARIZED, labelled, revise, sides


def patients(seed, truth, cases=400):
    rng, size = np.random.default_rng(seed), cases + 2000
    frame = pd.DataFrame(
        {"heat": rng.normal(38, 1, size).round(1), "age": rng.integers(1, 90, size), "weight": rng.normal(70, 9, size)}
    )
    table = labelled(
        frame, np.where(frame.eval(truth) ^ (rng.random(size) < 0.04 * (np.arange(size) < cases)), "flu", "well")
    )
    return table.take(np.arange(cases)), table.take(np.arange(cases, size))


def written(state):
    return [print_link(rule) for rule in state.model.base.rules if rule.premise]


@pytest.mark.parametrize("seed", range(3))
def test_a_sharp_line_gets_a_sharp_threshold(seed):
    state, _ = revise(patients(seed, "heat > 38.5")[0], RuleBase(), REGULARIZED)
    assert written(state)[0] in ("if heat > 38.5 then flu", "if heat <= 38.5 then well")
    assert len(written(state)) <= 2


@pytest.mark.parametrize("seed", range(3))
def test_a_trade_between_two_measurements_gets_soft_thresholds(seed):
    training, held = patients(seed, "age / 20 + heat > 40.5")
    state, events = revise(training, RuleBase(), REGULARIZED)
    assert state.model.predict(held).accuracy > 0.96  # A tree gets about 0.9.
    assert {"age", "heat"} <= {t.name for rule in state.model.base.rules for t in parts_of(rule.premise) if t.margin}
    reasons = {event.text.partition("because ")[2] for event in events if event.kind == Kind.ADDED}
    assert reasons & {"flu is likelier where heat is higher.", "well is likelier where heat is lower."}


def test_a_rejected_soft_threshold_does_not_come_back():
    state, _ = revise(patients(0, "age / 20 + heat > 40.5")[0], "rejected if age > 45 ± 40 then flu", REGULARIZED)
    assert not [
        rule for rule in written(state) if rule.startswith("if age >") and rule.endswith("flu") and " and " not in rule
    ]


@pytest.mark.parametrize("truth", ["a & b", "a != b", "a & b | c & ~d & e"])
def test_findings_that_count_only_together_are_not_mixed(truth):
    frame = pd.DataFrame(np.random.default_rng(1).random((100, 10)) < 0.5, columns=list("abcdefghij"))
    state, _ = revise(labelled(frame, frame.eval(truth)), RuleBase(), REGULARIZED)
    assert not state.descent.tuning.in_class
    assert state.now.wrong == 0


def test_mixed_copies_keep_to_their_class_and_leave_measurements():
    labels = np.repeat([0, 1, 2], 10)
    kinds = [f"{label}-{case}" for case, label in enumerate(labels)]
    copies = blurred(labelled(pd.DataFrame({"kind": kinds, "size": np.arange(30.0)}), labels), 0.4, in_class=True)
    own = np.arange(len(copies)) % 30
    donors = np.array([int(copies.input("kind").text(row).partition("-")[2]) for row in range(len(copies))])
    assert (labels[donors] == copies.labels.codes).all()
    assert (donors != own).mean() == pytest.approx(0.4 * 0.9, abs=0.04)
    assert (copies.input("size").cells == own).all()


def test_soybean_is_mixed():
    state, _ = revise(sides(sample_table("soybean"), 300, 0)[0], RuleBase(), REGULARIZED)
    assert state.descent.tuning.in_class


def test_one_case_of_each_class_is_learned():
    state, _ = revise(sides(sample_table("vowels-men"), 10, 0)[0], RuleBase(), REGULARIZED)
    assert state.now.wrong == 0
