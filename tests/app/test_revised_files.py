"""A rule file remembers the cases that it was revised on, wherever it goes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog

from app.cli.main import main
from model import RaptureClassifier
from model.cascade.file import read_cascade
from model.catalogue import SAMPLES
from model.data.seen import Seen
from model.errors import InputError
from model.project import adding, rule_edits, study_edits
from model.project.archive import read_project, write_project
from model.project.project import Project
from model.rules.parser import parse_rules
from model.rules.reading import read_rules
from model.rules.record import with_record
from model.samples import sample_table
from model.words import percent
from views.import_dialog import ImportDialog

ZOO = sample_table("zoo")
TEXT = "r1: if milk then mammal cf 0.5\n"
REVISED = with_record(TEXT, Seen.of(ZOO.take(np.arange(60))))


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    zoo = pd.read_csv(SAMPLES / "zoo.csv")
    parts = {"first": zoo[:40], "second": zoo[40:70], "all": zoo.assign(extra=1.5)[::-1]}
    for name, part in parts.items():
        part.to_csv(f"{name}.csv", index=False)

    def run(command, code=0):
        capsys.readouterr()
        assert main(command.split()) == code
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("name", ["a.rules", "a.txt", "a.csv", "a.xlsx"])
def test_revisions_add_up_and_pass_to_a_cascade(run, name):
    run(f"revise first.csv -o {name} --method paper")
    run(f"revise second.csv --rules {name} -o b.rules --method paper")
    assert Path("b.rules").read_text().count("# Revised on") == 1
    result = run("evaluate b.rules all.csv --json")
    assert json.loads(result.out)["trained_on"] == 70
    assert "not a held-out figure" in result.err
    run("grow second.csv --source b.rules --recruits 1 -o c.cascade")
    assert json.loads(run("evaluate c.cascade all.csv --json").out)["trained_on"] == 70
    assert read_cascade(Path("c.cascade")).seen.among(ZOO).sum() == 70


def test_an_experiment_tests_no_case_that_shaped_the_rules(run):
    Path("a.rules").write_text(REVISED)
    assert "learned from all of these" in run("experiment curve first.csv --rules a.rules --quick", 2).err


def test_an_expert_may_edit_around_the_record(tmp_path):
    (path := tmp_path / "a.rules").write_bytes(f"{REVISED}if fins then fish\n".replace("\n", "\r\n").encode())
    rules = read_rules(path)
    assert (len(rules.base), len(rules.seen), "#" in str(rules.base)) == (2, 60, False)
    assert rules.base.rules[1].line == len(REVISED.splitlines()) + 1


@pytest.mark.parametrize("text", [REVISED[:-9], REVISED.partition("#seen")[0], REVISED.replace(": ", ": A", 2)])
def test_a_damaged_record_is_refused(tmp_path, text):
    (path := tmp_path / "a.rules").write_text(text)
    with pytest.raises(InputError, match=r"a\.rules, line 3: The record of the cases .* is damaged"):
        read_rules(path)


def test_an_estimator_keeps_the_record_out_of_its_rules():
    fitted = RaptureClassifier(REVISED).fit(pd.DataFrame({"milk": [0, 1] * 3}), ["bird", "mammal"] * 3)
    assert "#" not in str(fitted.rules_)
    assert len(fitted.model_.seen) == 66


@pytest.mark.parametrize("way", ["pasted", "with a slip"])
def test_the_record_never_stays_in_the_editor_and_outlasts_reset_and_saving(tmp_path, way):
    project, id_ = adding.rules_on(Project(), ZOO)
    if way == "pasted":
        project = rule_edits.type_text(project, id_, REVISED)
    else:
        project, id_ = adding.opened_draft(project, "a", REVISED.replace("then", ""), id_)
    assert "#" not in rule_edits.rule_text(project.studies[id_], parse_rules(TEXT))
    write_project(path := tmp_path / "a.priorbench", study_edits.reset(project, id_))
    seen = read_project(path)[0].studies[id_].last.state.seen
    assert (len(seen), seen.traces[0].among(ZOO).sum()) == (60, 60)


def test_exported_rules_open_again_without_their_cases_held_out(driver, tmp_path):
    driver.open_sample("zoo")
    driver.run()
    trained, text = driver.session.dataset.training, str(driver.session.frame.state.model.base)
    driver.act("export rules")
    driver.dialog(QFileDialog)
    driver.type(f"{tmp_path / 'a.rules'}\n")
    driver.open(tmp_path / "a.rules")
    assert driver.session.study.name == "a"
    assert driver.session.study.prior.seen.among(trained).all()
    assert str(driver.session.frame.state.model.base) == text


def test_revised_rules_that_get_their_cases_later_have_an_original_accuracy(driver, tmp_path):
    (tmp_path / "a.rules").write_text(REVISED)
    driver.open(tmp_path / "a.rules")
    driver.open(SAMPLES / "zoo.csv")
    driver.click(driver.dialog(ImportDialog).ok)
    accuracy = percent(driver.session.frame.training)
    told = driver.bench.rule_inspector.widget.overview.effect.toPlainText().split()
    assert told[-6:] == [accuracy, "original", accuracy, "previous", accuracy, "current"]
