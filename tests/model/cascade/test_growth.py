"""Cascade-correlation with sources: its arithmetic, and what it learns."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from model.cascade import kernels
from model.cascade.inputs import Input, encode
from model.cascade.network import Cascade, Unit
from model.cascade.pool import Offer, direct_wiring, new_pool, normalised
from model.cascade.readout import Readout
from model.cascade.rule_source import RuleSource
from model.cascade.trainer import CascadeSettings
from model.data.frames import table_from_frame
from model.data.split import Split
from model.data.table import Column
from model.learners import cascade_trainer
from model.method import Method
from model.rapture.engine import Engine
from model.rules.parser import parse_rules
from model.samples import sample_rules, sample_table

REGULARIZED = Method.REGULARIZED


def grow(table, *sources, **settings):
    trainer = cascade_trainer(table, CascadeSettings(offers=tuple(map(Offer, sources)), **settings))
    return trainer.finish(trainer.start()).model


def sides(table, held):
    return table.take(np.flatnonzero(~held)), table.take(np.flatnonzero(held))


def random_cascade(rng, inputs, outputs, sources=(), **kind):
    units, fan_in = [], 1 + inputs
    for source in (None, *sources, None):
        units.append(Unit(rng.normal(size=(len(source.inputs) if source else 1, fan_in)) / 2, source))
        fan_in = units[-1].end
    names = tuple(Input(f"in{i}") for i in range(inputs))
    return Cascade(
        names, tuple(f"out{i}" for i in range(outputs)), rng.normal(size=(outputs, fan_in)), tuple(units), **kind
    )


def nested(rng):
    """Three levels deep, with an approximator, a softmax classifier and a rule base inside."""
    rules = RuleSource(Engine.of(parse_rules("if a and b then x cf 0.7\nif c or a then y cf 0.6\nif b then y cf -0.4")))
    inner = random_cascade(rng, 2, 4, [random_cascade(rng, 3, 1, scale=(0.0, 1.0)), rules], softmax=True)
    return random_cascade(rng, 3, 2, [inner])


def oracle(cascade, inputs):
    if isinstance(cascade, RuleSource):
        a, b, c = np.clip(inputs, 0, 1)
        return [0.7 * min(a, b), 0.6 * max(c, a) - 0.4 * b]
    signals = [1, *inputs]
    for unit in cascade.units:
        net = unit.weights @ signals
        signals += list(oracle(unit.source, net) if unit.source else expit(net) - 0.5)
    net = cascade.weights @ signals
    return net if cascade.scale else np.exp(net) / np.exp(net).sum() if cascade.softmax else expit(net)


def differences(function, point, step=1e-6):
    ways = np.eye(point.size).reshape(-1, *point.shape) * step
    return np.reshape([(function(point + way) - function(point - way)) / (2 * step) for way in ways], point.shape)


@pytest.mark.parametrize("seed", range(3))
def test_nested_sources_agree_with_the_oracle(seed):
    rng = np.random.default_rng(seed)
    cascade, inputs = nested(rng), rng.normal(size=(3, 9))
    np.testing.assert_allclose(cascade.forward(inputs)[0].T, [oracle(cascade, case) for case in inputs.T], atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_candidate_score_is_equation_2_and_its_gradient_passes_through_nested_sources(seed):
    rng = np.random.default_rng(seed)
    target, source = random_cascade(rng, 2, 3), nested(rng)
    pool, weights = new_pool(target, [Offer(source)], 4, rng)
    weights, rows, residual = weights.astype(float), target.rows(rng.normal(size=(2, 15)))[0], rng.normal(size=(3, 15))
    scores, uphill = pool.score(weights, rows, normalised(residual))
    for candidate, score in enumerate(scores):
        unit = pool.unit(weights, candidate)
        values = np.array([oracle(source, net) if unit.source else expit(net) for net in (unit.weights @ rows).T]).T
        covariance = np.cov(values, residual)[: len(values), len(values) :] * 14
        assert score == pytest.approx((covariance**2).sum() / (residual**2).sum(), rel=1e-4)
    expected = differences(lambda each: pool.score(each, rows, normalised(residual))[0].sum(), weights)
    np.testing.assert_allclose(-uphill, expected, atol=1e-5)


@pytest.mark.parametrize("numeric", [False, True])
def test_the_regularized_output_layers_gradient(numeric):
    rng = np.random.default_rng(0)
    cascade = random_cascade(rng, 2, 1 if numeric else 3, scale=(0.0, 1.0) if numeric else None)
    truth = rng.normal(size=20) if numeric else rng.integers(0, 3, 20)
    readout = Readout(cascade, cascade.rows(rng.normal(size=(2, 20)))[0], truth, 0.7)
    point = readout.point(cascade.weights)
    np.testing.assert_allclose(readout.weights(point), cascade.weights, atol=1e-5)
    expected = differences(lambda each: readout.problem.evaluate(each)[0], point, 1e-3)
    np.testing.assert_allclose(readout.problem.evaluate(point)[1], expected, atol=0.02)


def test_quickprop_jumps_to_the_foot_of_a_parabola_within_its_growth_limit():
    def step(weight, slope, last_step, last_slope):
        stack = np.array([weight, slope, last_step, last_slope], np.float32).reshape(4, 1, 1)
        return kernels.quickprop(stack, np.array([0.1], np.float32))[0].item()

    assert step(0, -6, 0, 0) == pytest.approx(0.6)  # the first step follows the gradient
    assert step(4, 2, 4, -6) == pytest.approx(3)  # (w − 3)², overshot
    assert step(0.6, -4.8, 0.6, -6) == pytest.approx(0.6 + 0.48 + 2 * 0.6)


def test_direct_wiring_matches_by_name_and_keeps_the_users_units():
    source = replace(
        random_cascade(np.random.default_rng(0), 3, 2),
        inputs=(Input("F2", 1500, 600), Input("F9"), Input("f1", 500, 90)),
    )
    men = sample_table("vowels-men")
    target = grow(men, max_recruits=0)
    rows, wiring = target.rows(encode(target.inputs, men))[0], direct_wiring(Offer(source), target)
    np.testing.assert_allclose((wiring @ rows)[[0, 2]], encode(source.inputs[::2], men), atol=1e-4)
    assert np.isnan(wiring[1]).all()
    assert Offer(source, ((source.inputs[1].key, target.inputs[0].key),)).matches(target) == [1, 0, 0]


def test_the_womens_network_helps_with_the_men():
    """Ten networks for each of ten folds, as in the paper. One for each fold is off by a point or two by chance."""
    men, plain, helped = sample_table("vowels-men"), [], []
    for seed in range(100):
        training, test = sides(men, Split().folds(men, 10) == seed % 10)
        women = grow(sample_table("vowels-women"), seed=seed, max_recruits=10)
        plain.append(grow(training, seed=seed, max_recruits=1).predict(test).accuracy)
        helped.append((cascade := grow(training, women, seed=seed, max_recruits=1)).predict(test).accuracy)
    assert np.mean(plain) == pytest.approx(0.78, abs=0.03)
    assert np.mean(helped) >= np.mean(plain) + 0.03
    assert cascade.seen.among(sample_table("vowels-women")).all()
    assert not cascade.seen.among(test).any()


def test_two_spirals():
    table = sample_table("spirals")
    cascades = [grow(table, seed=seed, max_recruits=40) for seed in range(5)]
    assert all(each.predict(table).accuracy == 1 for each in cascades)
    assert np.mean([len(each.units) for each in cascades]) <= 19


@pytest.mark.parametrize("method", Method)
def test_a_fresh_trainer_goes_on_from_any_state_with_the_same_result(method):
    source = grow(sample_table("vowels-women"), max_recruits=1)
    table, settings = sample_table("vowels-children"), CascadeSettings(1, method, 3, offers=(Offer(source),))
    trainer = cascade_trainer(table, settings)
    states = list(trainer.run(trainer.start()))
    for state in states[:: len(states) // 7]:
        np.testing.assert_array_equal(cascade_trainer(table, settings).finish(state).weights, states[-1].weights)


@pytest.mark.parametrize("method", Method)
def test_a_function_is_approximated_in_any_units_and_serves_as_a_source(method):
    x = np.random.default_rng(0).uniform(0, 6000, 300)
    frame, wave = pd.DataFrame({"x": x}), 1e6 + 500 * np.sin(x / 1000)
    approximator = grow(table_from_frame(frame, Column("y", wave)), method=method)
    np.testing.assert_allclose(approximator.predict(table_from_frame(frame)).scores[0], wave, atol=80)
    table = table_from_frame(frame, Column("class", (wave > 1e6 + 400).astype(int), ("low", "high")))
    classifier = grow(table, approximator, method=method, max_recruits=1)
    assert classifier.units[0].source is approximator
    assert classifier.predict(table).accuracy > grow(table, method=method, max_recruits=0).predict(table).accuracy + 0.1


def test_from_one_case_per_vowel_a_source_pays_and_a_useless_one_is_passed_over():
    men, women = sample_table("vowels-men"), grow(sample_table("vowels-women"), method=REGULARIZED)
    useless = replace(women, weights=np.roll(women.weights, 5, axis=0))
    splits = [sides(men, Split(1 - 10 / 660, seed=seed).held_out(men)) for seed in range(15)]
    alone, helped, misled = (
        np.mean([grow(training, *sources, method=REGULARIZED).predict(test).accuracy for training, test in splits])
        for sources in ([], [women], [useless])
    )
    assert helped >= alone + 0.06
    assert misled >= alone - 0.01


def test_the_regularized_cascade_grows_only_where_it_must():
    points = np.random.default_rng(0).uniform(-1, 1, (500, 2))
    for inside, fewest, most in ((points[:, 0] > 0.2, 0, 1), (np.hypot(*points.T) < 0.7, 2, 14)):
        table = table_from_frame(points, Column("class", inside.astype(int), ("out", "in")))
        training, test = sides(table, Split(0.3).held_out(table))
        cascade = grow(training, method=REGULARIZED)
        assert fewest <= len(cascade.units) <= most
        assert cascade.predict(test).accuracy > 0.93


def test_a_rule_base_gives_the_cascade_a_lead_on_few_splice_cases():
    table, rules = sample_table("splice"), RuleSource(Engine.of(sample_rules("splice", softened=True)))
    splits = [sides(table, Split(1 - 50 / len(table), seed=seed).held_out(table)) for seed in range(5)]
    alone, helped = (
        np.mean([grow(training, *sources, method=REGULARIZED).predict(test).accuracy for training, test in splits])
        for sources in ([], [rules])
    )
    assert helped > alone + 0.08


def test_a_rule_base_is_recruited_by_the_papers_method():
    rules = RuleSource(
        Engine.of(parse_rules("if F1 > 450 and F1 < 600 and F2 > 1500 then mid\nif F1 <= 450 then rest"))
    )
    men = sample_table("vowels-men")
    table = table_from_frame(
        pd.DataFrame({each.name: each.cells for each in men.inputs}),
        Column("class", (rules.engine.predict(men).choice == 0).astype(int), ("rest", "mid")),
    )
    cascade = grow(table, rules, max_recruits=1)
    assert cascade.units[0].source is rules
    assert cascade.predict(table).accuracy > 0.99


def test_kbann_starts_as_its_rules_and_learns_by_backpropagation():
    zoo, rules = (
        sample_table("zoo"),
        parse_rules(
            "classes mammal, bird\nif milk then mammal\nif 2 of (feathers, eggs, airborne) and not hair then bird"
        ),
    )
    start = cascade_trainer(zoo, CascadeSettings(rules=rules)).start().model.predict(zoo)
    assert start.right[zoo.labels.equals("mammal") | zoo.labels.equals("bird")].all()
    table = sample_table("promoters")
    training, test = sides(table, Split(0.3).held_out(table))
    network = grow(training, rules=sample_rules("promoters"))
    assert "minus-35" in network.row_names()
    assert network.predict(training).accuracy == 1
    assert network.predict(test).accuracy > 0.85
    assert grow(training, network, method=REGULARIZED).units[0].source is network
