"""A step of a RAPTURE trainer can be cancelled from within, and that changes no result."""

import pytest

from model import progress
from model.data.split import Split
from model.experiments.generated import monk
from model.method import Method
from model.progress import Cancelled
from model.project.dataset import Dataset
from model.project.project import Project
from model.project.rule_edits import new_rule_study
from model.project.run import Run
from model.rapture.trainer import RaptureSettings
from model.rules.syntax import RuleBase

FOREVER = float("inf")


def started(method):
    project, data = Project().add_dataset(Dataset(monk(1), Split(0.0)))
    project, id_ = new_rule_study(project, "Monk", RuleBase(), data, RaptureSettings(method=method))
    return Run(project, project.studies[id_]), project.studies[id_].last


def cancelling_after(reports):
    left = iter(range(reports))

    def report(_share):
        if next(left, None) is None:
            raise Cancelled

    return report


@pytest.mark.parametrize(("method", "step"), [(Method.PAPER, "Added the hidden term"), (Method.REGULARIZED, "Added:")])
def test_a_step_that_was_cancelled_midway_can_be_taken_again(method, step, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    run, first = started(method)
    frames = run.advance(first, FOREVER, FOREVER)
    place = next(i for i, frame in enumerate(frames) if any(e.text.startswith(step) for e in frame.state.events))
    for reports in (0, 5, 20):
        with pytest.raises(Cancelled):
            run.advance(frames[place - 1], 1, FOREVER, progress=cancelling_after(reports))
    progress.checkpoint()  # The cancelled watch is gone.
    again = run.advance(frames[place - 1], FOREVER, FOREVER, progress=lambda _: None)
    assert [frame.state.events for frame in again] == [frame.state.events for frame in frames[place:]]
    assert again[-1].state.model.base == frames[-1].state.model.base


def test_short_steps_report_nothing(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 60)
    run, first = started(Method.PAPER)
    assert len(run.advance(first, 5, FOREVER, progress=cancelling_after(0))) == 5
