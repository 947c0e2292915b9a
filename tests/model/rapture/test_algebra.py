"""The compiled passes against the oracle, worked examples, and finite differences."""

import numpy as np
import pytest
from scalar_oracle import CLASSES, conclusion_value, random_cases, random_rules

from model.errors import RuleError
from model.rapture import kernels
from model.rapture.classes import NoClassConcluded, check_classes
from model.rapture.engine import Engine
from model.rapture.findings import findings_matrix
from model.rapture.questions import case_of
from model.rules.parser import parse_rules


def beliefs(text, **answers):
    base = parse_rules(text)
    engine = Engine.of(base)
    values = engine.values(case_of(base, answers))[:, 0]
    return {node.label: values[node.index] for node in engine.network.nodes}


def answer(text, **answers):
    base = parse_rules(text)
    return Engine.of(base).predict(case_of(base, answers)).answer(0)


def test_the_papers_figure_1b():
    rules = """if A and B and C then D cf 0.5\nif E then D cf 0.7\nif C then G cf 0.1
               if E and F then G cf 0.8\nif H and I then C cf 0.3\nif I then E cf 0.2"""
    found = beliefs(rules, **dict.fromkeys("ABFHI", "yes"))
    assert [found[name] for name in "CEDG"] == pytest.approx([0.3, 0.2, 0.269, 0.1852])


def test_graded_findings():
    rules = "if a and b then x cf 0.6\nif a and b and c then x cf 0.7"
    assert beliefs(rules, a="1", b="0.8", c="0.9")["x"] == pytest.approx(0.7712)
    assert beliefs("if level = low then x cf 0.5", level="Low (0.8)")["x"] == pytest.approx(0.4)


@pytest.mark.parametrize("premise", ["a", "not a", "a != b", "not (a and a)", "a < 3", "not a > 3"])
def test_the_unknown_is_evidence_of_nothing(premise):
    assert beliefs(f"if {premise} then x")["x"] == 0


def test_certain_belief_and_disbelief_cancel_in_the_textbook_form():
    assert beliefs("combine emycin\nif a then x\nif a then x cf -1", a="yes")["x"] == 0


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("if a then x cf 0.4\nif a then y cf 0.5", "y"),
        ("if a then x cf 0.5\nif a then y cf 0.5", "undecided"),
        ("classes x, y\nif not a then x", "y"),
        ("classes x, y, z\nif not a then x", "undecided"),
        ("if not a then x", "undecided"),
        ("if a then order is tubenose\nif not a then order is falcon", "tubenose"),
    ],
)
def test_which_class_wins(rules, expected):
    assert answer(rules, a="yes") == expected


def test_rules_that_fit_no_class_or_column_are_refused_at_their_line():
    with pytest.raises(NoClassConcluded, match=r"line 2.*promoter"):
        check_classes(parse_rules("\nif a then promoter"), random_cases(0))
    with pytest.raises(RuleError, match=r"line 2.*no column “aa”"):
        Engine.of(parse_rules("if a then x\nif aa then y")).predict(random_cases(0))
    with pytest.raises(RuleError, match="never used as evidence"):
        Engine.of(parse_rules("if class = x then x")).predict(random_cases(0))


@pytest.mark.parametrize("seed", range(40))
def test_the_forward_pass_agrees_with_the_oracle(seed):
    base, table = random_rules(seed), random_cases(seed, 140 if seed < 3 else 12)
    cases = [{column.name: column.cells[row] for column in table.inputs} for row in range(len(table))]
    expected = [[conclusion_value(name, base, case) for case in cases] for name in CLASSES]
    np.testing.assert_allclose(Engine.of(base).predict(table).scores, expected, atol=1e-12)


def differences(function, cf, step=1e-7):
    """Central, but from the inside at ±1."""
    ends = [(np.minimum(cf + way, 1), np.maximum(cf - way, -1)) for way in np.eye(len(cf)) * step]
    return [(function(high) - function(low)) / (high - low).sum() for high, low in ends]


@pytest.mark.parametrize("seed", range(40))
def test_cfbp_gradients_agree_with_finite_differences(seed):
    engine, table = Engine.of(random_rules(seed)), random_cases(seed, 140 if seed < 3 else 12, missing=0)
    wiring, findings = engine.network.wiring, findings_matrix(engine.network, table)
    delta = np.random.default_rng(seed).normal(size=(3, len(table)))
    slope, _ = kernels.backpropagate(wiring, engine.cf, findings, delta, 0)
    expected = differences(lambda cf: (Engine(engine.network, cf).propagate(findings)[0] * delta).sum(), engine.cf)
    np.testing.assert_allclose(slope, expected, atol=1e-4)

    truth, loss, downhill = table.truth(CLASSES), kernels.Loss(5.0, 0.03, len(CLASSES)), np.empty(len(slope))
    value = kernels.batch_loss(wiring, engine.cf, findings, truth, loss, downhill)
    odds = np.exp(5 * engine.propagate(findings)[0])
    assert value == pytest.approx(-np.log(0.97 * (odds / odds.sum(axis=0))[truth, range(len(truth))] + 0.01).sum())
    expected = differences(lambda cf: kernels.batch_loss(wiring, cf, findings, truth, loss, downhill[:0]), engine.cf)
    np.testing.assert_allclose(-downhill, expected, atol=1e-3)


def test_a_wrong_case_moves_its_cfs_by_equation_1_and_a_right_one_moves_none():
    engine = Engine.of(parse_rules("if a then x cf 0.5\nif b then x cf 0.2\nif a then y cf 0.7"))
    for truth, expected in ((0, [0.5 + 0.1 * 0.4 * 0.8, 0.2 + 0.1 * 0.4 * 0.5, 0.7 - 0.1 * 0.7]), (1, engine.cf)):
        cf, free, case = engine.cf.copy(), np.ones(3, bool), np.ones((1, 2))
        kernels.cfbp_epoch(engine.network.wiring, cf, free, case, np.array([truth]), np.array([0]), 0.1)
        np.testing.assert_allclose(cf, expected)
