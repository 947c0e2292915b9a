"""Accepting and rejecting what training changed, and what training may see."""

from dataclasses import replace

import numpy as np
import pytest

from model.data.frames import table_from_frame
from model.data.table import Column
from model.errors import InputError
from model.method import Method
from model.project import rule_edits, study_edits
from model.project.dataset import Dataset
from model.project.history import common_scale, review_changes, scale_note
from model.project.project import Project
from model.project.run import Run
from model.rapture.trainer import RaptureSettings
from model.rules.changes import Change, changes
from model.rules.parser import parse_rules
from model.samples import add_sample

START, ZOO = add_sample(Project(), "zoo")


def trained(project: Project) -> Project:
    study = project.studies[ZOO]
    return study_edits.extend(project, ZOO, Run(project, study).advance(study.last, np.inf, np.inf))


def learned(project: Project) -> list[Change]:
    study = project.rule_study(ZOO)
    return changes(study.prior.base, study.engine.base)


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("reset", [False, True])
def test_later_training_respects_each_rejection(method: Method, reset: bool) -> None:
    revised = trained(study_edits.configure(START, ZOO, method=method))
    assert learned(revised)
    for change in learned(revised)[:12]:
        project = rule_edits.review(revised, ZOO, [change.rule.id], accept=False)
        base = trained(study_edits.reset(project, ZOO) if reset else project).rule_study(ZOO).engine.base
        if change.before:
            assert base.by_id[change.rule.id].cf == change.before.cf
        else:
            assert change.rule.meaning not in [rule.meaning for rule in base.rules]


def test_accepting_everything_leaves_nothing_to_review_or_reset() -> None:
    revised = trained(START)
    accepted = rule_edits.review(revised, ZOO, [change.rule.id for change in learned(revised)], accept=True)
    assert not learned(accepted)
    after_reset = study_edits.reset(accepted, ZOO).rule_study(ZOO)
    assert after_reset.engine.base.by_id == revised.rule_study(ZOO).engine.base.by_id
    assert after_reset.last.state.seen


def test_the_effect_of_a_change_is_what_rejecting_it_costs() -> None:
    revised = trained(START)
    study = revised.rule_study(ZOO)
    training = revised.datasets[study.data].training
    for each in review_changes(study.prior.base, study.engine, study.frames, training):
        without = rule_edits.review(revised, ZOO, [each.change.rule.id], accept=False).studies[ZOO].last.training
        assert each.effect == round((study.last.training - without) * len(training))


@pytest.mark.parametrize("method", Method)
def test_held_out_cases_do_not_influence_training(method: Method) -> None:
    project = study_edits.configure(START, ZOO, method=method)
    data = project.studies[ZOO].data
    dataset = project.datasets[data]

    def spoilt(column: Column) -> Column:
        shifted = np.where(dataset.held_mask, np.roll(column.cells, 1), column.cells)
        return replace(column, cells=shifted) if column in dataset.table.inputs else column

    other = replace(dataset, table=replace(dataset.table, columns=tuple(map(spoilt, dataset.table.columns))))
    assert (other.held_mask == dataset.held_mask).all()
    one, two = (trained(each).rule_study(ZOO) for each in (project, study_edits.change_dataset(project, data, other)))
    assert one.last.held_out != two.last.held_out
    assert one.engine.base == two.engine.base


@pytest.fixture(scope="module")
def scaled() -> Project:
    """Rules that saturate, after training."""
    rng = np.random.default_rng(0)
    signs, numbers = rng.choice([-1, 1], (2, 24)), rng.random((120, 24)) < 0.6
    table = table_from_frame(numbers, Column("class", (numbers @ signs.T).argmax(axis=1), ("p", "q")))
    base = parse_rules("\n".join(f"if x{i} then {'pq'[c]} cf {0.9 * sign}" for (c, i), sign in np.ndenumerate(signs)))
    project, data = Project().add_dataset(Dataset(table))
    project, id_ = rule_edits.new_rule_study(
        project, "Generated", base, data, RaptureSettings(method=Method.REGULARIZED)
    )
    assert id_ == ZOO
    return trained(project)


def test_a_rejection_keeps_the_common_scale_until_it_is_repeated(scaled: Project) -> None:
    project, id_ = scaled, ZOO
    base = (study := project.rule_study(id_)).prior.base
    scale, first = common_scale(study.frames, base, study.engine.base), learned(project)[-1]
    assert scale < 0.2
    assert review_changes(base, study.engine, study.frames, None)[-1].reason.startswith("Scaled to")
    everything = rule_edits.review(project, id_, [change.rule.id for change in learned(project)], accept=False)
    assert [rule.cf for rule in everything.rule_study(id_).engine.base.rules] == [rule.cf for rule in base.rules]
    for share in (scale, 1):
        project = rule_edits.review(project, id_, [first.rule.id], accept=False)
        assert project.rule_study(id_).engine.base.by_id[first.rule.id].cf == pytest.approx(share * first.before.cf)


def test_one_accepted_change_joins_the_experts_rules_at_their_scale(scaled: Project) -> None:
    study = scaled.rule_study(ZOO)
    expert, scale = study.prior.base, common_scale(study.frames, study.prior.base, study.engine.base)
    weakened = min((each for each in learned(scaled) if each.before and each.after), key=lambda each: abs(each.rule.cf))
    accepted = rule_edits.review(scaled, ZOO, [weakened.rule.id], accept=True).rule_study(ZOO)
    assert accepted.engine.base == study.engine.base
    (taken,) = changes(expert, accepted.prior.base)
    assert taken.rule.cf == pytest.approx(weakened.rule.cf / scale, abs=1e-4)
    reviewed = review_changes(accepted.prior.base, accepted.engine, accepted.frames, scaled.data_of(study).training)
    assert [each.effect for each in reviewed if each.change.rule.id == taken.rule.id] == [0]


def test_a_change_beyond_the_experts_scale_is_accepted_only_with_the_scaling(scaled: Project) -> None:
    study, added = scaled.rule_study(ZOO), learned(scaled)[0].rule
    strong = study.engine.base.replacing({added.id: replace(added, cf=0.5)})
    project = rule_edits.go_on(scaled, ZOO, strong, study.prior)
    with pytest.raises(InputError, match="Accept all"):
        rule_edits.review(project, ZOO, [added.id], accept=True)
    everything = rule_edits.review(project, ZOO, [each.rule.id for each in learned(project)], accept=True)
    study = everything.rule_study(ZOO)
    assert study.prior.base.by_id == strong.by_id
    assert common_scale(study.frames, study.prior.base, study.engine.base) == 1


def test_hand_edits_of_scaled_rules_reach_the_experts_at_their_scale(scaled: Project) -> None:
    study = scaled.rule_study(ZOO)
    scale, rule = common_scale(study.frames, study.prior.base, study.engine.base), learned(scaled)[-1].rule

    def own(project: Project, id_: str = rule.id) -> float:
        return project.rule_study(ZOO).prior.base.by_id[id_].cf

    assert own(rule_edits.set_rule(scaled, ZOO, rule.id, cf=scale / 2)) == 0.5
    assert own(rule_edits.set_rule(scaled, ZOO, rule.id, cf=-0.5)) == -1
    assert own(rule_edits.set_rule(scaled, ZOO, rule.id, locked=True)) == pytest.approx(rule.cf / scale, abs=1e-4)
    rejected = rule_edits.review(scaled, ZOO, [rule.id], accept=False)
    assert own(rule_edits.set_rule(rejected, ZOO, rule.id, note="checked")) == own(scaled)
    new = next(rule_edits.new_ids(study))
    for typed, kept in ((scale / 4, 0.25), (0.7, 0.7)):
        added = rule_edits.add_rule(scaled, ZOO, rule.premise, rule.conclusion, 1.0)
        assert own(rule_edits.set_rule(added, ZOO, new, cf=typed), new) == kept
    pasted = rule_edits.type_text(scaled, ZOO, str(study.prior.base).replace("0.9", "0.8"))
    assert abs(own(pasted)) == 0.8


def test_a_rule_locked_at_full_size_among_scaled_ones_is_pointed_out(scaled: Project) -> None:
    id_ = learned(scaled)[-1].rule.id
    for outweighs in (False, True):
        scaled = rule_edits.review(scaled, ZOO, [id_], accept=False)
        assert (f"{id_} may outweigh" in scale_note(scaled.rule_study(ZOO).frames)) == outweighs
