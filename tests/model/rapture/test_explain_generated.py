"""Explanations, advice and equations agree with the engine on generated rule bases."""

import re
from collections.abc import Iterator
from math import prod

import numpy as np
import pytest

from model.data.split import Split
from model.data.table import Table
from model.project import rule_edits
from model.project.dataset import Dataset
from model.project.project import Project
from model.rapture.engine import Engine
from model.rapture.equations import CaseUpdate
from model.rapture.explain import Consultation, Step
from model.rapture.questions import case_of
from model.rapture.why_not import Alternatives, explain, smallest_cf_change
from model.rules.parser import parse_rules
from model.rules.syntax import RuleBase
from model.samples import sample_table

FINDINGS = ("hair", "eggs", "milk", "aquatic", "toothed", "tail")
CLASSES = ("mammal", "bird", "fish")
SEEDS = range(40)


def generated(seed: int) -> RuleBase:
    """Two layers of terms and three classes, with every kind of gate, both signs and both combining forms."""
    random = np.random.default_rng(seed)
    names, lines = list(FINDINGS), ["combine emycin"] * (seed % 2) + ["threshold 0.2"] * (seed % 3 == 0)
    for conclusion in ("t1", "t2", *CLASSES):
        for _ in range(random.integers(1, 5)):
            a, b, c = random.choice(names, 3, replace=False)
            premise = random.choice([a, f"not {a}", f"{a} and {b}", f"{a} or not {b}", f"2 of ({a}, {b}, {c})"])
            lines.append(f"if {premise} then {conclusion} cf {random.uniform(-0.6, 0.95):.2f}")
        names += [conclusion] * (conclusion not in CLASSES)
    return parse_rules("\n".join([f"classes {', '.join(CLASSES)}", *lines]))


def answers(seed: int) -> dict[str, str]:
    random = np.random.default_rng([seed, 1])
    return {name: str(random.choice(["yes", "yes", "no", "", "yes (0.6)"])) for name in FINDINGS}


def consult(base: RuleBase, cells: dict[str, str]) -> Consultation:
    return Consultation(Engine.of(base), case_of(base, cells))


def every(step: Step) -> Iterator[Step]:
    yield step
    for each in step.steps:
        yield from every(each)


def numbers(text: str) -> list[float]:
    return [float(each.replace("−", "-")) for each in re.findall(r"−?\d+(?:\.\d+)?", text)]


@pytest.mark.parametrize("seed", SEEDS)
def test_how_adds_up_to_the_engines_cf(seed: int) -> None:
    base = generated(seed)
    seen = consult(base, answers(seed))
    scores = dict(zip(seen.engine.classes, seen.engine.predict(seen.case).scores[:, 0], strict=True))
    for how in seen.hows():
        assert how.value == pytest.approx(scores[how.text.split()[0]])
        for step in every(how):
            if step.rule:
                cf, premise, evidence = numbers(step.text.rpartition(": CF")[2])
                assert (cf * premise, step.value) == pytest.approx((evidence, evidence), abs=2e-4)
                assert premise == pytest.approx(step.steps[0].value, abs=1e-4)
            elif " has CF " in step.text:
                mb, md = (1 - prod(1 - max(sign * each.value, 0) for each in step.steps) for sign in (1, -1))
                total = (mb - md) / (1 - min(mb, md) * base.emycin)
                assert total == pytest.approx(step.value)
                assert total == pytest.approx(numbers(step.text.partition(" has CF ")[2])[0], abs=1e-4)


def test_the_advice_of_why_not_reverses_the_result() -> None:
    by_findings = by_cf = 0
    for seed in SEEDS:
        base, cells = generated(seed), answers(seed)
        seen = consult(base, cells)
        for wanted in set(range(len(CLASSES))) - {seen.choice}:
            if changes := Alternatives(seen).fewest_changes(wanted):
                by_findings += 1
                assert consult(base, cells | {each.column: each.text for each in changes}).choice == wanted
                singles = (cells | {name: text} for name in FINDINGS for text in ("yes", "no"))
                assert len(changes) == 1 or all(consult(base, single).choice != wanted for single in singles)
            if change := smallest_cf_change(seen, wanted):
                by_cf += 1
                assert Consultation(seen.engine.with_cf(*change), seen.case).choice == wanted
    assert min(by_findings, by_cf) > 20


def test_why_not_names_the_premise_and_the_best_question() -> None:
    base = parse_rules("if fever and rash then measles cf 0.8\nif fever then flu cf 0.5\nif cough then flu cf 0.1")
    found = explain(consult(base, {"fever": "yes"}))
    assert found.why_not[0] == "r1, if fever and rash then measles, did not fire: rash is unknown."
    assert found.question == "Ask about “rash” next: the answer “yes” would make it measles."


def test_why_not_goes_no_further_along_a_soft_threshold_than_it_must() -> None:
    base = parse_rules("if size > 500 ± 300 then large cf 0.8\nalways small cf 0.22")
    assert explain(consult(base, {"size": "260"})).why_not[:2] == [
        "r1, if size > 500 ± 300 then large, had a premise of only 0.1: "
        "size is 260, which is 0.1 of the way from 200 to 800.",
        "It would win if size were 400.",
    ]


def three_classes() -> Table:
    zoo = sample_table("zoo")
    return zoo.take(np.flatnonzero(zoo.truth(CLASSES) >= 0))


@pytest.mark.parametrize("seed", SEEDS[:20])
def test_the_shown_equations_are_the_applied_update(seed: int) -> None:
    project, data = Project().add_dataset(Dataset(three_classes(), Split(0)))
    project, id_ = rule_edits.new_rule_study(project, "Generated", generated(seed), data)
    study, training = project.rule_study(id_), project.datasets[data].training
    row = int(np.flatnonzero(~study.engine.predict(training).right)[0])
    update = CaseUpdate(Consultation(study.engine, training.take(np.array([row]))), study.settings.rate)
    after = rule_edits.step_case(project, id_, row).rule_study(id_).engine.cf
    for rule, (old, new) in enumerate(zip(study.engine.cf, after, strict=True)):
        *_, equation, outcome = update.lines(rule)
        *factors, step = numbers(equation.partition("Σ) =")[2])
        assert (prod(factors), step) == pytest.approx((new - old, new - old), abs=2e-4)
        assert numbers(outcome) == pytest.approx([old, new], abs=1e-4)
