"""Each fast path gives what the plain way gives."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from model.project import rule_edits
from model.project.project import Project
from model.rapture.engine import Engine
from model.rapture.measures import Effects
from model.rapture.rescoring import rescored
from model.samples import add_sample, sample_rules, sample_table
from model.threads import one_blas_thread


def test_a_cf_edit_keeps_the_network_and_scores_as_a_new_one_would() -> None:
    project, id_ = add_sample(Project(), "zoo")
    before = project.rule_study(id_)
    rule = before.engine.base.rules[0].id
    after = rule_edits.set_rule(project, id_, rule, cf=-0.9).rule_study(id_)
    training = project.data_of(after).training
    assert after.engine.network is before.engine.network
    assert after.engine.base.by_id[rule].cf == after.prior.base.by_id[rule].cf == -0.9
    assert after.last.training == pytest.approx(Engine.of(after.engine.base, training).predict(training).accuracy)
    assert after.last.training != before.last.training
    locked = rule_edits.set_rule(project, id_, rule, locked=True).rule_study(id_)
    assert locked.engine.network.base.by_id[rule].locked


@pytest.mark.parametrize("name", ["promoters", "splice"])
def test_a_sweep_agrees_with_scoring_every_case_afresh(name: str) -> None:
    table = sample_table(name)
    engine = Engine.of(sample_rules(name, softened=True), table)
    effects, settings = Effects(engine, table), np.array([0.9, -1, 0])
    for rule in range(len(engine.cf)):
        afresh = [engine.with_cf(rule, cf).predict(table).accuracy for cf in settings]
        assert effects.accuracies(rule, settings) == pytest.approx(afresh)


@pytest.mark.parametrize("softened", [False, True])
def test_rescoring_after_each_edit_gives_the_very_same_scores(softened: bool) -> None:
    table = sample_table("promoters")
    engine, rng = Engine.of(sample_rules("promoters", softened=softened), table), np.random.default_rng(0)
    for rule in rng.integers(len(engine.cf), size=40).repeat(2):
        engine = engine.with_cf(rule, rng.uniform(-1, 1))
        quick, afresh = rescored(engine, table), engine.predict(table)
        assert np.array_equal(quick.scores, afresh.scores)
        assert np.array_equal(quick.choice, afresh.choice)


def test_the_blas_limit_lasts_until_its_last_user_leaves() -> None:
    def threads() -> int:
        return min(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")

    with threadpool_limits(2):
        usual, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() == 1
        assert threads() == usual
