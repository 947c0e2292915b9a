"""One wild value does not drown its column."""

import numpy as np
import pytest

from model.cascade.file import read_cascade, write_cascade
from model.cascade.inputs import encode
from model.data.frames import table_from_frame
from model.data.table import Column
from tests.model.cascade.test_growth import REGULARIZED, differences, grow, sides


def slope(wild, cases):
    """Generated: the first column decides the class, and one of its training cells is `wild`."""
    numbers = np.random.default_rng(0).normal(size=(cases + 300, 3))
    above = Column("class", (numbers[:, 0] > 0).astype(int), ("below", "above"))
    numbers[numbers[:cases, 0].argmin(), 0] = wild
    return sides(table_from_frame(numbers, above), np.arange(len(numbers)) >= cases)


@pytest.mark.parametrize(("wild", "cases"), [(9999, 20), (9999, 200), (-1e9, 200), (70, 200)])
def test_the_outputs_still_read_the_column(wild, cases):
    training, test = slope(wild, cases)
    cascade = grow(training, method=REGULARIZED, max_recruits=0)
    without = grow(slope(np.nan, cases)[0], method=REGULARIZED, max_recruits=0)
    assert cascade.predict(test).accuracy > without.predict(test).accuracy - 0.03
    assert cascade.inputs[0].scale < 2
    assert cascade.inputs[1:] == grow(training, max_recruits=0).inputs[1:]


def test_a_true_long_tail_is_kept():
    numbers = np.exp(2.5 * np.random.default_rng(0).normal(size=(600, 2)))
    training, test = sides(table_from_frame(numbers, Column("y", numbers.sum(axis=1))), np.arange(600) >= 200)
    assert grow(training, method=REGULARIZED, max_recruits=0).predict(test).accuracy > 0.99


def test_the_cut_is_saved_and_holds_inside_another_cascade(tmp_path):
    training, test = slope(9999, 200)
    cascade = grow(training, method=REGULARIZED, max_recruits=0)
    write_cascade(path := tmp_path / "a.cascade", cascade)
    np.testing.assert_array_equal(encode(read_cascade(path).inputs, training), encode(cascade.inputs, training))
    inputs = encode(cascade.inputs, test.take(np.arange(4))).astype(float)
    inputs[0] = 0.1, -0.1, 4.5, -50
    slopes = cascade.forward(inputs)[1](np.array([[1.0] * 4, [0] * 4]))
    np.testing.assert_allclose(slopes, differences(lambda each: cascade.forward(each)[0][0].sum(), inputs), atol=1e-6)
    assert not slopes[0, 2:].any()
