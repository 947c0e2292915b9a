"""Which cases train, which are held out, and which a model has seen."""

from dataclasses import replace

import numpy as np
import pytest

from model.data.seen import Seen
from model.data.split import IDENTICAL, Split
from model.samples import sample_table


@pytest.mark.parametrize("seed", range(5))
def test_a_split_is_stratified_and_every_class_trains(seed):
    zoo = sample_table("zoo")
    held, codes = Split(0.3, seed=seed).held_out(zoo), zoo.labels.codes
    assert held.sum() == 30
    assert np.abs(np.bincount(codes, held) - 0.3 * np.bincount(codes)).max() <= 1
    assert len(set(codes[~Split(0.99, seed=seed).held_out(zoo)])) == 7


def test_a_group_stays_on_one_side():
    men, zoo = sample_table("vowels-men"), sample_table("zoo")
    for table, group, members in ((men, "Speaker", men.by_name["speaker"].cells), (zoo, IDENTICAL, zoo.findings)):
        held, folds = Split(0.3, group).held_out(table), Split(group=group).folds(table, 5)
        assert 0.15 < held.mean() < 0.45
        assert not set(members[held]) & set(members[~held])
        assert len(set(zip(members, folds, strict=True))) == len(set(members))


def test_a_class_with_fewer_cases_than_folds_is_tested_once_each():
    zoo = sample_table("zoo")
    folds = Split().folds(zoo, 10)
    assert len(set(folds[zoo.labels.equals("amphibian")])) == 4
    assert np.ptp(np.bincount(folds)) <= 1


def test_seen_cases_are_known_in_any_order_of_rows_and_columns():
    zoo = sample_table("zoo")
    turned = replace(zoo, columns=tuple(column.take(np.arange(101)[::-1]) for column in zoo.columns[::-1]))
    assert np.flatnonzero(Seen.of(zoo.take(np.arange(10))).among(turned)).tolist() == list(range(91, 101))
