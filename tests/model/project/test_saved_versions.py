"""Files that earlier releases saved keep opening, whole. They are never written again."""

from pathlib import Path

import numpy as np
import pytest

from model.cascade.file import read_cascade
from model.project.archive import read_project
from model.project.run import Run
from model.rules.reading import read_rules
from model.samples import sample_table
from tests.model.data.test_seen import ZOO, added, copied, without
from tests.model.data.test_sketch import written

SAVED = Path(__file__).parent / "saved"


def test_a_version_1_project():
    project, current = read_project(SAVED / "version-1.priorbench")
    assert [(study.name, len(study.frames)) for study in project.studies.values()] == [
        ("Zoo guesses", 40),
        ("KBANN of Zoo guesses", 4),
        ("Regularized", 4),
        ("Source", 44),
        ("In a contest", 45),
        ("Borrowing", 7),
    ]
    zoo = project.studies[current]
    assert zoo.engine.base.by_id["r1"].cf == 0.3064
    assert "rejected if not eggs then mammal" in str(zoo.prior.base)
    assert (zoo.draft.text, zoo.places["term mammal"].x, zoo.collapsed) == ("if hair then", 400, {"term fish"})
    for study in project.studies.values():
        data = project.data_of(study)
        assert study.last.state.model.predict(data.training).accuracy == pytest.approx(study.last.training)
        assert study.last.state.seen.among(data.table).sum() == len(data.training)
        assert study.last.state.done or len(Run(project, study).advance(study.last, 2, np.inf)) == 2


def test_a_version_1_cascade():
    cascade = read_cascade(SAVED / "version-1.cascade")
    assert cascade.units[0].source.name == "Source"
    assert cascade.predict(sample_table("vowels-children").take(np.arange(60))).right.sum() == 52


def test_version_2_with_prototypes():
    project, current = read_project(SAVED / "version-2.priorbench")
    study = project.studies[current]
    for cascade in (study.last.state.model, read_cascade(SAVED / "version-2.cascade")):
        found = cascade.predict(project.data_of(study).table)
        assert (cascade.units[-1].source.size, found.right.sum()) == (43, 78)
        assert found.scores[0, 0] == pytest.approx(0.8752, abs=1e-4)


@pytest.mark.parametrize("version", [2, 3])
def test_revised_rules_know_their_cases(version):
    rules, rows = read_rules(SAVED / f"version-{version}.rules"), np.arange(101)[::-1]
    assert (len(rules.base), len(rules.seen)) == (13, 60)
    assert rules.seen.among(without(copied(ZOO, rows), 3)).tolist() == (rows < 60).tolist()
    for seen in (rules.seen, written(rules.seen)):
        assert seen.among(added(copied(ZOO, rows))).tolist() == (rows < 60).tolist()
        assert seen.among(without(ZOO, *range(9))).tolist() == (rows[::-1] < 60).tolist()


@pytest.mark.parametrize("version", [2, 3])
def test_a_file_written_from_a_project_knows_cases_that_lack_a_column(version):
    project, current = read_project(SAVED / f"version-{version}.priorbench")
    study = project.studies[current]
    training = project.data_of(study).training
    other = without(copied(training, np.arange(len(training))[::-1]), 0)
    assert written(study.last.state.seen).among(other).all()


def test_version_3_with_sketches():
    project, current = read_project(SAVED / "version-3.priorbench")
    study, data = project.studies[current], project.data_of(project.studies[current])
    for cascade in (study.last.state.model, read_cascade(SAVED / "version-3.cascade")):
        assert (cascade.units[-1].source.size, cascade.predict(data.table).right.sum()) == (60, 78)
        assert cascade.seen.among(data.table).tolist() == (~data.held_mask).tolist()
        assert cascade.seen.among(without(copied(ZOO, np.arange(101)[::-1]), 0, 3))[41:].all()


def test_version_3_amid_a_run_with_soft_thresholds():
    project, current = read_project(SAVED / "version-3-soft.priorbench")
    study = project.studies[current]
    assert study.last.state.descent.tuning.soft
    assert "r11: if F2 > 2600 ± 900 then heed cf 0.1369" in str(study.engine.base)
    assert study.engine.predict(project.data_of(study).table).right.sum() == 87
    assert Run(project, study).advance(study.last, np.inf, np.inf)[-1].state.done
