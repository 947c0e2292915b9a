"""The regularized method on rule bases and settings that are out of the ordinary."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from model.data.frames import table_from_frame
from model.data.table import Column
from model.learners import rapture_trainer
from model.method import Method
from model.rapture.engine import Engine
from model.rapture.trainer import RaptureSettings
from model.rules.parser import parse_rules
from model.rules.printer import print_link

TRUE = ["if a then p cf 0.7", "if b then p cf 0.4", "if c then q cf 0.6", "if d then q cf 0.5", "always q cf 0.1"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((200, 5)) < 0.45, columns=list("abcde"))
    choice = Engine.of(parse_rules("\n".join(TRUE))).predict(table_from_frame(frame)).choice
    return table_from_frame(frame, Column("order", choice, ("p", "q")))


def revised(table, lines, method=Method.REGULARIZED, **settings):
    trainer = rapture_trainer(table, RaptureSettings(method=method, **settings))
    return trainer.finish(trainer.start(parse_rules("\n".join(lines)))).model.base


@pytest.mark.parametrize("word", ["trial", "probe"])
def test_the_ids_that_a_user_chose_do_not_matter(table, word):
    plain = revised(table, TRUE[1:])
    named = revised(table, [f'"{word} {number}": {line}' for number, line in enumerate(TRUE[1:])])
    assert [(rule.meaning, rule.cf) for rule in named.rules] == [(rule.meaning, rule.cf) for rule in plain.rules]
    assert list(named.by_id) == [*(f"{word} {number}" for number in range(4)), "r1"]


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize(("concluded", "rejected"), [("order is {}", "p"), ("{}", "order is p")])
def test_a_rejection_holds_however_it_spells_the_class(table, method, concluded, rejected):
    lines = [f"if b then {concluded.format('p')} cf 0.4", f"if c then {concluded.format('q')} cf 0.6"]
    link = f"if a then {concluded.format('p')}"
    assert link in map(print_link, revised(table, lines, method).rules)
    assert link not in map(print_link, revised(table, [*lines, f"rejected if a then {rejected}"], method).rules)


def test_every_rule_may_be_deleted(table):
    lines = ["classes p, q", "if e then p cf 0.9", "if not e then q cf 0.9", "rejected always p", "rejected always q"]
    assert len(revised(table, lines, add=False)) == 0


def test_with_deleting_off_a_repair_drops_no_rule_that_was_learned(table):
    trainer = rapture_trainer(table, RaptureSettings(method=Method.REGULARIZED, delete=False))
    expert = parse_rules("\n".join(TRUE))
    start = trainer.start(parse_rules("\n".join([*TRUE, "learned: if e then p cf 0.01"])))
    assert "learned" in trainer.finish(replace(start, expert=expert)).model.base.by_id


@pytest.mark.parametrize("method", Method)
def test_ids_stay_distinct_after_a_very_high_one(table, method):
    base = revised(table, ["r999999999: if b then p cf 0.4"], method)
    assert len(base.by_id) == len(base) > 2
    assert parse_rules(str(base)) == base
