"""A long history is thinned, and still tells the same story."""

from pathlib import Path

import numpy as np
import pytest

from model.method import Method
from model.project import study_edits, thinning
from model.project.archive import read_project, write_project
from model.project.codec import Encoder
from model.project.contests import ToldContest, contests
from model.project.history import review_changes
from model.project.project import Project
from model.project.run import Run
from model.project.study import Study
from model.samples import add_sample


def trained(project: Project, id_: str) -> Project:
    run = Run(project, project.studies[id_])
    while batch := run.advance(project.studies[id_].last, 7, 60):
        project = study_edits.extend(project, id_, batch)
    return project


def sample(name: str, **settings: object) -> tuple[Project, str]:
    project, id_ = add_sample(Project(), name)
    return study_edits.configure(project, id_, **settings), id_


def story(study: Study) -> list[tuple[int, str]]:
    return [(epoch, event.text) for _, epoch, event in study.events()]


def squeeze(monkeypatch: pytest.MonkeyPatch, rounds: int) -> None:
    monkeypatch.setattr(thinning, "BUDGET", 0)
    monkeypatch.setattr(thinning, "FEWEST_ROUNDS", rounds)


def test_thinning_keeps_every_event_every_contest_and_the_result(monkeypatch: pytest.MonkeyPatch) -> None:
    start, id_ = sample("vowels")
    whole = trained(start, id_).studies[id_]
    monkeypatch.setattr(thinning, "BUDGET", 0)
    thin = trained(start, id_).studies[id_]
    assert len(thin.frames) < len(whole.frames) / 2
    assert story(thin) == story(whole)
    assert [each.outcome() for each in contests(thin.frames)] == [each.outcome() for each in contests(whole.frames)]
    assert (thin.frames[0].state.epoch, thin.last.training) == (0, whole.last.training)


def test_a_history_stays_within_its_budget_however_many_recruits_come(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(thinning, "BUDGET", 3_000_000)
    project, id_ = sample("vowels", method=Method.PAPER, max_recruits=1)
    project = study_edits.configure(project, id_, max_recruits=90)
    study, encoder = trained(project, id_).studies[id_], Encoder()
    encoder.encode(study.frames)
    assert len(contests(study.frames)) == len(study.last.state.shape.units) > 60
    assert encoder.size < thinning.BUDGET


@pytest.mark.parametrize("method", Method)
def test_a_cascade_without_some_rounds_is_saved_and_goes_on_alike(
    method: Method, monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    start, id_ = sample("spirals", method=method, max_recruits=12)
    whole = trained(start, id_).studies[id_]
    squeeze(monkeypatch, 4)
    write_project(path := tmp_path / "thin.priorbench", trained(start, id_))
    thin = (project := read_project(path)[0]).studies[id_]
    assert story(thin) == story(whole)
    assert any(isinstance(each, ToldContest) for each in contests(thin.frames))
    assert [each.dropped for each in contests(thin.frames)] == [each.dropped for each in contests(whole.frames)]
    heir = next(index for index, frame in enumerate(thin.frames) if frame.earlier)
    for index in (heir - 1, heir):
        again = trained(project.rewound(id_, index), id_).studies[id_]
        assert story(again) == story(whole)
        assert np.array_equal(again.last.state.weights, whole.last.state.weights)


def test_rules_without_some_rounds_keep_the_reason_for_every_change(monkeypatch: pytest.MonkeyPatch) -> None:
    start, id_ = sample("soybean", method=Method.PAPER)
    whole = trained(start, id_).rule_study(id_)
    squeeze(monkeypatch, 2)
    thin = trained(start, id_).rule_study(id_)
    assert any(frame.earlier for frame in thin.frames)
    assert story(thin) == story(whole)
    one, other = (review_changes(each.prior.base, each.engine, each.frames, None) for each in (whole, thin))
    assert one == other


@pytest.mark.parametrize(("name", "most"), [("vowels", 15), ("vowels", 3), ("spirals", 15)])
def test_contests_mark_just_the_recruits_that_are_gone(name: str, most: int) -> None:
    start, id_ = sample(name, method=Method.REGULARIZED, max_recruits=most)
    study = trained(start, id_).studies[id_]
    found = contests(study.frames)
    gone = [each.after[0].state.shape.units[-1] not in study.last.state.shape.units for each in found]
    assert any(gone)
    assert [bool(each.dropped) and each.dropped in each.outcome() for each in found] == gone
