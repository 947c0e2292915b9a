"""A long history is thinned, and still tells the same story."""

import pytest

from model.project import study_edits
from model.project.contests import contests
from model.project.project import Project
from model.project.run import Run
from model.project.study import Study
from model.samples import add_sample


def trained(name: str) -> Study:
    project, id_ = add_sample(Project(), name)
    run = Run(project, project.studies[id_])
    while batch := run.advance(project.studies[id_].last, 7, 60):
        project = study_edits.extend(project, id_, batch)
    return project.studies[id_]


def test_thinning_keeps_every_event_every_contest_and_the_result(monkeypatch: pytest.MonkeyPatch) -> None:
    whole = trained("vowels")
    monkeypatch.setattr("model.project.thinning.BUDGET", 0)
    thin = trained("vowels")
    assert len(thin.frames) < len(whole.frames) / 2
    told = [[(each.frames[at].state.epoch, event.text) for at, event in each.events()] for each in (whole, thin)]
    assert told[0] == told[1]
    assert [each.outcome() for each in contests(thin.frames)] == [each.outcome() for each in contests(whole.frames)]
    assert (thin.frames[0].state.epoch, thin.last.training) == (0, whole.last.training)
