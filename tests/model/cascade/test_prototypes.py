"""Prototypes: their arithmetic, what they learn, and how they are kept."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_friedman1

from model.cascade import prototyping
from model.cascade.file import read_cascade, write_cascade
from model.cascade.grouping import knots_of
from model.cascade.inputs import Input, encode
from model.cascade.prototypes import Prototypes, Ruler
from model.cascade.trainer import CascadeSettings
from model.data.frames import table_from_frame
from model.data.table import Column
from model.errors import InputError
from model.learners import cascade_trainer
from tests.model.cascade.test_growth import REGULARIZED, differences, grow, sides


def random_prototypes(rng, squared):
    knots = np.sort(rng.normal(size=(3, 5)), axis=1).astype(np.float32)
    knots[0, 2] = knots[0, 1]
    levels = np.pad((np.diff(knots) * rng.random((3, 4))).cumsum(axis=1), ((0, 0), (1, 0))).astype(np.float32)
    centres, weights = (rng.normal(size=shape).astype(np.float32) for shape in ((3, 6), (2, 7)))
    inputs = tuple(map(Input, "abc"))
    return Prototypes(inputs, ("p", "q"), centres, ("p",) * 6, Ruler(knots, levels, squared), weights)


def oracle(found, inputs):
    def placed(values):
        return np.transpose(
            [np.interp(*each) for each in zip(values, found.ruler.knots, found.ruler.levels, strict=True)]
        )

    distances = cdist(placed(found.centres), placed(inputs), "sqeuclidean" if found.ruler.squared else "cityblock")
    return found.weights[:, :1] + found.weights[:, 1:] @ np.exp(-distances)


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("held", [False, True])
def test_outputs_and_slopes_agree_with_the_oracle(squared, held):
    rng = np.random.default_rng(1)
    found, inputs, delta = random_prototypes(rng, squared), rng.normal(size=(3, 600)), rng.normal(size=(2, 600))
    inputs[1] = 0.1 if held else inputs[1]
    outputs, backward = found.forward(inputs)
    np.testing.assert_allclose(outputs, oracle(found, inputs), atol=1e-5)
    expected = differences(lambda each: (oracle(found, each) * delta[:, -20:]).sum(), inputs[:, -20:])
    np.testing.assert_allclose(backward(delta)[:, -20:], expected, atol=1e-4)


def test_a_left_out_answer_does_not_depend_on_the_cases_own_label(monkeypatch):
    monkeypatch.setattr(prototyping, "RIDGES", np.array([0.1], np.float32))
    rng = np.random.default_rng(0)
    found, inputs = random_prototypes(rng, False), rng.normal(size=(3, 30)).astype(np.float32)
    wanted = rng.normal(size=(1, 30)).astype(np.float32)
    one, other = (
        prototyping._Cases(inputs, wanted + shift * (np.arange(30) == 7), found.centres).fit(found.ruler).left_out[0]
        for shift in (0, 5)
    )
    assert one[7] == pytest.approx(other[7], abs=1e-3)
    assert np.abs(one - other).max() > 0.1


def thresholds(cases=900):
    """Generated: two thresholds decide the class, among ten skewed columns of noise."""
    numbers = np.random.default_rng(0).normal(size=(cases, 12))
    inside = (numbers[:, 0] > 0) & (numbers[:, 1] < 0.5)
    table = table_from_frame(np.exp(numbers), Column("class", inside.astype(int), ("out", "in")))
    return sides(table, np.arange(cases) >= 300)


def test_prototypes_find_the_columns_that_matter_and_keep_no_case():
    training, test = thresholds()
    cascade = grow(training, method=REGULARIZED)
    found = cascade.units[-1].source
    assert cascade.predict(test).accuracy > 0.96
    assert set(np.argsort(found.shares)[-2:]) == {0, 1}
    assert cdist(found.centres.T, encode(cascade.inputs, training).T).min() > 0.1


@pytest.mark.parametrize("cases", [24, 100, 700])
def test_centres_and_knots_tell_only_the_means_of_disjoint_groups(monkeypatch, cases):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(4, cases)).astype(np.float32)
    ruler = prototyping._plain_rulers(inputs)[0]
    assert not np.isin(ruler.knots, inputs).any()
    centres, groups = prototyping._centres(ruler, inputs, prototyping.MOST)
    assert groups.shape == (cases // 3, 3)
    assert len(np.unique(groups)) == groups.size
    assert centres.shape[1] == min(groups.size, prototyping.MOST)
    pooled = np.zeros_like(inputs)
    pooled[:, groups] = ruler.within(inputs)[:, groups].mean(axis=2, keepdims=True)
    monkeypatch.setattr(prototyping, "groups_of", lambda *_: groups)
    np.testing.assert_allclose(prototyping._centres(ruler, pooled, prototyping.MOST)[0], centres, atol=1e-5)


@pytest.mark.parametrize("cases", [24, 40, 56, 300])
def test_no_value_has_a_part_in_two_different_knots(cases):
    shares = np.unique(knots_of(np.eye(cases), prototyping.PIECES), axis=1) > 0
    assert (shares.sum(axis=0) == 3).all()
    assert shares.sum(axis=1).max() == 1


def test_prototypes_are_passed_over_where_the_labels_are_noise():
    rng = np.random.default_rng(0)
    for _ in range(5):
        table = table_from_frame(rng.normal(size=(200, 8)), Column("class", rng.integers(0, 2, 200), ("a", "b")))
        assert not any(unit.source for unit in grow(table, method=REGULARIZED, max_recruits=3).units)


def test_repeated_rows_do_not_flatter_prototypes():
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(700, 6))
    table = table_from_frame(numbers, Column("y", numbers[:, 0] + rng.normal(size=700)))
    cascade = grow(table.take(np.repeat(np.arange(100), 3)), method=REGULARIZED)
    assert cascade.predict(table.take(np.arange(100, 700))).accuracy > 0.35


def test_a_mistyped_cell_neither_spoils_its_column_nor_is_kept():
    numbers = np.random.default_rng(0).normal(size=(900, 4))
    inside = Column("class", (np.abs(numbers[:, 0]) < 0.7).astype(int), ("out", "in"))
    numbers[5, 0] = 9999
    training, test = sides(table_from_frame(numbers, inside), np.arange(900) >= 300)
    cascade = grow(training, method=REGULARIZED)
    assert cascade.predict(test).accuracy > 0.95
    assert cascade.units[-1].source.ruler.knots.max() < 4


@pytest.mark.parametrize("limit", [0, 1, 2, 15])
def test_a_function_is_approximated_within_the_limit_of_recruits(limit):
    numbers, target = make_friedman1(800, noise=0.5, random_state=0)
    training, test = sides(table_from_frame(numbers, Column("y", target)), np.arange(800) >= 640)
    cascade = grow(training, method=REGULARIZED, max_recruits=limit)
    cascade.check()
    assert len(cascade.units) <= limit
    assert (cascade.predict(test).accuracy > 0.95) == (limit > 1)


def test_training_on_learns_the_prototypes_anew():
    training, _ = thresholds()
    first = grow(training, method=REGULARIZED)
    trainer = cascade_trainer(training, CascadeSettings(method=REGULARIZED))
    sources = [unit.source for unit in trainer.finish(trainer.resume(first)).model.units if unit.source]
    assert len(sources) == 1
    assert sources[0] is not first.units[-1].source


def test_a_cascade_with_prototypes_is_saved_and_recruited(tmp_path):
    training, test = thresholds()
    source = replace(grow(training, method=REGULARIZED), name="first")
    cascade = grow(test.take(np.arange(100)), source, max_recruits=1)
    assert cascade.units[0].source is source
    write_cascade(path := tmp_path / "saved.cascade", cascade)
    np.testing.assert_array_equal(read_cascade(path).predict(test).scores, cascade.predict(test).scores)
    saved = json.loads(path.read_bytes())
    for field in ("centres", "knots", "levels", "weights", "labels", "inputs", "outputs"):
        for damaged in (saved["models"][0][field][1:], []):
            path.write_text(
                json.dumps(saved | {"models": [saved["models"][0] | {field: damaged}, *saved["models"][1:]]})
            )
            with pytest.raises(InputError, match="damaged"):
                read_cascade(path)


def test_a_source_offered_on_its_own_cases_does_not_make_the_cascade_too_sure():
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(1200, 4))
    inside = np.hypot(*numbers[:, :2].T) + 0.3 * rng.normal(size=1200) < 1.2
    table = table_from_frame(numbers, Column("class", inside.astype(int), ("out", "in")))
    training, test = sides(table, np.arange(1200) >= 200)
    source = grow(training, method=REGULARIZED, max_recruits=2)
    cascade = grow(training, source, method=REGULARIZED)
    assert isinstance(source.units[-1].source, Prototypes)
    assert cascade.units[0].source is source
    theirs, ours = (each.predict(test).scores.max(axis=0).mean() for each in (source, cascade))
    assert theirs - 0.04 < ours < theirs + 0.01
