"""A model answers a case the same way in any company, and does not forget the cases that shaped it."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from app.cli.main import main
from model import CascadeClassifier, RaptureClassifier
from model.data.reading import map_labels
from model.data.seen import Seen
from model.project import rule_edits, study_edits
from model.project.project import Project
from model.project.run import Run
from model.samples import add_sample, sample_table


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command):
        capsys.readouterr()
        assert main(command.split()) == 0
        return capsys.readouterr().out

    return run


def answers(text):
    return [line.split(",")[0] for line in text.splitlines()[1:]]


@pytest.mark.parametrize(("learn", "model"), [("revise", "m.rules"), ("grow", "m.cascade")])
def test_a_category_stays_one_in_a_batch_that_looks_numeric(run, learn, model):
    frame = pd.DataFrame({"kids": ["none", "1", "2", "3+"] * 15, "class": list("pqqq") * 15})
    frame.to_csv("all.csv", index=False)
    frame[:3].to_csv("few.csv", index=False)
    run(f"{learn} all.csv -o {model}")
    assert answers(run(f"predict {model} few.csv")) == list("pqq")
    fitted = (RaptureClassifier() if learn == "revise" else CascadeClassifier()).fit(frame[["kids"]], frame["class"])
    assert list(fitted.predict(frame[["kids"]][:3])) == list("pqq")


def test_of_two_names_with_the_same_values_the_final_one_is_the_class(run, tmp_path):
    (tmp_path / "m.rules").write_text(
        "classes high, low\nif x then level is high\nif not x then level is low\n"
        "if level is low then risk is high\nif level is high then risk is low"
    )
    (tmp_path / "cases.csv").write_text("x,other\nyes,1.5\nno,2.5\n")
    assert answers(run("predict m.rules cases.csv")) == ["low", "high"]


def test_rules_for_yes_and_no_name_their_column_and_are_scored_against_it(run, tmp_path):
    a, b = np.where(np.random.default_rng(0).random((2, 40)) < 0.5, "yes", "no")
    pd.DataFrame({"sick": a, "a": a, "b": b}).to_csv("t.csv", index=False)
    run("revise t.csv --target sick -o m.rules")
    assert "then sick is" in (tmp_path / "m.rules").read_text()
    figures = json.loads(run("evaluate m.rules t.csv --json"))
    assert (figures["target"], figures["accuracy"]) == ("sick", 1)


@pytest.mark.parametrize("method", ["paper", "regularized"])
def test_a_column_may_share_its_name_with_a_class(method):
    frame, labels = pd.DataFrame({"fever": [True, False] * 10}), ["fever", "well"] * 10
    assert RaptureClassifier(method=method).fit(frame, labels).score(frame, labels) == 1


def test_a_cascade_reads_the_certainty_of_an_answer():
    frame, labels = pd.DataFrame({"a": ["yes (0.9)", "yes (0.1)", "no"] * 20}), list("pqq") * 20
    assert CascadeClassifier().fit(frame, labels).score(frame, labels) == 1


def test_findings_borrowed_from_learned_rules_bring_their_cases():
    x = pd.DataFrame({"x": np.random.default_rng(0).random(160)})
    labels = (x.x > 0.3) & (x.x < 0.7)
    rules = RaptureClassifier().fit(x[:80], labels[:80])
    cascade = CascadeClassifier([rules], max_recruits=0).fit(x[80:], labels[80:]).model_
    assert (len(cascade.units), len(cascade.seen)) == (0, 160)


def test_renaming_the_classes_hides_no_seen_case():
    zoo = sample_table("zoo")
    renamed = replace(
        zoo, columns=(*zoo.columns[:-1], replace(map_labels(zoo.target, {"fish": "pisces"}), name="kind"))
    )
    assert Seen.of(zoo).among(renamed).all()


def test_a_learned_rule_under_a_new_id_still_carries_its_cases():
    project, id_ = add_sample(Project(), "zoo")
    study = project.studies[id_]
    project = study_edits.extend(project, id_, Run(project, study).advance(study.last, np.inf, np.inf))
    base = project.studies[id_].engine.base
    project = rule_edits.type_text(project, id_, str(base).replace(f"{base.rules[-1].id}:", "mine:"))
    assert len(study_edits.reset(project, id_).studies[id_].last.state.seen) == 76
